"""Gains, chances and plans: closed forms, their agreement with the intervals, and each branch."""

import math
import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

import nyqlab as nl
from nyqlab.forecasting import Forecast, ForecastWarning

pytestmark = pytest.mark.filterwarnings("ignore:(On this pilot|These errors|The model has|Class )")
SIZES, LOSSES = np.array([1e3, 2e3, 4e3, 8e3]), np.array([0.300, 0.241, 0.200, 0.171])


def forecast(model, X, y, **options):
    return nl.forecast(model, X, y, random_state=0, progress=False, **options)


@pytest.fixture(scope="module")
def amounts():
    return forecast(KNeighborsRegressor(), *make_friedman1(200, 5, noise=1, random_state=0))


@pytest.fixture(scope="module")
def classes():
    X, y = make_friedman1(200, 5, random_state=0)
    return forecast(KNeighborsClassifier(), X, y > np.median(y))


@pytest.fixture(scope="module")
def runs():
    return nl.extrapolate(SIZES, LOSSES)


@pytest.fixture(params=["amounts", "classes", "runs"])
def result(request):
    return request.getfixturevalue(request.param)


def test_the_gain_of_least_squares_matches_its_closed_form():
    def rmse(n):
        return math.sqrt((1 + 1 / n) * (n - 2) / (n - 22))

    rng, truth = np.random.default_rng(0), rmse(200) - rmse(800)
    pilots = [(X, X.sum(axis=1) + rng.normal(size=200)) for X in rng.normal(size=(8, 200, 20))]
    results = [forecast(LinearRegression(), *pilot) for pilot in pilots]
    estimate, low, high = np.transpose([result.gain_at(800) for result in results])
    assert estimate.mean() == pytest.approx(truth, abs=0.02)
    assert np.sum((low < truth) & (truth < high)) >= 6
    assert np.mean(high - low) < 0.6 * np.mean([np.ptp(each.error_at(800)) for each in results])


def test_the_gain_is_the_fall_in_the_estimate(result):
    rows = result.curve.rows
    assert result.gain_at(rows) == (0, 0, 0)
    for n in rows * np.array([0.5, 1.01, 2, 16]):
        estimate, low, high = result.gain_at(n)
        assert estimate == pytest.approx(result.error_at(rows)[0] - result.error_at(n)[0])
        assert low < estimate < high <= result.error_at(rows).high
    with pytest.warns(ForecastWarning, match="past the"):
        assert result.gain_at(1000 * rows).low <= result.gain_at(16 * rows).low


def test_chances_agree_with_the_interval(result):
    for rows in result.curve.rows * np.array([0.5, 1, 3, 16]):
        chances = [result.chance_of(end, rows=rows) for end in result.error_at(rows)]
        assert chances == pytest.approx([0.5, 0.05, 0.95])


def test_chances_rise_with_the_rows_and_with_an_easier_goal(result):
    rows, now = result.curve.rows, result.error_at(result.curve.rows).estimate
    goals, sizes = now * np.geomspace(0.1, 1.8, 12), rows * np.geomspace(1, 16, 8)
    chances = np.array([[result.chance_of(goal, rows=n) for n in sizes] for goal in goals])
    assert np.all(np.diff(chances, axis=0) > 0) and np.all(np.diff(chances, axis=1) >= -1e-12)
    assert result.chance_of(score=result.curve.measure.best - now) == pytest.approx(0.5)


def test_a_plan_buys_up_to_an_even_chance_and_at_most_doubles(result):
    rows = result.curve.rows
    for needed, bought in [(1.05, 0.5), (1.6, 0.6), (6, 1)]:
        goal = result.error_at(needed * rows).estimate
        plan = result.plan(goal, price=3)
        assert plan.action == "go on" and type(plan.buy) is int
        assert plan.buy == pytest.approx(bought * rows, rel=0.04)
        assert plan.total == pytest.approx(max(needed, 1.5) * rows, rel=0.05)
        assert plan.cost == 3 * (plan.total - rows)
        assert plan.chance == pytest.approx(result.chance_of(goal, rows=16 * rows))
        assert f"Buy {plan.buy:,} more rows now, at a cost of {3 * plan.buy:,}" in str(plan)


def test_a_round_that_passes_an_even_chance_gives_its_own_chance(result):
    rows = result.curve.rows
    goal = result.error_at(1.1 * rows).estimate
    said = re.search(r"enough is (\d+)%", str(result.plan(goal)))
    assert int(said[1]) == pytest.approx(100 * result.chance_of(goal, rows=1.5 * rows), abs=2)
    assert "even chance" not in str(result.plan(goal))


def test_a_plan_stops_at_the_confidence_asked_for(result):
    goal = result.error_at(result.curve.rows).high
    met, unsure = (result.plan(goal, confidence=c) for c in (0.94, 0.96))
    assert (met.action, met.buy, met.cost) == ("goal met", 0, 0) and "Stop buying" in str(met)
    assert unsure.buy > 0 and "short of the 96%" in str(unsure)
    assert "94%, short of the 95%" in str(result.plan(0.9999 * goal, confidence=0.95))


def test_a_plan_keeps_to_its_budget(amounts):
    goal = amounts.error_at(300).estimate
    plan = amounts.plan(goal, price=0.1, budget=7.3)
    assert plan.buy == 73 and plan.chance == pytest.approx(amounts.chance_of(goal, rows=273))
    far = amounts.error_at(3000).estimate
    for plan in (amounts.plan(goal, budget=0), amounts.plan(far, price=2, budget=20)):
        assert (plan.action, plan.buy) == ("budget too small", 0) and "rows in all" in str(plan)


def test_a_hopeless_goal_calls_for_another_model(result):
    plan = result.plan(0.5 * result.error_at(result.reach).low, budget=10)
    assert (plan.action, plan.buy, plan.total) == ("change the model", 0, math.inf)
    assert "another model" in str(plan) and "under 5%" in str(plan)


def test_a_model_that_has_not_begun_gets_a_few_rounds():
    rng = np.random.default_rng(0)
    curve = forecast(DecisionTreeClassifier(), rng.random((200, 3)), np.arange(200) % 2).curve
    early, late = (Forecast(curve._replace(rows=n, beats_guess=False)) for n in (200, 3200))
    assert early.plan(0.1).buy == 200 and "no better than guessing" in str(early.plan(0.1))
    assert early.plan(0.1, budget=50).buy == 50
    assert late.plan(0.1).action == "change the model"
    assert nl.extrapolate([1, 2, 4], [0.7, 0.8, 0.85]).plan(0.1).action == "change the model"


def test_a_goal_that_guessing_meets_calls_for_another_measure():
    X = np.random.default_rng(0).normal(size=(300, 2))
    plan = forecast(LogisticRegression(), X, X[:, 0] > 1.5).plan(0.1)
    assert (plan.action, plan.buy) == ("change the measure", 0)
    assert "balanced_accuracy" in str(plan)


def test_with_no_goal_each_doubling_is_priced_and_none_is_invented(classes):
    plan = classes.plan(price=2)
    assert (plan.action, plan.buy) == ("set a goal", 0) and math.isnan(plan.chance)
    for rows in (400, 800, 1600, 3200):
        assert f"{rows:,} rows, at a cost of {2 * (rows - 200):,}" in str(plan)
        assert f"{100 * classes.gain_at(rows).estimate:.1f} points" in str(plan)
    assert "For an error" not in repr(classes)


@pytest.mark.parametrize("goal", [{}, {"error": 1e-4}, {"score": -1e-4}])
def test_a_plan_never_offers_to_remove_more_error_than_it_quotes(goal):
    steep = nl.extrapolate([10, 20, 40], [1, 0.1, 0.01])
    assert steep.gain_at(80).high > steep.error_at(40).estimate
    ends = steep.score_at(80) if "score" in goal else steep.error_at(80)
    said = str(steep.plan(**goal))
    assert "bring it to about {:.3g} (90% range {:.3g} to {:.3g})".format(*ends) in said
    assert "improve it by" not in said


def test_a_score_is_planned_for_and_drawn_as_a_score(classes):
    plan = classes.plan(score=0.875, budget=1000)
    assert plan.buy == classes.plan(0.125, budget=1000).buy > 0
    assert "the accuracy is" in str(plan) and "87.5%" in str(plan)
    lines = {line.get_label(): line for line in plan.plot(Figure().subplots()).lines}
    assert lines["next round"].get_xdata()[0] == 200 + plan.buy
    assert lines["budget"].get_xdata()[0] == 1200 and lines["wanted"].get_ydata()[0] == 0.125
    ax = classes.plot(Figure().subplots(), score=0.875)
    assert ax.lines[-1].get_ydata()[0] == 0.125 and ax.child_axes[0].get_ylabel() == "accuracy"
    assert "then plan again" in plan._repr_mimebundle_()["text/html"]


def test_a_plan_says_when_its_kind_was_not_back_tested(amounts):
    large = Forecast(amounts.curve._replace(rows=20_000))
    assert "did not cover pilots" in str(large.plan()) and "cover" not in str(amounts.plan())


def test_huge_sizes_are_short():
    result = nl.extrapolate(SIZES * 7.2e14, LOSSES)
    assert "5.76e18 rows" in str(result.plan(0.15)) and "5.76e18 rows" in repr(result)
    assert "8 million more" in str(nl.extrapolate(SIZES * 1000, LOSSES).plan(0.13))


@pytest.mark.parametrize(
    "options",
    [{"confidence": 80}, {"confidence": 1}, {"price": 0}, {"budget": -1}, {"score": -0.1}],
)
def test_bad_arguments_are_named(runs, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        runs.plan(0.15, **options)
