"""Band-limited least squares: dense where that is cheap or needed, and otherwise by FFTs."""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import ArpackError, LinearOperator, cg, eigsh
from sklearn.utils import gen_batches

from nyqlab._arguments import Floats
from nyqlab._fourier import plan
from nyqlab.models.bandlimited.basis import Basis

# The condition number past which noise can upset a fit.
UNSTABLE = 100
# Dense work, in multiplications: up to which it takes milliseconds, and up to which minutes.
_LITTLE_WORK, _MOST_WORK = 2e7, 4e11
_MOST_ENTRIES, _BLOCK_ENTRIES = 2**25, 2**22


class Solution(NamedTuple):
    """The basis's coefficients, and the design's extreme singular values (0 if it lacks rank)."""

    coefficients: Floats
    smallest: float
    largest: float


def solve(basis: Basis, x: Floats, y: Floats, weights: Floats, rounding: float) -> Solution:
    """Return the weighted least-squares solution of least norm.

    Singular values under ``rounding`` times the largest may be mere rounding, and count as zero.
    """
    entries = min(len(x), basis.size) * basis.size
    if entries * len(x) <= _LITTLE_WORK or basis.size < 4:
        return _dense(basis, x, y, weights, rounding)
    product = basis.normal_product(plan(x, [2 * k for k in basis.highest]).sums(weights))
    normal = LinearOperator((basis.size, basis.size), product, dtype=float)
    steps = max(100, min(2_000, 10**9 // (basis.size * 2 ** x.shape[1])))
    smallest, largest = _extremes(normal, steps) if len(x) >= basis.size else (0.0, 1.0)
    # The normal equations square the condition number, so a poor design is better factorised.
    if largest > UNSTABLE * smallest and entries <= min(_MOST_ENTRIES, _MOST_WORK / len(x)):
        return _dense(basis, x, y, weights, rounding)
    tolerance = 1e-14 if smallest else max(1e-10, rounding)
    ridge = 0 if smallest else 10 * tolerance * max(len(x), basis.size)
    damped = LinearOperator(normal.shape, lambda c: product(c) + ridge * c, dtype=float)
    right = basis.correlations(plan(x, basis.highest).sums(weights * y))
    return Solution(cg(damped, right, rtol=tolerance, maxiter=3 * steps)[0], smallest, largest)


def _dense(basis: Basis, x: Floats, y: Floats, weights: Floats, rounding: float) -> Solution:
    system = np.empty((0, basis.size + 1))
    for rows in gen_batches(len(x), max(basis.size, _BLOCK_ENTRIES // basis.size)):
        # The triangle of a QR factorisation holds all that matters of the rows so far.
        if len(system):
            system = linalg.qr(system, mode="r", check_finite=False)[0][: basis.size]
        block = np.c_[basis.design(x[rows]), y[rows]] * np.sqrt(weights[rows, None])
        system = np.vstack([system, block])
    cutoff = max(rounding, np.finfo(float).eps * max(len(x), basis.size))
    coefficients, _, rank, singular = linalg.lstsq(system[:, :-1], system[:, -1], cutoff)
    return Solution(coefficients, singular[-1] if rank == basis.size else 0.0, singular[0])


def _extremes(normal: LinearOperator, steps: int) -> tuple[float, float]:
    start = np.random.default_rng(0).standard_normal(normal.shape[0])
    try:
        low, high = eigsh(normal, 2, which="BE", v0=start, tol=0.02, maxiter=steps // 20)[0]
    except ArpackError:
        return 0.0, 1.0
    return math.sqrt(low) if low > 1e-10 * high else 0.0, math.sqrt(high)
