"""The power of a design on a ball of integer frequencies, and its gradient in the points.

A box round the ball would do in the plane, but in ten dimensions it is a thousand times too
large. So a frequency is split into its first axes and its last, k = (a, b), and each part is
drawn from a ball of its own. The four frequencies (±a, ±b) have one length, and their mean power
is a sum of four squares, one for each product of cos or sin 2πa·x with cos or sin 2πb·x, summed
over the points. Those sums are real matrix products. Inside the ball, a and b cannot both be long,
so two products cover it: short a with every b, and long a with short b.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nyqlab._arguments import Floats

# Single precision doubles the speed, and its rounding adds a power of under 1e-8.
Singles = NDArray[np.float32]
# Takes the power at each frequency; returns a cost, and its derivative by each power.
Cost = Callable[[Floats], tuple[float, Floats]]

MOST_PRODUCTS = 3e10
MOST_FREQUENCIES = 20_000_000
BLOCK = 512  # Points whose waves are in memory at once.


class FrequencyBall:
    """The frequencies with 0 < ρ ≤ ``radius``, for designs of n points in d dimensions.

    Mirror images share an entry of ``lengths``, and ``counts`` says how many they are.
    """

    def __init__(self, radius: float, n: int, d: int) -> None:
        most = min(MOST_PRODUCTS / n, MOST_FREQUENCIES)
        first, last = _half_ball(radius, d // 2, most), _half_ball(radius, d - d // 2, most)
        a, b = (first**2).sum(axis=1), (last**2).sum(axis=1)
        short_a, short_b = int(np.sum(2 * a <= radius**2)), int(np.sum(2 * b <= radius**2))
        _check_size(short_a * len(b) + (len(a) - short_a) * short_b, most)
        self._parts = [np.s_[:short_a, :], np.s_[short_a:, :short_b]]
        lengths = np.sqrt(np.concatenate([np.add.outer(a[i], b[j]).flat for i, j in self._parts]))
        counts = [np.outer(1.0 + (a[i] > 0), 1 + (b[j] > 0)).flat for i, j in self._parts]
        self._inside = (lengths > 0) & (lengths <= radius)
        self.lengths: Floats = lengths[self._inside]
        self.counts: Floats = np.concatenate(counts)[self._inside]
        self._first, self._last = ((2 * np.pi * k).astype(np.float32) for k in (first, last))

    def cost_and_gradient(self, points: Floats, cost: Cost) -> tuple[float, Floats]:
        """Return the cost of the points' spectrum, and its derivative by each coordinate."""
        blocks = np.array_split(points.astype(np.float32), math.ceil(len(points) / BLOCK))
        sums: list[Singles] = [np.zeros((), np.float32)] * 2
        for first, last in map(self._waves, blocks):
            for part, (i, j) in enumerate(self._parts):
                sums[part] = sums[part] + _rows(first[i]) @ _rows(last[j]).T
        squares = [part**2 for part in sums]
        powers = [x[::2, ::2] + x[::2, 1::2] + x[1::2, ::2] + x[1::2, 1::2] for x in squares]
        power = np.concatenate([part.flat for part in powers], dtype=float) / len(points)
        slopes = np.zeros(len(power), np.float32)
        value, slopes[self._inside] = cost(power[self._inside])
        for part, slope in enumerate(np.split(slopes, [powers[0].size])):
            sums[part] *= slope.reshape(powers[part].shape).repeat(2, axis=0).repeat(2, axis=1)
        gradient = np.concatenate([self._gradient(block, sums) for block in blocks], dtype=float)
        return value, 2 / len(points) * gradient

    def _waves(self, points: Singles) -> list[Singles]:
        """Return each half's cosines and sines, of shape (frequencies, 2, points)."""
        first, last = np.split(points.T, [self._first.shape[1]])
        phases = np.dot(self._first, first), np.dot(self._last, last)
        return [np.stack([np.cos(phase), np.sin(phase)], axis=1) for phase in phases]

    def _gradient(self, points: Singles, pulls: list[Singles]) -> Singles:
        """Turn the derivatives by the sums into those by the waves, then by the coordinates."""
        first, last = self._waves(points)
        by_first, by_last = np.zeros_like(first), np.zeros_like(last)
        for pull, (i, j) in zip(pulls, self._parts, strict=True):
            _rows(by_first[i])[:] += pull @ _rows(last[j])
            _rows(by_last[j])[:] += pull.T @ _rows(first[i])
        halves = (first, by_first, self._first), (last, by_last, self._last)
        return np.hstack([(w[:, 0] * by[:, 1] - w[:, 1] * by[:, 0]).T @ k for w, by, k in halves])


def _rows(waves: Singles) -> Singles:
    return waves.reshape(-1, waves.shape[-1])


def _half_ball(radius: float, d: int, most: float) -> NDArray[np.int64]:
    """Return zero, and one of each pair ±k of integer vectors up to ``radius``, by length."""
    _check_size(radius, most)
    steps = np.arange(-math.floor(radius), math.floor(radius) + 1)
    vectors = np.zeros((1, 0), np.int64)
    for _ in range(d):
        _check_size(len(vectors) * max(len(steps), d), most)
        lengths = np.sqrt(np.add.outer((vectors**2).sum(axis=1), steps**2))
        rows, columns = np.nonzero(lengths <= radius)
        vectors = np.column_stack([vectors[rows], steps[columns]])
    half = vectors[len(vectors) // 2 :]
    return half[np.argsort((half**2).sum(axis=1), kind="stable")]


def _check_size(frequencies: float, most: float) -> None:
    if frequencies > most:
        raise ValueError(
            "n and d ask for more frequencies than can be shaped in reasonable time and memory. "
            "Lower n, d or zero_region, or use poisson_disk."
        )
