"""Sums of complex exponentials between scattered points and a box of integer frequencies.

Points are in periods, so the domain is the unit torus. A box that reaches frequency K on an axis
has 2K + 1 entries there, with frequency zero in the middle. The table of all points by all
frequencies is never formed. There are three ways round it, each exact to rounding.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from nyqlab._arguments import Floats

Complexes = NDArray[np.complex128]

# Tables are made for this many entries at a time, which bounds the memory.
_BLOCK_ENTRIES = 2**16
_MOST_GRID_ENTRIES = 2**24


def plan(points: Floats, highest: Sequence[int]) -> "Scattered | Line | Grid":
    """Return the fastest way between ``points``, of shape (n, d), and a box up to ``highest``.

    Its ``sums(w)`` is Σⱼ wⱼ exp(-2πi k·xⱼ) at each k in the box, for real weights w. Its
    ``series(c)`` is the real part of Σₖ cₖ exp(2πi k·x) at each point, for c shaped like the box.
    """
    shape = [2 * k + 1 for k in highest]
    if len(points) >= 1000 and math.prod(shape) >= 128:
        if len(shape) == 1:
            return Line(points[:, 0], highest[0])
        ticks = [np.unique(x) for x in points.T]
        sizes = [len(along_axis) for along_axis in ticks]
        entries = max(*np.multiply(sizes, shape), math.prod(map(max, sizes, shape)))
        if math.prod(sizes) <= 4 * len(points) and entries <= _MOST_GRID_ENTRIES:
            return Grid(points, ticks, highest)
    return Scattered(points, highest)


class Scattered:
    """Any points: two thin tables and a matrix product, since exponentials factor over axes.

    Real data make half the box a mirror image. The other half is arranged as a nearly square
    matrix, with earlier axes down it and later ones across. The axis between them is cut in two,
    as k = coarse + fine, and padded to fit.
    """

    def __init__(self, points: Floats, highest: Sequence[int]) -> None:
        self.points = points
        axes = [range(highest[0] + 1), *(range(-k, k + 1) for k in highest[1:])]
        shape = [len(axis) for axis in axes]
        side = math.sqrt(math.prod(shape))
        self.cut = cut = next(a for a in range(len(shape)) if math.prod(shape[: a + 1]) >= side)
        pieces = max(1, round(side / math.prod(shape[:cut])))
        fine = range(math.ceil(shape[cut] / pieces))
        coarse = axes[cut][:: len(fine)]
        self.down = [*axes[:cut], coarse]
        self.across = [fine, *axes[cut + 1 :]]
        self.matrix_shape = (math.prod(map(len, self.down)), math.prod(map(len, self.across)))
        self.padded_shape = (*shape[:cut], len(coarse) * len(fine), *shape[cut + 1 :])
        self.unpadded = tuple(slice(size) for size in shape)

    def sums(self, weights: Floats) -> Complexes:
        product = np.zeros(self.matrix_shape, dtype=complex)
        for rows, left, right in self._tables():
            left *= weights[rows]
            product += left @ right.T
        return _mirrored(product.reshape(self.padded_shape)[self.unpadded].conj())

    def series(self, coefficients: Complexes) -> Floats:
        padded = np.zeros(self.padded_shape, dtype=complex)
        padded[self.unpadded] = _halved(coefficients)
        padded[0] /= 2
        values = np.empty(len(self.points))
        for rows, left, right in self._tables():
            left *= padded.reshape(self.matrix_shape) @ right
            values[rows] = left.real.sum(axis=0)
        return values

    def _tables(self) -> Iterator[tuple[slice, Complexes, Complexes]]:
        step = max(256, _BLOCK_ENTRIES // sum(self.matrix_shape))
        for start in range(0, len(self.points), step):
            rows = slice(start, start + step)
            left = exponentials(self.points[rows, : self.cut + 1], self.down)
            yield rows, left, exponentials(self.points[rows, self.cut :], self.across)


class Line:
    """Many points on one axis: a Taylor series about the nearest even node, and an FFT per term."""

    def __init__(self, x: Floats, highest: int) -> None:
        # Even samples then tend to fall on the nodes, where the series ends at once.
        doublings = math.ceil(math.log2(max(4 * highest / len(x), 1 / 16)))
        self.nodes = fft.next_fast_len(math.ceil(len(x) * 2.0**doublings), real=True)
        scaled = x * self.nodes
        nearest = np.rint(scaled)
        self.offsets = scaled - nearest
        self.nearest = nearest.astype(np.intp) % self.nodes
        self.slopes = 2j * np.pi / self.nodes * np.arange(highest + 1)
        reach = abs(self.slopes[-1]) * np.abs(self.offsets).max()
        self.terms = next(p for p in range(1, 30) if reach**p / math.factorial(p) < 1e-16)

    def sums(self, weights: Floats) -> Complexes:
        half = np.zeros_like(self.slopes)
        factor, weights = np.ones_like(half), weights.astype(float)
        for term in range(1, self.terms + 1):
            half += factor * fft.rfft(np.bincount(self.nearest, weights, self.nodes))[: len(half)]
            factor *= self.slopes / -term
            weights *= self.offsets
        return _mirrored(half)

    def series(self, coefficients: Complexes) -> Floats:
        half = _halved(coefficients) / 2
        values, power = np.zeros_like(self.offsets), np.ones_like(self.offsets)
        for term in range(1, self.terms + 1):
            values += power * fft.irfft(half, self.nodes, norm="forward")[self.nearest]
            half *= self.slopes / term
            power *= self.offsets
        return values


class Grid:
    """Points that fill much of a grid, even or not: transform one axis at a time."""

    def __init__(self, points: Floats, ticks: list[Floats], highest: Sequence[int]) -> None:
        self.shape = [len(along_axis) for along_axis in ticks]
        self.cells = np.ravel_multi_index(tuple(map(np.searchsorted, ticks, points.T)), self.shape)
        self.tables = [_powers(x, range(-k, k + 1)) for x, k in zip(ticks, highest, strict=True)]

    def sums(self, weights: Floats) -> Complexes:
        totals = np.bincount(self.cells, weights, math.prod(self.shape))
        array = totals.reshape(self.shape).astype(complex)
        for table in self.tables:
            array = np.tensordot(array, table, (0, 1))
        return array.conj()

    def series(self, coefficients: Complexes) -> Floats:
        for table in self.tables:
            coefficients = np.tensordot(coefficients, table, (0, 0))
        return coefficients.ravel()[self.cells].real


def exponentials(points: Floats, frequencies: Sequence[range]) -> Complexes:
    """Return exp(2πi k·x), with a column per point and a row per k in a product of ranges."""
    table = _powers(points[:, 0], frequencies[0])
    for x, along_axis in zip(points.T[1:], frequencies[1:], strict=True):
        table = (table[:, None] * _powers(x, along_axis)).reshape(-1, len(x))
    return table


def _powers(x: Floats, frequencies: range) -> Complexes:
    """Fill one axis's table row by row, as a product costs far less than an exponential."""
    table = np.empty((len(frequencies), len(x)), dtype=complex)
    table[0], table[1:] = (
        np.exp(2j * np.pi * k * x) for k in (frequencies.start, frequencies.step)
    )
    return np.cumprod(table, axis=0, out=table)


def _mirrored(half: Complexes) -> Complexes:
    """Complete the sums of real weights from those whose first frequency is not negative."""
    return np.concatenate([np.flip(half[1:]).conj(), half])


def _halved(coefficients: Complexes) -> Complexes:
    """Add to each coefficient its mirror image's conjugate, and keep the upper half of the box."""
    return (coefficients + np.flip(coefficients).conj())[len(coefficients) // 2 :]
