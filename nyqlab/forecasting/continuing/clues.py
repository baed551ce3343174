"""Reduce a learning curve to numbers that do not depend on the units of its errors."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nyqlab._arguments import Floats
from nyqlab.forecasting.measuring.curve import Curve, Rivals
from nyqlab.forecasting.measuring.landmarkers import KERNELS
from nyqlab.forecasting.measuring.learner import FAMILIES
from nyqlab.forecasting.measuring.scoring import BACK_TESTED

# These errors are squares. Their roots are followed, so that they behave like an RMSE.
SQUARED = ("r2", "explained_variance", "neg_mean_squared_error", "neg_mean_squared_log_error")
EXPONENTS = np.geomspace(0.02, 2, 200)[:, None]
# The curve's shape is read at these logs of the size, relative to the largest.
LOOK_BACK = -math.log(2) * np.array([0.0, 1, 2, 3, 4])
# Runs on less than this share of the largest size say little about what follows it.
OLDEST = 1 / 40
# A pilot's own slope is too noisy to set the pace.
PILOTS_PACE = 0.3
STEEPEST = 5

Clues = dict[str, Any]


class Reading(NamedTuple):
    """What is read from a curve. For many curves, each number gains a first axis.

    The curve has reached ``level`` at ``size`` rows. ``slack`` is the error below which the
    measurement cannot see, and the logs are of ``(error + slack) ** root``. A power law through
    the points has this ``exponent``, and this ``share`` of the level lies above its floor.
    ``blur`` is roughly how unsure the log of the level is, and ``pace`` roughly how fast it will
    fall. ``fall`` is its slope over the last two doublings. Predictions outside the targets'
    range add ``wild`` times the level. The networks see the named ``clues``.
    """

    size: Any
    level: Any
    slack: Any
    root: Any
    exponent: Any
    share: Any
    blur: Any
    pace: Any
    fall: Any
    wild: Any
    in_time: Any
    clues: Any


def read_curve(curve: Curve) -> Reading:
    """Return the curve's level and its clues, of which those that are not known are NaN."""
    root = 0.5 if curve.measure.scoring in SQUARED else 1
    # More rows mend wild predictions, but not those that a model also makes for its training rows.
    lasting = np.minimum(curve.errors, curve.training_errors)
    curve = curve._replace(tame_errors=np.fmax(curve.tame_errors, lasting))
    slack = 1e-12 ** (1 / root) * np.nanmax([curve.guess, *curve.tame_errors[-1:]])
    if curve.classify:
        slack = 2 * curve.guess / curve.groups
    elif not curve.from_pilot and curve.errors.min() == 0:
        slack = curve.noise
    recent = curve.sizes >= min(OLDEST * curve.sizes[-1], curve.sizes[-3:][0])
    # Such sizes would fake a steep slope.
    recent[:-3] &= ~_starved(curve)[:-3]
    logs = root * np.log(curve.tame_errors[recent] + slack)
    # A pilot's two largest sizes are close, and share its noise.
    top = slice(-2 if curve.from_pilot else -1, None)
    size, log_level = math.exp(np.log(curve.sizes[top]).mean()), logs[top].mean()
    t, logs, level = np.log(curve.sizes[recent] / size), logs - log_level, np.exp(log_level / root)

    exponent, share, misses = _power_law(t, np.exp(logs))
    slope = _slope(t, logs)
    scatter = math.sqrt(misses @ misses / max(len(t) - 3, 1))
    # A pilot that happens to hold no mistakes understates its own noise.
    noise = root * math.hypot(curve.noise, slack) / level
    unit = min(math.hypot(slope, scatter, np.nan_to_num(noise), 0.002), 1)
    falls = np.diff(np.interp(LOOK_BACK, t, logs) + slope * np.minimum(LOOK_BACK - t[0], 0))
    fall = np.clip(falls[:2].mean() / math.log(2), 0, STEEPEST)
    training = ((curve.training_errors[recent] + slack) / level) ** root
    last_training = np.interp(0, t, training).clip(0, 2)
    blur = min(math.hypot(np.nan_to_num(noise), scatter / 2, slope / 8, 0.001), 1)
    training_fall = -_slope(t[-4:], training[-4:])
    clues = {
        "gap to training error in units": np.arcsinh(-np.log(last_training + 0.01) / unit),
        "training error's fall in units": np.arcsinh(training_fall / unit),
        "training error's fall": np.arcsinh(20 * training_fall),
        **_each("fall in units, {} doublings back", range(4), (falls / unit).clip(-4, 4)),
        **_each("fall, {} doublings back", range(4), np.arcsinh(10 * falls)),
        "slope in units": np.clip(slope / unit, -2, 2),
        "law's last miss in units": np.clip(misses[-1] / unit, -2, 2),
        "law's last slope in units": np.clip(exponent * share / unit, -2, 2),
        "noise in units": np.clip(noise / unit, -2, 2),
        "unit": math.log(unit),
        "scatter in units": math.log(scatter / unit + 0.003),
        "law's exponent": math.log(exponent),
        "span of sizes": np.log(-t[0]),
        "number of sizes": math.log(len(t)),
        "noise": math.log(noise + 0.002),
        "law's share above its floor": share,
        "training error": last_training,
        "noise unknown": math.isnan(noise),
        "training error unknown": math.isnan(last_training),
        "recent fall": np.arcsinh(3 * fall),
        "recent bend": np.tanh(3 * (falls[0] - falls[1]) / (abs(falls[1]) + 0.01)),
    }
    pace = unit
    if curve.from_pilot:
        clues |= _pilot_clues(curve, level, slack, root, unit) | _rival_clues(curve, slack, root)
        pace = PILOTS_PACE
    wild = max((curve.errors - curve.tame_errors)[-2:].mean(), 0) / level
    return Reading(
        size, level, slack, root, exponent, share, blur, pace, fall, wild, curve.in_time, clues
    )


def _each(name: str, keys: Iterable[Any], values: Iterable[Any]) -> Clues:
    return {name.format(key): value for key, value in zip(keys, values, strict=True)}


def _starved(curve: Curve) -> NDArray[np.bool_]:
    """Mark the sizes too small for the model to fit even its training rows, as in boosting."""
    unfitted = curve.training_errors > max(0.75 * curve.guess, 1.4 * curve.training_errors[-1])
    return np.logical_or.accumulate((unfitted & (curve.errors > 0.85 * curve.guess))[::-1])[::-1]


def _pilot_clues(curve: Curve, level: float, slack: float, root: float, unit: float) -> Clues:
    skill = root * np.log((curve.guess + slack) / (curve.tame_errors + slack))
    number, what = curve.model_size or (math.nan, "")
    steady = np.log(curve.absolute_errors + 1e-12 * curve.absolute_errors.max() + 1e-300)
    steady *= math.nan if curve.classify else 1
    wild = (curve.errors[-2:].mean() + slack) / (curve.tame_errors[-2:].mean() + slack)
    return {
        "last skill": np.arcsinh(3 * skill[-2:].mean()),
        "first skill": np.arcsinh(3 * skill[0]),
        "last skill in units": np.arcsinh(skill[-2:].mean() / unit),
        "groups": math.log(curve.groups),
        "groups for each parameter": math.log(curve.groups / number),
        "rows of the rarest class": math.log(curve.rarest),
        "target's tail": np.log(curve.tail),
        "misses' tail": np.log(curve.miss_tail),
        "absolute error's slope": _slope(np.log(curve.sizes), steady) / unit,
        "absolute error's last slope": _slope(np.log(curve.sizes[-3:]), steady[-3:]) / unit,
        "share of the rarest class": math.log(curve.rarest / curve.rows),
        "fewness of mistakes": math.sqrt(slack / level) if curve.classify else math.nan,
        "wild predictions": min(root * math.log(wild), 1),
        "starved sizes": _starved(curve).sum(),
        "classifies": curve.classify,
        "beats guessing": curve.beats_guess,
        "has parameters": what == "parameters",
        **{f"family is {family}": curve.family == family for family in FAMILIES},
        **{f"scoring is {name}": curve.measure.scoring == name for name in BACK_TESTED},
        "in time order": curve.in_time,
        "rows in each group": math.log(curve.rows / curve.groups),
    }


def _rival_clues(curve: Curve, slack: float, root: float) -> Clues:
    unknown = np.full(len(KERNELS), math.nan)
    rivals = curve.rivals or Rivals((math.nan, math.nan), math.nan, unknown, unknown, unknown)
    rows, columns = rivals.shape
    behind = np.arcsinh(5 * root * np.log((rivals.errors + slack) / (rivals.own + slack)))
    return {
        "no landmarkers": curve.rivals is None,
        **_each("{} landmarker's lag", KERNELS, behind),
        "best landmarker's lag": behind.min(),
        **_each("{} landmarker's unexplained share", KERNELS, np.log(rivals.unexplained + 1e-3)),
        **_each("{} landmarker's freedom", KERNELS, np.log(rivals.freedom + 0.01)),
        "columns": math.log(columns),
        "columns for each row": math.log(columns / rows),
        "share of groups landmarked": math.log(rows / curve.groups),
    }


def _power_law(t: Floats, errors: Floats) -> tuple[float, float, Floats]:
    """Fit a·exp(−b t) + c with a, c ≥ 0. Return b, a / (a + c), and the relative misses."""
    falling, flat = np.exp(-EXPONENTS * t) / errors, 1 / errors
    apart = falling - np.outer(falling @ flat / (flat @ flat), flat)
    a = np.maximum(apart.sum(axis=1) / ((apart**2).sum(axis=1) + 1e-300), 0)
    c = np.maximum((1 - a[:, None] * falling) @ flat / (flat @ flat), 0)
    a = np.where(c > 0, a, falling.sum(axis=1) / (falling**2).sum(axis=1))
    misses = 1 - a[:, None] * falling - c[:, None] * flat
    best = (misses**2).sum(axis=1).round(14).argmin()
    return EXPONENTS[best, 0], a[best] / (a[best] + c[best]), misses[best]


def _slope(x: Floats, y: Floats) -> float:
    centred = x - x.mean()
    return float(centred @ y / (centred @ centred + 1e-300))
