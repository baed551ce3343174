"""The network's output and its derivatives, written out so that no autograd graph is built.

Inputs arrive as an (n, d + 1) array whose last column is ones, so a bias is one more weight. All
that is computed from them has a column for each sample, since long rows are the fastest to work on.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nyqlab._arguments import Floats

# Samples are taken in blocks of about this many numbers, which bounds the memory.
BLOCK_SIZE = 2**21


class Activation(NamedTuple):
    """A unit's output from its drive, and its slope from its drive and output."""

    value: Callable[..., Floats]
    slope: Callable[[Floats, Floats], Floats]


def _tanh(drive: Floats, out: Floats) -> Floats:
    """Return 1 - 2 / (exp(2x) + 1). Without AVX-512, NumPy's own tanh takes twice as long."""
    with np.errstate(over="ignore", under="ignore"):
        np.exp(np.multiply(drive, 2, out=out), out=out)
        out += 1
        return np.subtract(1, np.divide(2, out, out=out), out=out)


def _tanh_slope(drive: Floats, units: Floats) -> Floats:
    return np.subtract(1, np.square(units, out=drive), out=drive)


# A slope overwrites the drive: on a large problem, new memory costs more than the arithmetic.
ACTIVATIONS = {
    "tanh": Activation(_tanh, _tanh_slope),
    "relu": Activation(
        lambda drive, out: np.maximum(drive, 0, out=out),
        lambda drive, units: np.sign(units, out=drive),
    ),
    "sin": Activation(np.sin, lambda drive, _: np.cos(drive, out=drive)),
}


class Network:
    """One flat vector of weights, seen as a hidden layer, and output weights that end in a bias."""

    def __init__(self, weights: Floats, hidden_units: int, activation: str) -> None:
        self.weights = weights
        self.hidden_units = hidden_units
        self.activation = activation
        self.hidden = weights[: -hidden_units - 1].reshape(-1, hidden_units)
        self.output = weights[-hidden_units - 1 :]

    def with_weights(self, weights: Floats) -> "Network":
        return Network(weights, self.hidden_units, self.activation)

    def forward(self, inputs: Floats, out: Floats | None = None) -> tuple[Floats, Floats]:
        """Return each unit's drive, and each unit's output followed by a row of ones."""
        layer = np.empty((2 * self.hidden_units + 1, len(inputs))) if out is None else out
        drive, units = layer[: self.hidden_units], layer[self.hidden_units :]
        np.matmul(self.hidden.T, inputs.T, out=drive)
        ACTIVATIONS[self.activation].value(drive, out=units[:-1])
        units[-1] = 1
        return drive, units

    def slopes(self, drive: Floats, units: Floats) -> Floats:
        """Turn ``drive`` into the derivative of each unit's output by its drive."""
        return ACTIVATIONS[self.activation].slope(drive, units[:-1])

    def gains(self, drive: Floats, units: Floats) -> Floats:
        """Turn ``drive`` into the derivative of the network's output by each unit's drive."""
        return np.multiply(self.slopes(drive, units), self.output[:-1, None], out=drive)

    def predict(self, inputs: Floats) -> Floats:
        parts = blocks(len(inputs), self.hidden_units)
        return np.concatenate([self.output @ self.forward(inputs[rows])[1] for rows in parts])

    def jacobian(self, inputs: Floats) -> Floats:
        """Return J, the derivative of each output (row) by each weight (column)."""
        columns = np.empty((len(self.weights), len(inputs)))
        by_input, layer = np.split(columns, [self.hidden[:-1].size])
        # The derivatives by the biases are the gains, and those by the output weights the units.
        gains = self.gains(*self.forward(inputs, out=layer))
        np.multiply(inputs.T[:-1, None], gains, out=by_input.reshape(-1, *gains.shape))
        return columns.T


def blocks(samples: int, width: int) -> list[slice]:
    """Split the samples, so that ``width`` numbers for each one in a block fit in memory."""
    rows = max(1, BLOCK_SIZE // width)
    return [slice(start, start + rows) for start in range(0, samples, rows)]
