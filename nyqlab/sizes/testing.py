"""How many test rows it takes to measure a model's error, or to tell two models apart."""

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nyqlab._arguments import Floats, positive, share

# With more disagreements than this, the corrected normal law is within 0.1% of the exact size.
MOST_EXACT_DISAGREEMENTS = 5_000
# A confidence, power or level on the wrong side of this is its complement, given by mistake.
EVEN_CHANCE = 0.5
# ± 0.5 spans every error rate, so whoever asks for it means half a percentage point.
WIDEST_MARGIN = 0.49


def rows_for_variance(variance: float, margin: float, confidence: float) -> int:
    """Return the rows that pin a mean to ± ``margin``, by the normal law.

    ``variance`` is that of one row's value, and ``margin`` is in that value's units.
    """
    variance, margin = positive("variance", variance, or_zero=True), positive("margin", margin)
    z = special.ndtri((1 + share("confidence", confidence, least=EVEN_CHANCE)) / 2)
    return max(math.ceil(variance * (z / margin) ** 2), 1)


def rows_to_measure(margin: float, *, error: float = 0.5, confidence: float = 0.95) -> int:
    """Return the independent test rows that pin an error rate to ± ``margin``.

    This is the normal law's count, except where mistakes are rare. There it is raised until the
    expected mistakes rule out a rate of ``error + margin``, by the exact one-sided binomial test.

    Parameters
    ----------
    margin : float
        A share, up to 0.49: 0.01 is one percentage point.
    error : float
        The error rate that you expect, or equally the accuracy. The default is the worst case.
    confidence : float
        The chance of landing within the margin, at least 0.5.

    Examples
    --------
    >>> [nl.rows_to_measure(0.01, error=error) for error in (0.5, 0.1, 0)]
    [9604, 3458, 299]
    """
    margin, error = share("margin", margin, most=WIDEST_MARGIN), share("error", error, least=0)
    rate = min(error, 1 - error)
    normal = rows_for_variance(rate * (1 - rate), margin, confidence)

    def rules_out_worse(rows: int) -> bool:
        return bool(_at_least(rate * rows + 1, rows, min(rate + margin, 1)) >= confidence)

    return normal if rules_out_worse(normal) else _first(rules_out_worse, normal)


def rows_to_compare(
    difference: float, *, disagreement: float, power: float = 0.8, alpha: float = 0.05
) -> int:
    """Return the test rows at which the exact paired test finds a difference between two models.

    Both models are scored on the same independent rows. The test is McNemar's: a two-sided
    binomial test on the rows that just one of them gets right.

    Parameters
    ----------
    difference : float
        The true gap in accuracy, as a share: 0.02 for 85% against 83%.
    disagreement : float
        The share of rows that just one model gets right. Count it on a pilot. It is at most the
        sum of the two error rates, which is the safe guess.
    power : float
        The wanted chance that the test finds for the better model, at least 0.5.
    alpha : float
        The test's level: the chance of a false alarm that it allows, at most 0.5.

    Examples
    --------
    >>> nl.rows_to_compare(0.02, disagreement=0.05)
    1035
    """
    difference = share("difference", difference)
    disagreement = share("disagreement", disagreement, most=1)
    power = share("power", power, least=EVEN_CHANCE)
    alpha = share("alpha", alpha, most=EVEN_CHANCE)
    if difference > disagreement and not math.isclose(difference, disagreement):
        raise ValueError(
            f"disagreement must be at least difference: models that are {difference:g} apart "
            f"disagree on that share of rows or more; got {disagreement:g}."
        )
    # The lead in rows, n × difference, must pass spread × √n, and 1 more as counts are whole.
    spread = -special.ndtri(alpha / 2) * math.sqrt(disagreement)
    spread += special.ndtri(power) * math.sqrt(disagreement - difference**2)
    normal = math.ceil(((spread + math.sqrt(spread**2 + 4 * difference)) / (2 * difference)) ** 2)
    if normal * disagreement > MOST_EXACT_DISAGREEMENTS:
        return normal
    return _first(lambda rows: _power(rows, difference, disagreement, alpha) >= power, normal)


def _power(rows: int, difference: float, disagreement: float, alpha: float) -> float:
    """The chance of a significant lead, averaged over how many rows the models disagree on."""
    expected = rows * disagreement
    reach = 7 * math.sqrt(expected) + 10
    counts = np.arange(max(int(expected - reach), 0), min(int(expected + reach), rows) + 1.0)
    chances = -np.diff(_at_least(counts, rows, disagreement), append=0)
    # The wins that make each count significant: step down from just above the normal law's.
    wins = np.ceil((counts - special.ndtri(alpha / 2) * np.sqrt(counts)) / 2) + 1
    while (spare := _at_least(wins - 1, counts, 0.5) <= alpha / 2).any():
        wins -= spare
    return float(chances @ _at_least(wins, counts, min((1 + difference / disagreement) / 2, 1)))


def _at_least(successes: ArrayLike, trials: ArrayLike, chance: float) -> Floats:
    """The binomial's upper tail, which the beta function extends to fractional counts."""
    k, n = np.asarray(successes, float), np.asarray(trials, float)
    return np.where(k <= 0, 1, np.where(k >= n + 1, 0, special.betainc(k, n - k + 1, chance)))


def _first(enough: Callable[[int], bool], guess: int) -> int:
    """The size at which ``enough`` turns true."""
    while not enough(guess):
        guess *= 2
    return bisect_left(range(guess), True, lo=1, key=enough)
