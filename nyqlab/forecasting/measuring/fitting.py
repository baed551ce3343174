"""Run a pilot's fits: in parallel if asked, on few threads, and with a passing line of progress."""

import math
import sys
import time
import warnings
from collections import Counter
from collections.abc import Generator, Iterable
from typing import Any, NamedTuple

import numpy as np
from joblib.parallel import get_active_backend
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import _safe_indexing
from sklearn.utils.parallel import Parallel, delayed

from nyqlab._arguments import Floats
from nyqlab._estimators import ModelSize, model_size, seeded
from nyqlab._refitting import Answers, refit
from nyqlab._threads import one_thread
from nyqlab.forecasting.measuring.learner import read_learner
from nyqlab.forecasting.measuring.splits import Split
from nyqlab.forecasting.reading.estimator import parts
from nyqlab.forecasting.reading.pilot import Pilot

NEEDED_SIZES = 2
# On a smaller table threads gain little, and on a busy machine they wait for each other.
CELLS_FOR_THREADS = 2_000_000
QUIET_SECONDS = 1


class Fit(NamedTuple):
    """Answers for every row of the pilot, or else the ``failure`` that prevented them."""

    answers: Answers
    failure: Exception | None = None
    warned: tuple[str, ...] = ()
    size: ModelSize | None = None
    learner: tuple[str, Floats | None] = ("", None)


class Fits(NamedTuple):
    """The ``answers`` at the sizes where every fit worked, and what was learnt of the model.

    ``inputs`` holds the pilot as the model's last step sees it, if the landmarkers can use that.
    """

    answers: list[tuple[Split, Answers]]
    size: ModelSize | None
    family: str
    inputs: Floats | None = None
    notes: tuple[str, ...] = ()


def fit_splits(
    pilot: Pilot,
    splits: list[Split],
    methods: tuple[str, ...],
    rng: np.random.Generator,
    *,
    n_jobs: int | None,
    progress: bool,
) -> Fits:
    """Fit a copy of the pilot's estimator on each split."""
    small = math.prod(getattr(pilot.X, "shape", pilot.y.shape)) < CELLS_FOR_THREADS
    model = _hush_lightgbm(seeded(pilot.estimator, rng), small=small)
    classes = np.unique(pilot.y) if pilot.classify else None
    failed: dict[int, str] = {}
    fits = []
    # The multiprocessing backend gives its results only when it has them all.
    streams = get_active_backend()[0].supports_return_generator
    with one_thread(small):
        running = Parallel(n_jobs, return_as="generator" if streams else "list")(
            delayed(_fit)(
                model, pilot.X, pilot.y, pilot.groups, split.train, methods, classes, index > 0
            )
            for index, split in enumerate(splits)
        )
        shown = _with_progress(running, len(splits), quiet=not progress)
        for split, fit in zip(splits, shown, strict=True):
            fits.append((split, fit))
            if fit.failure is not None:
                failed.setdefault(split.step, _describe(fit.failure, split, len(pilot.y)))
                if split.step < NEEDED_SIZES:
                    with warnings.catch_warnings(action="ignore"):  # of the fits left undone
                        shown.close()
                        del running
                    raise ValueError(" ".join([failed[split.step], *pilot.notes])) from fit.failure
    warned = Counter(line for _, fit in fits for line in fit.warned)
    notes = [f"Left {len(failed)} of the sizes off the curve. {why}" for why in failed.values()][:1]
    notes += [f"{n} of {len(splits)} fits gave {line}" for line, n in warned.most_common(2)]
    size = next((fit.size for _, fit in fits if fit.size), None)
    answers = [(split, fit.answers) for split, fit in fits if split.step not in failed]
    family, inputs = fits[0][1].learner
    return Fits(answers, size, family, inputs, tuple(notes))


def _fit(
    model: Any,
    X: Any,
    y: Any,
    groups: Any,
    train: NDArray[np.intp],
    methods: Any,
    classes: Any,
    proven: bool,
) -> Fit:
    with warnings.catch_warnings(record=True, action="always") as caught:
        # These say nothing of how good the fit is.
        for harmless in (DataConversionWarning, DeprecationWarning):
            warnings.simplefilter("ignore", harmless)
        try:
            rows = _safe_indexing(X, train)
            answers, fitted = refit(
                _split_by(groups[train], clone(model), rows, y[train]),
                rows,
                y[train],
                X,
                proven=proven,
                methods=methods,
                classes=classes,
            )
            if "predict" in answers:
                answers["predict"] = answers["predict"].reshape(len(y))
            if any(a.dtype.kind == "f" and not np.isfinite(a).all() for a in answers.values()):
                raise ValueError("it predicted NaN or infinity")
            learner = ("", None) if proven or fitted is None else read_learner(fitted, X)
        except Exception as failure:
            return Fit({}, failure)
    warned = {w.category.__name__: str(w.message).strip().split("\n")[0] for w in caught}
    lines = tuple(f"{category}: {message}" for category, message in warned.items())
    return Fit(answers, None, lines, None if fitted is None else model_size(fitted), learner)


def _split_by(groups: NDArray[np.intp], model: Any, X: Any, y: Any) -> Any:
    """Give the groups to each splitter in the model that wants them, such as a ``GroupKFold``."""
    for part in parts(model).values():
        splitter: Any = getattr(part, "cv", None)
        if hasattr(splitter, "set_split_request"):
            part.set_params(cv=list(splitter.split(X, y, groups)))
    return model


def _hush_lightgbm(model: Any, *, small: bool) -> Any:
    """LightGBM ignores the limit on threads, and prints a hundred lines for each small fit."""
    for part in parts(model).values():
        if type(part).__module__.startswith("lightgbm"):
            settings = part.get_params()
            if small and settings["n_jobs"] is None:
                part.set_params(n_jobs=1)
            if not {"verbose", "verbosity"} & set(settings):
                part.set_params(verbose=-1)
    return model


def _describe(failure: Exception, split: Split, rows: int) -> str:
    message = str(failure).strip().split("\n")[0].rstrip(".")
    if "unknown categories" in message:
        message += ". Set handle_unknown in its encoder: a small sample always misses some"
    if "could not convert string" in message or "contains NaN" in message:
        message += ". Put an encoder or an imputer before it in a pipeline, or pass estimator=None"
    if "could not convert string" in message:
        message += ". To leave a column out, name it in identifiers="
    return (
        f"The estimator failed when trained on {len(split.train)} of the {rows} rows "
        f"({type(failure).__name__}: {message})."
    )


def _with_progress(fits: Iterable[Fit], total: int, *, quiet: bool) -> Generator[Fit]:
    """Count slow fits on one line, and erase it. A widget would stay behind in a saved notebook."""
    start, line = time.monotonic(), None
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None

    def show(text: str) -> None:
        nonlocal line
        if hasattr(shell, "kernel"):
            from IPython.display import display

            from nyqlab.display.mode import building

            if building():
                return
            content = {"text/plain": text} if text else {"text/html": "", "text/plain": ""}
            line = line or display(content, raw=True, display_id=True)
            line.update(content, raw=True)
        elif sys.stderr and sys.stderr.isatty():
            print(f"\r{text:<30}\r", end="", file=sys.stderr, flush=True)

    slow = False
    try:
        for done, fit in enumerate(fits, 1):
            if slow := not quiet and time.monotonic() - start > QUIET_SECONDS:
                show(f"Fitting: {done} of {total}")
            yield fit
    finally:
        if slow:
            show("")
