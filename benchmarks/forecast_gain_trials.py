"""Measure pilots and true gains: ``python -m benchmarks.forecast_gain_trials CACHE``.

This is the library of the second network, and its back-test. Every size of a true curve is tested
on the same rows, so that differences along it are sharp. Pilots of the tables set aside go through
``forecast`` itself. The others share their fits between several measures, which is cheaper. The
jobs are in random order, and a run skips those that are in the cache.
"""

import argparse
import pickle
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context, ensemble
from sklearn.base import clone

from benchmarks import forecast_problems as problems
from benchmarks import forecast_tables as tables
from benchmarks.forecast_cases import MAIN_MEASURES, curves_of
from benchmarks.forecast_models import Forest, make_emulator, make_model, make_stepper
from benchmarks.forecast_trials import ERRORS, respond
from nyqlab import forecast
from nyqlab._arguments import Floats
from nyqlab._estimators import model_size
from nyqlab.forecasting.measuring.curve import Curve
from nyqlab.forecasting.measuring.fitting import Fits
from nyqlab.forecasting.measuring.splits import AHEAD, plan_splits
from nyqlab.forecasting.reading.pilot import Pilot

KINDS = ("plain", "simulator", "time order", "groups", "large", "project", "unscaled")
# For each part: the numbers that seed its jobs, and how often each of the KINDS is drawn.
JOBS = {
    "library": (range(366), (0.56, 0.11, 0.16, 0.09, 0.04, 0.04, 0)),
    "extra": (range(354), (0, 0.55, 0.45, 0, 0, 0, 0)),
    "projects": (range(180), (0, 0, 0, 0, 0, 1, 0)),
    "more": (range(720), (0.8, 0, 0.08, 0.06, 0.06, 0, 0)),
    "unscaled": (range(60), (0, 0, 0, 0, 0, 0, 1)),
    "set-aside": (range(800, 1500), (0.58, 0.1, 0.15, 0.1, 0.07, 0, 0)),
    "set-aside-projects": (range(200, 420), (0, 0, 0, 0, 0, 1, 0)),
}
FAMILIES = {
    "linear": 0.27,
    "tree": 0.16,
    "neighbours": 0.15,
    "forest": 0.17,
    "boosting": 0.14,
    "kernel": 0.09,
    "network": 0.02,
}
# The sizes at which a project may stop: three to each doubling, from 300 to 9,600.
ROUNDS = (300 * 2 ** (np.arange(16) / 3)).round().astype(int)
# Unless the error at 300 rows is this many times that at 4,800, there is no goal to set.
WORTH_A_PROJECT = 1.1
LARGE_TABLE = 100_000
# On a large table, these families are fitted only up to so many columns.
WIDEST = {"neighbours": 8, "forest": 24, "boosting": 24}


class Problem(NamedTuple):
    """A table, with each row's group. In time order, the rows are sorted."""

    table: str
    X: Floats
    y: Any
    groups: Any
    classes: int
    in_time: bool


class Trial(NamedTuple):
    """One model on one problem: its pilots' curves, and each measure's truth at the ``sizes``."""

    kind: str
    table: str
    family: str
    set_aside: bool
    curves: list[Curve]
    sizes: Any
    truth: dict[str, Floats]


def draw_problem(kind: str, rng: np.random.Generator, *, set_aside: bool) -> Problem:
    amounts_only = kind in ("simulator", "unscaled")
    classify = not amounts_only and rng.random() < (0.3 if kind == "time order" else 0.55)
    table, groups, made_up = "made up", None, rng.random() < (0.2 if set_aside else 0.35)
    rows = LARGE_TABLE if kind in ("large", "project") else tables.MOST_ROWS
    if kind == "simulator":
        X, y = problems.simulator_table(rng)
    elif kind in ("time order", "groups"):
        if rng.random() < 0.5:
            listed = (tables.GROUPED if kind == "groups" else tables.DATED)[set_aside]
            table = str(rng.choice(list(listed)))
            X, y, groups = tables.labelled_table(table, listed[table], rng)
        elif kind == "groups":
            X, y, groups = problems.grouped_table(rng)
        else:
            X, y = problems.drifting_table(rng)
        if classify:
            # A wandering level would leave one class for years on end.
            usual = pd.Series(y).rolling(3000, min_periods=1).median()
            y = (y > (usual.to_numpy() if kind == "time order" else np.median(y))).astype(int)
    elif made_up:
        shape = rng.choice([*problems.KINDS, "shapes" if classify else "box"])
        X, y = problems.made_up_table(shape, rng, classify=classify, rows=min(rows, 60_000))
    else:
        own, other = (tables.CLASSES, tables.AMOUNTS)[:: 1 if classify else -1]
        entries = own if rng.random() < 0.7 else other
        if set_aside and classify:
            entries = tables.FRESH_CLASSES * 2 + tables.CLASSES_SET_ASIDE
        elif set_aside:
            entries = tables.FRESH_AMOUNTS * 2 + tables.AMOUNTS_SET_ASIDE
        table = str(rng.choice(entries))
        X, y = tables.public_table(table, rng, classify=classify, vary=not set_aside, rows=rows)
    if len(y) < {"large": 28_000, "project": 15_000}.get(kind, 0) or np.ptp(y) == 0:
        return draw_problem(kind, rng, set_aside=set_aside)
    if kind == "unscaled":
        y = (y / y.std() + 10 ** rng.uniform(0, 1.5)) * 10 ** rng.uniform(0, 3)
    groups = groups if kind == "groups" else np.arange(len(y))
    classes = int(y.max()) + 1 if classify else 0
    return Problem(
        table.split(" ")[0] * ("/" in table), X, y, groups, classes, kind == "time order"
    )


def draw_model(kind: str, problem: Problem, rng: np.random.Generator, *, real: bool) -> Any:
    """Return a family that is quick enough for the job, and one of its models."""
    if kind == "simulator":
        model = make_emulator(rng, problem.X.shape[1])
        return "linear" if hasattr(model, "steps") else "kernel", model
    if kind == "unscaled":
        model = make_stepper(rng)
        return "network" if hasattr(model, "hidden_layer_sizes") else "linear", model
    slow = {"network", "boosting"} if problem.classes > 3 else set()
    slow |= {"network", "kernel"} if kind not in ("plain", "groups") else set()
    if kind in ("large", "project"):
        slow |= {name for name, most in WIDEST.items() if problem.X.shape[1] > most}
    chances = np.array([share * (name not in slow) for name, share in FAMILIES.items()])
    family = str(rng.choice(list(FAMILIES), p=chances / chances.sum()))
    model = make_model(family, rng, classify=problem.classes > 0)
    if isinstance(model, Forest):
        model.trees //= 2
        if real:
            extra = model.settings.pop("splitter", None)
            name = "ExtraTrees" if extra else "RandomForest"
            forest = getattr(ensemble, name + ("Classifier" if problem.classes else "Regressor"))
            model = forest(model.trees, random_state=0, **model.settings)
    elif family == "boosting" and kind != "plain":
        model.set_params(n_estimators=30, learning_rate=max(model.learning_rate, 0.2))
    return family, model


def draw_sizes(kind: str, family: str, rng: np.random.Generator) -> tuple[Any, Any]:
    """Return the sizes of the pilots, and those of the true curve."""
    doublings, quick = 2 ** np.arange(8), family in ("linear", "tree")
    if kind == "project":
        return ROUNDS, 300 * doublings
    if kind == "large":
        return np.array([2500, 5000, 10_000]), 2500 * doublings[:6]
    first = int(np.exp(rng.uniform(*np.log([25, 150] if kind == "simulator" else [50, 400]))))
    if kind == "time order":
        return np.full(5 if quick else 3, 2 * first), 2 * first * doublings[:5]
    largest = {"network": 1600, "kernel": 2000 if kind == "simulator" else 3200}.get(family, 13_000)
    pilots = [1, 2] if family == "network" else [1, 2, 4] + [1, 2] * quick
    sizes = first * doublings[:6]
    return first * np.array(pilots), sizes[sizes <= largest]


def shuffled(problem: Problem, rng: np.random.Generator) -> Any:
    """Return the rows in random order, with each group's together."""
    return rng.permutation(problem.groups.max() + 1)[problem.groups].argsort(kind="stable")


def true_splits(
    problem: Problem, sizes: Any, family: str, rng: np.random.Generator, care: int
) -> Iterator[tuple[int, list[tuple[Any, Any]]]]:
    """Yield each size that the table can supply, with its training and test rows."""
    rows, quick = len(problem.y), family in ("linear", "tree")
    if problem.in_time:
        ahead, sizes = int(AHEAD * sizes[0]), sizes[sizes <= 0.6 * rows]
        sizes = sizes if quick else sizes[:4]
        ends = np.linspace(sizes[-1], rows - ahead, care * (30 if quick else 12)).astype(int)
        for size in sizes:
            yield size, [(slice(end - size, end), slice(end, end + ahead)) for end in ends]
        return
    tested = 25_000 if sizes[-1] > 20_000 else 2500 if family in ("kernel", "neighbours") else 5000
    test = shuffled(problem, rng)[: min(tested, rows // 3)]
    free = ~np.isin(problem.groups, problem.groups[test])
    trained, most = (12_000 * care, 16 * care) if quick else (3500 * care, 8 * care)
    orders = [order[free[order]] for order in (shuffled(problem, rng) for _ in range(most))]
    for size in sizes[sizes <= free.sum()]:
        repeats = np.clip(trained // size, 1 + (size < 10_000 and family != "kernel"), most)
        yield size, [(order[:size], test) for order in orders[:repeats]]


def measure_pilot(
    problem: Problem, rows: Any, model: Any, family: str, measures: list[str], rng: Any
) -> list[Curve]:
    X, y, groups = problem.X[rows], problem.y[rows], pd.factorize(problem.groups[rows])[0]
    order = np.arange(len(y)) if problem.in_time else None
    pilot = Pilot(None, X, y, groups, problem.classes > 0, {}, [], order)
    splits = plan_splits(pilot, rng)
    copies = [clone(model) for _ in splits]
    answers: Any = [
        (split, respond(copy, X[split.train], y[split.train], X, problem.classes))
        for copy, split in zip(copies, splits, strict=True)
    ]
    return list(curves_of(pilot, Fits(answers, model_size(copies[0]), family), measures, rng))


def forecast_pilot(problem: Problem, rows: Any, model: Any, measure: str, rng: Any) -> Curve:
    """Forecast as a user would who had answered every question about the table."""
    X, groups = pd.DataFrame(problem.X[rows]).rename(columns=str), problem.groups[rows]
    return forecast(
        model,
        X.rename_axis("day") if problem.in_time else X,
        problem.y[rows],
        scoring=measure,
        time="day" if problem.in_time else False,
        groups=groups if len(set(groups)) < len(rows) else False,
        identifiers=[],
        keep_repeats=True,
        keep_totals=True,
        progress=False,
        random_state=rng,
    ).curve._replace(row_noise=None)


def run(part: str, number: int) -> Trial:
    name, set_aside = f"{part}-{number:04}", part.startswith("set-aside")
    rng = tables.seeded_by(name)
    kind = str(rng.choice(KINDS, p=JOBS[part][1]))
    problem = draw_problem(kind, rng, set_aside=set_aside)
    family, model = draw_model(kind, problem, rng, real=set_aside)
    X, y, classes = problem.X, problem.y, problem.classes
    names = list(ERRORS)[: 6 if classes == 2 else 3] if classes else list(ERRORS)[6:]
    names = [n for n in names if n != "neg_log_loss" or hasattr(model, "predict_proba")]
    measures = [name for name in names if name in MAIN_MEASURES]
    other = str(rng.choice([name for name in names if name not in measures]))
    if problem.in_time or kind == "project":
        measures = measures[:1]
    elif set_aside:
        measures = [other if rng.random() < 0.2 else str(rng.choice(measures))]
    else:
        measures.append(other)

    pilots, sizes = draw_sizes(kind, family, rng)
    truth, care = {}, 1 + (set_aside and family in ("linear", "tree"))
    for size, splits in true_splits(problem, sizes, family, rng, care):
        answers = [(y[b], respond(clone(model), X[a], y[a], X[b], classes)) for a, b in splits]
        truth[size] = [np.mean([ERRORS[name](*pair) for pair in answers]) for name in measures]

    if kind == "project" and truth[300][0] < WORTH_A_PROJECT * truth[4800][0]:
        pilots = pilots[:0]
    curves, order = [], shuffled(problem, rng)
    for size in pilots[(2 * pilots <= max(truth)) | (kind == "project")]:
        order = order if kind == "project" else shuffled(problem, rng)
        rows = rng.integers(len(y) - size) + np.arange(size) if problem.in_time else order[:size]
        if np.ptp(y[rows]) == 0 or len(set(problem.groups[rows])) < 5:
            continue
        with suppress(ValueError):  # Eleven neighbours among six rows, say.
            if set_aside:
                curves.append(forecast_pilot(problem, rows, model, measures[0], rng))
            else:
                curves += measure_pilot(problem, rows, model, family, measures, rng)
    errors = dict(zip(measures, np.transpose(list(truth.values())), strict=True))
    return Trial(kind, problem.table or name, family, set_aside, curves, np.array([*truth]), errors)


def read_trials(cache: Path, *, set_aside: bool) -> list[Trial]:
    """Return the finished trials of the library, or those set aside."""
    paths = [path for path in sorted(cache.glob("*.trial")) if path.stat().st_size]
    paths = [path for path in paths if path.name.startswith("set-aside") == set_aside]
    return [Trial(*pickle.loads(path.read_bytes())) for path in paths]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--only", choices=JOBS)
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    for part in [arguments.only] if arguments.only else JOBS:
        for number in JOBS[part][0]:
            if not (path := arguments.cache / f"{part}-{number:04}.trial").exists():
                path.touch()
                with (
                    warnings.catch_warnings(action="ignore"),
                    config_context(assume_finite=True, skip_parameter_validation=True),
                    suppress(ValueError),  # The model cannot be fitted to this table.
                ):
                    path.write_bytes(pickle.dumps(tuple(run(part, number))))


if __name__ == "__main__":
    main()
