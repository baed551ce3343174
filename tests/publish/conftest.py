"""A tiny book that uses the real configuration, and builds in this process."""

import gc
import shutil
import warnings
from pathlib import Path

import pytest

from nyqlab.publish.cli import main

ROOT = Path(__file__).parents[2]
FRONT_MATTER = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {name: python3, display_name: Python 3, language: python}
---

"""
BIBLIOGRAPHY = """
@misc{abel, author = {Abel}, title = {An early work}}
@misc{zeno, author = {Zeno}, title = {A late work}, doi = {10.0000/late}}
"""


class TinyBook:
    def __init__(self, folder, chapters):
        self.source, self.work = folder / "source", folder / "work"
        self.site = self.work / "html"
        for folder in ("_static", "_templates"):
            shutil.copytree(ROOT / "book" / folder, self.source / "book" / folder)
        shutil.copy(ROOT / "_config.yml", self.source)
        self.write("book/references.bib", BIBLIOGRAPHY)
        self.write("book/intro.md", "# Welcome\n\nHello.\n\n```{bibliography}\n```\n")
        entries = "".join(f"- file: book/{name}\n" for name in chapters)
        self.write("_toc.yml", f"format: jb-book\nroot: book/intro\nchapters:\n{entries}")
        for name, text in chapters.items():
            self.write(f"book/{name}.md", FRONT_MATTER + text)

    def write(self, name, text):
        (self.source / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.source / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def run(self, command="build", out=None, *options):
        places = ["--source", str(self.source), "--work", str(self.work)]
        with warnings.catch_warnings():
            # Sphinx's extensions use what Sphinx and docutils have deprecated.
            warnings.simplefilter("ignore")
            try:
                main([command, str(out or self.site), *places, *options])
            finally:
                # Or a later test is blamed for the connections that MyST-NB leaves open.
                gc.collect()

    def page(self, name):
        return (self.site / "book" / f"{name}.html").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def tiny_book(tmp_path_factory):
    return lambda chapters: TinyBook(tmp_path_factory.mktemp("book"), chapters)
