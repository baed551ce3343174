"""Fit models to pilots and to large samples: ``python -m benchmarks.forecast_trials CACHE``.

Every prediction on a pilot is stored, so that a new measure or method needs no new fit. The true
error at a size is the mean over random training sets, each tested on rows that it does not hold.
A run skips the jobs that are in the cache, so several can share the work.
"""

import argparse
import pickle
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn import config_context
from sklearn.base import clone

from benchmarks import forecast_tables as tables
from benchmarks.forecast_models import FAMILIES, make_model
from benchmarks.forecast_problems import KINDS, made_up_table
from nyqlab._arguments import Floats
from nyqlab._estimators import model_size
from nyqlab.forecasting.measuring.splits import plan_splits
from nyqlab.forecasting.reading.pilot import Pilot

DRAWN_JOBS = 4500
# Kinds of table that the draws seldom give, whether to classify, the family, and the extra jobs.
HARD_CASES = (
    ("wide", False, "linear", 120),
    ("wide", True, "linear", 40),
    ("skewed", False, "linear", 120),
    ("step", True, "boosting", 40),
    ("friedman", False, "boosting", 20),
    ("noise", True, "tree", 30),
    *(("shapes", True, family, 45) for family in ("neighbours", "linear", "kernel", "forest")),
    *(("shapes", True, family, 15) for family in ("tree", "boosting", "network")),
    ("box", False, "neighbours", 150),
    *(("box", False, family, 40) for family in ("tree", "forest", "boosting")),
    *(("box", True, family, 40) for family in ("neighbours", "tree")),
)
QUICK = ("linear", "neighbours", "tree", "kernel")
FEWEST_TEST_ROWS = 1000


class Job(NamedTuple):
    """One family of model on one problem. ``table`` is a public one's entry, or a made-up kind."""

    name: str
    table: str
    classify: bool
    family: str
    set_aside: bool

    @property
    def public(self) -> bool:
        return "/" in self.table


def _auc_error(y: NDArray[Any], scores: Floats) -> float:
    positives = y.sum()
    pairs_in_order = rankdata(scores)[y == 1].sum() - positives * (positives + 1) / 2
    return 1 - pairs_in_order / (positives * (len(y) - positives))


def _precision_error(y: NDArray[Any], scores: Floats) -> float:
    ranks = np.unique(-scores, return_inverse=True)[1]
    found = np.bincount(ranks, y)
    return 1 - found @ (found.cumsum() / np.bincount(ranks).cumsum()) / y.sum()


def _balanced_error(y: NDArray[Any], p: Floats) -> float:
    return float(np.nanmean(np.bincount(y, p.argmax(axis=1) != y) / np.bincount(y)))


# scikit-learn's metrics as errors, without the checks that would cost as much as the fits. A
# classifier's prediction has a column for each class.
ERRORS = {
    "accuracy": lambda y, p: np.mean(p.argmax(axis=1) != y),
    "balanced_accuracy": _balanced_error,
    "neg_log_loss": lambda y, p: -np.log(p[np.arange(len(y)), y].clip(2.0**-52)).mean(),
    "roc_auc": lambda y, p: _auc_error(y, p[:, 1]),
    "average_precision": lambda y, p: _precision_error(y, p[:, 1]),
    "f1": lambda y, p: np.sum(p.argmax(axis=1) != y) / (p.argmax(axis=1).sum() + y.sum()),
    "neg_root_mean_squared_error": lambda y, p: np.sqrt(np.mean((p - y) ** 2)),
    "neg_mean_absolute_error": lambda y, p: np.mean(abs(p - y)),
    "r2": lambda y, p: np.mean((p - y) ** 2) / y.var(),
}


def all_jobs() -> list[Job]:
    """Jobs drawn at random, the hard cases, and every family on each public table set aside."""
    jobs = []
    for number in range(DRAWN_JOBS):
        rng = tables.seeded_by(f"job {number}")
        classify, made_up = bool(rng.random() < 0.55), rng.random() < 0.4
        own, other = (tables.CLASSES, tables.AMOUNTS)[:: 1 if classify else -1]
        table = str(rng.choice(KINDS if made_up else own if rng.random() < 0.7 else other))
        family = str(rng.choice(list(FAMILIES), p=list(FAMILIES.values())))
        jobs.append(Job(str(number), table, classify, family, made_up and number % 7 == 0))
    for kind, classify, family, count in HARD_CASES:
        names = (f"{kind}-{classify}-{family}-{number}" for number in range(count))
        jobs += [Job(name, kind, classify, family, False) for name in names]
    for entry in tables.CLASSES_SET_ASIDE + tables.AMOUNTS_SET_ASIDE:
        classify, name = entry in tables.CLASSES_SET_ASIDE, entry.split()[0].replace("/", "-")
        jobs += [Job(f"{name}-{classify}-{f}", entry, classify, f, True) for f in FAMILIES]
    return jobs


def respond(model: Any, X: Floats, y: NDArray[Any], X_new: Floats, classes: int) -> Floats:
    """Fit, and return predictions, or for each class a probability or a score that ranks alike."""
    if not classes:
        return model.fit(X, y).predict(X_new)
    seen, answer = np.unique(y), np.zeros((len(X_new), classes))
    if len(seen) == 1:
        answer[:, seen] = 1
    elif hasattr(model, "predict_proba"):
        answer[:, seen] = model.fit(X, y).predict_proba(X_new)
    else:
        scores = model.fit(X, y).decision_function(X_new)
        answer[:] = -1e9
        answer[:, seen] = scores if len(seen) > 2 else np.c_[-scores, scores]
    return answer


def run(job: Job) -> dict[str, Any]:
    """Return the true errors by measure and size, and each pilot's rows and predictions."""
    rng, judged = tables.seeded_by(job.name), job.public and job.set_aside
    if job.public:
        X, y = tables.public_table(job.table, rng, classify=job.classify, vary=not judged)
    else:
        X, y = made_up_table(job.table, rng, classify=job.classify)
    if not judged and rng.random() < 0.08:
        X = X * rng.lognormal(size=X.shape[1])  # Not everyone scales the columns.
    classes = int(y.max()) + 1 if job.classify else 0
    model = make_model(job.family, rng, classify=job.classify)

    costly = job.family == "network" or (job.family == "boosting" and classes > 3)
    small, large = int(rng.choice([50, 100])), int(rng.choice([800, 1600]))
    if judged:
        pilots = [small, 200, 200, 200, 400] + [200, 200, large] * (not costly)
    elif costly:
        pilots = [200, int(rng.choice([50, 100, 400]))]
    elif rng.random() < 0.25:
        pilots = [200, 400, large] + [large] * (job.family in QUICK)
    else:
        pilots = [small, 200, int(rng.choice([200, 400]))] + [100, 200, 400] * (job.family in QUICK)
    largest = 3200 if costly or max(pilots) <= 400 else 6400 if job.family == "kernel" else 12_800
    sizes = [50 * 2**k for k in range(9) if min(pilots) <= 50 * 2**k <= largest]
    truth = _true_errors(model, X, y, classes, sizes, rng, job.family, 2 if judged else 1)

    records = []
    for size in np.array(pilots):
        rows = rng.choice(len(y), size, replace=False)
        if 2 * size > len(y) - FEWEST_TEST_ROWS or np.ptp(y[rows]) == 0:
            continue
        pilot = Pilot(None, X[rows], y[rows], np.arange(size), job.classify, {}, [])
        splits = plan_splits(pilot, rng)
        copies = [clone(model) for _ in splits]
        try:
            answers = [
                respond(copy, pilot.X[split.train], pilot.y[split.train], pilot.X, classes)
                for copy, split in zip(copies, splits, strict=True)
            ]
        except ValueError:  # Eleven neighbours among six rows, say.
            continue
        records.append((pilot.X, pilot.y, splits, np.array(answers), model_size(copies[0])))
    return {"job": tuple(job), "model": model, "truth": truth, "pilots": records}


def _true_errors(
    model: Any,
    X: Floats,
    y: NDArray[Any],
    classes: int,
    sizes: list[int],
    rng: np.random.Generator,
    family: str,
    care: int,
) -> dict[str, dict[int, float]]:
    names = list(ERRORS)[: 6 if classes == 2 else 3] if classes else list(ERRORS)[6:]
    names = [n for n in names if n != "neg_log_loss" or hasattr(model, "predict_proba")]
    cheap = family in ("linear", "tree")
    tested, trained = (10_000, 16_000) if cheap else (3000 * care, 1600 * care)
    truth: dict[str, dict[int, float]] = {name: {} for name in names}
    for size in sizes:
        if size <= len(y) - FEWEST_TEST_ROWS:
            errors = []
            for _ in range(
                np.clip(trained // size, care if size <= 3200 else 1, 8 if cheap else 4)
            ):
                train, test, _rest = np.split(rng.permutation(len(y)), [size, size + tested])
                answer = respond(clone(model), X[train], y[train], X[test], classes)
                errors.append([ERRORS[name](y[test], answer) for name in names])
            for name, error in zip(names, np.mean(errors, axis=0), strict=True):
                truth[name][int(size)] = float(error)
    return truth


def fill(cache: Path, jobs: list[Job]) -> None:
    """Run the jobs that no other process has begun."""
    cache.mkdir(parents=True, exist_ok=True)
    for job in jobs:
        path = cache / f"{job.name}.pickle"
        if not path.exists():
            path.touch()
            with (
                warnings.catch_warnings(action="ignore"),
                config_context(assume_finite=True, skip_parameter_validation=True),
            ):
                path.write_bytes(pickle.dumps(run(job)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    fill(parser.parse_args().cache, all_jobs())


if __name__ == "__main__":
    main()
