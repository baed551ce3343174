"""The regressor: its options, its training loop and its rule for stopping."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from torch import Tensor, nn

from nyqlab._arguments import Floats, Seed, generator_from, positive, whole
from nyqlab._threads import one_thread
from nyqlab.models.samples import has_pattern, merge_repeats, new_inputs, training_samples
from nyqlab.models.torch_regressor import modules, probes
from nyqlab.models.torch_regressor.modules import outputs, trainable

# A training error, as a share of the targets' variance, that leaves nothing worth learning.
EXACT = 1e-4
# Under this many multiplications in a step, a second thread gains little even on an idle machine.
LEAST_SHARED_WORK = 5e8
PROBED_ROWS, MOST_STARTS = 64, 10
NOT_A_MODULE = "module must be a torch.nn.Module with weights to train, or a function for one"


class TorchRegressor(RegressorMixin, BaseEstimator):
    """Train a copy of any torch module that maps inputs of shape (n, d) to outputs of shape (n, 1).

    Adam lowers the mean squared error, with the inputs and targets standardised. A trial run
    holds back a fifth of the rows, each with its copies, to find the training error past which
    the module only memorises noise. The final run uses every row, and stops at that error.

    Columns that the module only looks up, such as an ``Embedding``'s indices, are not scaled.
    Bounds on its output, such as a last ``Softplus`` or ``Sigmoid`` sets, hold in the target's own
    units. Of a tuple of outputs, the first is the prediction.

    Parameters
    ----------
    module : torch.nn.Module, or function of no arguments that builds one
        A function is called for each fit, with torch seeded, and its weights are the start. A
        module is never changed: a copy draws new weights with its layers' ``reset_parameters``,
        and is refused if those miss any. Frozen layers are kept as they are, statistics included.
    learning_rate : float
        Adam's largest rate. It warms up to this, and falls to zero at ``max_steps``.
    max_steps : int
        The most steps in a run.
    batch_size : int
        The most rows in a step.
    goal : float, optional
        Skip the trial, and stop at this mean squared error, in the target's units.
    scale_inputs : bool
        Turn it off for a module that expects the inputs' own units.
    random_state : int or numpy.random.Generator, optional
        Seeds the weights, the batches and any dropout.

    Attributes
    ----------
    module_ : torch.nn.Module
        The trained copy, which works in the scaled units.
    n_steps_ : int
        The number of steps in the final run.

    Notes
    -----
    With torch's usual start, a module learns fast wiggles last. A signal of many cycles needs
    more steps, steeper first weights, or Fourier features.

    Examples
    --------
    >>> from torch import nn
    >>> module = nn.Sequential(nn.Linear(1, 32), nn.Tanh(), nn.Linear(32, 1))
    >>> slow_tone = nl.Tones([0.25])
    >>> nl.recover(nl.TorchRegressor(module), 20, signal=slow_tone, rng=0).error < 0.05
    True
    """

    def __init__(
        self,
        module: nn.Module | Callable[[], nn.Module],
        *,
        learning_rate: float = 0.01,
        max_steps: int = 3_000,
        batch_size: int = 256,
        goal: float | None = None,
        scale_inputs: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.module = module
        self.learning_rate = learning_rate
        self.max_steps = max_steps
        self.batch_size = batch_size
        self.goal = goal
        self.scale_inputs = scale_inputs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on inputs ``X`` of shape (n, d) and targets ``y`` of shape (n,)."""
        positive("learning_rate", self.learning_rate)
        whole("max_steps", self.max_steps)
        whole("batch_size", self.batch_size)
        rng = generator_from("random_state", self.random_state)
        X, y = training_samples(self, X, y)
        seed = int(rng.integers(2**63))
        with modules.seeded(seed, torch.device("cpu")):
            self.module_ = self._example()
        device = trainable(self.module_)[0].device
        with modules.seeded(seed, device), torch.enable_grad(), self._threads():
            inputs, targets = self._start(X, y)
            exact = EXACT * (targets.var(correction=0).item() or 1)
            if self.goal is None:
                goal = max(self._trial(inputs, targets, _label_copies(np.c_[X, y]), exact), exact)
            else:
                goal = positive("goal", self.goal, or_zero=True) / self._y_scale[1] ** 2
            for step, loss in self._train(self.module_, inputs, targets):
                self.n_steps_ = step
                if self.goal is None and exact < loss <= goal:
                    misses = (outputs(self.module_, inputs) - targets).cpu().double().numpy()
                    goal = exact if has_pattern(merge_repeats(X, misses)[1]) else goal
                if loss <= goal:
                    break
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the trained module's output at each row of ``X``."""
        inputs = self._inputs(new_inputs(self, X))
        with self._threads():
            scaled = outputs(self.module_, inputs).cpu().double().numpy()
        return self._y_scale[0] + self._y_scale[1] * scaled

    def _example(self) -> nn.Module:
        """Return the module, or one that its function builds, if it can be trained afresh."""
        given = self.module
        try:
            first, second = (given,) * 2 if isinstance(given, nn.Module) else (given(), given())
        except TypeError as error:
            raise ValueError(f"{NOT_A_MODULE}; calling {given!r} raised: {error}") from error
        if not isinstance(first, nn.Module) or not trainable(first):
            raise ValueError(f"{NOT_A_MODULE}; got {first!r}.")
        if first is not given and set(trainable(first)) & set(trainable(second)):
            raise ValueError(
                "module is a function that returns the same weights each time, so what they have "
                "learnt would leak into every fit. Create the layers inside it, or freeze them."
            )
        return first

    def _start(self, X: Floats, y: Floats) -> tuple[Tensor, Tensor]:
        """Draw a new module, and return the samples in the units that it can work in."""
        probed = np.linspace(0, len(X) - 1, PROBED_ROWS).astype(int).tolist()
        for _ in range(MOST_STARTS):
            given = self.module
            fresh = modules.redrawn(given) if isinstance(given, nn.Module) else given()
            self.module_ = modules.copy_of(fresh)
            self._input_type = probes.input_type(self.module_, torch.from_numpy(X[probed]))
            self._x_scale: tuple[Any, Any] = 0.0, 1.0
            if self.scale_inputs:
                whole_numbers = (X % 1 == 0).all(axis=0)
                codes = probes.code_columns(self.module_, self._inputs(X[probed]), whole_numbers)
                spread = np.where(codes | (np.ptp(X, axis=0) == 0), 1.0, X.std(axis=0))
                self._x_scale = np.where(codes, 0.0, X.mean(axis=0)), spread
            inputs = self._inputs(X)
            try:
                answers = outputs(self.module_, inputs[probed])
            except (IndexError, RuntimeError) as error:
                raise ValueError(
                    f"module fails on scaled inputs ({error}); pass scale_inputs=False."
                ) from error
            # A start that answers every row alike, as a dead last ReLU does, may have no gradient.
            if answers.diff().any():
                break
        self._y_scale = centre, unit = probes.target_units(self.module_, inputs[probed], y)
        return inputs, torch.from_numpy((y - centre) / unit).to(trainable(self.module_)[0])

    def _trial(self, inputs: Tensor, targets: Tensor, labels: Tensor, exact: float) -> float:
        """Return the training error at which rows that were held back did best."""
        distinct = int(labels.max()) + 1
        if distinct < 10:
            return exact
        turns = torch.randperm(distinct).argsort()[labels]
        held, rest = turns.argsort(stable=True).tensor_split([int((turns < distinct // 5).sum())])
        module = modules.copy_of(self.module_)
        best, goal = math.inf, exact
        for step, loss in self._train(module, inputs[rest], targets[rest]):
            if (missed := _loss(module, inputs[held], targets[held])) < best:
                best, goal = missed, loss
            if loss <= exact or (step > 300 and loss < goal / 4 and missed > 1.5 * best):
                break
        return goal

    def _train(self, module: Any, inputs: Tensor, targets: Tensor) -> Iterator[tuple[int, float]]:
        """Yield the step and the training error now and then."""
        optimiser = torch.optim.Adam(trainable(module), betas=(0.9, 0.99), fused=True)
        checked, next_check = torch.randperm(len(targets))[:2_000], 1
        _start_training(module)
        for step in range(1, self.max_steps + 1):
            share = min(step / 50, 1, 4 * (1 - step / (self.max_steps + 1)))
            optimiser.param_groups[0]["lr"] = self.learning_rate * share
            whole_table = len(targets) <= self.batch_size
            rows = slice(None) if whole_table else torch.randint(len(targets), [self.batch_size])
            optimiser.zero_grad()
            (modules.call(module, inputs[rows]) - targets[rows]).square().mean().backward()
            optimiser.step()
            if step in (next_check, self.max_steps):
                next_check += 1 + step // 20
                loss = _loss(module, inputs[checked], targets[checked])
                if not math.isfinite(loss):
                    raise ValueError(f"Training diverged at step {step}; lower learning_rate.")
                yield step, loss
                _start_training(module)

    def _threads(self) -> Any:
        sizes = [x.numel() for x in self.module_.parameters() if not nn.parameter.is_lazy(x)]
        return one_thread(self.batch_size * sum(sizes) < LEAST_SHARED_WORK)

    def _inputs(self, X: Floats) -> Tensor:
        scaled = torch.from_numpy((X - self._x_scale[0]) / self._x_scale[1])
        return scaled.to(trainable(self.module_)[0].device, self._input_type)


def _label_copies(rows: Floats) -> Tensor:
    """Number the distinct rows in the order in which they first appear."""
    _, first, which = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    return torch.from_numpy(first.argsort().argsort()[which])


def _start_training(module: nn.Module) -> None:
    module.train()
    for layer in modules.frozen_layers(module):
        layer.eval()


def _loss(module: nn.Module, inputs: Tensor, targets: Tensor) -> float:
    return (outputs(module, inputs) - targets).square().mean().item()
