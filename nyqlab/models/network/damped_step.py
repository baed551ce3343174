"""The damped step: a ridge regression of the residuals r on the Jacobian J, in two forms.

Both give the same step, and both are lazy: a rejected trial point costs only its loss. Their
matrices are symmetric, so only the lower triangle is computed, in LAPACK's column order.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import blas, get_blas_funcs, get_lapack_funcs

from nyqlab._arguments import Floats
from nyqlab.models.network.model import Network, blocks

# Under this many multiplications, single precision saves too little to be worth its round-off.
SMALL_PROBLEM = 1e7


class SampleForm:
    """The step Jᵀ(JJᵀ + μI)⁻¹r, with one equation for each sample.

    J is never formed: with inputs A, unit outputs h and gains G = slope × output weight,
    JJᵀ = (AAᵀ)∘(GGᵀ) + hhᵀ. A large system is solved in single precision, unless μ is too small for
    that. The residuals and the weights stay in double precision, so round-off does not accumulate.
    """

    def __init__(self, network: Network, inputs: Floats, targets: Floats) -> None:
        self.network, self.inputs = network, inputs
        self.layer: tuple[Floats, Floats] | None = network.forward(inputs)
        self.residuals = targets - network.output @ self.layer[1]
        self.loss = float(self.residuals @ self.residuals) / len(inputs)

    def step(self, ridge: float) -> Floats | None:
        drive, units = self.layer or self.network.forward(self.inputs)
        self.layer = None  # The trial point can then reuse its memory.
        gains = self.network.gains(drive, units)
        small = len(self.inputs) * gains.size < SMALL_PROBLEM
        # The diagonal is about the number of units, beside which single precision loses a tiny μ.
        faint = ridge < len(units) * np.finfo(np.float32).epsneg
        for precision in [np.float64] if small or faint else [np.float32, np.float64]:
            syrk = get_blas_funcs("syrk", dtype=precision)
            gram = syrk(1, gains.T, lower=True)
            gram *= syrk(1, self.inputs, lower=True)
            gram = syrk(1, units.T, 1, gram, lower=True, overwrite_c=True)
            if (shares := _solve(gram, ridge, self.residuals)) is not None:
                hidden = (self.inputs.T * shares) @ gains.T
                return np.concatenate([hidden.ravel(), units @ shares])
        return None


class WeightForm:
    """The step (JᵀJ + μI)⁻¹Jᵀr, with one equation for each weight, summed block by block."""

    def __init__(self, network: Network, inputs: Floats, targets: Floats) -> None:
        self.network, self.inputs = network, inputs
        self.residuals = targets - network.predict(inputs)
        self.loss = float(self.residuals @ self.residuals) / len(inputs)

    @cached_property
    def equations(self) -> tuple[Floats, Floats]:
        size = len(self.network.weights)
        gram, right = np.zeros((size, size), order="F"), np.zeros(size)
        for rows in blocks(len(self.inputs), size):
            jacobian = self.network.jacobian(self.inputs[rows])
            gram = blas.dsyrk(1, jacobian, 1, gram, trans=True, lower=True, overwrite_c=True)
            right += self.residuals[rows] @ jacobian
        return gram, right

    def step(self, ridge: float) -> Floats | None:
        gram, right = self.equations
        return _solve(gram.copy(order="F"), ridge, right)


def _solve(gram: Floats, ridge: float, right: Floats) -> Floats | None:
    """Overwrite ``gram`` to get (gram + ridge I)⁻¹ right. None if round-off made it indefinite."""
    gram.flat[:: len(gram) + 1] += ridge
    posv = get_lapack_funcs("posv", dtype=gram.dtype)
    _, solution, failed = posv(gram, right, lower=True, overwrite_a=True)
    return None if failed else solution.astype(float)
