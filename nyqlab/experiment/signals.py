"""Signals whose spectrum is known exactly."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nyqlab._arguments import Floats, finite_array


@dataclass(frozen=True)
class Tones:
    r"""A sum of sines, :math:`s(t) = \sum_j a_j \sin 2\pi f_j t`.

    Call it with times of shape (n,), or with points of shape (n, d). In d dimensions it is the
    same sum along every axis, :math:`s(x_1) + \dots + s(x_d)`.

    Parameters
    ----------
    frequencies : sequence of float
        In hertz.
    amplitudes : float or sequence of float
        One for all the tones, or one for each.

    Examples
    --------
    >>> nl.Tones([1, 3], amplitudes=[2, 1])([0.25]).round(6)
    array([1.])
    """

    frequencies: ArrayLike
    amplitudes: ArrayLike = 1.0

    def __post_init__(self) -> None:
        count = finite_array("frequencies", self.frequencies).size
        if finite_array("amplitudes", self.amplitudes).size not in (1, count):
            raise ValueError(f"amplitudes must be one number, or {count}: one per frequency.")

    @property
    def bandwidth(self) -> float:
        """The highest frequency, in hertz."""
        return float(np.abs(np.ravel(self.frequencies)).max())

    def __call__(self, t: ArrayLike) -> Floats:
        points = finite_array("t", t)
        sines = np.sin(2 * np.pi * points[..., None] * np.ravel(self.frequencies))
        values = (sines * np.ravel(self.amplitudes)).sum(axis=-1)
        return values.sum(axis=1) if points.ndim == 2 else values


#: The book's test signal: unit sines at 1, 3 and 6 Hz.
three_tones = Tones((1, 3, 6))
