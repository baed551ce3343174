"""What fails a build, and what makes a chapter run again."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
from myst_nb.ext.glue.crossref import read_glue_cache

from nyqlab.publish import execution, extension, extracts


def cell(code):
    return f"```{{code-cell}} ipython3\n{code}\n```"


def chapter(code, prose=""):
    return f"# 1. Tiny\n\nA question.\n\n{cell(code)}\n\n{prose}\n"


FAULTS = {
    "warning": (chapter("import warnings; warnings.warn('mind the gap')"), "mind the gap"),
    "failing cell": (chapter("1 / 0"), "ZeroDivisionError"),
    "false claim": (
        chapter(
            "import nyqlab as nl\n"
            "nl.claim('Up is down.', source='Us', verdict='holds', evidence='No.', condition=False)"
        ),
        "False claim",
    ),
    "missing caption": (
        chapter("import nyqlab as nl\nnl.setup()\nfig, ax = nl.panels()"),
        "no caption",
    ),
    "missing alt text": (
        chapter(
            "import nyqlab as nl\nnl.setup()\nfig, ax = nl.panels()", "```{caption} A\nB.\n```"
        ),
        "needs alt text",
    ),
    "lost name": (
        chapter(":tags: [remove-cell]\nx = 1", cell(":tags: [hide-input]\n[x for _ in 'a']")),
        "would stop at x,",
    ),
    "folded name": (chapter(":tags: [hide-input]\nx = 1", cell("x")), "A visible cell cannot"),
    "no notebook form": (chapter("1", "```{hlist}\n- a\n```"), "A notebook cannot show"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_every_try_and_names_the_chapter(fault, tiny_book, capsys):
    text, reason = FAULTS[fault]
    book = tiny_book({"01-faulty": text})
    for _ in range(2):
        with pytest.raises(SystemExit, match="did not build"):
            book.run()
        complaints = capsys.readouterr().err
        assert reason in complaints and "01-faulty" in complaints


def test_a_warning_that_a_loop_repeats_is_shown_once(tiny_book, capsys):
    code = (
        "import warnings\nwarnings.simplefilter('always')\n"
        "for word in ['gap', 'step'] * 3:\n    warnings.warn(f'mind the {word}')"
    )
    with pytest.raises(SystemExit, match="did not build"):
        tiny_book({"01-faulty": chapter(code)}).run()
    complaints = capsys.readouterr().err
    assert complaints.count("mind the gap") == complaints.count("mind the step") == 1


def test_a_kernel_that_is_stopped_as_it_starts_leaves_nothing_to_fail_at_exit(tmp_path):
    # When one chapter fails, the next has just been given its core.
    script = """
import threading
import nbformat
from nyqlab.publish.kernel import run_notebook
stop = threading.Event()
stop.set()
try:
    run_notebook(nbformat.v4.new_notebook(), ".", {}, stop)
except RuntimeError as error:
    print(error)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert "Kernel died" in done.stdout and done.stderr == ""


def test_a_chapter_runs_again_only_when_its_results_could_change(
    tiny_book, tmp_path, monkeypatch, capsys
):
    package = shutil.copytree(execution.PACKAGE, tmp_path / "nyqlab")
    monkeypatch.setattr(execution, "PACKAGE", package)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("NYQLAB_SEED", "0")
    (package / "used.py").write_text("WORD = 'first'")
    code = "import os\nfrom nyqlab.used import WORD\nprint(WORD, os.environ['NYQLAB_SEED'])"
    book = tiny_book({"01-tiny": chapter(f"{code}\nopen('litter', 'w').close()")})

    def executes(*options):
        book.run("build", None, *options)
        return "Executing 1 of 1" in capsys.readouterr().out

    assert executes() and "first 0" in book.page("01-tiny")
    assert not list(book.source.rglob("litter"))

    book.edit("book/01-tiny.md", "A question.", "Another question.")
    (package / "unused.py").write_text("")
    assert not executes() and "Another question." in book.page("01-tiny")
    assert b"Another question." in (book.site / "notebooks" / "01-tiny.ipynb").read_bytes()

    (package / "used.py").write_text("WORD = 'second'")
    assert executes() and "second 0" in book.page("01-tiny")

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(extension, "export_chapter", interrupt)
        executes("--seed", "7")
    assert "Executing 1 of 1" in capsys.readouterr().out
    assert not executes("--seed", "7") and "second 7" in book.page("01-tiny")


def test_an_edit_remakes_its_own_page_and_whatever_draws_on_it(tiny_book, monkeypatch):
    def claiming(number):
        return chapter(
            f"import nyqlab as nl\nnl.glue(n={number})\n"
            "nl.claim('So.', source='Us', verdict='holds', evidence='Seen.', condition=True)"
        )

    quoting = chapter("2", "It is {glue:text}`01-one.md::n:`.")
    book = tiny_book(
        {"01-one": claiming(41), "02-two": quoting, "tally": "# T\n```{scorecard}\n```"}
    )
    book.run()
    remade, places_on = [], extracts.places_on
    monkeypatch.setattr(extracts, "places_on", lambda p: remade.append(p.name) or places_on(p))

    book.edit("book/01-one.md", "A question.", "A riddle.")
    book.run()
    # Sphinx always writes the front page again.
    assert remade == ["book/intro", "book/01-one"]
    for name in ("slides/01-one.html", "_static/search-index.js", "notebooks/01-one.ipynb"):
        assert b"A riddle." in (book.site / name).read_bytes()
    assert b"It is 41." in (book.site / "_static" / "search-index.js").read_bytes()

    book.edit("book/01-one.md", "# 1. Tiny", "# 1. Renamed")
    book.run()
    assert re.search(r"<h2>1. Renamed", book.page("tally"))
    book.edit("book/01-one.md", "n=41", "n=42")
    read_glue_cache.cache_clear()  # As in the new process that each real build is.
    book.run()
    assert b"It is 42." in (book.site / "notebooks" / "02-two.ipynb").read_bytes()


def test_a_figure_is_drawn_once_for_the_notebook_and_once_for_the_page(tiny_book):
    draw = "fig, ax = nl.panels()\nid = fig.canvas.mpl_connect('draw_event', draws.append)"
    rest = [cell(draw), "```{caption} A\n:alt: B\n```", cell("print(len(draws), 'draws')")]
    code = "import nyqlab as nl\nnl.setup()\ndraws = []"
    book = tiny_book({"01-tiny": chapter(code, "\n\n".join(rest))})
    book.run()
    assert "2 draws" in book.page("01-tiny")


def test_later_builds_keep_citations_notebooks_and_buttons_right(tiny_book):
    book = tiny_book({"01-tiny": chapter("1", "See {cite:p}`zeno`.")})
    notebook = book.site / "notebooks" / "01-tiny.ipynb"
    book.run()
    assert "[1] Zeno" in notebook.read_text(encoding="utf-8")
    assert "colab" not in book.page("01-tiny") and "binder" not in book.page("01-tiny")
    assert not (book.site / "binder").exists()

    book.edit("book/intro.md", "Hello.", "Hello {cite:p}`abel`.")
    book.run()
    assert "[2] Zeno" in notebook.read_text(encoding="utf-8")

    shutil.rmtree(book.work / ".nyqlab-notebooks")
    book.run()
    assert notebook.exists()

    book.edit("_config.yml", 'url: ""', "url: https://github.com/owner/name.git")
    book.run()
    page, path = book.page("01-tiny"), "notebooks/01-tiny.ipynb"
    assert f"https://colab.research.google.com/github/owner/name/blob/gh-pages/{path}" in page
    assert f"https://mybinder.org/v2/gh/owner/name/gh-pages?urlpath=lab/tree/{path}" in page
    wheel = (book.site / "binder" / "requirements.txt").read_text().split()[-1][2 : -len("[torch]")]
    assert (book.site / wheel).is_file()
    first_cell = "".join(json.loads(notebook.read_bytes())["cells"][0]["source"])
    assert f"https://github.com/owner/name/raw/gh-pages/{wheel}" in first_cell


@pytest.mark.parametrize("out", ["public", "work/html"])
def test_a_work_folder_of_the_users_own_is_neither_harmed_nor_published(out, tiny_book):
    book = tiny_book({"01-tiny": chapter("1")})
    out = book.work.parent / out
    book.site.mkdir(parents=True)
    for name in ("index.html", "grades.csv"):
        (book.site / name).write_text("mine")
    for _ in range(2):
        book.run("build", out)
    assert [(book.site / name).read_text() for name in ("index.html", "grades.csv")] == ["mine"] * 2
    assert (out / "book" / "01-tiny.html").exists()
    assert list(book.work.parent.rglob("grades.csv")) == [book.site / "grades.csv"]


def test_a_removed_chapter_is_no_longer_published(tiny_book, tmp_path):
    book = tiny_book({"01-tiny": chapter("1"), "02-gone": chapter("2")})
    book.run("build", tmp_path)
    assert len(list(tmp_path.rglob("02-gone.ipynb*"))) == 2
    book.edit("_toc.yml", "- file: book/02-gone\n", "")
    (book.source / "book" / "02-gone.md").unlink()
    book.run("build", tmp_path)
    assert not list(tmp_path.rglob("02-gone*"))


def start_build(book, **options):
    places = [book.site, "--source", book.source, "--work", book.work]
    return subprocess.Popen([sys.executable, "-m", "nyqlab.publish", "build", *places], **options)


def test_two_builds_at_once_both_succeed(tiny_book):
    book = tiny_book({"01-tiny": chapter("print(6 * 7)")})
    assert [build.wait() for build in [start_build(book), start_build(book)]] == [0, 0]
    assert "42" in book.page("01-tiny")


@pytest.mark.skipif(os.name == "nt", reason="Windows sends Ctrl-C to the whole console.")
def test_ctrl_c_does_not_wait_for_the_running_chapter(tiny_book, tmp_path):
    begun = tmp_path / "begun"
    book = tiny_book(
        {"01-slow": chapter(f"open('{begun}', 'w').close()\nimport time; time.sleep(600)")}
    )
    # Tests that a shell started in the background would pass on their deafness to Ctrl-C.
    with start_build(
        book, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as build:
        while not begun.exists() and build.poll() is None:
            time.sleep(0.1)
        build.send_signal(signal.SIGINT)
        assert build.wait(timeout=60) != 0 and begun.exists()


def test_the_site_links_its_decks_and_a_kit_that_is_up_to_date(tiny_book, tmp_path, monkeypatch):
    monkeypatch.setattr("nyqlab.publish.pdf.print_book", lambda _: b"a book")
    book = tiny_book({"01-tiny": chapter("1")})

    def linked(page):
        book.run()
        found = re.findall(r'href="\.\./((?:slides|downloads)/[^"]+)"', book.page(page))
        assert all((book.site / name).is_file() for name in found)
        return found

    assert linked("01-tiny") == ["slides/01-tiny.html"]
    assert linked("intro") == ["slides/index.html"]
    book.run("course", tmp_path)
    assert linked("intro")[1:] == ["downloads/nyqlab.pdf", "downloads/nyqlab-course.zip"]
    book.edit("book/01-tiny.md", "A question.", "Another question.")
    assert linked("intro") == ["slides/index.html"] and not list(book.site.rglob("*.pdf"))


def test_a_line_that_is_printed_in_pieces_stays_one_line(tiny_book):
    book = tiny_book(
        {
            "01-tiny": chapter(
                "print(41, end=' ', flush=True)\nprint(42, end=' ', flush=True)\nprint(43)"
            )
        }
    )
    book.run()
    assert "41 42 43" in book.page("01-tiny")
