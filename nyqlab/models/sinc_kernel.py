"""A Gaussian-process prior that knows a signal's bandwidth and nothing else."""

import math

import numpy as np
from numpy.typing import ArrayLike
from sklearn.gaussian_process.kernels import (
    Hyperparameter,
    Kernel,
    NormalizedKernelMixin,
    StationaryKernelMixin,
)

from nyqlab._arguments import Floats, finite_array, per_axis


class SincKernel(StationaryKernelMixin, NormalizedKernelMixin, Kernel):
    """A scikit-learn kernel whose spectrum is flat up to ``bandwidth`` and zero above it.

    .. math:: k(x, y) = \\prod_{j=1}^{d} \\operatorname{sinc}\\big(2 B_j (x_j - y_j)\\big),
        \\qquad \\operatorname{sinc}(u) = \\frac{\\sin \\pi u}{\\pi u}.

    Every function drawn from this prior, and every posterior mean, is band-limited to
    :math:`B_j` along axis :math:`j`. The variance is one: multiply by a ``ConstantKernel`` to
    change it.

    Parameters
    ----------
    bandwidth : float or array of shape (d,)
        The highest frequency, in cycles per unit of ``X`` (hertz, for seconds). One number
        serves every axis.
    bandwidth_bounds : "fixed", pair of floats or array of shape (d, 2)
        Give bounds to have the bandwidth fitted. The likelihood has many local maxima, so start
        above the bandwidth that you expect, or use restarts.

    Notes
    -----
    Above the rate :math:`2B` the samples are redundant, so the kernel matrix is nearly singular.
    Add a ``WhiteKernel``, or set the regressor's ``alpha`` to the noise variance: otherwise any
    noise or power outside the band is magnified.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.gaussian_process import GaussianProcessRegressor
    >>> t = np.arange(60)[:, None] / 15
    >>> model = GaussianProcessRegressor(nl.SincKernel(6.5)).fit(t, np.sin(12 * np.pi * t[:, 0]))
    >>> model.predict([[2 + 1 / 24]]).round(3)  # A crest that no sample touched.
    array([1.])
    """

    def __init__(self, bandwidth: ArrayLike = 1.0, bandwidth_bounds: ArrayLike = "fixed") -> None:
        self.bandwidth = bandwidth
        self.bandwidth_bounds = bandwidth_bounds

    @property
    def hyperparameter_bandwidth(self) -> Hyperparameter:
        """The bandwidth, as scikit-learn's optimiser sees it."""
        count = len(per_axis("bandwidth", self.bandwidth, np.size(self.bandwidth)))
        bounds = self.bandwidth_bounds
        if not (isinstance(bounds, str) and bounds == "fixed"):
            bounds = np.atleast_2d(finite_array("bandwidth_bounds", bounds))
            is_paired = bounds.shape in {(1, 2), (count, 2)}
            if not is_paired or bounds.min() <= 0 or (np.diff(bounds) < 0).any():
                raise ValueError(
                    'bandwidth_bounds must be "fixed", or (low, high) with 0 < low <= high, or '
                    f"one such pair for each bandwidth; got {self.bandwidth_bounds!r}."
                )
        return Hyperparameter("bandwidth", "numeric", bounds, count)

    def __call__(
        self, X: ArrayLike, Y: ArrayLike | None = None, eval_gradient: bool = False
    ) -> Floats | tuple[Floats, Floats]:
        """Return the (n, m) kernel matrix between the rows of ``X`` and of ``Y`` (default ``X``).

        With ``eval_gradient``, also return its derivatives with respect to the logarithms of
        the fitted bandwidths, of shape (n, n, number fitted).
        """
        if eval_gradient and Y is not None:
            raise ValueError("The gradient can only be evaluated when Y is None.")
        left = np.atleast_2d(finite_array("X", X))
        right = left if Y is None else np.atleast_2d(finite_array("Y", Y))
        if left.ndim != 2 or left.shape[1:] != right.shape[1:]:
            raise ValueError(
                f"X and Y must have shapes (n, d) and (m, d); got {left.shape} and {right.shape}."
            )
        bandwidths = per_axis("bandwidth", self.bandwidth, left.shape[1])
        axes = zip(bandwidths, left.T, right.T, strict=True)
        lags = [2 * bandwidth * np.subtract.outer(a, b) for bandwidth, a, b in axes]
        factors = [np.sinc(lag) for lag in lags]
        matrix = np.prod(factors, axis=0)
        if not eval_gradient:
            return matrix
        if self.hyperparameter_bandwidth.fixed:
            return matrix, np.empty((*matrix.shape, 0))
        # The derivative of sinc(u) with respect to log u is cos(πu) - sinc(u).
        slopes = [
            math.prod(factors[:axis] + factors[axis + 1 :]) * (np.cos(np.pi * lag) - factors[axis])
            for axis, lag in enumerate(lags)
        ]
        return matrix, np.stack(slopes if np.size(self.bandwidth) > 1 else [sum(slopes)], axis=2)

    def __repr__(self) -> str:
        values = ", ".join(f"{value:.3g}" for value in np.ravel(self.bandwidth))
        return f"SincKernel(bandwidth={f'[{values}]' if np.ndim(self.bandwidth) else values})"
