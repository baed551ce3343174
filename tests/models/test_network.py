import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from nyqlab import TanhNetRegressor, error_curve, recover, three_tones

T = np.arange(60)[:, None] / 15
Y = three_tones(T[:, 0])
FINE = np.linspace(0, T.max(), 301)[:, None]


PAPER = {"hidden_scale": 1, "output_scale": 1, "goal": 1e-3}


def fit(X=T, y=Y, **options):
    return TanhNetRegressor(**{"random_state": 0, **PAPER, **options}).fit(X, y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([TanhNetRegressor(10, max_steps=15)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_grid_search_over_a_pipeline_prefers_enough_units():
    t = np.linspace(0, 1, 80)[:, None]
    net = TanhNetRegressor(goal=0, max_steps=15, random_state=0)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), net),
        {"tanhnetregressor__hidden_units": [1, 20]},
        cv=KFold(3, shuffle=True, random_state=0),
    ).fit(t, np.sin(6 * np.pi * t[:, 0]))
    assert search.best_params_ == {"tanhnetregressor__hidden_units": 20}
    assert search.best_score_ > 0.95


@pytest.mark.parametrize(("solver", "goal"), [("lm", 1e-3), ("lm", 1e-12), ("gd", 1), ("adam", 1)])
def test_stops_at_the_first_step_that_meets_the_goal(solver, goal):
    net = fit(solver=solver, goal=goal)
    error = np.mean((net.predict(T) - Y) ** 2)
    assert net.stop_reason_ == "goal"
    assert len(net.loss_curve_) == net.n_steps_ + 1
    assert error <= goal < net.loss_curve_[-2]
    assert net.loss_curve_[-1] == pytest.approx(error)


def test_order_and_repeats_change_nothing():
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.r_[:60, rng.integers(60, size=90)])
    assert_array_equal(fit(T[rows], Y[rows]).predict(FINE), fit().predict(FINE))


def test_repeats_that_disagree_are_averaged():
    net = fit(np.r_[T, T], np.r_[Y + 1, Y - 1])
    assert_allclose(net.predict(FINE), fit().predict(FINE), atol=1e-8)


@pytest.mark.parametrize(("scale", "offset"), [(1, 1.7e9), (1e9, 1.7e18), (1e-200, 0), (1e300, 0)])
def test_the_units_of_time_change_nothing(scale, offset):
    net = fit(T * scale + offset)
    assert_allclose(net.predict(FINE * scale + offset), fit().predict(FINE), atol=1e-3)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e-200, 0), (1, 1e9), (1e4, -1e6)])
def test_the_default_goal_suits_targets_of_any_size(scale, offset):
    restored = (fit(y=Y * scale + offset, goal=None).predict(FINE) - offset) / scale
    assert_allclose(restored, fit(goal=None).predict(FINE), atol=1e-4)


def test_a_chosen_goal_is_in_the_targets_units():
    small, plain = fit(y=Y / 100, solver="adam", goal=2e-4), fit(solver="adam", goal=2)
    assert_allclose(small.loss_curve_ * 1e4, plain.loss_curve_)


def test_constant_columns_are_ignored():
    net = fit(np.c_[np.full(60, 7.0), T])
    assert_array_equal(net.predict(np.c_[np.zeros(301), FINE]), fit().predict(FINE))


@pytest.mark.parametrize("solver", ["lm", "gd", "adam"])
def test_degenerate_samples_give_their_mean(solver):
    assert_array_equal(fit(y=np.full(60, 0.1), solver=solver).predict(FINE), 0.1)
    assert_allclose(fit(np.ones((3, 2)), [1, 2, 6], solver=solver).predict([[5, 5]]), 3)


def test_refitting_on_an_array_forgets_column_names():
    net = fit(pd.DataFrame({"time": T[:, 0]}))
    assert list(net.feature_names_in_) == ["time"]
    assert not hasattr(net.fit(T, Y), "feature_names_in_")


def test_initial_weights_follow_nguyen_and_widrow():
    X = np.random.default_rng(0).random((9, 2))
    options = {"hidden_scale": 0.5, "output_scale": 0.1, "max_steps": 0, "goal": 0}
    weights = fit(X, X[:, 0], hidden_units=25, **options).weights_
    assert_allclose(np.hypot(weights[:25], weights[25:50]), 3.5)
    assert_allclose(weights[50:75] * np.sign(weights[:25]), np.linspace(-3.5, 3.5, 25), atol=1e-12)
    assert 0.05 < np.abs(weights[75:]).max() <= 0.1


@pytest.mark.parametrize("solver", ["lm", "adam"])
def test_staged_predictions_are_those_of_shorter_runs(solver):
    net = fit(solver=solver, goal=0, max_steps=3, record_steps=np.array([2, 0, 99]))
    for steps, staged in zip([2, 0, 3], net.staged_predict(FINE), strict=True):
        assert_array_equal(staged, fit(solver=solver, goal=0, max_steps=steps).predict(FINE))


def test_the_tangent_kernel_predicts_a_small_step_of_descent():
    net = fit(solver="gd", learning_rate=1e-7, goal=0, max_steps=1, record_steps=[0, 1])
    before, after = net.staged_predict(FINE)
    residuals = Y - net.staged_predict(T)[0]
    expected = 2e-7 / 60 * net.tangent_kernel(FINE, T) @ residuals
    assert_allclose(after - before, expected, atol=1e-4 * np.abs(expected).max())
    assert_array_equal(net.tangent_kernel(T), net.tangent_kernel(T, T))


def test_falling_short_warns_unless_there_is_no_goal():
    with pytest.warns(ConvergenceWarning, match="after 5 steps.*Raise max_steps"):
        assert fit(solver="gd", max_steps=5).stop_reason_ == "max_steps"
    with pytest.warns(ConvergenceWarning, match="Raise hidden_units"):
        assert fit(hidden_units=1).stop_reason_ == "stalled"
    assert fit(solver="gd", max_steps=5, goal=0).n_steps_ == 5


def test_the_default_learning_rate_is_lowered_where_the_books_diverges():
    options = {"solver": "gd", "goal": 0, "max_steps": 50, "hidden_units": 3_000}
    assert np.all(np.diff(fit(**options).loss_curve_) < 0)
    with pytest.raises(ValueError, match="lower learning_rate"):
        fit(learning_rate=0.002, **options)
    assert fit(solver="gd", goal=0, max_steps=0).learning_rate_ == 0.002


def test_a_seed_fixes_the_fit_and_global_state_is_untouched():
    torch = pytest.importorskip("torch")
    state = torch.get_rng_state()
    options = {"solver": "adam", "dropout": 0.5, "goal": 0, "max_steps": 5}
    first, again, other = (fit(random_state=seed, **options).weights_ for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    "options",
    [
        {"hidden_units": 0},
        {"hidden_units": 10**9},
        {"solver": "sgd"},
        {"activation": None},
        {"goal": -1},
        {"hidden_scale": 0},
        {"output_scale": np.nan},
        {"max_steps": 1.5},
        {"learning_rate": 0},
        {"dropout": 1, "solver": "gd"},
        {"weight_decay": 0.1},
        {"record_steps": 5},
        {"record_steps": [-1]},
        {"random_state": "seed"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        fit(**options)


@pytest.mark.parametrize(
    ("X", "y"), [(T, Y[1:]), (T[:0], Y[:0]), (T * np.nan, Y), (T, Y + np.inf), (T[:, 0], Y)]
)
def test_bad_samples_are_refused(X, y):
    with pytest.raises(ValueError):
        fit(X, y)


def test_requests_too_large_for_memory_are_refused():
    t = np.arange(20_000.0)[:, None]
    with pytest.raises(ValueError, match='solver="adam"'):
        fit(t, t[:, 0], hidden_units=5_000)
    with pytest.raises(ValueError, match="fewer rows"):
        fit().tangent_kernel(t)


def test_history_needs_a_fit_that_recorded_it():
    with pytest.raises(NotFittedError):
        TanhNetRegressor().staged_predict(T)
    with pytest.raises(ValueError, match="record_steps"):
        fit().staged_predict(T)


def test_a_grid_search_may_use_numpy_integers():
    t = np.linspace(0, 1, 20)[:, None]
    fits = [TanhNetRegressor(units, random_state=0).fit(t, t[:, 0]) for units in (9, np.int64(9))]
    np.testing.assert_array_equal(fits[0].predict(t), fits[1].predict(t))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("curve", [lambda x: x, lambda x: np.sin(6 * x), np.exp])
def test_by_default_a_smooth_curve_is_followed_between_its_samples(curve, seed):
    x, between = np.linspace(0, 1, 20), np.linspace(0, 1, 333)
    net = TanhNetRegressor(random_state=seed).fit(x[:, None], curve(x))
    assert net.score(between[:, None], curve(between)) > 0.99


@pytest.mark.parametrize("seed", range(5))
def test_by_default_a_noisy_table_is_not_memorised(seed):
    X, X_new, y, y_new = train_test_split(*load_diabetes(return_X_y=True), random_state=seed)
    assert TanhNetRegressor(random_state=seed).fit(X, y).score(X_new, y_new) > 0.3


@pytest.mark.parametrize("samples", [200, 5_000])
def test_the_default_goal_is_the_variance_of_the_noise(samples):
    rng = np.random.default_rng(0)
    t = rng.random((samples, 1))
    net = TanhNetRegressor(random_state=0).fit(t, np.sin(9 * t[:, 0]) + rng.normal(0, 0.3, samples))
    assert net.goal_ == pytest.approx(0.09, rel=0.25)


@pytest.mark.parametrize("rate", [8, 13, 15, 24])
def test_a_fast_tone_is_not_taken_for_noise(rate):
    run = recover(TanhNetRegressor(), rate, rng=0)
    assert run.model.score(run.X, run.y) > 0.99


@pytest.mark.parametrize("rate", [20, 30])
def test_heavy_noise_is_not_taken_for_a_tone(rate):
    nets = TanhNetRegressor(), TanhNetRegressor(goal=1)
    estimated, told = (error_curve(net, [rate], noise=1, repeats=6, rng=0).mean() for net in nets)
    assert estimated < 1.2 * told
