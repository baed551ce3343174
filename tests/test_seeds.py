"""Whatever draws random numbers takes the same kinds of seed, and names a bad one."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

import nyqlab as nl

X = np.random.default_rng(0).normal(size=(60, 2))
Y = X[:, 0] + np.sin(9 * X[:, 1])


def torch_predictions(seed):
    module = pytest.importorskip("torch").nn.Linear(2, 1)
    return nl.TorchRegressor(module, max_steps=1, random_state=seed).fit(X, Y).predict(X)


CALLS = {
    "random_times": lambda s: nl.random_times(5, 1, rng=s),
    "jittered_times": lambda s: nl.jittered_times(5, 1, rng=s),
    "recover": lambda s: nl.recover(nl.low_pass, 8, noise=1, rng=s).y,
    "error_curve": lambda s: nl.error_curve(nl.low_pass, [8], noise=1, rng=s),
    "poisson_disk": lambda s: nl.poisson_disk(9, rng=s),
    "blue_noise": lambda s: nl.blue_noise(30, rng=s),
    "step_poisson_disk": lambda s: nl.step_poisson_disk(60, rng=s),
    "network": lambda s: (
        nl.TanhNetRegressor(5, goal=0, max_steps=1, random_state=s).fit(X, Y).weights_
    ),
    "torch": torch_predictions,
    "ratio_sweep": lambda s: (
        nl.ratio_sweep(LogisticRegression(), features=3, ratios=[5], repeats=1, rng=s).scores
    ),
    "measure_complexity": lambda s: (
        nl.measure_complexity(Ridge(), X, Y, 0.1, repeats=2, random_state=s).risks
    ),
    "forecast": lambda s: nl.forecast(Ridge(), X, Y, random_state=s).curve.errors,
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("kind", [int, np.int32, np.random.default_rng, np.random.RandomState])
def test_each_kind_of_seed_fixes_the_result(kind, name):
    np.testing.assert_array_equal(CALLS[name](kind(3)), CALLS[name](kind(3)))


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("seed", [-1, 0.5, "seed"])
def test_a_bad_seed_is_named(seed, name):
    with pytest.raises(ValueError, match="^(rng|random_state) must"):
        CALLS[name](seed)
