import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC

from nyqlab.ten_times import Sweep, random_problem, ratio_sweep

SMALL = {"features": 6, "ratios": [2, 20], "repeats": 2}


def test_only_training_labels_are_flipped():
    X, y, X_test, y_test, weights = random_problem(10, 20_000, label_noise=0.3, rng=0)
    assert np.mean(y != (X @ weights > 0)) == pytest.approx(0.3, abs=0.015)
    assert (y_test == (X_test @ weights > 0)).all()


@pytest.mark.parametrize("positives", [0.01, 0.2, 0.5, 0.9])
@pytest.mark.parametrize("settings", [{}, {"correlation": 0.9}, {"density": 0.02}])
def test_class_balance_holds_whatever_the_features(positives, settings):
    problem = random_problem(16, 20_000, label_noise=0, positives=positives, rng=1, **settings)
    assert problem.y.mean() == pytest.approx(positives, abs=0.03 * np.sqrt(positives))
    assert problem.y_test.sum() > 150


def test_correlation_leaves_the_variance_alone():
    X = random_problem(5, 50_000, correlation=0.6, rng=2).X
    np.testing.assert_allclose(3 * np.cov(X.T), 0.6 + 0.4 * np.eye(5), atol=0.02)


def test_sparse_rows_are_never_empty():
    assert np.mean(random_problem(100, 999, density=0.1, rng=3).X != 0) == pytest.approx(0.1, 0.03)
    assert (np.count_nonzero(random_problem(9, 999, density=1e-9, rng=3).X, axis=1) == 1).all()


def test_scores_agree_with_a_plain_scikit_learn_loop():
    sweep = ratio_sweep(LogisticRegression(), features=7, ratios=[10, 2], repeats=3, rng=4)
    rng = np.random.default_rng(4)
    rng.integers(2**32)  # the classifier's seed
    for repeat in range(3):
        X, y, X_test, y_test, _ = random_problem(7, 80, rng=rng)
        for column, size in enumerate([16, 80]):
            predicted = LogisticRegression().fit(X[:size], y[:size]).predict(X_test)
            assert sweep.scores[0, column, repeat] == pytest.approx(f1_score(y_test, predicted))


@pytest.mark.parametrize("noise", [0, 0.15, 0.3])
def test_least_squares_follows_its_closed_form(noise):
    model = RidgeClassifier(alpha=1e-9, fit_intercept=False)
    sweep = ratio_sweep(model, features=48, ratios=[3, 10, 40], label_noise=noise, rng=5)
    signal = 2 / np.pi * (1 - 2 * noise) ** 2
    angle = np.arctan(np.sqrt((1 - signal) / signal / (sweep.ratios - 1)))
    np.testing.assert_allclose(sweep.scores[0].mean(axis=1), 1 - angle / np.pi, atol=0.03)


@pytest.mark.parametrize(
    ("classifier", "count"),
    [
        (LogisticRegression(fit_intercept=False), 6),
        (make_pipeline(StandardScaler(), LogisticRegression()), 7),
        (make_pipeline(PolynomialFeatures(include_bias=False), RidgeClassifier()), 28),
        (GridSearchCV(RidgeClassifier(), {"alpha": [1, 10]}, cv=2), 7),
        (MLPClassifier((3,), solver="lbfgs", tol=0.02), 6 * 3 + 3 + 3 + 1),
        (SVC(), 6),
        (GaussianNB(), 6),
        (KNeighborsClassifier(), 6),
    ],
)
def test_any_classifier_is_counted_and_learns(classifier, count):
    sweep = ratio_sweep(classifier, **SMALL, rng=6)
    assert sweep.parameters.tolist() == [count]
    assert sweep.median[0, -1] > 0.7


def test_a_given_count_sets_the_training_size():
    seen = []

    class Spy(DummyClassifier):
        def fit(self, X, y):
            seen.append(X.shape)
            return super().fit(X, y)

    sweep = ratio_sweep(Spy(), features=[3, 5], ratios=2, repeats=1, parameters=lambda d: 10 * d)
    assert sweep.parameters.tolist() == [30, 50]
    assert sorted(seen) == [(60, 3), (100, 5)]


def test_one_seed_fixes_a_random_classifier_and_spares_the_global_state():
    forest = RandomForestClassifier(3)
    before = np.random.get_state()[1:3]  # noqa: NPY002
    first, again, other = (ratio_sweep(forest, **SMALL, rng=seed).scores for seed in (7, 7, 8))
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002
    assert (first == again).all() and (first != other).any()
    assert forest.random_state is None and not hasattr(forest, "estimators_")


@pytest.mark.parametrize(
    "kind", [int, np.random.default_rng, np.random.RandomState, np.random.SeedSequence]
)
def test_every_kind_of_seed_gives_the_same_problems_to_any_classifier(kind):
    seen = []

    class Spy(DummyClassifier):
        def fit(self, X, y):
            seen.append(X.sum())
            return super().fit(X, y)

    for classifier in (Spy(), Spy(random_state=1)):
        ratio_sweep(classifier, **SMALL, parameters=lambda d: d, rng=kind(3))
    assert len(set(seen)) == 4 and seen[:4] == seen[4:]


def test_draws_without_a_positive_score_zero():
    settings = {"positives": 0.002, "label_noise": 0}
    sweep = ratio_sweep(LogisticRegression(), features=2, ratios=1, repeats=3, rng=9, **settings)
    assert (sweep.scores == 0).all()


def test_ratio_for_interpolates_on_a_log_axis():
    medians = np.array([[0.6, 0.7, 0.9], [0.85, 0.7, 0.9], [0.5, 0.6, 0.7]])
    sweep = Sweep(np.array([1, 2, 3]), np.array([1.0, 4, 16]), medians[..., None])
    assert sweep.ratio_for(0.8).tolist() == pytest.approx([8, 1, np.inf])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": []}, "features"),
        ({"features": 2.5}, "features"),
        ({"ratios": [0, 1]}, "ratios"),
        ({"ratios": [np.nan]}, "ratios"),
        ({"ratios": [1e9]}, "limit"),
        ({"repeats": 0}, "repeats"),
        ({"parameters": 10}, "parameters"),
        ({"parameters": lambda d: 0}, "parameters"),
        ({"label_noise": 15}, "label_noise"),
        ({"positives": 1}, "positives"),
        ({"positives": 1e-9}, "limit"),
        ({"positives": 1e-320}, "positives"),
        ({"correlation": -0.1}, "correlation"),
        ({"density": 0}, "density"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        ratio_sweep(LogisticRegression(), **SMALL | options)


def test_a_regressor_is_refused():
    with pytest.raises(ValueError, match="classifier"):
        ratio_sweep(LinearRegression())
