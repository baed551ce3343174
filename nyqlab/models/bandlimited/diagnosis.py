"""Say, in the user's own units, why a set of samples does not pin a fit down."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from nyqlab._arguments import Floats
from nyqlab.models.bandlimited.basis import Basis
from nyqlab.models.samples import has_pattern

_PROBES = 4096


def diagnose(
    times: Floats, period: Floats, resolution: Floats, basis: Basis, condition: float
) -> str:
    """Return the warning for an unstable fit. Times within ``resolution`` count as the same."""
    phases = times % period
    labels = np.column_stack(list(map(_label_distinct, phases.T, period, resolution)))
    distinct = np.count_nonzero(np.diff(labels[np.lexsort(labels.T)], axis=0).any(axis=1)) + 1
    cure = "Add samples or lower the bandwidth; what the samples leave open is set to zero."
    if distinct < basis.size:
        return (
            f"Too few samples: this bandwidth and period need at least {math.prod(basis.box):,} "
            f"distinct samples within a period, and X has {distinct:,}. {cure}"
        )
    for axis, count in enumerate(labels.max(axis=0) + 1):
        if count < basis.shape[axis]:
            return (
                f"Too few samples along axis {axis}: its bandwidth and period need at least "
                f"{basis.box[axis]:,} distinct values there, and X has {count:,}. {cure}"
            )
    size = f"{condition:,.0f}" if condition < 1e6 else "over a million"
    if condition == math.inf:
        size = "too large to measure"
    if len(period) == 1:
        gap = _widest_gap(times[:, 0], period[0], basis.highest[0])
    else:
        gap = _widest_hole(times, period, np.array(basis.highest))
    return (
        f"The fit is unstable (condition number {size}), so noise in y is magnified. {gap} "
        "Add samples there or lower the bandwidth."
    )


def diagnose_period(
    times: Floats, values: Floats, predicted: Floats, weights: Floats, period: Floats, unknowns: int
) -> str:
    """Return a warning if a record of several periods is missed by more than noise explains."""
    misses = (values - predicted) * np.sqrt(weights)
    spread = np.linalg.norm((values - np.average(values, weights=weights)) * np.sqrt(weights))
    share = np.linalg.norm(misses) / max(float(spread), 1e-6)
    distinct = np.unique(times, axis=0, return_index=True)[1]
    neighbourly = distinct[KDTree(times[distinct] / period, leafsize=1).indices]
    if share < 0.01 or not has_pattern(misses[neighbourly], unknowns=unknowns, least=0.05):
        return ""
    axis = np.argmax(np.ptp(times, axis=0) / period)
    return (
        f"The record, of length {np.ptp(times[:, axis]):.6g}, is longer than period="
        f"{period[axis]:.6g}, and the fit misses its own samples by {share:.0%}. Unless the signal "
        "repeats, make period longer than the record. If it does repeat, the miss is noise or "
        "lies above the bandwidth, and fitting to X % period stops this warning."
    )


def _label_distinct(phases: Floats, period: float, resolution: float) -> NDArray[np.intp]:
    """Number the distinct places round a circle from zero, and return each phase's number."""
    order = np.argsort(phases)
    is_new = np.diff(phases[order], prepend=phases[order[-1]] - period) > resolution
    labels = np.empty_like(order)
    labels[order] = np.cumsum(is_new) % max(1, int(is_new.sum()))
    return labels


def _widest_gap(times: Floats, period: float, highest: int) -> str:
    times = times[np.argsort(times % period)]
    gaps = np.diff(times % period, append=times[0] % period + period)
    start, width = times[gaps.argmax()], gaps.max()
    return (
        f"The widest gap runs from {_place(start, width)} to {_place(start + width, width)}; "
        f"gaps under {period / (2 * highest):.3g} are safe."
    )


def _widest_hole(times: Floats, period: Floats, highest: NDArray[np.intp]) -> str:
    """Find the probe farthest from any sample, counting distance in each axis's wavelengths."""
    corner = times.min(axis=0)
    scale = highest + 0.5
    probes = np.random.default_rng(0).random((_PROBES, len(period)))
    tree = KDTree((times - corner) / period * scale % scale, boxsize=scale)
    distances, _ = tree.query(probes * scale)
    centre = corner + probes[distances.argmax()] * period
    return f"The widest gap is near ({', '.join(map(_place, centre, period / scale))})."


def _place(position: float, scale: float) -> str:
    """Write a position with enough decimals to resolve ``scale``, however large it is."""
    return f"{position:.{max(0, 2 - math.floor(math.log10(scale)))}f}"
