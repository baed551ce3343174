"""Checks on arguments, with errors that name the argument and the cure."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Seed = int | np.integer | np.random.Generator | np.random.RandomState | None
# A share far below any real question, and far above where the sizes would overflow.
TINY = 1e-9


def positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    """Return ``value`` as a float, if it is a finite number above zero."""
    if isinstance(value, Real) and math.isfinite(value):
        number = float(value)
        if number > 0 or (or_zero and number == 0):
            return number
    wanted = "of zero or more" if or_zero else "above zero"
    raise ValueError(f"{name} must be a finite number {wanted}; got {value!r}.")


def whole(name: str, value: Any, *, least: int = 1) -> int:
    """Return ``value`` as an int, if it is a whole number of at least ``least``."""
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least:
        return int(value)
    raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}.")


def share(name: str, value: Any, least: float = TINY, most: float = 1 - TINY) -> float:
    """Return ``value`` as a float, if it is a share from ``least`` to ``most``."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if least <= number <= most:
            return number
        if number >= 1 and least <= number / 100 <= most:
            raise ValueError(f"{name} is a share, so for {number:g}% give {number / 100:g}.")
    raise ValueError(f"{name} must be a share from {least:g} to {most:.9g}; got {value!r}.")


def generator_from(name: str, seed: Any) -> np.random.Generator:
    """Return a generator for any kind of seed that NumPy or scikit-learn takes."""
    if isinstance(seed, np.random.RandomState):
        seed = seed.randint(2**31, size=4)
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be a whole number of zero or more, a NumPy generator or None; "
            f"got {seed!r}."
        ) from error


def finite_array(name: str, values: ArrayLike) -> Floats:
    """Return ``values`` as a float array, if it is not empty and all of it is finite."""
    try:
        array = np.asarray(values).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers.") from error
    if array.size == 0:
        raise ValueError(f"{name} is empty; give it at least one value.")
    if np.ma.is_masked(values) or not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN, infinite or masked values; remove or fill them.")
    return array


def per_axis(name: str, value: ArrayLike, dimensions: int) -> list[float]:
    """Return a number above zero for each axis, from one for them all or one for each."""
    if np.isscalar(value):
        return [positive(name, value)] * dimensions
    array = finite_array(name, value)
    if array.shape not in ((), (1,), (dimensions,)) or array.min() <= 0:
        raise ValueError(
            f"{name} must be a number above zero, or one for each of X's {dimensions} column(s); "
            f"got {value!r}."
        )
    return np.full(dimensions, array).tolist()
