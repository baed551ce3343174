"""Run one notebook in a fresh kernel of this Python."""

import asyncio
import os
import subprocess
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode

CELL_SECONDS = 900


def run_notebook(
    notebook: NotebookNode,
    folder: Path,
    variables: Mapping[str, str],
    stop: threading.Event | None = None,
) -> None:
    """Fill in the notebook's outputs, working in ``folder`` with extra environment variables.

    Setting ``stop`` kills the kernel, and the run ends in an error.
    """
    # With no folders to search, "python3" can only be this Python, never one that the user
    # registered under the same name.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, km=manager, timeout=CELL_SECONDS, record_timing=False, shutdown_kernel="immediate"
    )
    options: dict[str, Any] = {
        "cwd": str(folder),
        "env": {**os.environ, **variables},
        "stderr": subprocess.DEVNULL,
    }

    async def execute() -> None:
        # Left to start the kernel itself, nbclient keeps its exit handler if the kernel dies
        # on the way up, and the handler then fails as Python exits.
        await client.async_start_new_kernel(**options)
        await client.async_start_new_kernel_client()
        await client.async_execute(cleanup_kc=True)

    async def run() -> None:
        running = asyncio.create_task(execute())
        while not running.done():
            await asyncio.wait([running], timeout=0.1)
            if stop and stop.is_set() and manager.provisioner and manager.has_kernel:
                await manager.provisioner.kill()
        running.result()

    # On Windows, pyzmq warns under the default loop, which Playwright needs.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(run())
