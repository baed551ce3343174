// On a narrow screen the menus are drawers, which the theme leaves open over a chosen section.
document.addEventListener("click", (event) => {
  event.target.closest("a[href]")?.closest("dialog")?.close();
});
