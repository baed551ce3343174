"""The ways to run a chapter's notebook: download it, or open it on Colab or Binder."""

import json
import re
from html import escape
from pathlib import PurePosixPath

from sphinx.config import Config
from sphinx.util.osutil import relative_uri

from nyqlab.publish.downloads import DOWNLOADS, LABELS
from nyqlab.publish.project import BRANCH, HOSTED_WHEEL, project_settings
from nyqlab.publish.wheel import build_wheel, wheel_name

# The site's folders of student notebooks and of decks.
NOTEBOOKS, SLIDES = "notebooks", "slides"
SAVERS = "_static/notebooks"


def github_repository(config: Config) -> str | None:
    """``owner/name``, if ``repository.url`` in ``_config.yml`` is on GitHub."""
    url = config.html_theme_options.get("repository_url") or ""
    found = re.fullmatch(r"https?://(?:www\.)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?", url)
    return found[1] if found else None


def launch_links(page: str, notebook: str, repository: str | None) -> str:
    """The row of links under a chapter's title."""
    folder_url, saver = relative_uri(page, NOTEBOOKS), relative_uri(page, f"{SAVERS}/{notebook}.js")
    links = [
        (
            "Download the notebook",
            f"{folder_url}/{notebook}",
            f' download data-script="{escape(saver)}"',
        ),
        ("Download the package", f"{folder_url}/{wheel_name()}", " download"),
        ("Slides", relative_uri(page, f"{SLIDES}/{PurePosixPath(page).name}.html"), ""),
    ]
    if repository:
        path = f"{NOTEBOOKS}/{notebook}"
        colab = f"https://colab.research.google.com/github/{repository}/blob/{BRANCH}/{path}"
        binder = f"https://mybinder.org/v2/gh/{repository}/{BRANCH}?urlpath=lab/tree/{path}"
        links += [("Open in Colab", colab, ""), ("Open in Binder", binder, "")]
    return _row("Run this chapter", links)


def book_links(page: str, downloads: list[str]) -> str:
    """The row on the front pages: the decks, and whichever downloads exist."""
    links = [("Slides", relative_uri(page, f"{SLIDES}/index.html"), "")]
    links += [(LABELS[n], relative_uri(page, f"{DOWNLOADS}/{n}"), " download") for n in downloads]
    return _row("Other forms of the book", links)


def _row(label: str, links: list[tuple[str, str, str]]) -> str:
    anchors = "".join(f'<a href="{escape(url)}"{extra}>{text}</a>' for text, url, extra in links)
    return f'<nav class="nyq-launch" aria-label="{label}">{anchors}</nav>'


def saver_script(notebook: str, content: str) -> str:
    """The notebook as a script, for ``launch.js`` to load on a site that is opened from disk."""
    return f"saveNotebook({json.dumps(notebook)}, {json.dumps(content)});\n"


def hosted_files() -> dict[str, bytes]:
    """What Colab and Binder read from the published branch to make their environments."""
    # PyPI's torch for Linux brings gigabytes of CUDA, which Binder cannot use.
    lines = [
        "--extra-index-url https://download.pytorch.org/whl/cpu",
        f"./{HOSTED_WHEEL}[torch]",
    ]
    return {
        "binder/requirements.txt": "".join(f"{line}\n" for line in lines).encode(),
        "binder/runtime.txt": b"python-3.14\n",
        HOSTED_WHEEL: build_wheel(project_settings()["project"]["version"]),
    }
