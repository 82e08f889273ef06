import numpy as np
import pytest

from slopewise.numerics.arrays import NO_MATRIX, NO_VECTOR
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.groups import sparse
from slopewise.numerics.groups.sparse import Matrix, moments_of_matrix
from tests.support import at_both_speeds

COLUMNS = 15


def crossed(n=600):
    """A time, a constant, a category, and the time within the levels of another."""
    random = np.random.default_rng(0)
    time, ones = 1.75e9 + random.normal(size=n), np.ones(n)
    g, h = random.integers(-1, 6, (2, n))
    high = np.array([time, 0.1 * ones, g >= 0, time * (h >= 0), random.normal(size=n)])
    places = np.array([0 * ones, ones, 2 + g.clip(0), 8 + h.clip(0), 14 * ones], np.int32)
    return Matrix(high, NO_MATRIX, places), 1 + 1e15 * (g == 2)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("rows_for_a_cell", [0, 10**6])
def test_the_moments_are_those_of_the_dense_matrix(is_weighted, rows_for_a_cell, monkeypatch):
    monkeypatch.setattr(sparse, "_ROWS_FOR_A_CELL", rows_for_a_cell)
    monkeypatch.setattr(sparse, "_DENSE_VALUES", 250 * COLUMNS)
    matrix, weights = crossed()
    weights = weights if is_weighted else NO_VECTOR
    found, compiled = at_both_speeds(
        monkeypatch, lambda: moments_of_matrix(matrix, weights, COLUMNS)
    )
    assert all(map(np.array_equal, found, compiled))
    expected = moments_of(matrix.dense(COLUMNS).high, NO_MATRIX, weights)
    assert np.array_equal(found.limits, expected.limits)
    assert np.allclose(found.tallies, expected.tallies, rtol=1e-13)
    assert found.product(2, 2) == 0
    for i in range(1, COLUMNS + 1):
        assert abs(found.exact_mean(i) - expected.exact_mean(i)) <= 1e-29 * found.greatest[0, i - 1]
        for j in range(i, COLUMNS + 1):
            scale = np.sqrt(expected.product(i, i) * expected.product(j, j)).item()
            assert abs(found.exact_product(i, j) - expected.exact_product(i, j)) <= 1e-28 * scale


def test_a_row_that_is_not_clean_is_left_to_the_caller(monkeypatch):
    monkeypatch.setattr(sparse, "_ROWS_FOR_A_CELL", 0)
    for value in np.nan, np.inf:
        matrix, _ = crossed()
        matrix.high[0, 3] = value
        assert moments_of_matrix(matrix, NO_VECTOR, COLUMNS) is None
