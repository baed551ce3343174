"""Three views of a design on the unit torus: its spectrum, ring by ring, and its distances."""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from nyqlab._arguments import Floats, finite_array, positive, whole
from nyqlab._fourier import plan
from nyqlab.design_limits import ball_volume, max_disk_radius
from nyqlab.designs.region import wrap

MOST_FREQUENCIES = 50_000_000
MOST_BINS = 100_000


class RadialSpectrum(NamedTuple):
    """The mean length of the frequencies in each ring, and their mean power."""

    frequency: Floats
    power: Floats


class PairCorrelation(NamedTuple):
    """The middle of each shell of distances, and its pairs as a multiple of chance."""

    distance: Floats
    correlation: Floats


def periodogram(points: ArrayLike, max_frequency: int) -> Floats:
    r"""Return the power of a design at every integer frequency in a box.

    .. math:: P(k) = \frac{1}{n} \Bigl| \sum_j e^{-2\pi i\, k \cdot x_j} \Bigr|^2

    Frequencies are in cycles per side of the unit cube. :math:`P(0) = n`, and independent
    uniform points average 1 everywhere else.

    Parameters
    ----------
    points : array_like of shape (n, d), or (n,) on a line
        Points on the unit torus: coordinates count modulo 1, so scale a design to the unit
        cube first.
    max_frequency : int
        The highest frequency K on each axis. The box may hold up to 50 million frequencies.

    Returns
    -------
    ndarray of shape (2K + 1,) * d
        The power at frequency k is at index k + K, so zero frequency is at the centre.

    Examples
    --------
    Four evenly spaced points cancel every tone below four cycles.

    >>> nl.periodogram([0, 0.25, 0.5, 0.75], 4).round(12)
    array([4., 0., 0., 0., 4., 0., 0., 0., 4.])
    """
    points = _on_torus(points)
    n, d = points.shape
    highest = whole("max_frequency", max_frequency, least=0)
    if (2 * highest + 1) ** d > MOST_FREQUENCIES:
        raise ValueError(
            f"max_frequency asks for over {MOST_FREQUENCIES:,} frequencies in {d} dimensions. "
            "Lower max_frequency, or pass fewer columns; points must have one row for each point."
        )
    sums = plan(points, [highest] * d).sums(np.ones(n))
    return (sums.real**2 + sums.imag**2) / n


def radial_spectrum(points: ArrayLike, max_frequency: float, *, width: float = 1) -> RadialSpectrum:
    r"""Return the :func:`periodogram` averaged over rings of equal :math:`\rho = |k|`.

    The rings are (0, width], (width, 2 width] and so on, up to ``max_frequency``. Zero frequency
    is left out, and so is any ring that holds no integer frequency.

    Parameters
    ----------
    points : array_like of shape (n, d)
        Points on the unit torus.
    max_frequency : float
        The largest :math:`\rho`, in cycles per side of the cube. At least 1.
    width : float, default 1
        The width of a ring. Wider rings give a smoother curve.

    Examples
    --------
    >>> frequency, power = nl.radial_spectrum([0, 0.25, 0.5, 0.75], 4)
    >>> frequency, power.round(12)
    (array([1., 2., 3., 4.]), array([0., 0., 0., 4.]))
    """
    reach, width = positive("max_frequency", max_frequency), positive("width", width)
    if reach < 1:
        raise ValueError(f"max_frequency must be at least 1, the lowest frequency; got {reach}.")
    highest = math.floor(reach)
    power = periodogram(points, highest)
    squares = np.arange(-highest, highest + 1.0) ** 2
    lengths = np.sqrt(reduce(np.add.outer, [squares] * power.ndim))
    inside = (lengths > 0) & (lengths <= reach)
    _, ring = np.unique(np.ceil(lengths[inside] / width), return_inverse=True)
    sizes = np.bincount(ring)
    return RadialSpectrum(*(np.bincount(ring, x[inside]) / sizes for x in (lengths, power)))


def pair_correlation(
    points: ArrayLike, max_distance: float | None = None, *, bins: int = 40
) -> PairCorrelation:
    r"""Return how common each distance is, as a multiple of its share among random points.

    For the shell of distances (a, b], measured round the torus,

    .. math:: G = \frac{\text{ordered pairs in the shell}}{n (n - 1)\, V_d\, (b^d - a^d)}.

    Parameters
    ----------
    points : array_like of shape (n, d)
        At least two points on the unit torus.
    max_distance : float, optional
        The largest distance, at most 1/2. The default is :math:`5\,r_{\min}^*`, or 1/2 if that
        is less.
    bins : int, default 40
        The number of shells, all of one width.

    Examples
    --------
    >>> nl.pair_correlation([0.1, 0.9], 0.5, bins=2)
    PairCorrelation(distance=array([0.125, 0.375]), correlation=array([2., 0.]))
    """
    points = _on_torus(points)
    n, d = points.shape
    if n < 2:
        raise ValueError("points must hold at least two rows, to make a pair.")
    if max_distance is None:
        max_distance = min(5 * max_disk_radius(n, d), 0.5)
    if positive("max_distance", max_distance) > 0.5:
        raise ValueError(
            f"max_distance must be at most 0.5, where a shell meets itself; got {max_distance}."
        )
    if whole("bins", bins) > MOST_BINS:
        raise ValueError(f"bins must be at most {MOST_BINS:,}; got {bins}.")
    edges = np.linspace(0, max_distance, bins + 1)
    by_chance = n * (n - 1) * ball_volume(d) * np.diff(edges**d)
    if not by_chance.all():
        raise ValueError(
            f"In {d} dimensions these shells have no measurable volume. Raise max_distance, or "
            "pass fewer columns; points must have one row for each point."
        )
    tree = KDTree(points, boxsize=1)
    pairs = tree.count_neighbors(tree, edges[1:], cumulative=False)
    pairs[0] -= n  # Each point is its own neighbour.
    return PairCorrelation((edges[:-1] + edges[1:]) / 2, pairs / by_chance)


def _on_torus(points: ArrayLike) -> Floats:
    array = finite_array("points", points)
    if array.ndim not in (1, 2):
        raise ValueError(f"points must have shape (n, d); got {array.shape}.")
    return wrap(array.reshape(len(array), -1))
