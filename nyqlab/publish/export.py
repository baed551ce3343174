"""Write each chapter's notebooks as Sphinx writes its page, and put the student's on the site."""

import shutil
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging

from nyqlab.publish.delivery import deliver, describe_kept, files_under
from nyqlab.publish.downloads import DOWNLOADS, download_files, download_names
from nyqlab.publish.execution import Chapters
from nyqlab.publish.launch import (
    NOTEBOOKS,
    SAVERS,
    book_links,
    github_repository,
    hosted_files,
    launch_links,
    saver_script,
)
from nyqlab.publish.notebooks import NotebookWriter, is_chapter, notebook_name
from nyqlab.publish.project import PACKAGE, PROJECT
from nyqlab.publish.wheel import build_wheel, student_version, wheel_name

logger = logging.getLogger(__name__)

EDITIONS = ("student", "instructor")
README = """\
# The book's notebooks

In this folder, with Python 3.15, run:

    python start.py

On macOS and Linux the command may be `python3`, and on Windows `py`. The first run installs about
1.5 GB into `.venv` in this folder, so do it before class. Later runs open JupyterLab at once, and
pick up a corrected package. In an environment of your own, use `pip install -r requirements.txt`.

Open a notebook and choose Run > Run All Cells. The sliders appear once their cells have run.
The check under an exercise says "Not yet" until its answer is right.

On Colab, upload a notebook and the .whl file, and run the first cell.
PyTorch has no build for Intel Macs or Windows on Arm: there, run the chapters that import torch on
Colab.
"""


class ExportError(SphinxError):
    category = "A chapter could not be exported"


def originals(work: Path) -> Path:
    """Where the build keeps the notebooks as it wrote them. Every folder of them is a copy."""
    return work / ".nyqlab-notebooks"


def notebook_folder(work: Path, edition: str) -> dict[str, bytes]:
    """One edition's notebooks, and what they need to run elsewhere."""
    tested = (PROJECT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    torch = [line for line in tested if line.startswith("torch==")]
    # Where a release has no wheel for the platform, pip then takes an older one.
    requirements = [f"./{wheel_name()}[torch]", "jupyterlab>=4", *torch, "--only-binary :all:", ""]
    return files_under(originals(work) / edition) | {
        wheel_name(): build_wheel(student_version()),
        "requirements.txt": "\n".join(requirements).encode(),
        "start.py": (PACKAGE / "publish" / "start.py").read_bytes(),
        "README.md": README.encode(),
    }


def stale_exports(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Name the pages to write again, for reasons that Sphinx does not know."""
    chapters = [page for page in Chapters.current.sources if is_chapter(page)]
    store = originals(app.outdir.parent)
    expected = {store / edition / notebook_name(page) for page in chapters for edition in EDITIONS}
    # A new citation on one page renumbers those on every other.
    cited = sorted({t.key for ref in env.domaindata["cite"]["citation_refs"] for t in ref.targets})
    bibliography = [Path(app.srcdir, name).read_bytes() for name in app.config.bibtex_bibfiles]
    shared = (cited, bibliography, wheel_name())
    offered = vars(env).get("nyqlab_downloads")
    vars(env)["nyqlab_downloads"] = download_names(Path(app.srcdir), app.outdir.parent)
    if shared == vars(env).get("nyqlab_shared") and expected == set(store.glob("*/*")):
        return [] if offered == vars(env)["nyqlab_downloads"] else _front_pages(env)
    vars(env)["nyqlab_shared"] = shared
    shutil.rmtree(store, ignore_errors=True)
    return sorted(env.found_docs)


def export_chapter(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Write the chapter's two notebooks, and link its page to the student's."""
    if app.builder.name != "html" or not is_chapter(page) or page not in Chapters.current.sources:
        return
    executed, name = Chapters.current.executed(page), notebook_name(page)
    title = doctree.next_node(nodes.title)
    if title is None:
        raise ExportError(f"{page}: a chapter must start with its title.")
    for edition in EDITIONS:
        writer = NotebookWriter(app.env, page, executed, instructor=edition == "instructor")
        try:
            notebook = writer.write(doctree)
        except Exception as error:
            raise ExportError(f"{page}: {error!r}") from error
        _write(originals(app.outdir.parent) / edition / name, notebook)
        if edition == "student":
            _write(app.outdir / SAVERS / f"{name}.js", saver_script(name, notebook))
    links = launch_links(page, name, github_repository(app.config))
    title.parent.insert(1, nodes.raw("", links, format="html"))


def link_downloads(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if page in _front_pages(app.env) and (title := doctree.next_node(nodes.title)):
        links = book_links(page, vars(app.env)["nyqlab_downloads"])
        title.parent.insert(1, nodes.raw("", links, format="html"))


def _front_pages(env: BuildEnvironment) -> list[str]:
    return sorted({env.config.root_doc, "book/teaching"} & env.found_docs)


def publish_notebooks(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    site = Path(app.outdir)
    for saver in (site / SAVERS).glob("*.ipynb.js"):
        if not (originals(site.parent) / "student" / saver.stem).exists():
            saver.unlink()
    kept = deliver(notebook_folder(site.parent, "student"), site / NOTEBOOKS, NOTEBOOKS)
    kept += deliver(hosted_files() if github_repository(app.config) else {}, site, "binder")
    kept += deliver(download_files(Path(app.srcdir), site.parent), site / DOWNLOADS, DOWNLOADS)
    for path in kept:
        logger.info(describe_kept(path))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
