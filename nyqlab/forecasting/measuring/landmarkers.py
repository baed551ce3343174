"""Four quick models, fitted to the same pilot, that show how much there is left to learn.

Each is ridge regression with a kernel of its own, so its answer for each row, had that row been
left out, comes from one matrix inverse. The last two weigh the columns by all the rows' targets,
which flatters them. They are clues for the network, and never shown as errors.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata

from nyqlab._arguments import Floats
from nyqlab._refitting import Answers
from nyqlab._threads import one_thread
from nyqlab.forecasting.reading.pilot import Pilot

KERNELS = ("linear", "local", "steps", "smooth")
# The back-test has no wider table, and on one the weights of the columns would fit mere noise.
MOST_COLUMNS = 200
FEWEST_ROWS, MOST_ROWS = 20, 400
RIDGES = 50 / 5.0 ** np.arange(9)
# A score below zero becomes a small chance, and keeps its rank.
SHARPNESS = 20


class Landmarkers(NamedTuple):
    """For each of ``KERNELS``, its ``answers`` for the ``rows``, each with that row left out.

    ``unexplained`` is the share of the target's variance that they leave, and ``freedom`` the
    effective parameters for each row. ``shape`` is that of the table they were fitted to.
    """

    rows: NDArray[np.intp]
    shape: tuple[int, ...]
    answers: list[Answers]
    unexplained: Floats
    freedom: Floats


def fit_landmarkers(
    pilot: Pilot, inputs: Floats | None, rng: np.random.Generator
) -> Landmarkers | None:
    """Fit them to one row of each group. Rows in time order cannot be left out one by one."""
    if inputs is None or pilot.order is not None:
        return None
    shuffled = rng.permutation(len(pilot.y))
    rows = shuffled[np.sort(np.unique(pilot.groups[shuffled], return_index=True)[1])[:MOST_ROWS]]
    X, y = inputs[rows], pilot.y[rows]
    X = X[:, np.ptp(X, axis=0) > 0]
    if X.size == 0 or len(X) < FEWEST_ROWS or (y == y[0]).all():
        return None
    classes = np.unique(pilot.y)
    targets = (y[:, None] == classes).astype(float) if pilot.classify else y[:, None]
    centre, spread = targets.mean(axis=0), targets.std(axis=0).max()
    scaled = (targets - centre) / spread
    with one_thread():
        misses, freedom = zip(
            *(_leave_one_out(k + 1, scaled) for k in _kernels(X, scaled)), strict=True
        )
    predictions = [targets - spread * miss for miss in misses]
    answers = [
        _as_classes(p, classes) if pilot.classify else {"predict": p[:, 0]} for p in predictions
    ]
    unexplained = np.sum(np.square(misses), axis=(1, 2)) / (scaled**2).sum()
    return Landmarkers(rows, X.shape, answers, unexplained, np.array(freedom))


def _as_classes(scores: Floats, classes: NDArray[Any]) -> Answers:
    chances = np.logaddexp(0, SHARPNESS * scores)
    return {
        "predict": classes[scores.argmax(axis=1)],
        "predict_proba": chances / chances.sum(axis=1, keepdims=True),
        "decision_function": scores[:, 1] - scores[:, 0] if len(classes) == 2 else scores,
    }


def _kernels(X: Floats, targets: Floats) -> Iterator[Floats]:
    ranks = rankdata(X, axis=0) / len(X)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    relevance = _relevance(ranks, targets)
    yield X @ X.T / X.shape[1]
    yield np.exp(-_distances(X))
    # Like a forest, it cuts along the columns that matter and sees only their order.
    yield np.exp(-_distances(ranks * relevance**1.5, "cityblock") / 2)
    # A first fit's slopes also find the columns that matter only in company.
    X = X * np.sqrt(relevance)
    gaps = 1.2 * _distances(X * _steepness(X, targets))
    yield (1 + gaps) * np.exp(-gaps)


def _distances(X: Floats, metric: str = "euclidean") -> Floats:
    gaps = pdist(X, metric)
    return squareform(gaps / (gaps.mean() or 1))


def _relevance(ranks: Floats, targets: Floats) -> Floats:
    """Return each column's correlation with the targets, through a cubic, less that of chance."""
    basis, explained = [np.full_like(ranks, len(ranks) ** -0.5)], np.zeros(ranks.shape[1])
    for _ in range(3):
        term = basis[-1] * ranks
        term -= sum(earlier * (earlier * term).sum(axis=0) for earlier in basis)
        length = np.linalg.norm(term, axis=0)
        # A column with two values has no use for a square.
        basis.append(term / np.where(length > 1e-9, length, np.inf))
        share = ((basis[-1].T @ targets) ** 2).sum(axis=1) / (targets**2).sum()
        explained += share - (length > 1e-9) / len(ranks)
    return np.sqrt(explained.clip(0) + 0.1 / len(ranks))


def _steepness(X: Floats, targets: Floats) -> Floats:
    """Return the root-mean-square slope of a local fit along each column, on any one scale."""
    gaps = _distances(X)
    kernel = np.exp(-gaps / 2)
    weights = linalg.solve(kernel + 0.2 * np.eye(len(X)), targets[:, :3], assume_a="pos")
    pulls = kernel / np.where(gaps > 1e-6, gaps, np.inf)
    slopes = [pulls @ (w[:, None] * X) - (pulls @ w)[:, None] * X for w in weights.T]
    return np.linalg.norm(np.concatenate(slopes), axis=0)


def _leave_one_out(kernel: Floats, targets: Floats) -> tuple[Floats, float]:
    """Return the misses and the freedom, at the ridge that makes the targets likeliest."""
    best: tuple[float, float, Floats] = (np.inf, 0.0, kernel)
    for ridge in map(float, RIDGES):
        root = linalg.cholesky(kernel + ridge * np.eye(len(kernel)), lower=True, check_finite=False)
        whitened = linalg.solve_triangular(root, targets, lower=True, check_finite=False)
        surprise = np.log(linalg.norm(whitened)) + np.log(root.diagonal()).mean()
        if surprise > best[0]:
            break
        best = (surprise, ridge, root)
    _, ridge, root = best
    inverse_root = linalg.lapack.dtrtri(root, lower=True)[0]
    precisions = (inverse_root**2).sum(axis=0)
    misses = inverse_root.T @ (inverse_root @ targets) / precisions[:, None]
    return misses, 1 - ridge * precisions.mean()
