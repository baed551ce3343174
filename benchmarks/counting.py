"""The sweeps of chapters 7 and 8, beside scikit-learn's ``learning_curve``.

``ratio_sweep``: both sides draw ten problems, fit the same logistic regression at ratios 1 to 15
and score F on 2,000 clean rows. The fits are scikit-learn's on both sides, so only the work
around them can differ. The remark is the median F-score at ratio 10.

``measure_complexity``: least squares on noise, at half the noise's variance, where the answer is
twice the unknowns. The peer averages 25 draws, our least at these sizes, at each of 40 sizes on a
logarithmic grid, and takes the last within the limit. The remark is the answer.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import learning_curve

from benchmarks.harness import Case
from nyqlab import measure_complexity, ratio_sweep
from nyqlab._arguments import Floats
from nyqlab.ten_times import random_problem

RATIOS = np.arange(1, 16)
CLASSIFIER = LogisticRegression(fit_intercept=False)
UNKNOWNS = 20


def our_sweep(features: int) -> Callable[[], str]:
    return lambda: f"F = {ratio_sweep(CLASSIFIER, features=features, rng=0).median[0, 9]:.2f}"


def peer_sweep(features: int) -> Callable[[], str]:
    def call() -> str:
        rng, sizes, at_ten = np.random.default_rng(0), RATIOS * features, []
        for _ in range(10):
            X, y, X_test, y_test, _weights = random_problem(features, int(sizes[-1]), rng=rng)
            split = np.split(np.arange(len(y) + len(y_test)), [len(y)])
            table = np.vstack([X, X_test]), np.concatenate([y, y_test])
            curve = learning_curve(CLASSIFIER, *table, train_sizes=sizes, cv=[split], scoring="f1")
            at_ten.append(curve[2][9, 0])
        return f"F = {np.median(at_ten):.2f}"

    return call


def _noise(rows: int) -> tuple[Floats, Floats]:
    table = np.random.default_rng(0).normal(size=(rows, UNKNOWNS))
    return table[:, 1:], table[:, 0] / table[:, 0].std()


def our_complexity(rows: int) -> Callable[[], str]:
    X, y = _noise(rows)
    return lambda: str(measure_complexity(LinearRegression(), X, y, 0.5, random_state=0))


def peer_complexity(rows: int) -> Callable[[], str]:
    X, y = _noise(rows)
    rng = np.random.default_rng(0)
    splits = [(rng.permutation(rows), np.arange(2)) for _ in range(25)]
    grid = np.unique(np.geomspace(2, rows, 40).round().astype(int))

    def call() -> str:
        sizes, scores, _ = learning_curve(
            LinearRegression(), X, y, train_sizes=grid, cv=splits, scoring="neg_mean_squared_error"
        )
        return str(sizes[-scores.mean(axis=1) <= 0.5].max())

    return call


PEER = "scikit-learn learning_curve"
CASES = [
    Case(name, f"{size:,} {unit}", partial(ours, size), PEER, partial(peer, size), 2)
    for name, unit, sizes, ours, peer in [
        ("ratio_sweep", "features", (32, 320), our_sweep, peer_sweep),
        ("measure_complexity", "rows", (240, 2400), our_complexity, peer_complexity),
    ]
    for size in sizes
]
