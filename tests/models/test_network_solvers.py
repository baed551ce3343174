"""The written-out derivatives and solvers, against autograd and torch.optim."""

from itertools import islice

import numpy as np
import pytest

from nyqlab import TanhNetRegressor
from nyqlab.models.network import damped_step, model
from nyqlab.models.network.first_order import first_order
from nyqlab.models.network.model import ACTIVATIONS, Network

torch = pytest.importorskip("torch")
assert_close = torch.testing.assert_close

UNITS = 7


def problem(samples, activation="tanh", units=UNITS):
    rng = np.random.default_rng(samples)
    inputs = np.c_[rng.uniform(-1, 1, (samples, 2)), np.ones(samples)]
    network = Network(rng.normal(size=4 * units + 1), units, activation)
    return network, inputs, rng.normal(size=samples)


def output(weights, inputs, activation="tanh", kept=1):
    units = len(weights) // 4
    hidden = getattr(torch, activation)(torch.tensor(inputs) @ weights[: 3 * units].view(3, units))
    return (hidden * kept) @ weights[3 * units : -1] + weights[-1]


def exact_step(network, inputs, targets, ridge):
    def predict(weights):
        return output(weights, inputs, network.activation)

    weights = torch.tensor(network.weights)
    jacobian = torch.func.jacrev(predict)(weights).numpy()
    left, values, right = np.linalg.svd(jacobian, full_matrices=False)
    return right.T @ (
        values / (values**2 + ridge) * (left.T @ (targets - predict(weights).numpy()))
    )


def loss_of(weights, inputs, targets, *how, **options):
    return (output(weights, inputs, *how, **options) - torch.tensor(targets)).square().mean()


def descend(network, inputs, targets, steps, **options):
    defaults = {"adam": False, "weight_decay": 0, "dropout": 0, "seed": 0}
    run = first_order(network, inputs, targets, learning_rate=0.01, **{**defaults, **options})
    return next(islice(run, steps, None))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(model, "BLOCK_SIZE", 100)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("form", [damped_step.SampleForm, damped_step.WeightForm])
@pytest.mark.parametrize("samples", [20, 50])
def test_both_forms_give_the_ridge_step(form, samples, activation, small_blocks):
    arguments = problem(samples, activation)
    here = form(*arguments)
    for ridge in (0.1, 10):
        assert_close(here.step(ridge), exact_step(*arguments, ridge))


@pytest.mark.parametrize("ridge", [10, 2e-5, 1e-6])
def test_a_large_step_is_right_even_where_single_precision_fails(ridge):
    arguments = problem(300, units=150)
    step, exact = damped_step.SampleForm(*arguments).step(ridge), exact_step(*arguments, ridge)
    assert np.linalg.norm(step - exact) < 1e-3 * np.linalg.norm(exact)


@pytest.mark.parametrize("form", [damped_step.SampleForm, damped_step.WeightForm])
def test_saturated_units_give_the_same_step(form):
    network, inputs, targets = problem(200, units=40)
    inputs = inputs[np.argsort(inputs[:, 0])]
    network.hidden[:] = [[150], [0], [150]] * np.stack([np.ones(40)] * 2 + [np.linspace(-3, 1, 40)])
    assert (network.jacobian(inputs) == 0).mean() > 0.6
    assert_close(
        form(network, inputs, targets).step(0.1), exact_step(network, inputs, targets, 0.1)
    )


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("optimiser", [torch.optim.SGD, torch.optim.Adam])
def test_first_order_solvers_follow_torch(optimiser, activation, small_blocks):
    network, inputs, targets = problem(40, activation)
    expected = torch.tensor(network.weights, requires_grad=True)
    stepper = optimiser([expected], lr=0.01, weight_decay=0.1)
    for _ in range(20):
        stepper.zero_grad()
        loss_of(expected, inputs, targets, activation).backward()
        stepper.step()
    adam = optimiser is torch.optim.Adam
    weights, _ = descend(network, inputs, targets, 20, adam=adam, weight_decay=0.1)
    assert_close(weights, expected.detach().numpy(), atol=1e-10, rtol=0)


def test_dropout_masks_the_gradient_but_not_the_reported_loss():
    network, inputs, targets = problem(40)
    start = torch.tensor(network.weights)
    kept = (torch.rand(40, UNITS, generator=torch.Generator().manual_seed(0)) >= 0.5) * 2
    gradient = torch.func.grad(lambda w: loss_of(w, inputs, targets, kept=kept))
    weights, loss = descend(network, inputs, targets, 1, dropout=0.5)
    assert_close(weights, (start - 0.01 * gradient(start)).numpy())
    assert loss == pytest.approx(loss_of(torch.tensor(weights), inputs, targets).item())


def test_many_noisy_samples_stall_at_the_noise_and_recover_the_signal():
    rng = np.random.default_rng(0)
    t = rng.random((30_000, 1))
    signal = np.sin(2 * np.pi * t[:, 0])
    net = TanhNetRegressor(8, goal=0, random_state=0).fit(t, signal + rng.normal(0, 0.5, len(t)))
    assert net.stop_reason_ == "stalled" and net.n_steps_ < 50
    assert np.all(np.diff(net.loss_curve_) < 0)
    assert np.std(net.predict(t) - signal) < 0.02
