"""The models of the forecast's back-test: each family, with its usual settings and some others."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn import (
    discriminant_analysis,
    linear_model,
    naive_bayes,
    neighbors,
    neural_network,
    svm,
    tree,
)
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from nyqlab._arguments import Floats

# How often each family is drawn.
FAMILIES = {
    "linear": 0.22,
    "boosting": 0.23,
    "forest": 0.18,
    "neighbours": 0.11,
    "tree": 0.11,
    "kernel": 0.08,
    "network": 0.07,
}


class Forest(BaseEstimator):
    """A random forest or extra trees. On a pilot, scikit-learn's own takes four times as long."""

    def __init__(self, trees: int, settings: dict[str, Any]) -> None:
        self.trees, self.settings = trees, settings

    def fit(self, X: Floats, y: Floats) -> Self:
        self.X_, self.y_, self.n_features_in_ = X.astype(np.float32), y, X.shape[1]
        return self

    def _average(self, grower: Any, method: str, X: Floats) -> Floats:
        rng, X, rows = np.random.RandomState(0), X.astype(np.float32), len(self.y_)
        one, total = grower(**self.settings, random_state=rng), np.zeros(1)
        for _ in range(self.trees):
            drawn = rng.multinomial(rows, np.full(rows, 1 / rows)).astype(float)
            weights = drawn if one.splitter == "best" else None
            one.fit(self.X_, self.y_, weights, check_input=False)
            total = total + getattr(one, method)(X, check_input=False)
        return total / self.trees

    def predict(self, X: Floats) -> Floats:
        return self._average(tree.DecisionTreeRegressor, "predict", X)

    def predict_proba(self, X: Floats) -> Floats:
        return self._average(tree.DecisionTreeClassifier, "predict_proba", X)


def make_emulator(rng: np.random.Generator, inputs: int) -> Any:
    """Return a model that all but interpolates, as one of a simulator does."""
    length, ridge = np.sqrt(inputs) * 10 ** rng.uniform(-0.9, 0), 10 ** rng.uniform(-10, -3)
    process = partial(GaussianProcessRegressor, alpha=ridge, optimizer=None, normalize_y=True)
    degree = rng.integers(2, 12 // inputs + 3)
    return [
        KernelRidge(kernel="rbf", gamma=0.5 / length**2, alpha=ridge),
        KernelRidge(kernel="rbf", gamma=0.5 / length**2, alpha=ridge),
        process(RBF(length)),
        process(Matern(2 * length, nu=rng.choice([0.5, 1.5, 2.5]))),
        make_pipeline(PolynomialFeatures(degree), linear_model.Ridge(ridge)),
    ][rng.integers(5)]


def make_stepper(rng: np.random.Generator) -> Any:
    """Return a model that starts from zero, and so may never get to a far-off target."""
    steps = int(rng.choice([20, 50, 200]))
    return [
        neural_network.MLPRegressor(hidden_layer_sizes=16, max_iter=steps, random_state=0),
        neural_network.MLPRegressor(hidden_layer_sizes=32, max_iter=steps, random_state=0),
        svm.LinearSVR(random_state=0),
        linear_model.Ridge(fit_intercept=False),
    ][rng.integers(4)]


def make_model(family: str, rng: np.random.Generator, *, classify: bool) -> Any:
    """Return a seeded model. Over half have the settings that their library gives by default."""
    import lightgbm

    def pick(usual: Any, *others: Any) -> Any:
        return usual if rng.random() < 0.6 else others[rng.integers(len(others))]

    def scaled(model: Any) -> Any:
        return TransformedTargetRegressor(model, transformer=StandardScaler(), check_inverse=False)

    if family == "linear" and classify:
        model = pick(
            linear_model.LogisticRegression(),
            linear_model.LogisticRegression(class_weight="balanced"),
            linear_model.LogisticRegression(alpha=1 / rng.choice([0.03, 100])),
            linear_model.RidgeClassifier(),
            discriminant_analysis.LinearDiscriminantAnalysis(),
            naive_bayes.GaussianNB(),
        )
    elif family == "linear":
        model = pick(
            linear_model.Ridge(),
            linear_model.Ridge(rng.choice([0.01, 30])),
            linear_model.LinearRegression(),
            scaled(linear_model.Lasso(0.02)),
        )
    elif family == "boosting":
        # The others imitate XGBoost's defaults, and scikit-learn's older boosting.
        deep = {"min_child_samples": 2, "min_child_weight": 1, "reg_lambda": 1, "max_depth": 6}
        settings = pick(
            {},
            deep | {"learning_rate": 0.3, "n_estimators": 50},
            {"min_child_samples": 2, "max_depth": 3},
        )
        booster = lightgbm.LGBMClassifier if classify else lightgbm.LGBMRegressor
        model = booster(n_jobs=1, verbose=-1, max_bin=63, force_col_wise=True, **settings)
    elif family == "forest":
        settings = pick({}, {"splitter": "random"}, {"min_samples_leaf": 5}, {"max_depth": 6})
        features = "sqrt" if classify else pick(1.0, 0.33)
        model = Forest(40 if classify else 20, settings | {"max_features": features})
    elif family == "neighbours":
        voter = neighbors.KNeighborsClassifier if classify else neighbors.KNeighborsRegressor
        model = voter(**pick({}, {"n_neighbors": 1}, {"weights": "distance"}, {"n_neighbors": 11}))
    elif family == "tree":
        grower = tree.DecisionTreeClassifier if classify else tree.DecisionTreeRegressor
        model = grower(**pick({}, {"max_depth": int(rng.integers(3, 7))}, {"min_samples_leaf": 5}))
    elif family == "kernel":
        model = svm.SVC(C=pick(1, 10)) if classify else scaled(svm.SVR(C=pick(1, 10)))
    else:
        network = neural_network.MLPClassifier if classify else neural_network.MLPRegressor
        units, rate = pick(32, (16, 16), 64), pick(0.001, 0.01)
        model = network(hidden_layer_sizes=units, learning_rate_init=rate)
        model = model if classify else pick(scaled(model), scaled(model), model)
    seeds = {name: 0 for name in model.get_params() if name.endswith("random_state")}
    return model.set_params(**seeds)
