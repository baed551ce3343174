"""The 10x rule: F-score against samples per parameter, on random linear problems."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nyqlab._arguments import Floats, Seed, finite_array, generator_from, positive, share, whole
from nyqlab._estimators import model_size
from nyqlab._refitting import Refitter
from nyqlab._threads import one_thread

MOST_VALUES = 250_000_000  # in one problem's table: 2 GB


class Problem(NamedTuple):
    """Training rows with noisy 0/1 labels, test rows with clean ones, and the true weights."""

    X: Floats
    y: NDArray[np.int64]
    X_test: Floats
    y_test: NDArray[np.int64]
    weights: Floats


class Sweep(NamedTuple):
    """F-scores of shape (model sizes, ratios, repeats), with the first two axes' values."""

    parameters: NDArray[np.int64]
    ratios: Floats
    scores: Floats

    @property
    def median(self) -> Floats:
        """The median F-score over the repeats, of shape (model sizes, ratios)."""
        return np.median(self.scores, axis=-1)

    def ratio_for(self, score: float) -> Floats:
        """Return, for each model size, the ratio at which the median first reaches ``score``.

        It is interpolated on a logarithmic axis. A curve that starts above ``score`` gives the
        first ratio of the sweep, and one that never gets there gives infinity.
        """
        score, needed = share("score", score, most=1), np.full(len(self.parameters), np.inf)
        for row, curve in enumerate(self.median):
            if (curve >= score).any():
                first = int(np.argmax(curve >= score))
                step = slice(max(first - 1, 0), first + 1)
                needed[row] = 2 ** np.interp(score, curve[step], np.log2(self.ratios[step]))
        return needed


def random_problem(
    features: int,
    samples: int,
    *,
    label_noise: float = 0.15,
    positives: float = 0.5,
    correlation: float = 0.0,
    density: float = 1.0,
    rng: Seed = None,
) -> Problem:
    """Draw a two-class problem whose true boundary is a random plane.

    Features and true weights are uniform on (-1, 1), and a row is positive when ``x @ weights``
    exceeds a threshold. The defaults are those of Haldar's experiment, where the threshold is 0.

    Parameters
    ----------
    features : int
        The number of columns.
    samples : int
        The number of training rows. The test table has 2,000, or as many as hold about 200
        positives. Together they may hold 250 million values.
    label_noise : float
        The chance that a training label is flipped. Test labels are never flipped.
    positives : float
        The share of positive rows before flipping, which sets the threshold.
    correlation : float
        That of every pair of features, from 0 to 1. Each feature keeps its variance of 1/3.
    density : float
        The chance that a value is kept, and not then set to zero. A row keeps at least one.
    rng : int or numpy.random.Generator, optional
        The source of randomness.

    Examples
    --------
    >>> from nyqlab.ten_times import random_problem
    >>> random_problem(8, 80, rng=0).X.shape
    (80, 8)
    """
    features, samples = whole("features", features), whole("samples", samples)
    label_noise = share("label_noise", label_noise, least=0, most=1)
    correlation = share("correlation", correlation, least=0, most=1)
    density, positives = share("density", density, most=1), share("positives", positives)
    rows = samples + max(2000, 200 / positives)
    if rows * features > MOST_VALUES:
        raise ValueError(
            f"{rows:,.0f} rows of {features:,} features pass the limit of {MOST_VALUES:,} values; "
            "ask for fewer features, fewer samples (lower ratios) or more positives."
        )
    rng = generator_from("rng", rng)
    weights = rng.uniform(-1, 1, features)
    X = rng.uniform(-1, 1, (math.ceil(rows), features))
    if correlation > 0:
        X *= math.sqrt(1 - correlation)
        X += math.sqrt(correlation) * rng.uniform(-1, 1, (len(X), 1))
    if density < 1:  # an empty row would lie on the boundary, and have no true label
        lots = rng.random(X.shape, dtype=np.float32)
        X *= lots <= np.maximum(density, lots.min(axis=1, keepdims=True))
    heights = X @ weights
    # Heights are symmetric about zero. Mirroring them puts an even split at exactly zero.
    threshold = np.quantile(np.concatenate([heights, -heights]), 1 - positives)
    labels = (heights > threshold).astype(np.int64)
    flipped = rng.random(samples) < label_noise
    return Problem(X[:samples], labels[:samples] ^ flipped, X[samples:], labels[samples:], weights)


def ratio_sweep(
    classifier: Any,
    *,
    features: int | Iterable[int] = (32, 64, 128, 256),
    ratios: ArrayLike = range(1, 16),
    repeats: int = 10,
    parameters: Callable[[int], int] | None = None,
    rng: Seed = None,
    **settings: float,
) -> Sweep:
    """Measure a classifier's F-score against training samples per parameter.

    Each repeat draws a new :func:`random_problem`, trains on its first ``ratio * parameters``
    rows for each ratio, and scores F = 2 TP / (2 TP + FP + FN) on its clean test rows.

    Parameters
    ----------
    classifier : scikit-learn classifier
        It is copied and seeded for each fit, and answers for tiny draws, as the estimator of
        :func:`~nyqlab.measure_complexity` does.
    features : int or sequence of int
        The number of features of each model size.
    ratios : array_like
        Training samples per parameter. The result lists them in rising order.
    repeats : int
        The number of problems for each model size.
    parameters : callable, optional
        Gives the parameter count from ``features``. The default counts those of a trial fit.
    rng : int or numpy.random.Generator, optional
        The source of randomness. One seed gives the same problems to classifiers of equal size.
    **settings
        ``label_noise``, ``positives``, ``correlation`` and ``density`` of :func:`random_problem`.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> sweep = nl.ratio_sweep(LogisticRegression(), features=32, ratios=[1, 100], rng=0)
    >>> sweep.parameters, sweep.scores.shape, (sweep.median > 0.85).tolist()
    (array([33]), (1, 2, 10), [[False, True]])
    """
    rng = generator_from("rng", rng)
    learner = Refitter(classifier, rng.integers(2**32))
    if not learner.classifies:
        raise ValueError(f"classifier must predict classes; {classifier!r} does not.")
    widths = [whole("features", d) for d in (features if np.iterable(features) else [features])]
    if not widths:
        raise ValueError("features is empty; give it at least one value.")
    if parameters is not None and not callable(parameters):
        raise ValueError("parameters must be a function, such as lambda features: features + 1.")
    rising = np.unique(finite_array("ratios", ratios))
    positive("ratios", float(rising[0]))
    scores = np.empty((len(widths), len(rising), whole("repeats", repeats)))
    counts = np.empty(len(widths), dtype=np.int64)
    with one_thread():
        # Largest first, so that a sweep past the size limit fails before the work is done.
        for row in np.argsort(widths)[::-1]:
            count = parameters(widths[row]) if parameters else _trial_count(classifier, widths[row])
            counts[row] = whole("parameters(features)", count)
            sizes = [max(1, round(ratio * count)) for ratio in rising]
            for repeat in range(repeats):
                problem = random_problem(widths[row], sizes[-1], rng=rng, **settings)
                for column, size in reversed(list(enumerate(sizes))):
                    called = learner.predict(problem.X[:size], problem.y[:size], problem.X_test)
                    hits, mistakes = problem.y_test @ called, np.sum(problem.y_test != called)
                    scores[row, column, repeat] = 2 * hits / (2 * hits + mistakes)
    learner.warn_of_refusals()
    return Sweep(counts, rising, scores)


def _trial_count(classifier: Any, features: int) -> int:
    """Count a fit's weights and intercepts or, if it has none, one for each feature."""
    trial = Refitter(classifier, 0)
    X, y, *_ = random_problem(features, 100 + 3 * features, rng=0)
    trial.predict(X, y, X[:1])
    if size := model_size(trial.fitted):
        return size.number
    raise ValueError(f"Cannot count the parameters of {classifier!r}; pass parameters.")
