"""Decide from a forecast's chances whether to buy more rows, and how many."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nyqlab._arguments import Floats
from nyqlab.forecasting.answering import words
from nyqlab.forecasting.answering.words import rounded
from nyqlab.forecasting.continuing.extrapolation import Continuation

# A round multiplies the rows by at least the first of these, and by at most the second. Each
# round is another chance for luck to say "stop", so smaller ones end too early too often.
SMALLEST_ROUND, LARGEST_ROUND = 1.5, 2
# Below this chance, which is that of the interval's low end, a goal is given up.
LONG_SHOT = 0.05
# A model that is still no better than guessing on so many rows is given up too.
PATIENCE = 2000


@dataclass(frozen=True, repr=False, eq=False)
class Decision:
    """The numbers of a plan. Its ``goal`` is an error, or None."""

    _future: Continuation
    goal: float | None
    confidence: float
    price: float
    budget: float | None

    @cached_property
    def action(self) -> str:
        """What to do: ``"go on"``, or the reason to buy nothing.

        That is ``"goal met"``, ``"budget too small"``, ``"change the model"``, ``"change the
        measure"`` (ignoring a rare class would meet the goal) or ``"set a goal"``.
        """
        curve = self._future.curve
        if self.goal is None:
            return "set a goal"
        if words.has_rare_class(curve) and self.goal >= curve.guess:
            return "change the measure"
        if self._chances[0] >= self.confidence:
            return "goal met"
        if curve.beats_guess:
            hopeless = self._chances.max() < LONG_SHOT or self._chances.argmax() == 0
        else:
            hopeless = curve.rows >= PATIENCE or not curve.from_pilot
        if hopeless:
            return "change the model"
        short = curve.beats_guess and self.chance < LONG_SHOT
        return "budget too small" if short or self._limit == curve.rows else "go on"

    @property
    def buy(self) -> float:
        """The rows to add now, or 0 to stop: up to an even chance, and at most as many again."""
        if self.action != "go on":
            return 0
        rows, learning = self._future.curve.rows, self._future.curve.beats_guess
        even = self._size_for(min(self.confidence, 0.5)) if learning else math.inf
        aim = np.clip(even, SMALLEST_ROUND * rows, LARGEST_ROUND * rows)
        return self._whole(min(rounded(aim - rows), rows, self._limit - rows))

    @property
    def total(self) -> float:
        """The rows that the goal will likely take in all, or ``math.inf`` if that is past reach."""
        rows = self._future.curve.rows
        if self.action in ("set a goal", "change the measure", "goal met"):
            return rows
        return self._whole(max(rounded(self._size_for(0.5)), rows + self.buy))

    @property
    def cost(self) -> float:
        """The price of the rows that ``total`` adds to those in hand."""
        return self.price * (self.total - self._future.curve.rows)

    @property
    def chance(self) -> float:
        """The chance of meeting the goal within the budget and the reach. NaN with no goal."""
        return float(self._chances[self._sizes <= self._limit].max())

    @property
    def _limit(self) -> float:
        """The most rows that can be had in all. The nudge keeps 0.3 / 0.1 from buying two."""
        extra = math.inf if self.budget is None else math.floor(self.budget / self.price + 1e-9)
        return min(self._future.curve.rows + extra, self._future.reach)

    @cached_property
    def _sizes(self) -> Floats:
        rows, reach = self._future.curve.rows, self._future.reach
        return np.unique([*np.geomspace(float(rows), float(reach), 300), float(self._limit)])

    @cached_property
    def _chances(self) -> Floats:
        return self._future.chances(self.goal or math.nan, self._future.errors(self._sizes))

    def _whole(self, size: float) -> float:
        """Runs may have sizes such as 0.5, in millions. Nothing else comes in fractions."""
        rows = self._future.curve.rows
        return size if size == math.inf or (rows % 1 and rows < 100) else math.ceil(size)

    def _size_for(self, chance: float) -> float:
        enough = self._sizes[self._chances >= chance]
        return enough[0] if len(enough) else math.inf
