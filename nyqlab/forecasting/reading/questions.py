"""Ask what only the user can know: whether new rows will be new groups, or later ones."""

from collections.abc import Hashable
from itertools import filterfalse, islice
from typing import Any

import numpy as np
import pandas as pd

from nyqlab._arguments import Floats
from nyqlab.forecasting.reading.columns import Columns, Kind, as_codes, could_label, listed
from nyqlab.forecasting.reading.neighbours import (
    Codes,
    stake_in_jumps,
    stake_in_new_values,
    stake_in_order,
    stake_in_ties,
    target_signals,
)
from nyqlab.forecasting.reading.replies import FEWEST_GROUPS, FEWEST_MOMENTS, Replies, is_name

# With fewer values, such as the twelve months, a column needs a second sign of naming groups.
# Wide jumps in the target are one, unless there are as few values as the days of the week.
MANY_GROUPS, SEVERAL_GROUPS, WIDE_JUMPS = 15, 8, 0.65
MOST_TRIED = 4
# Whole numbers in no order may be prices, unless they tell this much of what a line cannot.
ALL_BUT = 0.9
FLATTERS = "so a random split would flatter the model"


class Neighbours:
    """The ways in which a table's rows could be neighbours, and the questions that they raise.

    ``groups`` numbers the rows that belong together. The columns that are not ``seen`` by the
    model are ``labels`` of the rows, or levels of the index.
    """

    def __init__(
        self, columns: Columns, y: pd.Series, groups: pd.Series, seen: list[Any], labels: list[Any]
    ) -> None:
        self.columns, self.y = columns, y
        self.groups = groups[columns.cells.index].to_numpy()
        self.numbers = columns.numbers.drop(columns=labels, errors="ignore")
        self.signals = self.target, self.unexplained = target_signals(y, self.numbers)
        self.codes = {name: as_codes(cells) for name, cells in columns.cells.items()}
        self.seen = {name: self.codes[name] for name in seen}
        stakes = {
            name: max(stake_in_ties(signal, values) for signal in self.signals)
            for name, values in self.codes.items()
            if FEWEST_GROUPS <= values.max() + 1 < len(values)
        }
        ranked = sorted(filter(stakes.get, stakes), key=lambda name: -stakes[name])
        self.groupings = list(islice(filter(self._could_name_groups, ranked), MOST_TRIED))

    def questions(self, replies: Replies) -> list[str]:
        """Return those that the replies leave open."""
        groups, time = replies.groups, replies.time
        unnamed = list(filterfalse(replies.names, self.codes))
        # A lone column is all there is to learn from.
        is_open = replies.identifiers is None and len(self.seen) > 1
        labels = [n for n in unnamed if is_open and n in self.seen and self._gives_targets_away(n)]
        asked = []
        if groups is None and (name := self._grouping(time)) is not None:
            asked.append(
                f"Rows that share a value of {name!r} have like targets, {FLATTERS}. If new rows "
                f"will have new values, as new patients would, pass groups={name!r}. If they will "
                "have these, pass groups=False. You may name a better column."
            )
        clocks = [name for name in unnamed if time is None and name not in labels]
        if (name := self.finest_clock(clocks)) is not None:
            asked.append(
                f"Rows that are neighbours in {name!r} have like targets, {FLATTERS}. If new rows "
                f"will be later ones, pass time={name!r}. If they will lie among these, pass "
                "time=False. You may name a better column."
            )
        if not asked and time is None and groups is None and self._is_a_series():
            asked.append(
                f"Each row is like the next, and so is its target, {FLATTERS}. If the rows are in "
                "time order and new ones will be later, pass time=True. If not, pass time=False."
            )
        return [self._about_labels(labels, is_open=time is None), *asked] if labels else asked

    def _grouping(self, time: Hashable) -> Hashable:
        """Name the column whose ties matter most. Rows of one moment are not parted anyway."""
        seen = list(self.seen.values())
        for name in self.groupings:
            parted = not (is_name(time) and _constant_within(self.codes[time], self.codes[name]))
            if parted and seen and stake_in_new_values(self.target, seen, self.codes[name]):
                return name
        return None

    def finest_clock(self, names: list[Hashable]) -> Hashable:
        """Name one along which targets follow each other: a date, or else one with even steps."""
        kinds, cells = self.columns.kinds, self.columns.cells
        ordered = [name for name in names if cells[name].dtype == float and self._is_ordered(name)]
        return max(
            filter(self._follow, ordered),
            key=lambda n: (kinds[n] == Kind.TIME, _steps_evenly(cells[n]), cells[n].nunique()),
            default=None,
        )

    def _about_labels(self, labels: list[Hashable], *, is_open: bool) -> str:
        clock = next((name for name in labels if name in self.numbers), None)
        others = [name for name in labels if name != clock]
        as_clock = f"time={clock!r}" + (f", identifiers={others!r}" if others else "")
        return (
            f"Column {listed(labels)} differs from row to row, and gives the targets away. If it "
            f"only labels them, pass identifiers={labels!r}. "
            + (f"If it is a clock, pass {as_clock}. " if is_open and clock is not None else "")
            + f"If it is a measurement, pass identifiers=[]{', time=False' if is_open else ''}."
        )

    def _is_a_series(self) -> bool:
        """Say whether, with no clock, a model could still recognise a row's neighbours."""
        positions = np.arange(len(self.y), dtype=float)
        if _is_sorted(self.y) or not self._stake(self.unexplained, positions):
            return False
        ranks = self.numbers.rank(pct=True)
        return (ranks.diff() ** 2).mean().sum() < ranks.var().sum()

    def _stake(self, signal: Floats, moments: Floats, series: Codes | None = None) -> float:
        series = np.zeros_like(self.groups) if series is None else series
        return stake_in_order(signal, moments, series, self.groups)

    def _follow(self, clock: Hashable) -> bool:
        """Say whether targets follow each other in time, overall or within each shop, say."""
        moments = self._moments(clock)
        panels = [values for values in self.codes.values() if _parts_into_series(values, moments)]
        return any(
            self._stake(signal, moments, series)
            for series in [None, *panels[:MOST_TRIED]]
            for signal in self.signals
        )

    def _moments(self, name: Hashable) -> Floats:
        return np.where(self.columns.cells[name].isna(), np.nan, self.codes[name])

    def _is_ordered(self, name: Hashable) -> bool:
        """Say whether it holds dates, follows the rows of the file, or counts in even steps."""
        values, cells = self.codes[name], self.columns.cells[name]
        if values.max() < FEWEST_MOMENTS:
            return False
        moves = np.sign(np.diff(values))
        if self.columns.kinds[name] == Kind.TIME or abs(moves.sum()) > 0.75 * abs(moves).sum():
            return True
        # A counter has about one row to a value, or in a panel, one for each group.
        panels = [self.codes[other] for other in self.groupings]
        each = [1, *(int(p.max()) + 1 for p in panels if _parts_into_series(p, values))]
        counts = any(0.9 < (values.max() + 1) * rows / len(values) < 2 for rows in each)
        return counts and cells.dtype == float and _steps_evenly(cells)

    def _gives_targets_away(self, name: Hashable) -> bool:
        is_plain = self.columns.kinds[name] not in (Kind.TIME, Kind.FREE_TEXT)
        if not (is_plain and could_label(self.columns.cells[name])):
            return False
        signal, least = (self.target, 0) if self._is_ordered(name) else (self.unexplained, ALL_BUT)
        return self._stake(signal, self._moments(name)) > least

    def _could_name_groups(self, name: Hashable) -> bool:
        counts = np.bincount(values := self.codes[name])
        jumps = max(stake_in_jumps(signal, values) for signal in self.signals)
        others = (other for other in self.codes.values() if other is not values)
        fine = (other for other in others if len(counts) > other.max() > len(counts) / 2)
        return int(counts.max()) <= len(values) / 3 and (
            len(counts) >= (SEVERAL_GROUPS if jumps > WIDE_JUMPS else MANY_GROUPS)
            or int(np.count_nonzero(np.diff(values))) < 2 * len(counts)  # They lie together.
            or any(_constant_within(values, other) for other in fine)
        )


def _steps_evenly(cells: pd.Series) -> bool:
    steps = np.diff(np.unique(cells.dropna()))
    return bool(np.mean(abs(steps / np.median(steps) - 1) < 0.01) > 0.5)


def _is_sorted(y: pd.Series) -> bool:
    """Sorted amounts never turn back, and sorted classes never come back."""
    moves = np.diff(as_codes(y))
    turns_back = moves.min() < 0 < moves.max()
    return not turns_back or (y.dtype != float and np.count_nonzero(moves) < y.nunique())


def _constant_within(groups: Codes, values: Codes) -> bool:
    return len(pd.unique(groups * len(groups) + values)) == groups.max() + 1


def _parts_into_series(values: Codes, moments: Floats | Codes) -> bool:
    """Say whether each of the values has a run of moments, one row to a moment."""
    shared = len(pd.unique(moments)) < 0.6 * len(moments)
    if not (shared and 1 <= values.max() < len(values) / 3):
        return False
    return len(pd.unique(values * len(values) + moments)) > 0.95 * len(values)
