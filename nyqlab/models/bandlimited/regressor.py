"""The band-limited least-squares fit, as a scikit-learn regressor."""

import math
import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from nyqlab._arguments import Floats, finite_array, per_axis
from nyqlab._fourier import plan
from nyqlab.models.bandlimited.basis import Basis
from nyqlab.models.bandlimited.diagnosis import diagnose, diagnose_period
from nyqlab.models.bandlimited.solver import UNSTABLE, solve
from nyqlab.models.samples import new_inputs, training_samples

# The solver holds a few arrays that reach twice the highest frequency on every axis.
_MOST_ENTRIES = 10_000_000


class SamplingWarning(UserWarning):
    """The samples are too few or too uneven to pin a band-limited fit down, or do not repeat."""


class BandlimitedRegressor(RegressorMixin, BaseEstimator):
    r"""Least-squares fit of a periodic signal with no frequency above ``bandwidth``.

    In one dimension the model is

    .. math:: f(t) = \sum_{k=-K}^{K} c_k \, e^{2\pi i k t / T}, \qquad K = \lfloor BT \rfloor,

    with :math:`c_{-k} = \bar c_k`, which makes :math:`2K + 1` real unknowns. In more dimensions
    the same holds on each axis. Samples may come in any order and at any spacing, repeated or as
    large as Unix timestamps. Of the signals that fit them equally well, the one of least power is
    returned, so whatever the samples leave open is zero.

    With half the sampling rate as its bandwidth this is the ideal low-pass filter; the sine at
    exactly that frequency is then open, and draws no warning. With the signal's own bandwidth it
    averages noise away.

    Parameters
    ----------
    bandwidth : float or sequence of d floats
        The highest frequency :math:`B`, itself included, in cycles per unit of ``X``.
    period : float or sequence of d floats
        The length :math:`T` after which the fit repeats, in units of ``X``.

    Attributes
    ----------
    frequencies_ : tuple of d ndarrays
        Each axis's frequencies, from :math:`-K/T` to :math:`K/T`.
    coef_ : complex ndarray of shape (2K + 1 for each axis)
        The :math:`c_k`, with frequency zero in the middle.
    amplitudes_ : ndarray, shaped like ``coef_``
        The amplitude of the tone at each frequency: :math:`2|c_k|`, and :math:`|c_0|` at zero.
    n_unknowns_ : int
        The number of real unknowns, and so the fewest samples that can fix them all.
    condition_number_ : float
        The design matrix's largest singular value over its smallest: 1 for even samples above the
        Nyquist rate, and infinite if more than the half-rate sine is open. For a large fit it
        may be an estimate, good to a few per cent.

    Warns
    -----
    SamplingWarning
        If the distinct samples are too few, or a gap takes the condition number past 100; or if
        the record is longer than ``period`` and the fit misses it in a pattern. That takes a few
        dozen samples more than the unknowns to show.

    Notes
    -----
    The limit is 5 million unknowns in one dimension, 2.5 million in two and 1.2 million in three;
    more is a ``ValueError``. The fit is as accurate as dense least squares, with one exception.
    A design that draws the warning and is also too large to factorise (over about 5,800 unknowns,
    or samples × unknowns² over 4e11) has its weakest directions damped towards zero, and reports
    an infinite condition number. Unix timestamps are rounded to about 2e-7 s, and directions weaker
    than that rounding are zero, which matters only past a condition number of about 1e5.

    Examples
    --------
    >>> import numpy as np
    >>> t = np.random.default_rng(0).uniform(0, 2, size=(80, 1))
    >>> fit = nl.BandlimitedRegressor(bandwidth=3, period=2).fit(t, np.sin(6 * np.pi * t[:, 0]))
    >>> fit.n_unknowns_
    13
    >>> fit.predict([[1 / 12], [1 / 36]]).round(10)
    array([1. , 0.5])
    """

    def __init__(self, bandwidth: ArrayLike, period: ArrayLike) -> None:
        self.bandwidth = bandwidth
        self.period = period

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to the values ``y``, of shape (n,), sampled at ``X``, of shape (n, d).

        ``sample_weight``, of shape (n,), multiplies each sample's squared miss.
        """
        times, values = training_samples(self, X, y)
        weights = _checked_weights(sample_weight, len(values))
        times, values, weights = (array[weights > 0] for array in (times, values, weights))
        period, highest = self._band(times.shape[1])
        precision = np.float32 if np.asarray(X).dtype == np.float32 else np.float64
        farthest: Floats = np.abs(times).max(axis=0).astype(precision)
        resolution = np.spacing(farthest) + 2 * np.spacing(period)
        rounding = min(np.pi * float(resolution / period @ highest), 0.01)

        points = times % period / period
        basis = Basis(points, highest, rounding)
        # Squares of the values must neither overflow nor vanish.
        scale = np.abs(values).max() or 1.0
        fitted, smallest, largest = solve(
            basis, points - basis.origin, values / scale, weights / weights.mean(), rounding
        )
        self._period, self._highest = period, highest
        self.coef_ = basis.from_zero(basis.coefficients(fitted * scale))
        self.n_unknowns_ = self.coef_.size
        self.condition_number_ = float(largest / smallest) if smallest else math.inf

        complaints = []
        if (np.ptp(times, axis=0) > period + 2 * resolution).any():
            predicted = plan(points, highest).series(self.coef_ / scale)
            complaints.append(
                diagnose_period(times, values / scale, predicted, weights, period, basis.size)
            )
        # Crowding raises the condition number too, but harmlessly: every direction is then still
        # seen about as well as the fewest even samples would see it.
        if self.condition_number_ > UNSTABLE and smallest < math.sqrt(basis.size) / 2:
            complaints.append(
                diagnose(times, period, 2 * resolution, basis, self.condition_number_)
            )
        for message in filter(None, complaints):
            warnings.warn(message, SamplingWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the fitted signal at ``X``, of shape (n, d)."""
        times = new_inputs(self, X)
        return plan(times % self._period / self._period, self._highest).series(self.coef_)

    @property
    def frequencies_(self) -> tuple[Floats, ...]:
        sizes = zip(self.coef_.shape, self._period, strict=True)
        return tuple((np.arange(size) - size // 2) / period for size, period in sizes)

    @property
    def amplitudes_(self) -> Floats:
        amplitudes = 2 * np.abs(self.coef_)
        amplitudes.flat[amplitudes.size // 2] /= 2
        return amplitudes

    def _band(self, dimensions: int) -> tuple[Floats, list[int]]:
        """Return each axis's period, and its highest frequency in cycles per period."""
        bandwidth = per_axis("bandwidth", self.bandwidth, dimensions)
        period = per_axis("period", self.period, dimensions)
        # 0.29 * 100 falls just short of 29 in floating point.
        cycles = [b * t * (1 + 1e-9) for b, t in zip(bandwidth, period, strict=True)]
        highest = [int(min(count, 1e18)) for count in cycles]
        if math.prod(4 * k + 1 for k in highest) > _MOST_ENTRIES:
            raise ValueError(
                f"bandwidth={self.bandwidth!r} and period={self.period!r} ask for "
                f"{math.prod(2.0 * k + 1 for k in highest):.3g} unknowns in {dimensions} "
                "dimension(s), which would exhaust memory. Lower the bandwidth or the period, and "
                "check that both are in the units of X."
            )
        return np.array(period), highest


def _checked_weights(sample_weight: ArrayLike | None, n: int) -> Floats:
    weights = np.ones(n) if sample_weight is None else finite_array("sample_weight", sample_weight)
    if weights.shape != (n,) or weights.min() < 0 or not weights.any():
        raise ValueError(
            f"sample_weight must hold one number for each of the {n:,} samples, with none below "
            "zero and at least one above."
        )
    return weights / weights.max()
