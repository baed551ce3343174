"""The installer of tasks.py and of the students' folder, with pip replaced by a recorder."""

import ast
import sys
from pathlib import Path

import pytest

from nyqlab.publish.start import PYTHON, TORCH_CPU_INDEX, Environment

ROOT = Path(__file__).parents[2]


class Recorder(Environment):
    cuda = False

    def __init__(self, folder):
        super().__init__(folder, folder / ".venv")
        self.calls, self.requirements = [], folder / "requirements.txt"
        self.requirements.write_text("torch==1.0; os_name == 'posix'\n", encoding="utf-8")

    def run(self, *call):
        self.calls.append(" ".join(call))

    def would_get_cuda_torch(self):
        return self.cuda

    def installs(self):
        self.set_up(self.requirements)
        return self.calls.count(f"pip install -r {self.requirements}")


def test_it_installs_once_and_again_when_the_requirements_change(tmp_path):
    environment = Recorder(tmp_path)
    assert environment.installs() == environment.installs() == 1
    (environment.place / "mine").touch()
    environment.requirements.write_text("torch==2.0\n", encoding="utf-8")
    assert environment.installs() == 2
    assert (environment.place / "mine").exists()


@pytest.mark.parametrize("step", [-1, 1])
def test_another_python_is_told_which_to_use_and_nothing_is_made(step, tmp_path):
    environment, minor = Recorder(tmp_path), sys.version_info.minor + step
    with pytest.raises(SystemExit, match=rf"needs Python 3\.{minor};"):
        environment.set_up(environment.requirements, python=(3, minor))
    assert not environment.calls and not environment.place.exists()


def test_it_asks_for_the_projects_python():
    assert (ROOT / ".python-version").read_text().strip() == "{}.{}".format(*PYTHON)


def test_an_old_python_can_read_as_far_as_the_message():
    ast.parse((ROOT / "tasks.py").read_bytes(), feature_version=(3, 9))
    tree = ast.parse((ROOT / "nyqlab/publish/start.py").read_bytes(), feature_version=(3, 9))
    # Python 3.9 evaluates annotations, and has no `str | None`.
    assert "from __future__ import annotations" in map(ast.unparse, tree.body)


def test_an_interrupted_install_starts_afresh(tmp_path, monkeypatch):
    environment = Recorder(tmp_path)

    def interrupt(*_):
        (environment.place / "half-written").touch()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(environment, "run", interrupt)
        environment.installs()
    assert environment.installs() == 1
    assert environment.python.exists() and not (environment.place / "half-written").exists()


def test_linux_takes_the_pinned_torch_from_the_cpu_index_first(tmp_path):
    environment = Recorder(tmp_path)
    environment.cuda = True
    environment.installs()
    assert "torch==1.0; os_name == 'posix'" in environment.calls[-2]
    assert environment.calls[-2].endswith(TORCH_CPU_INDEX)


def test_it_recovers_at_once_when_its_base_python_has_gone(tmp_path):
    environment = Recorder(tmp_path)
    environment.installs()
    if environment.python.is_symlink():
        for link in environment.python.parent.glob("python*"):
            link.unlink()
            link.symlink_to(tmp_path / "gone")
    else:
        (environment.place / "pyvenv.cfg").write_text(f"home = {tmp_path}", encoding="utf-8")
    assert environment.version() is None
    assert environment.installs() == environment.installs() == 2 and environment.version()
