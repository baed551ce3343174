"""A decision in words, for the person who pays."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nyqlab.forecasting.answering.decision import Decision
from nyqlab.forecasting.answering.words import (
    RARE_CLASS_CURE,
    amount,
    count,
    has_rare_class,
    is_rate,
    score_name,
)

ADVICE = {
    "go on": "Buy {rows} now{cost}, then plan again.",
    "goal met": "Stop buying: the chance that the goal is met is {chance}.",
    "budget too small": "Buy nothing yet: the budget of {budget} is too small.",
    "change the model": "Buy nothing yet: try another model or better features first.",
    "change the measure": "Buy nothing yet: this goal does not test the model.",
    "set a goal": "No goal is set, so this is what more rows would buy.",
}
ROUND_TO_SEE = ", and this round is to see whether it begins to learn"
NO_GAIN_QUOTED = ", so the forecast cannot say what more rows would buy"


@dataclass(frozen=True, repr=False, eq=False)
class Plan(Decision):
    """What :meth:`Forecast.plan` returns. Print it for a paragraph, or show it for a figure too.

    Its ``goal`` is an error, or None. ``confidence``, ``price`` and ``budget`` are as given.
    """

    _as_score: bool
    _caution: str

    def plot(self, ax: Any = None) -> Any:
        """Draw the forecast with the goal, the next round and the budget. Returns the axes."""
        from nyqlab.forecasting.answering.view import plot_forecasts

        return plot_forecasts({"": self._future}, ax, **self._drawing)

    def _sentences(self) -> Iterator[str]:
        curve = self._future.curve
        yield ADVICE[self.action].format(
            rows=f"{count(self.buy)} more {'row' if self.buy == 1 else 'rows'}",
            cost=self._at_a_cost(self.buy),
            chance=_odds(self._chances[0]),
            budget=_money(self.budget or 0),
        )
        name = (score_name(curve.measure) or "score") if self._as_score else curve.measure.name
        now = self._level(self._future.errors([curve.rows])[0, 0])
        goal = "" if self.goal is None else f", and the goal is {self._level(self.goal)}"
        yield f"With the {count(curve.rows)} rows in hand, the {name} is about {now}{goal}."
        if self.action == "change the measure":
            yield f"Always answering the commonest class would give {self._level(curve.guess)}."
        elif not curve.beats_guess:
            flat = "no better than guessing" if curve.from_pilot else "not improving"
            sequel = "" if self.action in ("goal met", "change the model") else NO_GAIN_QUOTED
            yield f"So far the model is {flat}{ROUND_TO_SEE if self.buy else sequel}."
        elif self.goal is None:
            yield from self._doublings()
        elif self.action != "goal met":
            yield from self._outlook()
        if curve.in_time and self.action != "goal met":
            yield "If the process drifts, old rows can do harm, so try the recent ones alone too."
        if has_rare_class(curve):
            yield RARE_CLASS_CURE
        if self._caution:
            yield self._caution

    def _doublings(self) -> Iterator[str]:
        rows = self._future.curve.rows
        for size in (2 * rows, 4 * rows, 8 * rows, 16 * rows):
            aside = self._at_a_cost(size - rows)
            aside += ", which is over the budget" if size > self._limit else ""
            yield f"Going to {count(size)} rows{aside and aside + ','} should {self._gain(size)}."
            if size > self._limit:
                break

    def _outlook(self) -> Iterator[str]:
        reach, already, best = self._future.reach, self._chances[0], self._chances.max()
        by_reach = f"By {count(reach)} rows, which is as far as the forecast looks"
        if self.action == "change the model":
            when = "With these rows or with more" if best == already else by_reach
            yield f"{when}, the best chance of meeting it is {_odds(best)}."
            return
        if self.buy:
            yield f"The new rows should {self._gain(self._future.curve.rows + self.buy)}."
        if already >= 0.5:
            # Rounded down, or 79.6% would read as 80% and short of 80%.
            short = f"{math.floor(100 * already)}%, short of the {100 * self.confidence:g}%"
            yield f"The chance that the goal is met already is {short} asked for."
        elif self.buy and self._size_for(0.5) < (later := self._future.curve.rows + self.buy):
            enough = self._chances[self._sizes <= later].max()
            yield f"The chance that they are enough is {_odds(enough)}."
        elif self.total < math.inf:
            cost = f", at an extra cost of about {_money(self.cost)}" if self.price != 1 else ""
            yield f"An even chance of success takes about {count(self.total)} rows in all{cost}."
        else:
            yield f"An even chance of success takes over {count(reach)} rows, if it comes at all."
        by_budget = f"Within the budget, which allows {count(self._limit)} rows in all"
        limit = by_budget if self._limit < reach else by_reach
        yield f"{limit}, the chance of meeting the goal is {_odds(self.chance)}."

    def _gain(self, size: float) -> str:
        scale, unit = (100, " points") if is_rate(self._future.curve.measure) else (1, "")
        gains = scale * self._future.gains([size])[:, 0]
        # The same decimals for all three, and enough to show the largest to two figures.
        places = max(1 - math.floor(math.log10(abs(gains).max() or 1)), 1 if unit else 0)
        if gains[2].round(places) >= scale * self._future.errors([self._future.curve.rows])[0, 0]:
            # The error now is unsure too, so a gain can pass its estimate. That reads as nonsense.
            level, *ends = map(self._level, self._future.errors([size])[:, 0])
            low, high = reversed(ends) if self._as_score else ends
            return f"bring it to about {level} (90% range {low} to {high})"
        gain, low, high = (f"{each:z,.{places}f}".replace("-", "−") for each in gains)
        if gains[0].round(places) <= 0:
            return f"bring no gain (90% range {low} to {high}{unit})"
        return f"improve it by about {gain}{unit} (90% range {low} to {high})"

    def _level(self, error: float) -> str:
        measure = self._future.curve.measure
        return amount(measure, measure.best - error if self._as_score else error)

    def _at_a_cost(self, rows: float) -> str:
        return f", at a cost of {_money(rows * self.price)}" if self.price != 1 else ""

    @property
    def _drawing(self) -> dict[str, Any]:
        marks = {"next round": self._future.curve.rows + self.buy} if self.buy else {}
        marks |= {"budget": self._limit} if self._limit < self._future.reach else {}
        return {"target": self.goal, "as_score": self._as_score, "marks": marks}

    def __repr__(self) -> str:
        return " ".join(self._sentences())

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from nyqlab.forecasting.answering.view import as_html

        advice, *reasons = self._sentences()
        html = as_html({"": self._future}, advice, text=" ".join(reasons), **self._drawing)
        return {"text/html": html, "text/plain": repr(self)}


def _odds(chance: float) -> str:
    """The back-test cannot vouch for the far tails."""
    return "under 5%" if chance < 0.05 else "over 95%" if chance > 0.95 else f"{chance:.0%}"


def _money(cost: float) -> str:
    return f"{cost:.2f}" if 0.1 <= cost < 100 and round(cost, 2) % 1 else count(cost)
