"""Measured curves, each with the true errors that its forecast should match."""

import argparse
import pickle
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.naive_bayes import GaussianNB

from benchmarks.forecast_tables import seeded_by
from benchmarks.forecast_trials import ERRORS, Job
from nyqlab import extrapolate
from nyqlab.forecasting.measuring.curve import Curve, summarise
from nyqlab.forecasting.measuring.fitting import Fits
from nyqlab.forecasting.measuring.landmarkers import fit_landmarkers
from nyqlab.forecasting.measuring.scoring import BACK_TESTED, Measure, Scorer
from nyqlab.forecasting.reading.pilot import Pilot

FACTORS = np.array([1, 2, 4, 8, 16])
MAIN_MEASURES = {"accuracy", "roc_auc", "neg_root_mean_squared_error"}
LARGE_SET_ASIDE = ("BiT/50/1", "MiX/L/16", "ViT/S/16", "ling", "qa", "1.34e+08", "4.53e+08")


class Case(NamedTuple):
    """``truth`` is at each of ``FACTORS`` times the curve's rows, or NaN where it is not known."""

    source: str
    table: str
    family: str
    set_aside: bool
    curve: Curve
    truth: Any


def in_points(case: Case) -> bool:
    """Whether a miss counts in points, as for a score from 0 to 1, or in percent of the truth."""
    if case.curve.from_pilot:
        return case.curve.measure.best == 1
    return case.source.lower().endswith(("accuracy", "error rate", "auc", "f1"))


def places(description: str) -> list[Path]:
    """Return the three places that the command line names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cache", type=Path, help="the folder that the trials filled")
    parser.add_argument("lcdb", type=Path, help="the folder of LCDB's database-*.csv")
    parser.add_argument("large", type=Path, help="the CSV file of large models' curves")
    return list(vars(parser.parse_args()).values())


def read_cases(description: str) -> list[Case]:
    """Return every case of the first networks."""
    cache, lcdb, large = places(description)
    if not (published := cache / "published.cases").exists():
        with warnings.catch_warnings(action="ignore"):
            cases = [*lcdb_cases(lcdb), *large_model_cases(large), *law_cases()]
        published.write_bytes(pickle.dumps(cases))
    return [*pilot_cases(cache), *pickle.loads(published.read_bytes())]


def pilot_cases(cache: Path) -> Iterator[Case]:
    """Score the predictions that ``forecast_trials`` stored, by every measure."""
    for path in sorted(cache.glob("*.pickle")):
        scored = path.with_suffix(".cases")
        if not scored.exists() and path.stat().st_size:
            with warnings.catch_warnings(action="ignore"):
                cases = list(_score(pickle.loads(path.read_bytes())))
            scored.write_bytes(pickle.dumps(cases))
        if scored.exists():
            yield from pickle.loads(scored.read_bytes())


def _score(record: dict[str, Any]) -> Iterator[Case]:
    job = Job(*record["job"])
    source, table = ("public", job.table.split()[0]) if job.public else ("made up", job.name)
    family, rng = "" if isinstance(record["model"], GaussianNB) else job.family, seeded_by(job.name)
    for name in sorted(MAIN_MEASURES & record["truth"].keys()):
        yield from _as_runs(job, f"{source} {BACK_TESTED[name]}", table, record["truth"][name])
    for X, y, splits, predictions, size in record["pilots"]:
        pilot = Pilot(None, X, y, np.arange(len(y)), job.classify, {}, [])
        fits = Fits(list(zip(splits, predictions, strict=True)), size, family)
        for curve in curves_of(pilot, fits, list(record["truth"]), rng):
            truth = record["truth"][curve.measure.scoring]
            known = np.array([truth.get(len(y) * factor, np.nan) for factor in FACTORS])
            yield Case(source, table, job.family, job.set_aside, curve, known)


def curves_of(
    pilot: Pilot, fits: Any, measures: list[str], rng: np.random.Generator
) -> Iterator[Curve]:
    """Yield a curve for each measure, from fits whose answers are those of ``respond``."""
    y, landmarkers = pilot.y, fit_landmarkers(pilot, pilot.X, rng)
    guesses = [y.mean(), np.median(y)]
    if pilot.classify:
        shares = np.bincount(y, minlength=fits.answers[0][1].shape[1]) / len(y)
        guesses, columns = [shares, shares[::-1]], np.eye(len(shares))[shares > 0]
        for answer in landmarkers.answers if landmarkers else []:
            answer["predict"] = answer["predict_proba"] @ columns
    guesses = [np.array([guess] * len(y)) for guess in guesses]
    fits = fits._replace(answers=[(split, {"predict": p}) for split, p in fits.answers])
    for name in measures:
        measure = Measure(name, BACK_TESTED[name], float(not name.startswith("neg_")))
        guess = min(guesses, key=partial(ERRORS[name], y))
        scorer = Scorer(measure, ("predict",), partial(_error, name, y), {"predict": guess})
        yield summarise(pilot, scorer, fits, landmarkers, rng)._replace(row_noise=None)


def _as_runs(job: Job, source: str, table: str, truth: dict[int, float]) -> Iterator[Case]:
    """Give the start of a true curve to ``extrapolate``, since LCDB has no regression."""
    sizes, errors = np.array(list(truth)), np.array(list(truth.values()))
    rng = seeded_by(job.name + source)
    if len(sizes) > 4 and errors.min() > 1e-3 * errors.max():
        picks = pick(sizes, rng, regular=False, reach=4)
        if picks is not None:
            curve = extrapolate(sizes[picks], errors[picks]).curve
            yield Case(
                source, table, job.family, job.set_aside, curve, truth_at(curve, sizes, errors)
            )


def _error(name: str, y: Any, rows: Any, answers: dict[str, Any]) -> float:
    return ERRORS[name](y[rows], answers["predict"])


def lcdb_cases(folder: Path, each: int = 12, *, varied: bool = False) -> Iterator[Case]:
    """Draw runs from one split of each LCDB curve. Tables whose number divides by 4 are set aside.

    The truth is the same split's error or, half of the time, the mean over the splits. The cases
    set aside have five sizes, each double the last; the others vary. If ``varied``, all vary, and
    some do not say that their errors are rates.
    """
    for metric in ("accuracy", "auc", "f1", "logloss"):
        rows = pd.read_csv(folder / f"database-{metric}.csv").dropna()
        scores = rows[["score_test", "score_train"]].to_numpy()
        rows[["test", "train"]] = abs(scores) if metric == "logloss" else 1 - scores
        for (table, learner), runs in rows.groupby(["openmlid", "learner"]):
            rng, aside = seeded_by(f"{metric}{table}{learner}"), table % 4 == 0
            mean = runs.groupby("size_train").test.mean()
            splits = (runs.outer_seed * 1000 + runs.inner_seed).to_numpy()
            numbers = runs[["size_train", "test", "train", "size_test"]].to_numpy()
            for _ in range(each if metric == "accuracy" else each // 4):
                split = numbers[splits == rng.choice(splits)]
                sizes, errors, training, tested = split[np.unique(split[:, 0], True)[1]].T
                picks = pick(sizes, rng, regular=aside and not varied, reach=8 if aside else 2)
                if picks is None or errors[picks].min() <= 0:
                    continue
                truth = (sizes, errors) if rng.random() < 0.5 else (mean.index, mean.to_numpy())
                curve = extrapolate(
                    sizes[picks],
                    errors[picks],
                    training_errors=training[picks].clip(0) if rng.random() < 0.4 else None,
                    test_rows=int(tested[0]) if rng.random() < 0.3 else None,
                    rates=errors[picks].max() <= 1 and not (varied and rng.random() < 0.6),
                ).curve
                yield Case(
                    f"LCDB {metric}", str(table), learner, aside, curve, truth_at(curve, *truth)
                )


def large_model_cases(path: Path, each: int = 60) -> Iterator[Case]:
    """Draw runs from the curves of vision and language models."""
    for (domain, task, model), runs in pd.read_csv(path).groupby(["Domain", "Task", "Model"]):
        rng = seeded_by(f"{task}{model}")
        aside = any(name in f"{task} {model}" for name in LARGE_SET_ASIDE)
        mean = runs.groupby("Seen Examples").Loss.mean()
        sizes, errors = mean.index.to_numpy(), mean.to_numpy()
        for _ in range(each):
            if (picks := pick(sizes, rng, regular=False, reach=4)) is not None:
                curve = extrapolate(sizes[picks], errors[picks]).curve
                truth = truth_at(curve, sizes, errors)
                yield Case("large models", f"{task} {model}", domain, aside, curve, truth)


def law_cases(count: int = 4000) -> Iterator[Case]:
    """Power laws with a floor, a second term at times, and anything from no noise to 5%."""
    for number in range(count):
        rng = seeded_by(f"law {number}")
        sizes = 2 ** np.arange(-6, 4.1, 0.5)
        exponent, other = np.exp(rng.uniform(np.log(0.05), 0.2, 2))
        floor, second = rng.choice([0, rng.uniform(0, 0.95)], p=[0.3, 0.7]), rng.random() < 0.3
        errors = floor + (1 - floor) * (sizes**-exponent + second * sizes**-other)
        noise = rng.choice([0, np.exp(rng.uniform(-7, -3))], p=[0.25, 0.75])
        picks = pick(sizes, rng, regular=False, reach=16)
        if picks is not None:
            seen = errors[picks] * np.exp(noise * rng.normal(size=len(picks)))
            training = seen * rng.uniform(0.3, 1) if rng.random() < 0.1 else None
            curve = extrapolate(sizes[picks], seen, training_errors=training).curve
            truth = truth_at(curve, sizes, errors)
            yield Case("power laws", f"law {number}", "", number % 10 == 0, curve, truth)


def pick(sizes: Any, rng: np.random.Generator, *, regular: bool, reach: int) -> Any:
    """Choose the positions of some runs, so that ``reach`` times the largest is known."""
    count, step = 5, 2.0
    if not regular and rng.random() < 0.7:
        count = int(rng.choice([3, 3, 4, 4, 5, 6, 8, 12, 30]))
        step = min(rng.choice([1.42, 2, 2, 3, 4]), 100 ** (1 / count))
    lowest, highest = sizes[0] * (16 if regular else 4), sizes[-1] / reach
    if lowest > highest:
        return None
    last = np.exp(rng.uniform(np.log(lowest), np.log(highest)))
    last = sizes[sizes <= last * 1.001][-1]
    wanted = np.log(last) - np.log(step) * np.arange(count)
    picks = np.unique(abs(np.log(sizes)[:, None] - wanted).argmin(axis=0))
    return picks if len(picks) >= 3 else None


def truth_at(curve: Curve, sizes: Any, errors: Any) -> Any:
    """Read a true curve at each of ``FACTORS`` times the rows seen."""
    wanted = np.log(curve.rows * FACTORS)
    truth = np.exp(np.interp(wanted, np.log(sizes), np.log(np.maximum(errors, 1e-9))))
    return np.where(wanted <= np.log(max(sizes)) + 0.03, truth, np.nan)
