"""Imports run one way, and nothing heavy loads before it is needed."""

import ast
import graphlib
import pkgutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import nyqlab

PACKAGE = Path(nyqlab.__file__).parent
MODULES = [module.name for module in pkgutil.walk_packages(nyqlab.__path__, "nyqlab.")]
NAMES = list(nyqlab.__all__)
if not find_spec("torch"):
    MODULES.remove("nyqlab.models.torch_regressor")
    NAMES.remove("TorchRegressor")


def loaded_by(modules):
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split())


def outside(*parts):
    return [name for name in MODULES if not name.removeprefix("nyqlab.").startswith(parts)]


def parts_imported_by(path):
    nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    names = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.split(".")[1] for name in names if name.startswith("nyqlab.")}


def test_the_parts_import_each_other_in_no_circle():
    needs = {}
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).with_suffix("").parts[0]
        needs.setdefault(part, set()).update(parts_imported_by(path) - {part})
    order = list(graphlib.TopologicalSorter(needs).static_order())
    assert order.index("models") < order.index("display") < order.index("forecasting")


def test_importing_the_package_loads_nothing_heavy():
    assert not {"torch", "sklearn", "matplotlib", "nyqlab.publish"} & loaded_by(["nyqlab"])


def test_numerics_know_nothing_of_display():
    above = {"matplotlib.pyplot", "IPython", "sphinx", "nyqlab.display.plots", "nyqlab.publish"}
    assert not above & loaded_by(outside("display", "publish", "forecasting.answering.view"))


def test_only_a_readers_module_needs_torch_and_only_publish_needs_sphinx():
    rest = outside("models.torch_regressor", "publish")
    assert not {"torch", "sphinx", "nyqlab.publish"} & loaded_by(rest)


def test_every_public_name_exists_and_is_documented():
    assert [name for name in NAMES if not getattr(nyqlab, name).__doc__] == []
