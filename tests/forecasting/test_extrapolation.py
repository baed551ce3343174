"""Continuations against curves whose truth is known."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1, make_regression
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeClassifier, SGDRegressor
from sklearn.neural_network import MLPRegressor

import nyqlab as nl
from nyqlab.forecasting import ForecastWarning
from nyqlab.forecasting.continuing.extrapolation import Continuation

pytestmark = pytest.mark.filterwarnings("ignore:On this pilot the model is no better")
SIZES = np.array([1e3, 2e3, 5e3, 8e3, 2e4])


@pytest.mark.parametrize(("floor", "exponent"), [(0, 0.3), (0.1, 0.5), (1.7, 0.1)])
def test_an_exact_law_is_followed(floor, exponent):
    errors = floor + 3 * np.append(SIZES, 8e4) ** -exponent
    estimate, low, high = nl.extrapolate(SIZES, errors[:-1]).error_at(8e4)
    assert estimate == pytest.approx(errors[-1], rel=0.05)
    assert low < errors[-1] < high < 1.8 * low


@pytest.mark.parametrize("runs", [3, 4, 7])
@pytest.mark.parametrize("exponent", [1, 2, 3, 4])
def test_a_steep_law_is_followed_nearly_straight(runs, exponent):
    sizes = 100 * 2.0 ** np.arange(runs)
    truth = (8 * sizes[-1]) ** -exponent
    estimate, low, high = nl.extrapolate(sizes, sizes**-exponent).error_at(8 * sizes[-1])
    assert truth / 2 < estimate < 2 * truth and low < 1.1 * truth < high


def test_four_runs_in_line_may_share_their_luck():
    sizes = np.array([300, 900, 1800, 3600])
    result = nl.extrapolate(sizes, np.round(0.04 * (sizes / 300) ** -0.4, 4))
    estimate, low, high = result.error_at(28_800)
    assert high - low > 0.6 * estimate


@pytest.mark.parametrize("last", [1.7, 0])
def test_test_rows_do_not_make_units_matter(last):
    losses = np.array([3.0, 2.4, 2.0, last])
    results = {u: nl.extrapolate([1, 2, 4, 8], losses * u, test_rows=200) for u in (1, 0.2, 1e-3)}
    for unit, result in results.items():
        assert np.divide(result.error_at(64), unit) == pytest.approx(results[1].error_at(64))


def test_rates_have_a_binomial_noise_and_an_accuracy():
    result = nl.extrapolate([1, 2, 4], [0.04, 0.03, 0.02], test_rows=2000, rates=True)
    assert result.curve.noise == pytest.approx(np.sqrt(0.02 * 0.98 / 2000), rel=0.02)
    assert result.chance_of(score=0.98) == pytest.approx(result.chance_of(0.02))


def test_scatter_widens_the_interval():
    errors = 0.1 + 3 / np.sqrt(SIZES)
    smooth, rough = (
        nl.extrapolate(SIZES, errors * (1 + scatter * np.array([1, -1, 1, -1, 0]))).error_at(8e4)
        for scatter in (0, 0.08)
    )
    assert rough.high - rough.low > 2 * (smooth.high - smooth.low)


def test_units_order_and_repeats_do_not_matter():
    errors = np.array([0.3, 0.26, 0.2, 0.19, 0.15])
    plain = nl.extrapolate(SIZES, errors)
    for rows, loss in [(1e9, 1e-6), (1e-5, 1e5)]:
        repeated = np.r_[1.1 * errors, 0.9 * errors][::-1]
        scaled = nl.extrapolate(np.tile(SIZES, 2)[::-1] * rows, repeated * loss)
        assert np.divide(scaled.error_at(1e5 * rows), loss) == pytest.approx(plain.error_at(1e5))
        needed = scaled.rows_for(0.13 * loss).estimate / rows
        assert needed == pytest.approx(plain.rows_for(0.13).estimate, rel=0.01)
        assert "runs" in scaled._repr_mimebundle_()["text/html"]


@pytest.mark.filterwarnings("ignore:These errors do not fall")
def test_any_runs_give_an_ordered_falling_band():
    rng = np.random.default_rng(0)
    for _ in range(200):
        sizes = np.exp(rng.uniform(0, rng.choice([0.1, 3, 20]), rng.integers(3, 12)))
        errors = np.exp(rng.choice([0, 0.05, 3]) * rng.normal(size=len(sizes)))
        curve = nl.extrapolate(sizes, errors * sizes ** -rng.choice([0, 0.3, 2])).curve
        estimate, low, high = ends = Continuation(curve).errors(
            np.geomspace(min(sizes), 16 * max(sizes), 30)
        )
        assert np.all((low >= 0) & (low <= estimate) & (estimate <= high) & np.isfinite(high))
        assert np.all(np.diff(ends) <= 1e-12 * ends.max())


@pytest.mark.parametrize(
    ("sizes", "errors", "options", "cause"),
    [
        ([1, 2, 2], [3, 2, 1], {}, "at least three"),
        ([1, 2, 4], [3, 2], {}, "errors must hold"),
        ([[1, 5], [2, 6], [4, 7]], [3, 2, 1], {}, "one column.*model's size"),
        ([1, 2, 4], [3, 2, 1], {"rates": True}, "5% is 0.05"),
        ([0, 2, 4], [3, 2, 1], {}, "sizes must be positive"),
        ([1, 2, 4], [3, 2, 0], {}, "test_rows"),
        ([1, 2, 4], [3, np.nan, 1], {}, "errors contains NaN"),
        ([1, 2, 4], [3, 2, 1], {"training_errors": [1]}, "training_errors"),
        ([1, 2, 4], [3, 2, 1], {"test_rows": 0}, "test_rows"),
    ],
)
def test_bad_runs_name_their_cause(sizes, errors, options, cause):
    with pytest.raises(ValueError, match=cause):
        nl.extrapolate(sizes, errors, **options)


def test_rising_errors_and_errors_of_zero():
    with pytest.warns(ForecastWarning, match="1 − score"):
        assert nl.extrapolate([1, 2, 4], [0.7, 0.8, 0.85]).rows_for(0.1).verdict == "cannot tell"
    estimate, _, high = nl.extrapolate([10, 20, 40], [0.1, 0.02, 0], test_rows=100).error_at(80)
    assert estimate < 0.01 and 0.002 < high < 0.1


def test_boosting_is_not_forecast_below_its_noise_floor():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 5))
    y = (X[:, 0] > 0) ^ (rng.random(200) < 0.15)
    result = nl.forecast(HistGradientBoostingClassifier(), X, y, random_state=0)
    estimate, low, high = result.error_at(3200)
    assert low < 0.155 < high and estimate > 0.1


def test_boosting_that_has_barely_begun_is_not_written_off():
    for seed in range(3):
        X, y = make_friedman1(50, noise=1, random_state=seed)
        result = nl.forecast(HistGradientBoostingRegressor(), X, y, random_state=0)
        assert result.rows_for(2).verdict != "out of reach"


def test_a_network_that_is_short_of_steps_is_not_written_off():
    # More rows mean more steps, so this network's curve steepens after the pilot.
    X, y = make_friedman1(200, noise=1, random_state=0)
    network = MLPRegressor(hidden_layer_sizes=16, max_iter=60, learning_rate_init=0.01)
    with pytest.warns(ForecastWarning):
        result = nl.forecast(network, X, y, random_state=0)
    assert result.error_at(3200).low < result.error_at(200).estimate / 4
    assert result.rows_for(2.6).verdict != "out of reach"


@pytest.mark.filterwarnings("ignore::nyqlab.forecasting.ForecastWarning")
@pytest.mark.parametrize(
    ("model", "offset"),
    [
        (MLPRegressor(hidden_layer_sizes=16, max_iter=50, random_state=0), 500),
        (SGDRegressor(learning_rate="constant", eta0=1e-7, max_iter=20, random_state=0), 1e4),
        (Ridge(fit_intercept=False), 300),
    ],
)
def test_a_model_that_misses_its_own_training_rows_is_not_expected_to_recover(model, offset):
    X, y = make_friedman1(3000, 5, noise=1, random_state=0)
    y += offset
    result = nl.forecast(model, X[:200], y[:200], random_state=0)
    with warnings.catch_warnings(action="ignore"):
        misses = model.fit(X[:800], y[:800]).predict(X[800:]) - y[800:]
    assert result.error_at(800).estimate == pytest.approx(np.sqrt(np.mean(misses**2)), rel=0.15)


@pytest.mark.parametrize(
    ("model", "inputs", "target"),
    [
        (KernelRidge(kernel="rbf", gamma=1, alpha=1e-6), 5, None),
        (GaussianProcessRegressor(RBF(0.5), alpha=1e-8, optimizer=None), 4, np.cos),
    ],
)
def test_a_steep_curve_is_not_written_off(model, inputs, target):
    for seed in range(2):
        X, y = make_friedman1(2000, 5, random_state=seed)
        X, y = X[:, :inputs], y if target is None else target(3 * X[:, :inputs].sum(axis=1))
        misses = model.fit(X[:800], y[:800]).predict(X[800:]) - y[800:]
        reached = np.sqrt(np.mean(misses**2))
        result = nl.forecast(model, X[:200], y[:200], random_state=0)
        assert result.rows_for(reached).verdict != "out of reach"
        assert result.plan(reached).action == "go on"


def test_under_drift_the_high_end_rises():
    highs = {0: [], 0.1: []}
    for rng in np.random.default_rng(0).spawn(5):
        X, (steps, noise) = rng.normal(size=(300, 3)), rng.normal(size=(2, 300))
        for drift, found in highs.items():
            y = X.sum(axis=1) + drift * steps.cumsum() + 0.5 * noise
            found.append(nl.forecast(Ridge(), X, y, time=True, random_state=0).error_at(2400).high)
    # The mean of 2,400 steps lies 0.1 √(2400 / 3) from the last, for a mean RMSE of about 2.5.
    assert np.median(highs[0.1]) > 2.5 > 1.5 * np.median(highs[0])


def test_ridge_with_as_many_features_as_rows():
    held = []
    for seed in range(8):
        X, y = make_regression(100, 100, n_informative=100, noise=50, random_state=seed)
        result = nl.forecast(Ridge(), X, y, random_state=0)
        held.append(result.error_at(400).low < 59 < result.error_at(400).high)
        assert result.rows_for(60).verdict != "out of reach"
    assert sum(held) >= 6


def test_a_log_normal_target():
    # The log of the target is 0.5 x + noise, and the best line's RMSE has a closed form.
    truth, held = np.sqrt(np.exp(1.25) * (np.exp(1.25) - 1 - 0.25)), 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(200, 5))
        y = np.exp(0.5 * X[:, 0] + rng.normal(size=200))
        _, low, high = nl.forecast(Ridge(), X, y, random_state=0).error_at(1600)
        held += low < truth < high
    assert held >= 24  # a true 90% falls short 1 time in 40


@pytest.mark.filterwarnings("ignore::nyqlab.forecasting.ForecastWarning")
@pytest.mark.parametrize("scoring", [None, "roc_auc", "f1", "r2"])
def test_awkward_pilots_give_an_ordered_falling_band(scoring):
    rng = np.random.default_rng(0)
    for rows, options in [
        (20, {}),
        (60, {"groups": np.repeat(range(5), [2, 3, 5, 10, 40])}),
        (60, {"time": "day"}),
    ]:
        X = pd.DataFrame({"x": rng.normal(size=rows), "day": np.arange(rows) * 5 // rows})
        y = X.x + rng.normal(size=rows)
        model, y = (Ridge(), y) if scoring == "r2" else (RidgeClassifier(), y > y.quantile(0.8))
        result = nl.forecast(model, X, y, scoring=scoring, random_state=0, **options)
        estimate, low, high = ends = Continuation(result.curve).errors(
            np.geomspace(1, 16 * rows, 50)
        )
        assert np.all((low >= 0) & (low <= estimate) & (estimate <= high) & np.isfinite(high))
        assert np.all(np.diff(ends) <= 1e-12 * ends.max()) or result.curve.in_time
        assert result.test_rows_for(0.05) > 1 and "90%" in repr(result)
