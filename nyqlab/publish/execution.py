"""Execute the chapters whose results are missing or stale, side by side, into the cache."""

import hashlib
import json
import re
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path
from typing import ClassVar

import nbformat
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from jupyter_cache.cache.db import NbCacheRecord
from myst_nb.core.read import read_myst_markdown_notebook
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from packaging.requirements import Requirement
from sphinx.errors import SphinxError
from sphinx.util.console import strip_escape_sequences

from nyqlab.display.mode import BUILD_VARIABLE, book_seed
from nyqlab.publish.delivery import replace_file
from nyqlab.publish.kernel import run_notebook
from nyqlab.publish.project import PACKAGE, project_settings
from nyqlab.publish.visible_cells import NAME_ERROR_HINT, role

BUILD_VARIABLES = {BUILD_VARIABLE: "1"}
# Run first, and not checked: on a new machine it says on stderr that it is building a cache.
OPENING = """
def _open():
    import matplotlib.font_manager
    from nyqlab.publish.speed import draw_figures_once
    from nyqlab.publish.visible_cells import Screen
    draw_figures_once(get_ipython())
    Screen(get_ipython(), {roles})
_open()
"""
# Run last, to learn which of our modules the chapter's numbers depend on.
CLOSING = "import sys; print(*[name for name in sys.modules if name.split('.')[0] == 'nyqlab'])"


class ChapterError(SphinxError):
    category = "A chapter failed"


class Chapters:
    """The executable pages of a book, and their cached results.

    A result is stale once any of these changes: the page's code, a module of ``nyqlab`` that it
    imported, the version of a library, or the seed.
    """

    # Those of the book that Sphinx is building.
    current: ClassVar["Chapters"]

    def __init__(self, pages: dict[str, Path], cache_folder: Path) -> None:
        texts = {name: path.read_text(encoding="utf-8") for name, path in pages.items()}
        self.paths = {name: pages[name] for name, text in texts.items() if "{code-cell}" in text}
        self.cache = get_cache(cache_folder)
        self.sources = {
            name: _as_notebook(texts[name], cache_folder / "sources" / f"{name}.json")
            for name in self.paths
        }
        self.digests = _digests()
        self._executed: dict[str, NotebookNode] = {}
        self._stop = threading.Event()

    def refresh(self, report: Callable[[str], None]) -> dict[str, str]:
        """Execute what is stale, and return for each page the time at which it last ran."""
        with self._connected():
            records = {name: self._fresh_record(name) for name in self.sources}
            stale = [name for name, record in records.items() if record is None]
            report(f"Executing {len(stale)} of {len(self.sources)} pages; the rest are up to date.")
            if stale:
                records |= self._execute_all(stale, report)
        return {name: str(record.created) for name, record in records.items() if record}

    def executed(self, name: str) -> NotebookNode:
        """The page as a notebook with its outputs."""
        if name not in self._executed:
            with self._connected():
                self._executed[name] = self.cache.merge_match_into_notebook(self.sources[name])[1]
        return self._executed[name]

    @contextmanager
    def _connected(self) -> Generator[None]:
        """jupyter-cache never closes its database, and Python warns of one that is left open."""
        try:
            yield
        finally:
            self.cache.db.dispose()

    def _fresh_record(self, name: str) -> NbCacheRecord | None:
        try:
            record = self.cache.match_cache_notebook(self.sources[name])
        except KeyError:
            return None
        inputs = record.data.get("inputs")
        return record if inputs and inputs.items() <= self.digests.items() else None

    def _execute_all(
        self, names: list[str], report: Callable[[str], None]
    ) -> dict[str, NbCacheRecord]:
        import joblib  # Slow to load.

        # The longest first, so that no core is left idle at the end.
        names = sorted(names, key=lambda name: -self.paths[name].stat().st_size)
        records = {}
        pool = ThreadPoolExecutor(joblib.cpu_count(only_physical_cores=True))
        try:
            jobs = {pool.submit(self._execute, name): name for name in names}
            for done, job in enumerate(as_completed(jobs), start=1):
                bundle, name = job.result(), jobs[job]
                self.cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)
                records[name] = self.cache.match_cache_notebook(self.sources[name])
                seconds = bundle.data["execution_seconds"]
                report(f"[{done}/{len(names)}] {name} ran in {seconds:.0f} s")
        finally:
            # After Ctrl-C or a failure, the chapters that are still running are not waited for.
            self._stop.set()
            pool.shutdown(cancel_futures=True)
        return records

    def _execute(self, name: str) -> CacheBundleIn:
        from nbconvert.preprocessors import CoalesceStreamsPreprocessor  # Slow to load.

        path, source = self.paths[name], self.sources[name]
        notebook = nbformat.from_dict(source)
        codes = [cell for cell in source.cells if cell.cell_type == "code" and cell.source.strip()]
        roles = [role(cell.metadata.get("tags", [])) for cell in codes]
        opening, closing = map(nbformat.v4.new_code_cell, [OPENING.format(roles=roles), CLOSING])
        notebook.cells = [opening, *notebook.cells, closing]
        start = time.perf_counter()
        try:
            # An empty folder, as a reader has; and what a chapter writes stays out of the source.
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                run_notebook(notebook, Path(folder), BUILD_VARIABLES, self._stop)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            hint = NAME_ERROR_HINT * (getattr(error, "ename", "") == "NameError")
            raise ChapterError(f"{path.name}: {strip_escape_sequences(str(error))}{hint}") from None
        notebook.cells, notebook.metadata = notebook.cells[1:-1], source.metadata
        # A kernel may send one printed line in two pieces, which MyST-NB would set as two lines.
        CoalesceStreamsPreprocessor().preprocess(notebook, {})
        _refuse_complaints(notebook, path)
        used = ["everything else", *"".join(output.text for output in closing.outputs).split()]
        data = {
            "execution_seconds": time.perf_counter() - start,
            "inputs": {key: self.digests[key] for key in used if key in self.digests},
        }
        return CacheBundleIn(notebook, str(path), data=data)


def _as_notebook(text: str, memo: Path) -> NotebookNode:
    """Parsing every page would be a tenth of a rebuild, so ``memo`` keeps the last result."""
    kept = json.loads(memo.read_bytes()) if memo.exists() else {}
    if kept.get("text") != text:
        kept = {"text": text, "notebook": read_myst_markdown_notebook(text)}
        replace_file(memo, json.dumps(kept).encode())
    return nbformat.from_dict(kept["notebook"])


def _refuse_complaints(notebook: NotebookNode, path: Path) -> None:
    """A warning, or an error in drawing a result, does not stop a kernel. It stops the build."""
    for cell in notebook.cells:
        complaints = []
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                # A warning is a line, with its source indented below. A loop repeats it.
                complaints += re.split(r"\n(?=\S)", output.text.rstrip())
            elif output.output_type == "error":
                complaints.append(strip_escape_sequences("\n".join(output.traceback)))
        if complaints:
            text = "\n".join(dict.fromkeys(complaints))
            raise ChapterError(f"{path.name}: the cell\n{cell.source}\nreported\n{text}")


def _digests() -> dict[str, str]:
    """A digest for each module of the package, and one for all else that results depend on."""
    digests, other_files = {}, []
    for path in sorted(PACKAGE.rglob("*")):
        parts = path.relative_to(PACKAGE.parent).parts
        if path.is_file() and not {"__pycache__", "_source", "publish"} & set(parts):
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            if path.suffix == ".py":
                digests[re.sub(r"(\.__init__)?\.py$", "", ".".join(parts))] = digest
            else:
                other_files.append(digest)
    needed = [Requirement(line).name for line in project_settings()["project"]["dependencies"]]
    libraries = [found.version for name in [*needed, "torch"] for found in distributions(name=name)]
    rest = [other_files, libraries, sys.version, book_seed()]
    return digests | {"everything else": json.dumps(rest)}
