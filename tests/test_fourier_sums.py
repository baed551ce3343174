import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nyqlab._fourier import Grid, Line, Scattered, plan

BOXES = [(0,), (1,), (24,), (700,), (0, 3), (3, 0), (6, 6), (1, 90), (40, 1), (2, 3, 4), (1,) * 5]


def direct_table(points, highest):
    frequencies = np.array(list(itertools.product(*(range(-k, k + 1) for k in highest))))
    return np.exp(2j * np.pi * points @ frequencies.T)


@pytest.mark.parametrize("highest", BOXES)
def test_sums_and_series_match_the_direct_table(highest):
    rng = np.random.default_rng(0)
    points, weights = rng.uniform(-1, 2, (150, len(highest))), rng.normal(size=150)
    table = direct_table(points, highest)
    sums = plan(points, highest).sums(weights)
    assert sums.shape == tuple(2 * k + 1 for k in highest)
    assert_allclose(sums.ravel(), weights @ table.conj(), atol=1e-10)
    coefficients = rng.normal(size=sums.shape) + 1j * rng.normal(size=sums.shape)
    series = plan(points, highest).series(coefficients)
    assert_allclose(series, (table @ coefficients.ravel()).real, atol=1e-9)


def grid_with_holes(rng):
    grid = np.array(list(itertools.product(rng.random(40), rng.random(35))))
    return grid[rng.integers(len(grid), size=1200)]


@pytest.mark.parametrize(
    ("way", "highest", "draw"),
    [
        (Line, (64,), lambda rng: rng.uniform(-1, 2, (5000, 1))),
        (Line, (900,), lambda rng: rng.random((1009, 1))),
        (Line, (500,), lambda rng: np.arange(1000)[:, None] / 1000),
        (Grid, (9, 5), grid_with_holes),
        (Scattered, (9, 5), lambda rng: rng.random((7000, 2))),
    ],
)
def test_each_plan_for_many_points_matches_the_direct_table(way, highest, draw):
    rng = np.random.default_rng(1)
    points = draw(rng)
    assert isinstance(plan(points, highest), way)
    table, weights = direct_table(points, highest), rng.normal(size=len(points))
    sums = plan(points, highest).sums(weights)
    assert_allclose(sums.ravel(), weights @ table.conj(), atol=2e-10)
    coefficients = rng.normal(size=sums.shape) + 1j * rng.normal(size=sums.shape)
    series = plan(points, highest).series(coefficients)
    assert_allclose(series, (table @ coefficients.ravel()).real, atol=2e-10)
