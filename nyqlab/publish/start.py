"""Open the notebooks in this folder in JupyterLab, installing what they need into .venv first.

It needs nothing but Python. Run it again each time: it installs only when something has changed.
"""

# So that an old Python gets as far as being told which one to use.
from __future__ import annotations

import hashlib
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

PYTHON = (3, 15)
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


class Environment:
    """A virtual environment at ``place``, whose commands run in ``folder``."""

    def __init__(self, folder: Path, place: Path) -> None:
        self.folder, self.place = folder, place
        self.python = place / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def run(self, *arguments: str) -> int:
        """Run a module with the environment's Python, and return its exit status."""
        variables = {**os.environ, "PYTHONUTF8": "1"}
        return subprocess.call([self.python, "-m", *arguments], cwd=self.folder, env=variables)

    def version(self) -> str | None:
        """Its Python's release, or None if that will not start, as when its base has gone."""
        code = "import sys; print(sys.version_info[:2], end='')"
        try:
            answer = subprocess.run([self.python, "-I", "-c", code], capture_output=True, text=True)
        except OSError:
            return None
        return None if answer.returncode else answer.stdout

    def would_get_cuda_torch(self) -> bool:
        """On Linux, PyPI's torch brings gigabytes of CUDA. A mirror is left alone."""
        settings = subprocess.check_output([self.python, "-m", "pip", "config", "list"])
        mirrored = re.search(rb"\.index-url|find-links|no-index", settings)
        return sys.platform == "linux" and not mirrored

    def set_up(self, requirements: Path, also: str = "", python: tuple[int, int] = PYTHON) -> None:
        """Install again if ``requirements`` or ``also`` changed, afresh after an interruption."""
        installed, unfinished = self.place / "nyqlab-installed", self.place / "nyqlab-unfinished"
        lines = requirements.read_text(encoding="utf-8")
        # An environment holds its own path, and its packages serve one release of Python.
        wanted = hashlib.sha256(f"{lines}{also}{self.place}".encode()).hexdigest()
        found, ours = self.version(), str(sys.version_info[:2])
        if installed.exists() and installed.read_bytes() == f"{wanted} {found}".encode():
            return
        if sys.version_info[:2] != python:
            # The pinned packages have wheels only for releases of Python that are already out.
            sys.exit("This needs Python {}.{}; run it with that one.".format(*python))

        print(f"Installing into {self.place}. The first time takes a few minutes.", flush=True)
        interrupted = unfinished.exists()
        running_inside = Path(sys.prefix).resolve() == self.place
        if not running_inside:
            venv.create(self.place, clear=interrupted or found != ours, symlinks=os.name != "nt")
        installed.unlink(missing_ok=True)
        unfinished.touch()
        if self.run("ensurepip", "--default-pip"):
            sys.exit("This Python has no pip. On Debian or Ubuntu: sudo apt install python3-venv")
        # This writes the `pip` command anew, which ensurepip does not after a move of the folder.
        self.run("pip", "install", "--quiet", "--retries=1", "--force-reinstall", "pip")
        install = ["pip", "install", *["--force-reinstall"] * (interrupted and running_inside)]
        if self.would_get_cuda_torch():
            torch = re.findall(r"^torch==.+", lines, flags=re.MULTILINE)
            self.run(*install, *torch, "--no-deps", "--retries=1", "--index-url", TORCH_CPU_INDEX)
        if self.run(*install, "-r", str(requirements)):
            sys.exit("The install failed. Mend the cause shown above and run this command again.")
        unfinished.unlink()
        installed.write_bytes(f"{wanted} {ours}".encode())


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    environment = Environment(here, here / ".venv")
    try:
        environment.set_up(here / "requirements.txt")
        sys.exit(environment.run("jupyterlab", *sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
