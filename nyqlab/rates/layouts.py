"""Name a log that is not one even series, with the line of pandas that makes it one.

It is never mended here, since a true signal could show the same sign and only the user can know.
The ``values`` of the channels are in order of time, and indexed by their rows' places in the file.
"""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from nyqlab._arguments import Floats
from nyqlab.rates.pilot import SHORTEST_RECORD
from nyqlab.rates.timing import ROUGH_GAP, tick

# What is wrong, and the line that mends a `log` whose index is its clock.
Faults = Iterator[tuple[str, str]]
EARLY_ROWS = 200_000
# Squared moves from one sensor to another are at least this many times those of either.
# Beyond the second number, the channel is only the label in another form.
APART, EXACTLY = 10, 1e20
# A wait is on a beat if it is within this share of it. A cadence lasts for so many rows.
STEADY, CADENCE_ROWS = 0.2, 32
ALL_NINES = r"-?99+(\.9+)?"


def check_layout(log: pd.DataFrame, values: pd.DataFrame, times: Floats, options: dict) -> None:
    """Raise for the first fault. ``options`` are those with which the clock was read."""
    given = "".join(f", {key}={value!r}" for key, value in options.items() if value is not None)
    for fault, line in chain(_codes(log, values), layouts(log, values, times)):
        raise ValueError(
            f"log {fault}. If it is right as it is, pass as_is=True. To mend it:\n"
            f"    from nyqlab.rates import by_clock\n    log = by_clock(log{given})\n    {line}"
        )


def layouts(log: pd.DataFrame, values: pd.DataFrame, times: Floats) -> Faults:
    """Yield the faults. One may show the signs of those after it, so trust only the first."""
    early = values[:EARLY_ROWS].dropna(axis=1, how="all")
    stamps = pd.Series(times[:EARLY_ROWS], early.index)
    yield from _stacked(log.loc[early.index], early, stamps)
    yield from _restarted(stamps)
    for names in [list(early), *([name] for name in early)]:
        yield from _on_change(early[names].dropna(how="all"), stamps)
    yield from _on_arrival(early, stamps.diff())
    yield from _two_cadences(np.diff(times))


def _stacked(log: pd.DataFrame, values: pd.DataFrame, stamps: pd.Series) -> Faults:
    """A label tells apart the rows that share a stamp, or the values jump where it changes."""
    waits = np.diff(stamps)
    is_even = (abs(waits / tick(waits) - 1) < STEADY).mean() > 0.9
    tags = []  # A site and a quantity, say, which tell the rows apart only together.
    for name, column in log.items():
        is_text = column.dtype.kind not in "iuf"
        label = pd.Series(pd.factorize(column.astype(str) if is_text else column)[0], log.index)
        sizes, changes = label.value_counts(), label.diff().abs() > 0
        shares_stamps = not is_even and label.groupby(stamps).nunique().mean() > 1.5
        if shares_stamps and not is_text and str(name).lower() in ("hour", "minute", "second"):
            line = f"log.index += pd.to_timedelta(log.pop({name!r}), {str(name).lower()!r})"
            yield f"has its date over several columns, one of them {name!r}", line
        # A coarse channel takes few values too, but some of them are rare.
        may_be_label = is_text or (not is_even and sizes.min() >= SHORTEST_RECORD)
        if not may_be_label or not 1 < len(sizes) <= len(log) / 4:
            continue
        is_key = pd.MultiIndex.from_arrays([stamps, label]).is_unique
        if is_text and shares_stamps and name not in values:
            tags.append(label)
        is_tagged = is_key or pd.MultiIndex.from_arrays([stamps, *tags]).is_unique
        jumps, groups = values.diff()[changes], values.groupby(label)
        if shares_stamps or changes.groupby(label).mean().max() > (0.9 if is_even else 0.4):
            # The sensors mingle, which on an even clock they can do only by taking turns.
            own_moves = (groups.diff() ** 2).groupby(label).mean().max()
            apart = ((jumps**2).mean() / own_moves).between(APART, EXACTLY)
        else:
            # They follow one another. But a state comes back, and a counter never falls.
            in_sequence = is_text and changes.sum() < len(sizes)
            own_range = (groups.max() - groups.min()).max().where(lambda size: size > 0)
            apart = in_sequence & (jumps.abs().max() > own_range) & (values.diff().min() < 0)
        if apart.any() or (is_text and shares_stamps and is_tagged):
            one = f"log = log[log[{name!r}] == {column.dropna()[:1].tolist()[0]!r}]"
            line = f"log = log.pivot(columns={name!r})" if is_key else one
            yield f"has stacked sensors, a series for each {name!r}", line


def _restarted(stamps: pd.Series) -> Faults:
    """The file holds a few long runs, which sorting by time would shuffle together."""
    steps = stamps.sort_index().diff()
    runs = (steps * np.sign(steps).sum() < 0).cumsum()
    if np.count_nonzero(np.diff(runs[stamps.index])) > max(8 * runs.max(), len(runs) / 100):
        longest = runs.index[runs == runs.mode()[0]]
        line = f"log = log.iloc[{longest[0]}:{longest[-1] + 1}]"
        yield "has a clock that goes back over the same times. Add the date, or take one run", line


def _on_change(values: pd.DataFrame, stamps: pd.Series) -> Faults:
    """Even the least move over a short wait is as large as the usual move over a long one."""
    waits = stamps[values.index].diff()
    step = waits[waits > 0].quantile(0.05, "lower")
    short, long = waits <= 2.5 * step, waits > 2.5 * step
    moves = values.diff().abs().replace(0, np.nan)
    moves = (moves / moves.median()).min(axis=1).fillna(0)
    if long.mean() > 0.1 and moves[short].quantile(0.05) > 0.75 * moves[long].median():
        line = f"log = log.resample('{step * 1e6:.0f}us').last().ffill()"
        yield f"has rows written only on change: {list(values)} never stood still", line


def _on_arrival(values: pd.DataFrame, waits: pd.Series) -> Faults:
    """Stamps come in bunches, and values move little further between bunches than inside them."""
    limit, moves = ROUGH_GAP * tick(waits.to_numpy()), values.diff() ** 2
    long = waits > limit
    is_bunched = long.sum() >= 4 and waits[long].sum() > waits.sum() / 2
    if is_bunched and (moves[long].mean() / moves[~long].mean()).max() < 3:
        inside = f"log.index.diff() < '{limit * 1e9:.0f}ns'"
        line = f"log = log.sort_index(); log.index = log.index.to_series().mask({inside}).ffill()"
        yield "was stamped on arrival, in batches: its values do not move over the long waits", line


def _two_cadences(waits: Floats) -> Faults:
    """Some stretches keep one steady beat, and some another."""
    waits = waits[waits > 0]
    stretches = waits[len(waits) % CADENCE_ROWS :].reshape(-1, CADENCE_ROWS)
    beats = np.median(stretches, axis=1, keepdims=True)
    beats = beats[np.mean(abs(stretches / beats - 1) < STEADY, axis=1) > 0.9]
    if len(beats) and (slow := beats.max()) > (1 + 2 * STEADY) * (fast := beats.min()):
        line = f"log = log[abs(log.index.diff()) > '{0.75e9 * slow:.0f}ns']  # or < for the fast"
        yield f"has two cadences, with waits of {fast:.3g} s and {slow:.3g} s", line


def _codes(log: pd.DataFrame, values: pd.DataFrame) -> Faults:
    """A value lies far outside its channel's range, and repeats or is all nines."""
    codes = {}
    for name, channel in values.items():
        levels = np.unique(channel[:: len(channel) // EARLY_ROWS + 1].dropna())
        if len(levels) < 5:
            continue
        low, high = levels[len(levels) // 20 + 1], levels[-2 - len(levels) // 20]
        far = channel[(channel < 2 * low - high) | (channel > 2 * high - low)]
        for value, count in far.value_counts().head(1).items():
            repeats = count >= max(3, len(far) / 3) and len(levels) >= SHORTEST_RECORD
            if repeats or re.fullmatch(ALL_NINES, f"{value:g}"):
                codes[name] = log[name][far.index[far == value]].drop_duplicates().tolist()
    if codes:
        yield f"seems to use codes for no reading, {codes}", f"log = log.mask(log.isin({codes}))"
