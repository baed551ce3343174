"""Refit the second networks: ``python -m benchmarks.forecast_gain_weights CACHE LCDB LARGE``.

They correct the first networks' errors, and give the gain its interval. No case that is set aside
is used. Everything is fitted with the pinball loss, which is least at the true quantiles. The
settings below were chosen by cross-validation over the library's tables.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import special

from benchmarks.forecast_cases import FACTORS, MAIN_MEASURES, Case, places
from benchmarks.forecast_gain_cases import pilot_cases, run_cases
from benchmarks.forecast_gain_trials import read_trials
from benchmarks.forecast_weights import Settings, pinball, save, stacked, tensor, train
from nyqlab.forecasting.continuing import networks
from nyqlab.forecasting.continuing.clues import Reading
from nyqlab.forecasting.continuing.extrapolation import FREEDOM, Continuation

GENTLE = {"least_scale": 0.2, "spread": 0.02, "steepest": 1.0}
SETTINGS = {
    "pilots": Settings(members=6, units=16, steps=900, decay=7e-4, jitter=0.3, **GENTLE),
    "runs": Settings(members=2, units=32, steps=3000, decay=1e-5, jitter=0.05, **GENTLE),
}
# The library of pilots is too small to learn from every clue. The first network sums up the rest.
PILOTS_CLUES = (
    *("first width", "first low end's fall", "first estimate's fall", "first high end's fall"),
    *("recent fall", "recent bend", "slope in units", "fall in units, 0 doublings back", "unit"),
    *("noise", "noise in units", "misses' tail", "fewness of mistakes", "wild predictions"),
    *("training error", "gap to training error in units", "best landmarker's lag"),
    *("last skill", "last skill in units", "beats guessing", "looks like noise"),
    *("groups", "groups for each parameter", "rows in each group", "in time order"),
    *("classifies", "scoring is accuracy"),
    *(f"family is {name}" for name in ("linear", "kernel", "tree", "neighbours", "network")),
)
# The share of truths aimed to fall past each end, of the error's interval and of the gain's. It is
# under 5% because new tables surprise a network more than its own did, and others' runs far more.
OUTSIDE, GAIN_OUTSIDE = {"pilots": 0.035, "runs": 0.025}, 0.03
# How much the gain's estimate and its ends count, beside the error's quantiles.
GAIN_WEIGHTS = (4, 3)
# How often runs are drawn from each source, by the first word of its name.
SHARES = {"LCDB": 1, "large": 0.25, "power": 0.5, "averaged": 0.15, "simulators": 0.1}
# At first the second network changes nothing: shift, trust, mix, fade, rise, and the margins.
START = (*[0.0] * 6, *[-1.2] * 3, *[-3.0] * 3, -5, -4, -2, -1.5, -1.5, -1.5, -1.5, 0, 0)


class Lessons(NamedTuple):
    """For each case: the first network's logs at ``t``, and the truth as a share of the level."""

    names: list[str]
    reading: Reading
    t: Any
    first: Any
    truth: Any
    chances: Any


def prepare(cases: Sequence[Case]) -> Lessons:
    futures = [Continuation(case.curve) for case in cases]
    readings = [future.reading._replace(clues=future.later_clues()) for future in futures]
    names = list(PILOTS_CLUES if cases[0].curve.from_pilot else readings[0].clues)
    reading = stacked(readings, names)
    t = np.log(np.outer([case.curve.rows for case in cases], FACTORS) / reading.size[:, None])
    t = np.c_[np.zeros(len(t)), t.clip(0)]
    first = np.concatenate([future.first_logs(at) for future, at in zip(futures, t, strict=True)])
    truth = ([case.truth for case in cases] + reading.slack[:, None]) / reading.level[:, None]
    if cases[0].curve.from_pilot:
        # The many pilots of a project have one truth between them, and simulators are seldom met.
        chances = [
            (1 + (case.curve.measure.scoring in MAIN_MEASURES))
            / (1 + (case.source in ("project", "simulator")))
            for case in cases
        ]
    else:
        counts = Counter(sources := [case.source.split()[0] for case in cases])
        chances = [SHARES[source] / counts[source] for source in sources]
    return Lessons(names, reading, t, first, truth, np.array(chances))


def loss_of(chosen: Any, reading: Reading, t: Any, first: Any, truth: Any, outside: float) -> Any:
    """Return the loss on the error's quantiles, as ``chances`` reads them, and on the gain."""
    known, truth = truth.isfinite(), truth.nan_to_num(1).clip(1e-7, 30)
    shares = networks.second_errors(reading, chosen, first, t, torch).sort(dim=-2).values
    low, middle, high = shares[..., 1:].unbind(dim=-2)
    wild, t, root = reading.wild[:, None], t[:, 1:], reading.root[:, None]
    middle, high = middle + wild * torch.exp(-2 * t), high + wild * torch.exp(-t)

    bottom, centre, top, true = (root * each.log() for each in (low, middle, high, truth))
    quartile = special.stdtrit(FREEDOM, 0.75) / special.stdtrit(FREEDOM, 0.95)
    # A steep curve may yet steepen, and to write it off is the worse mistake.
    under = outside / (1 + 4 * reading.fall[:, None] ** 2)
    # A short stretch of time may not yet have shown its drift.
    over = outside / (1 + reading.in_time[:, None])
    quantiles = [
        (under, bottom),
        (0.25, centre.lerp(bottom, quartile)),
        (0.5, centre),
        (0.75, centre.lerp(top, quartile)),
        (1 - over, top),
    ]
    # The ends would otherwise count for little, since few truths pass them.
    loss = sum(pinball(true - q, p) / (4 * p * (1 - p)) ** 0.5 for p, q in quantiles)

    gain, apart = middle[..., :1] - middle, t - t[:, :1]
    margins = networks.gain_margins(
        chosen, gain[:, :, None].detach(), (high - low)[:, :, None].detach(), apart[:, None], torch
    )
    unit = root / torch.maximum(truth[:, :1], middle[..., :1].detach() / 2)
    miss = (truth[:, :1] - truth - gain) * unit
    below, above = (unit * margin for margin in margins.unbind(dim=-2))
    ends = pinball(miss.detach() + below, GAIN_OUTSIDE) + pinball(
        miss.detach() - above, 1 - GAIN_OUTSIDE
    )
    loss = loss + GAIN_WEIGHTS[0] * pinball(miss, 0.5) + GAIN_WEIGHTS[1] * ends
    # Calm curves would otherwise count for nothing.
    calm = (
        (first[:, 2, 3] - first[:, 0, 3]).abs().clip(max=1) + reading.fall.clip(max=0.5) + 0.01
    ).sqrt()
    return (loss * known / calm[:, None]).mean()


def fit(lessons: Lessons, settings: Settings, kind: str) -> dict[str, Any]:
    """Fit a few small networks, and return the one whose outputs are their mean."""
    t, first, truth = map(tensor, (lessons.t, lessons.first, lessons.truth))

    def batch_loss(chosen: Any, batch: Reading, rows: Any) -> Any:
        return loss_of(chosen, batch, t[rows], first[rows], truth[rows], OUTSIDE[kind])

    each = train(lessons.reading, lessons.chances, START, settings, batch_loss)
    joined = {name: torch.cat([*each[name]], dim=1)[None] for name in ("first", "first_bias")}
    joined["second"] = torch.cat([*each["second"]])[None] / settings.members
    joined["second_bias"] = each["second_bias"].mean(dim=0, keepdim=True)
    return {"clues": lessons.names, **each, **joined}


def main() -> None:
    cache, lcdb, large = places(__doc__)
    trials, weights = read_trials(cache, set_aside=False), {}
    cases = {"pilots": pilot_cases(trials), "runs": run_cases(trials, cache, lcdb, large)}
    for kind, settings in SETTINGS.items():
        lessons = prepare([case for case in cases[kind] if not case.set_aside])
        weights[kind] = fit(lessons, settings, kind)
    save(networks.SECOND, weights)


if __name__ == "__main__":
    main()
