"""Continue a measured curve: its errors, gains and chances. ``docs/forecast.md`` has the method."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from scipy.optimize import isotonic_regression

from nyqlab._arguments import Floats
from nyqlab.forecasting.continuing import networks
from nyqlab.forecasting.continuing.clues import Clues, Reading, read_curve
from nyqlab.forecasting.measuring.curve import Curve

# A forecast looks this many times past the rows that it has seen.
REACH = 16
# On each side of the estimate, the log of the error has Student's law with this much freedom.
FREEDOM = 5
# Labels look like noise if this much is left unexplained, despite so many rows of each class.
UNEXPLAINED, ROWS_OF_EACH_CLASS = 0.99, 30


class Continuation:
    """A curve's future. ``errors`` and ``gains`` give an estimate, a low end and a high end."""

    def __init__(self, curve: Curve) -> None:
        self.curve, self.reading, self.reach = curve, read_curve(curve), REACH * curve.rows
        # Whether the error is a share, and so at most 1.
        self.is_share = curve.measure.best == 1 and (
            not curve.from_pilot or (curve.classify and curve.guess < 1)
        )
        self._batch = Reading(*(np.array([field]) for field in self.reading))
        self._first = _choose(self.reading.clues, networks.load(networks.FIRST, kind_of(curve)))

    @cached_property
    def _second(self) -> Floats:
        return _choose(self.later_clues(), networks.load(networks.SECOND, kind_of(self.curve)))

    def first_logs(self, t: Floats) -> Floats:
        """Return the first network's low end, middle and high end, which the second corrects."""
        return networks.first_logs(self._batch, self._first, t[None]).mean(axis=0)

    def errors(self, sizes: ArrayLike) -> Floats:
        """Return the errors. Unless the rows are in time order, none of the three ever rises."""
        curve, reading = self.curve, self.reading
        t = np.log(np.append(reading.size, sizes) / reading.size).clip(0)
        shares = networks.second_errors(self._batch, self._second[0], self.first_logs(t), t[None])
        low, estimate, high = np.sort(shares[0], axis=0)
        # Predictions outside the targets' range ail small samples, so their cost fades.
        estimate, high = estimate + reading.wild * np.exp(-2 * t), high + reading.wild * np.exp(-t)
        ends = reading.level * np.array([estimate, low, high]) - reading.slack
        ends = _no_better_than_guessing(curve, ends) if _looks_like_noise(curve) else ends
        if curve.errors[-1] == 0:
            # No mistakes were seen, which does not show that there are none.
            ends[2] = ends[2].clip(reading.slack)
        spread = (shares.max(axis=1) / shares.min(axis=1))[0, 0] ** 0.25
        ends = ends[:, 1:] + np.outer([1, 1 / spread, spread], self._excess_before(sizes))
        return ends.clip(0, max(1, curve.errors.max()) if self.is_share else None)

    def gains(self, sizes: ArrayLike) -> Floats:
        """Return the falls in error from the rows in hand."""
        now, later = self.errors([self.curve.rows]), self.errors(sizes)
        gain, apart = now[0] - later[0], abs(np.log(np.divide(sizes, self.curve.rows)))
        below, above = networks.gain_margins(self._second[0, 0], gain, later[2] - later[1], apart)
        # The gain is no less sure than the two errors are.
        least, most = now[1] - later[2], now[2] - later[1]
        return np.array([gain, np.maximum(gain - below, least), np.minimum(gain + above, most)])

    def chances(self, goal: float, ends: Floats) -> Floats:
        """Return the chances that errors with these estimates and ends are ``goal`` or less."""
        slack = self.reading.slack
        estimate, low, high = np.log((ends + slack) / (goal + slack))
        side = np.where(estimate > 0, estimate - low, high - estimate).clip(1e-12)
        # Past the ends one scale serves for all sizes, so a falling fan never loses chance.
        scale = np.ptp(np.log(self.errors([2 * self.curve.rows]) + slack)) / 2 + 1e-12
        sides = (-estimate / side).clip(-1, 1) - (high.clip(max=0) + low.clip(0)) / scale
        return special.stdtr(FREEDOM, special.stdtrit(FREEDOM, 0.95) * sides)

    def later_clues(self) -> Clues:
        """Return the second network's clues: the curve's, and what the first made of them."""
        (low, middle, high), ahead = self.first_logs(np.log([1, 8]))[0].T
        return self.reading.clues | {
            "first width": math.log(abs(high - low) + 1e-3),
            "first low end's fall": math.log(low - ahead[0] + 1e-3),
            "first estimate's fall": math.log(middle - ahead[1] + 1e-3),
            "first high end's fall": math.log(high - ahead[2] + 1e-3),
            "looks like noise": _looks_like_noise(self.curve),
        }

    def _excess_before(self, sizes: ArrayLike) -> Floats:
        """Return the measured curve's height above its level, made to fall steadily."""
        curve, reading = self.curve, self.reading
        earlier = curve.sizes < (curve.sizes[-2] if curve.from_pilot else curve.sizes[-1])
        known = np.log([*curve.sizes[earlier], reading.size])
        excess = curve.errors[earlier] - (reading.level * (1 + reading.wild) - reading.slack)
        excess = isotonic_regression(np.append(excess, 0), increasing=False).x
        excess = np.maximum(excess, 0) * (known < known[-1])
        if curve.from_pilot:
            untrained = max(curve.guess - reading.level, excess[0])
            known, excess = np.r_[0, known], np.r_[untrained, excess]
        return np.interp(np.log(np.asarray(sizes)), known, excess)


def kind_of(curve: Curve) -> str:
    """Name the weights that continue this curve."""
    return "pilots" if curve.from_pilot else "runs"


def _choose(clues: Clues, network: dict[str, Any]) -> Floats:
    return networks.outputs(np.array([[clues[name] for name in network["clues"]]]), network)


def _no_better_than_guessing(curve: Curve, ends: Floats) -> Floats:
    """Keep the estimate and the high end from falling below guessing, unless they start there."""
    stuck = np.array([curve.guess, 0, curve.guess + 2 * curve.noise])
    return np.maximum(ends, np.minimum(ends[:, 0], stuck)[:, None])


def _looks_like_noise(curve: Curve) -> bool:
    """Whether neither the model nor a plain landmarker has begun to learn the labels."""
    # The other landmarkers weigh the columns by these very labels, so they can fit mere noise.
    found = curve.rivals is not None and curve.rivals.unexplained[:2].min() < UNEXPLAINED
    return curve.rarest >= ROWS_OF_EACH_CLASS and not (curve.beats_guess or found)
