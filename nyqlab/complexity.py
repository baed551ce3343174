"""Algorithm complexity: the most samples that a learner fits to a given training risk."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit
from sklearn.utils import _safe_indexing, indexable

from nyqlab._arguments import Floats, Seed, finite_array, generator_from, positive, whole
from nyqlab._interval import Interval
from nyqlab._refitting import Refitter

FIRST_MISTAKES = 8  # a classifier sees enough rows to make this many, at a risk of epsilon
SETTLED = 0.999  # the confidence at which a size needs no more draws


class Complexity(NamedTuple):
    """A measured complexity. Printed, it reads ``25``, ``31 (24 to 40)`` or ``at least 240``.

    Attributes
    ----------
    size : int
        The largest size tried whose mean training risk was within epsilon, or 0 if none was.
    at_least : bool
        Whether that size is the whole pool, so that the true value may be larger or unbounded.
    low : int
        The largest size within epsilon by a 90% interval, for the luck of the draws in this pool.
    high : float
        The largest size that the draws cannot rule out, tried or not. It may be infinite.
    sizes : numpy.ndarray
        Every size tried, in rising order.
    risks : numpy.ndarray
        The mean training risk at each.
    """

    size: int
    at_least: bool
    low: int
    high: float
    sizes: NDArray[np.int64]
    risks: Floats

    def __str__(self) -> str:
        if self.at_least:
            return f"at least {self.size}"
        upper = "or more" if math.isinf(self.high) else f"to {self.high}"
        return str(self.size) if self.low == self.high else f"{self.size} ({self.low} {upper})"


def toy_complexity(epsilon: float | np.floating[Any] | Fraction | Decimal) -> int:
    r"""Return the exact complexity of the learner that repeats its first label.

    On :math:`m` fair coin flips its expected training risk is :math:`(m-1)/(2m)`, so the largest
    :math:`m` with risk at most :math:`\varepsilon` is :math:`\lfloor 1/(1-2\varepsilon) \rfloor`.

    Parameters
    ----------
    epsilon : float, numpy float, Fraction or Decimal
        The allowed risk, in [0, 1/2). A float stands for the simplest fraction that rounds to it
        at its own precision, so ``0.475`` is 19/40 and ``1 / 3`` is one third. For more than seven
        decimal places (three in float32), give a Fraction or Decimal.

    Examples
    --------
    >>> nl.toy_complexity(0.3), nl.toy_complexity(1 / 3), nl.toy_complexity(0.475)
    (2, 3, 20)
    """
    is_number = isinstance(epsilon, float | np.floating | Rational | Decimal)
    is_nan = isinstance(epsilon, Decimal) and epsilon.is_nan()
    if not is_number or isinstance(epsilon, bool) or is_nan or not epsilon >= 0:
        raise ValueError(f"epsilon must be a number in [0, 1/2); got {epsilon!r}.")
    if epsilon >= 0.5:
        raise ValueError(f"epsilon must be under 1/2, or there is no maximum; got {epsilon!r}.")
    if epsilon < 0.25:  # the risk of two samples; also spares expanding Decimal("1e-999999999")
        return 1
    if not isinstance(epsilon, float | np.floating):
        return int(1 // (1 - 2 * Fraction(epsilon)))
    here = Fraction(*np.longdouble(epsilon).as_integer_ratio())
    half_step = Fraction(*np.spacing(epsilon).as_integer_ratio()) / 2
    low, high = 1 / (1 - 2 * (here - half_step)), 1 / (1 - 2 * (here + half_step))
    # If the risks of several sizes round to epsilon, the first odd size's is the simplest fraction.
    return min(math.floor(high), 2 * (math.ceil(low) // 2) + 1)


def measure_complexity(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    epsilon: float,
    *,
    loss: Callable[[NDArray[Any], NDArray[Any]], float] | None = None,
    repeats: int = 200,
    random_state: Seed = None,
) -> Complexity:
    r"""Estimate the most samples that an estimator fits to a mean training risk of ``epsilon``.

    This is :math:`\max\{m : \mathbb{E}[\text{training risk on } m \text{ samples}] \le
    \varepsilon\}`, with the expectation taken over draws without replacement from the pool
    ``X, y``. The search halves the pool until the risk is within ``epsilon``, then bisects. So it
    passes over a bump in the risk at small sizes, but can miss a dip narrower than a factor of two.

    Parameters
    ----------
    estimator : scikit-learn classifier or regressor
        It is copied for each draw, and any ``random_state`` left at None is drawn afresh. Put
        scaling in a pipeline, so that it sees the drawn rows alone. A draw with one class predicts
        that class. A draw that the estimator refuses as too small predicts its commonest class or
        its mean, with a warning.
    X : array_like
        The pool, in any form that the estimator takes. A regressor gets float32 as float64.
    y : array_like
        The label or value of each row.
    epsilon : float
        The allowed risk. Zero asks for an exact fit, up to round-off: a miss counts as none if it
        is under 6e-6 standard deviations of ``y`` (5e-3 for a model that predicts in float32), or
        within the last digits that ``y`` is stored to.
    loss : callable, optional
        ``loss(y_true, y_predicted)`` gives the risk of one draw. The default is the
        misclassification rate for a classifier, and the mean squared error otherwise.
    repeats : int
        The most draws at one size. One that is clearly above or below ``epsilon`` gets fewer.
    random_state : int or numpy.random.Generator, optional
        The source of randomness.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.linear_model import LinearRegression
    >>> rng = np.random.default_rng(0)
    >>> X, y = rng.normal(size=(50, 5)), rng.normal(size=50)
    >>> nl.measure_complexity(LinearRegression(), X, y, 0, random_state=0).size  # 5 slopes + 1
    6
    """
    epsilon = float(epsilon) if isinstance(epsilon, Decimal) else epsilon
    # The mean of many risks that equal epsilon can come out a hair above it.
    limit = positive("epsilon", epsilon, or_zero=True) * (1 + 1e-12)
    repeats = whole("repeats", repeats, least=2)
    rng = generator_from("random_state", random_state)
    learner = Refitter(estimator, rng)
    targets = np.asarray(y) if learner.classifies else finite_array("y", y)
    if targets.ndim == 0 or targets.size == 0:
        raise ValueError("y must hold one label for each row of X, and at least one.")
    if loss is not None and not callable(loss):
        raise ValueError(f"loss must be a function of (y_true, y_predicted); got {loss!r}.")
    if not learner.classifies:
        X, stored = _in_float64(X), _precision(y)
        spread, largest = targets.std(axis=0), np.abs(targets).max(axis=0)
    X, targets = indexable(X, targets)

    def training_risk(size: int) -> float:
        rows = rng.choice(len(targets), size, replace=False)
        X_drawn, truth = _safe_indexing(X, rows), targets[rows]
        predicted = learner.predict(X_drawn, truth, X_drawn).reshape(truth.shape)
        if not learner.classifies:
            computed = _precision(predicted)
            round_off = np.cbrt(computed) * spread + (16 * computed + stored) * largest
            predicted = np.where(np.abs(predicted - truth) <= round_off, truth, predicted)
        misses = truth != predicted if learner.classifies else (truth - predicted) ** 2
        risk = float(loss(truth, predicted) if loss else misses.mean())
        if not math.isfinite(risk):
            raise ValueError(f"The training risk on {size} rows is {risk}; loss must be finite.")
        return risk

    def mean_risk(size: int) -> Interval:
        # Small draws vary most. And draws without a mistake have no spread, so they look settled.
        for_mistakes = FIRST_MISTAKES / limit / size if learner.classifies and limit > 0 else 0
        first = min(max(25 if size < 500 else 5, for_mistakes), repeats)
        risks = [training_risk(size) for _ in range(int(first))]
        while len(risks) < repeats and abs(np.mean(risks) - limit) < _margin(risks, SETTLED):
            risks += [training_risk(size) for _ in range(min(len(risks), repeats - len(risks)))]
        mean, margin = float(np.mean(risks)), _margin(risks, 0.95)
        return Interval(mean, mean - margin, mean + margin)

    result = _search(mean_risk, limit, len(targets))
    learner.warn_of_refusals()
    return result


def _in_float64(X: Any) -> Any:
    """A fit with no samples to spare is ill-conditioned, and in float32 it would miss them."""
    if isinstance(X, pd.DataFrame):
        return X.astype(dict.fromkeys(X.select_dtypes("floating"), float))
    return X.astype(float) if getattr(X, "dtype", None) in (np.float16, np.float32) else X


def _precision(values: ArrayLike) -> float:
    return float(np.finfo(np.result_type(np.asarray(values), 1.0)).eps)


def _search(measure: Callable[[int], Interval], limit: float, pool: int) -> Complexity:
    risks: dict[int, Interval] = {}
    fits, fails, size = 0, pool + 1, pool
    while fails - fits > 1:
        risks[size] = measure(size)
        fits, fails = (size, fails) if risks[size].estimate <= limit else (fits, size)
        size = (fits + fails) // 2
    # The range needs a lower end: a size that is clearly within the limit.
    while min(risks) > 1 and all(risk.high > limit for risk in risks.values()):
        size = min(risks) // 2
        risks[size] = measure(size)
    sizes = sorted(risks)
    low = max((m for m in sizes if risks[m].high <= limit), default=0)
    last_possible = max((m for m in sizes if risks[m].low <= limit), default=0)
    high = min((m - 1 for m in sizes if m > last_possible), default=math.inf)
    means = np.array([risks[m].estimate for m in sizes])
    return Complexity(fits, fits == pool, low, high, np.array(sizes), means)


def _margin(risks: list[float], confidence: float) -> float:
    """Return Student's one-sided margin of error for the mean."""
    return float(stdtrit(len(risks) - 1, confidence) * np.sqrt(np.var(risks, ddof=1) / len(risks)))
