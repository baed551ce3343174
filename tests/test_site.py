"""The built site, opened from file:// in a real browser."""

import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from nyqlab.publish.articles import FIGURE

pytestmark = pytest.mark.book

ROOT = Path(__file__).parents[1]
PAGES = sorted(path.stem for path in (ROOT / "book").glob("*.md"))
CHAPTERS = [name for name in PAGES if name[0].isdigit()]
PHONE = {"viewport": {"width": 320, "height": 740}, "has_touch": True, "color_scheme": "dark"}

CLIPPED_LABELS = """() => [...document.querySelectorAll('svg.nyq-figure')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    return [...svg.querySelectorAll('text')].filter(text => {
        const box = text.getBoundingClientRect();
        return box.left < frame.left - 2 || box.right > frame.right + 2
            || box.top < frame.top - 3 || box.bottom > frame.bottom + 3;
    }).map(text => text.textContent);
})"""
QUOTE_IN_VIEW = """() => {
    const [range] = CSS.highlights.get("quote"), { top } = range.getBoundingClientRect();
    return range.startContainer.parentElement.checkVisibility() && top >= 40 && top < innerHeight;
}"""
SHOWN_FRAME = """explorer => [...explorer.querySelectorAll('svg, .nyq-answer')]
    .filter(frame => frame.checkVisibility()).map(frame => frame.innerHTML)"""
OPEN_ALL = "document.querySelectorAll('article details').forEach(fold => fold.open = true)"


@pytest.fixture
def visit(browser, site):
    """Open a page, and fail the test if it asks the network for anything or throws an error."""
    problems, opened = [], []

    def open_page(name, **device):
        page = browser.new_page(**device)
        opened.append(page)
        page.route("http*://**", lambda route: route.abort())
        scripts = device.get("java_script_enabled", True)
        page.on("requestfailed", lambda request: scripts and problems.append(request.url))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.goto(f"{site.as_uri()}/{name}")
        if scripts:
            page.wait_for_selector("html.nyq-arrived")
        return page

    yield open_page
    for page in opened:
        page.close()
    assert problems == []


@cache
def parse(site, name):
    html = (site / "book" / f"{name}.html").read_text(encoding="utf-8")
    return BeautifulSoup(FIGURE.sub(r"\1", html), "html.parser")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_reads_and_its_controls_work_on_a_small_dark_phone(visit, name):
    page = visit(f"book/{name}.html", **PHONE)
    page.evaluate(OPEN_ALL)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.locator(".math").count() == page.locator(".math mjx-container").count()
    assert page.locator("mjx-merror").count() == 0
    assert page.evaluate(CLIPPED_LABELS) == []
    assert page.locator("th:empty, [role=doc-biblioentry], summary[aria-label]").count() == 0
    inks = page.locator("article, svg.nyq-figure").evaluate_all(
        "all => all.map(one => getComputedStyle(one).color)"
    )
    assert len(set(inks)) == 1
    for explorer in page.locator(".nyq-explorer").all():
        for control in explorer.locator("input, select").all():
            assert control.bounding_box()["width"] >= 240
            control.press("Home")
            # A calculator unpacks its answers at the first move.
            page.wait_for_function("!document.querySelector('.nyq-answer[aria-busy=true]')")
            first = explorer.evaluate(SHOWN_FRAME)
            control.press("End")
            last = explorer.evaluate(SHOWN_FRAME)
            assert len(first) == len(last) == 1 and first != last
            assert page.evaluate(CLIPPED_LABELS) == []


@pytest.mark.parametrize("name", PAGES)
def test_every_local_link_leads_somewhere(site, name):
    targets = [urlsplit(link["href"]) for link in parse(site, name).select("a[href]")]
    local = {unquote(target.path) for target in targets if not target.scheme and target.path}
    assert local and [path for path in local if not (site / "book" / path).exists()] == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_its_anatomy_and_its_claims_reach_the_scorecard(site, name):
    page = parse(site, name)
    for part in (".objectives", ".predict", ".nyq-explorer", ".takeaways", ".tag_starter"):
        assert page.select(part), part
    assert len(page.select(".solution")) == len(page.select(".exercise")) >= 3
    assert page.select(".solution") == page.select("details.solution:not([open])")
    assert not page.select("div.dropdown.admonition, .toggle, summary a, script[src*=toggle]")
    claims = [note["id"] for note in page.select(".nyq-note") if "Measured:" in note.text]
    links = parse(site, "scorecard").select(f".nyq-verdict a[href^='{name}.html']")
    assert claims and claims == [link["href"].split("#")[1] for link in links]


def test_a_slider_follows_mouse_and_touch_and_prints_its_default(visit):
    page = visit(f"book/{CHAPTERS[1]}.html", **PHONE)
    explorer = page.locator(".nyq-explorer:has(input):has(svg)").first
    slider, still = explorer.locator("input").first, explorer.evaluate(SHOWN_FRAME)
    value, stops = explorer.locator("input + .nyq-value").first, slider.get_attribute("data-texts")
    default, (low, *_, high) = value.inner_text(), json.loads(stops)
    slider.click(position={"x": 2, "y": 18})
    assert value.inner_text() == low
    slider.tap(position={"x": slider.bounding_box()["width"] - 2, "y": 18})
    assert slider.get_attribute("aria-valuetext") == value.inner_text() == high
    page.emulate_media(media="print")
    assert explorer.evaluate(SHOWN_FRAME) == still
    assert default in explorer.locator(".nyq-controls").inner_text()


def test_the_chapter_menu_opens_on_a_phone(visit):
    page = visit("book/intro.html", **PHONE)
    page.locator(".bd-header-article .primary-toggle").tap()
    page.locator(f".bd-sidebar-primary a[href='{CHAPTERS[1]}.html']").tap()
    page.wait_for_url(f"**/{CHAPTERS[1]}.html")


def test_a_drawer_closes_when_a_place_on_the_page_is_chosen(visit):
    page = visit(f"book/{CHAPTERS[1]}.html", **PHONE)
    for drawer, link in [("primary", "a.current"), ("secondary", "a[href='#exercises']")]:
        page.locator(f".bd-header-article .{drawer}-toggle").tap()
        menu = page.locator(f".bd-sidebar-{drawer}")
        menu.locator(link).tap()
        menu.wait_for(state="hidden")
        assert page.locator("dialog[open], .tooltip:visible").count() == 0
    expect(page.locator("#exercises > h2")).to_be_in_viewport()


def test_80_columns_of_code_fit_a_desktop(visit):
    page = visit(f"book/{CHAPTERS[1]}.html")
    page.evaluate(OPEN_ALL)
    for width in (1024, 1200, 1280, 1920):
        page.set_viewport_size({"width": width, "height": 900})
        overflows = page.locator(".cell_input pre:visible").evaluate_all(
            """all => all.map(pre => {
                pre.textContent = "x".repeat(80);
                return pre.scrollWidth - pre.clientWidth;
            })"""
        )
        assert set(overflows) == {0}, width


@pytest.mark.parametrize("scripts", [True, False])
def test_a_click_on_its_words_opens_that_solution_alone(visit, scripts):
    page = visit(f"book/{CHAPTERS[1]}.html", java_script_enabled=scripts, **PHONE)
    solutions = page.locator("details.solution:visible").all()
    assert len(solutions) >= 3
    for solution in solutions:
        content = solution.locator("summary + *").first
        assert not content.is_visible()
        solution.locator("summary").first.tap(position={"x": 170, "y": 20})
        assert content.is_visible() and page.locator("details.solution[open]").count() == 1
        solution.locator("summary").first.press("Enter")


def test_each_verdict_links_to_its_evidence_and_each_source_to_its_reference(site):
    pages = {f"{name}.html": parse(site, name) for name in PAGES}

    def target(link):
        page, _, anchor = link["href"].partition("#")
        return pages[page].find(id=anchor).text

    def letters(text):
        return "".join(filter(str.isalnum, text))

    notes = pages["scorecard.html"].select(".nyq-verdict")
    assert len(notes) > len(CHAPTERS)
    for note in notes:
        verdict, statement, measured = note.select("p")
        evidence = target(verdict.a)
        assert evidence.startswith(verdict.text) and evidence.endswith(measured.text)
        # The page has the source after the statement, where the Scorecard adds a number to it.
        said = re.sub(r" \[\d+\]\)$", "", statement.text)
        assert letters(said) in letters(evidence)
        if statement.a:
            assert any(author in target(statement.a) for author in re.findall(r"\((\w+)", said))
        else:
            assert re.search(r"\((This book|Unsigned)", said), said


def test_glossary_links_are_first_uses_and_lead_to_their_terms(site):
    terms = {term["id"]: term.text for term in parse(site, "notation").select(".glossary > dt")}
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    names = {name.removesuffix("#") for name in terms.values()}
    assert config["sphinx"]["config"]["glossary_wordings"].keys() <= names
    for name in CHAPTERS:
        anchors = [link["href"].split("#")[1] for link in parse(site, name).select("a.nyq-term")]
        assert len(anchors) == len(set(anchors)) >= 3 and set(anchors) <= terms.keys(), name


def test_every_term_synonym_and_api_name_finds_its_own_entry(visit):
    misses = visit("search.html").evaluate(
        """() => PLACES.flatMap(place => {
            const names = {
                Glossary: [place.title, ...place.synonyms ?? []],
                API: [place.title.replace("nyqlab.", "nl.")],
            }[place.kind] ?? [];
            // Two entries may share a name, and each brings nothing ahead of the other.
            return names.filter(name => {
                const { places } = rank(name), at = places.indexOf(place);
                return at < 0 || places.slice(0, at).some(other => other.kind !== place.kind);
            });
        })"""
    )
    assert misses == []


@pytest.mark.parametrize("query", ["aliasing", "sample size", "noise", "nl.forecast"])
def test_results_land_on_the_words_that_they_quote(visit, query):
    page = visit(f"search.html?q={quote(query)}", **PHONE)
    for rank in (1, 12):
        page.locator("ul.search a").nth(rank).click()
        page.wait_for_url("**/book/**")
        page.wait_for_selector("html.nyq-arrived")
        assert page.evaluate(QUOTE_IN_VIEW), page.url
        page.go_back()
