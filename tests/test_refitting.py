import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from nyqlab._refitting import Refitter

X = np.arange(8.0)[:, None]
LABELS = np.array(list("baabbbab"))


def test_one_class_predicts_that_class():
    assert Refitter(LogisticRegression()).predict(X[1:3], LABELS[1:3], X).tolist() == ["a"] * 8


@pytest.mark.parametrize(
    ("estimator", "y", "constant"),
    [(KNeighborsClassifier(), LABELS, "a"), (KNeighborsRegressor(), X[:, 0], 1.0)],
)
def test_a_refused_draw_predicts_a_constant_and_is_reported(estimator, y, constant):
    learner = Refitter(estimator)
    learner.predict(X, y, X)
    assert learner.predict(X[:3], y[:3], X[:2]).tolist() == [constant] * 2
    with pytest.warns(UserWarning, match="refused 1 draws.*at 3 rows"):
        learner.warn_of_refusals()


def test_a_bad_setting_is_raised():
    with pytest.raises(ValueError, match="'alpha' parameter"):
        Refitter(LogisticRegression(alpha=-1)).predict(X, LABELS, X)


@pytest.mark.parametrize("estimator", [LogisticRegression, None, "forest"])
def test_what_is_no_estimator_is_refused(estimator):
    with pytest.raises(ValueError, match="must be a scikit-learn"):
        Refitter(estimator)
