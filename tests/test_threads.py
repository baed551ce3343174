"""Thread limits are the process's own state, so they are tried in a fresh one."""

import os
import subprocess
import sys

import pytest

from nyqlab._threads import THREAD_VARIABLES

SCRIPT = """
import re
from contextlib import suppress
from threadpoolctl import threadpool_info, threadpool_limits
from nyqlab._threads import limit_threads, one_thread

with one_thread():
    pass
import sklearn.base, torch  # Their pools load after the first look.

def counts():
    in_torch = re.findall(r"get_\\w+_threads\\(\\) : (\\d+)", torch.__config__.parallel_info())
    pools = [pool["num_threads"] for pool in threadpool_info()]
    return {torch.get_num_threads(), *map(int, in_torch[2:]), *pools}

limit_threads(2)
assert counts() == {2}
with one_thread(when=False):
    assert counts() == {2}
with suppress(ZeroDivisionError), one_thread():
    with one_thread():
        assert counts() == {1}
    assert counts() == {1}
    1 / 0
assert counts() == {2}
with threadpool_limits(1), one_thread():
    pass
assert counts() == {2}
"""


def test_every_pool_is_limited_and_restored_however_late_it_loads():
    pytest.importorskip("torch")
    clean = {name: value for name, value in os.environ.items() if name not in THREAD_VARIABLES}
    subprocess.run([sys.executable, "-c", SCRIPT], env=clean, check=True)
