"""The band-limited fit beside dense least squares.

Each side is given the same sample times and noise-free values of a random periodic signal, and is
timed to its coefficients. The peer builds the matrix of cosines and sines and calls
``numpy.linalg.lstsq``; it checks no input and diagnoses nothing. The remark is the largest error in
a coefficient. The million samples have no peer, as their dense matrix would take 16 GB.
"""

import itertools
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.harness import Case
from nyqlab import BandlimitedRegressor
from nyqlab._arguments import Floats
from nyqlab._fourier import Complexes, plan


def problem(n: int, highest: int, d: int, gap: float) -> tuple[Floats, Floats, Complexes]:
    """Return jittered times (random points, if d > 1), their values and the true coefficients."""
    rng = np.random.default_rng(0)
    X = rng.random((n, d))
    if d == 1:
        X = (np.arange(n)[:, None] + X) / n * (1 - gap)
    truth = rng.normal(size=(2 * highest + 1,) * d + (2,)) @ [1, 1j]
    truth = (truth + np.flip(truth).conj()) / np.sqrt(4 * truth.size)
    return X, plan(X, [highest] * d).series(truth), truth


def ours(n: int, highest: int, d: int, gap: float) -> Callable[[], str]:
    X, y, truth = problem(n, highest, d, gap)
    model = BandlimitedRegressor(highest, 1)
    if gap:
        warnings.filterwarnings("ignore", "The fit is unstable")
    return lambda: f"error {np.abs(model.fit(X, y).coef_ - truth).max():.0e}"


def dense(n: int, highest: int, d: int, gap: float) -> Callable[[], str]:
    X, y, truth = problem(n, highest, d, gap)
    half = truth.size // 2
    box = np.array(list(itertools.product(range(-highest, highest + 1), repeat=d)))

    def fit() -> str:
        angles = 2 * np.pi * X @ box[half + 1 :].T
        weights = np.linalg.lstsq(np.hstack([np.cos(angles), np.sin(angles), np.ones((n, 1))]), y)[
            0
        ]
        coefficients = (weights[:half] - 1j * weights[half:-1]) / 2
        return f"error {np.abs(coefficients - truth.ravel()[half + 1 :]).max():.0e}"

    return fit


def case(n: int, highest: int, *, d: int = 1, gap: float = 0, target: float | None = 2) -> Case:
    name = "Band-limited fit" + (f", {d}-D" if d > 1 else "") + (", with a gap" if gap else "")
    size = f"{n:,} samples, {(2 * highest + 1) ** d:,} unknowns"
    peer = partial(dense, n, highest, d, gap) if target else None
    return Case(
        name, size, partial(ours, n, highest, d, gap), "lstsq" if peer else "", peer, target
    )


CASES = [
    case(4_000, 500, gap=0.005),
    case(4096, 12, d=2),
    case(20_000, 1000, target=30),
    case(1_000_000, 1000, target=None),
]
