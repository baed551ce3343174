"""Set up .venv and run one task in it. Needs nothing but Python."""

import argparse
import runpy
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
# The students' folder has the same installer. It cannot be imported before nyqlab is installed.
Environment = runpy.run_path(str(ROOT / "nyqlab" / "publish" / "start.py"))["Environment"]

COLABS_PYTHON = (3, 13)
PUBLISH = "nyqlab.publish {} --work _build"
PYTEST = "pytest --numprocesses auto --maxprocesses 4 --dist worksteal"
PACKAGE_TESTS = (
    f"{PYTEST} --ignore-glob=*publish* --ignore-glob=*test_site* --ignore-glob=*torch_regressor* "
    "-W ignore::DeprecationWarning nyqlab tests"
)
# What each task is for, and the modules that it runs. Further arguments go to the last.
TASKS = {
    "book": ("build the site in _build/html", [PUBLISH.format("build _build/html")]),
    "course": ("write the kit in _build/course", [PUBLISH.format("course _build/course")]),
    "lab": (
        "open the chapters as notebooks in JupyterLab",
        [PUBLISH.format("notebooks notebooks"), "jupyterlab notebooks"],
    ),
    "test": ("run the tests", [PYTEST]),
    "oldest": (
        "after book, with Python 3.13: test the package on Colab's versions",
        ["pytest -W ignore::DeprecationWarning tests/oldest/notebooks.py", PACKAGE_TESTS],
    ),
    "lint": (
        "run ruff and mypy; add --fix to format the chapters' cells",
        ["ruff check .", "ruff format --check .", "mypy", "nyqlab.publish.cell_lint"],
    ),
    "bench": (
        "time nyqlab beside its peers",
        ["pip install --quiet -r benchmarks/requirements.txt", "benchmarks"],
    ),
}


def environment_for(task: str) -> Any:
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    if task == "oldest":
        environment = Environment(ROOT, ROOT / "_build" / "oldest")
        environment.set_up(ROOT / "tests/oldest/requirements.txt", project, COLABS_PYTHON)
    else:
        environment = Environment(ROOT, ROOT / ".venv")
        environment.set_up(ROOT / "requirements.txt", project)
    return environment


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:8}{purpose}" for name, (purpose, _) in TASKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="passed on to the task")
    arguments = parser.parse_args()
    environment = environment_for(arguments.task)
    commands = [command.split() for command in TASKS[arguments.task][1]]
    commands[-1] += arguments.options
    for command in commands:
        if status := environment.run(*command):
            return status
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
