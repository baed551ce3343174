"""Replay whole labelling projects, from 300 rows to the stop, by the plan and by doubling.

A project's pilots are nested, and were measured at each of ``ROUNDS``. So a purchase is moved to
the nearest of those sizes, and every project ends by 9,600 rows.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.forecast_gain_trials import ROUNDS, Trial
from nyqlab._arguments import Floats
from nyqlab.forecasting import Forecast

# Each goal is the true error at one of these sizes. They are spread evenly over two doublings, so
# that they favour no policy's own sizes.
NEEDED = 850 * 2 ** ((np.arange(12) + 0.5) / 6)
# Doubling from 300 rows lands on the first of these exactly, and overshoots the second by 41%.
OTHER_GOALS = ((600, 1200, 2400), (850, 1700, 3400))
# A goal is set only if the error at 300 rows is this much higher, and at 9,600 this much lower.
ROOM = (1.08, 0.98)
CONFIDENCES = (0.5, 0.7, 0.8, 0.9)
STANDARD_ERRORS = np.arange(-1.5, 3.1, 0.25)

# A policy takes its setting, a forecast and a goal, and returns the rows to buy.
type Policy = Callable[[float, Forecast, float], float]


class Project(NamedTuple):
    """A forecast and a true error at each of ``ROUNDS``, and a goal that took ``needed`` rows."""

    trial: Trial
    forecasts: list[Forecast]
    truth: np.ndarray
    goal: float
    needed: float


def projects(trials: Iterable[Trial], sizes: Iterable[float] = NEEDED) -> Iterator[Project]:
    for trial in trials:
        if trial.kind == "project" and len(trial.curves) == len(ROUNDS):
            (errors,), forecasts = trial.truth.values(), list(map(Forecast, trial.curves))
            truth = np.interp(np.log(ROUNDS), np.log(trial.sizes), errors)
            for needed in sizes:
                goal = np.interp(np.log(needed), np.log(trial.sizes), errors)
                has_room = truth[0] > ROOM[0] * goal > 0 and truth[-1] < ROOM[1] * goal
                if has_room and goal < trial.curves[0].guess:
                    yield Project(trial, forecasts, truth, goal, needed)


def by_plan(confidence: float, result: Forecast, goal: float) -> float:
    with warnings.catch_warnings(action="ignore"):
        return result.plan(goal, confidence=confidence).buy


def by_doubling(z: float, result: Forecast, goal: float) -> float:
    """Double until the ten-fold error, plus ``z`` standard errors, meets the goal."""
    curve = result.curve
    return curve.rows * (curve.errors[-1] + z * curve.noise > goal)


def replay(project: Project, policy: Callable[[Forecast, float], float]) -> tuple[int, bool, int]:
    """Return the labels bought in all, whether they were enough, and the rounds after the pilot."""
    at = rounds = 0
    while at < len(ROUNDS) - 1 and (buy := policy(project.forecasts[at], project.goal)):
        at, rounds = max(at + 1, int(abs(np.log(ROUNDS / (ROUNDS[at] + buy))).argmin())), rounds + 1
    return ROUNDS[at], project.truth[at] <= project.goal * (1 + 1e-3), rounds


def mean_outcome(cases: Sequence[Project], policy: Policy, setting: float) -> Floats:
    return np.mean([replay(project, partial(policy, setting)) for project in cases], axis=0)


def plan_against_doubling(cases: Sequence[Project], confidence: float) -> tuple[str, ...]:
    """Return the plan's outcome, and its labels over doubling's at the same rate of success."""
    bought, enough, _ = np.transpose([mean_outcome(cases, by_doubling, z) for z in STANDARD_ERRORS])
    enough, cheapest = np.unique(np.maximum.accumulate(enough), return_index=True)
    labels, success, _ = outcome = mean_outcome(cases, by_plan, confidence)
    ratio = labels / np.interp(success, enough, bought[cheapest], left=np.nan, right=np.nan)
    return (*_cells(cases, outcome), f"{ratio:.2f}×")


def compare_policies(trials: Sequence[Trial]) -> pd.DataFrame:
    """Set the plan against doubling on all the projects, and at a confidence of 0.8 on parts."""
    cases = list(projects(trials))
    rows = {f"Plan, confidence {c}": plan_against_doubling(cases, c) for c in CONFIDENCES}
    for z in (0, 0.5, 1):
        rows[f"Doubling, z = {z}"] = (*_cells(cases, mean_outcome(cases, by_doubling, z)), "")
    least = (np.mean([case.needed for case in cases]), 1, 1)
    rows["Least possible"] = (*_cells(cases, np.array(least)), "")
    parts = {
        "public tables": [case for case in cases if "/" in case.trial.table],
        "made-up tables": [case for case in cases if "/" not in case.trial.table],
        "error rates": [case for case in cases if case.trial.curves[0].classify],
        "RMSE": [case for case in cases if not case.trial.curves[0].classify],
    }
    for sizes in OTHER_GOALS:
        parts["goals at {:,}, {:,} and {:,}".format(*sizes)] = list(projects(trials, sizes))
    rows |= {f"Plan at 0.8, {k}": plan_against_doubling(part, 0.8) for k, part in parts.items()}
    return pd.DataFrame(rows, ["Curves", "Labels", "Bought enough", "Rounds", "Against doubling"]).T


def _cells(cases: Sequence[Project], outcome: Floats) -> tuple[str, ...]:
    labels, success, rounds = outcome
    curves = len({id(case.trial) for case in cases})
    return f"{curves}", f"{labels:,.0f}", f"{success:.0%}", f"{rounds:.1f}"
