"""From a channel and its times to evenly spaced samples, with NaN where none was taken."""

import math
from typing import NamedTuple

import numpy as np
from scipy import interpolate

from nyqlab._arguments import Floats
from nyqlab.rates.pilot import SHORTEST_RECORD, Pilot, study
from nyqlab.rates.timing import Reading, are_whole, smoothest, tick

# Gaps may add three times as many places as there are samples, within these bounds.
SPARE_PLACES = 2**18, 2**22


class Grid(NamedTuple):
    """Evenly spaced values. Both steps are in the clock's unit, and the gap is in ``step``s."""

    values: Floats
    step: float = 1
    row_step: float = 1
    longest_gap: float = math.inf
    clock_noise: float = 0

    def study(self, error: float, method: str) -> Pilot:
        """Return the pilot, unless its rate may owe a fifth or more to the clock's noise."""
        pilot = study(self.values[None], error, method)
        if pilot.rate_for(error**2 + 2 * self.clock_noise**2) < 0.8 * pilot.rate_for(error**2):
            raise ValueError(
                "records has missing rows, and time stamps too rough to show where. Use a sample "
                "counter as the clock, stamp each sample as it is taken, or allow a larger error."
            )
        return pilot


def on_grid(values: Floats, readings: list[Reading]) -> Grid:
    """Return one channel as evenly spaced values. With no ``readings``, its rows are even."""
    seen = np.isfinite(values)
    _check(values[seen])
    if not readings and seen.all():
        return Grid(values)
    times, noise = smoothest(readings or [Reading(np.arange(0.0, len(values)))], values)
    row_step, times = tick(np.diff(times)), times[seen]
    step = tick(np.diff(times))
    # Samples that all but coincide would make a spline swing.
    apart = np.append(True, np.diff(times) > step / 4)
    values, waits = values[seen][apart], np.diff(times[apart]) / step
    _check(values)
    longest, room = math.inf, len(values) + np.clip(3 * len(values), *SPARE_PLACES)
    while longest > SHORTEST_RECORD and np.minimum(waits, longest).sum() > room:
        longest = min(longest, waits.max()) // 2
    return Grid(_resampled(values, np.minimum(waits, longest)), step, row_step, longest, noise)


def _resampled(values: Floats, waits: Floats) -> Floats:
    """Move each value to the nearest whole step, along a spline unless it is there already."""
    is_even = are_whole(waits)
    places = np.append(0, np.cumsum(waits.round() if is_even else waits))
    slots = places.round().astype(int)
    grid = np.full(slots[-1] + 1, np.nan)
    grid[slots] = values if is_even else interpolate.make_interp_spline(places, values)(slots)
    return grid


def _check(values: Floats) -> None:
    if len(values) < SHORTEST_RECORD:
        raise ValueError(
            f"records is too short: each series needs at least {SHORTEST_RECORD} samples that are "
            f"not blank; got {len(values)}. Record for longer."
        )
    if not np.ptp(values):
        raise ValueError("records is constant. Record a stretch in which the signal varies.")
