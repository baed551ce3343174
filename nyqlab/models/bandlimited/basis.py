"""A real basis for band-limited signals, and its least-squares matrices at a set of points."""

import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from scipy import fft

from nyqlab._arguments import Floats
from nyqlab._fourier import Complexes, exponentials

# A half-rate sine whose root mean square at the samples is under this counts as unseen. Times
# that were once rounded, in a file or as timestamps, show it faintly, and noise would inflate it.
_UNSEEN = 1e-3


class Basis:
    """The functions cos 2πk·x + sin 2πk·x over a box of frequencies k, with x in periods.

    They are orthonormal, so the shortest vector of weights is the signal of least power. Where the
    points lie on a grid of just twice an axis's highest frequency, that frequency keeps only the
    cosine that peaks on the grid: x is then measured from ``origin``, and the box's two ends are
    folded into one. ``rounding`` is the error in phase that the points may carry, in radians.
    """

    def __init__(self, points: Floats, highest: Sequence[int], rounding: float) -> None:
        self.highest = highest
        self.origin = np.zeros(len(highest))
        self.folded = []
        for axis, k in enumerate(highest):
            beat = np.exp(4j * np.pi * k * points[:, axis]).sum() / len(points)
            if k and (1 - abs(beat)) / 2 < max(_UNSEEN, rounding) ** 2:
                self.folded.append(axis)
                self.origin[axis] = np.angle(beat) / (4 * np.pi * k)
        self.box = tuple(2 * k + 1 for k in highest)
        self.shape = tuple(size - (axis in self.folded) for axis, size in enumerate(self.box))
        self.size = math.prod(self.shape)

    def design(self, points: Floats) -> Floats:
        """Return the design matrix A: a row per point and a column per function."""
        table = exponentials(points, [range(-k, k + 1) for k in self.highest])
        return self._fold((table.real + table.imag).reshape(*self.box, -1)).T

    def normal_product(self, moments: Complexes) -> Callable[[Floats], Floats]:
        """Return the function that multiplies by AᵀA, which is a convolution, by FFT."""
        padded = [fft.next_fast_len(size) for size in moments.shape]
        response = fft.fftn(moments, padded)
        middle = tuple(slice(size - 1, 2 * size - 1) for size in self.box)

        def product(weights: Floats) -> Floats:
            transform = fft.fftn(self.coefficients(weights), padded)
            transform *= response
            return self.correlations(fft.ifftn(transform, overwrite_x=True)[middle])

        return product

    def correlations(self, sums: Complexes) -> Floats:
        """Return Aᵀy from the Fourier sums weighted by y."""
        return self._fold((sums.real - sums.imag)[..., None])[:, 0]

    def coefficients(self, weights: Floats) -> Complexes:
        """Return the signal's coefficients of exp(2πi k·x), with x measured from the origin."""
        box = weights.reshape(self.shape)
        for axis in self.folded:
            first, rest = np.split(box, [1], axis)
            box = np.concatenate([first / math.sqrt(2), rest, first / math.sqrt(2)], axis)
        return (0.5 - 0.5j) * box + (0.5 + 0.5j) * np.flip(box)

    def from_zero(self, coefficients: Complexes) -> Complexes:
        """Return the same signal's coefficients with x measured from zero."""
        if not self.folded:
            return coefficients
        delays = [np.arange(-k, k + 1) * x for k, x in zip(self.highest, self.origin, strict=True)]
        return coefficients * np.exp(-2j * np.pi * reduce(np.add.outer, delays))

    def _fold(self, columns: Floats) -> Floats:
        """Turn an array of shape (*box, m) into one of shape (size, m)."""
        for axis in self.folded:
            first, rest, last = np.split(columns, [1, -1], axis)
            columns = np.concatenate([(first + last) / math.sqrt(2), rest], axis)
        return columns.reshape(self.size, -1)
