"""Counts of points in the cells of a grid. Counts over the same limits merge by addition."""

import numpy as np

from slopewise.numerics.arrays import Floats, Integers

# More points than this hide one another, and are better counted.
MOST_POINTS = 5000
COLUMNS, ROWS = 160, 110

Range = tuple[float, float]


def cell_counts(x: Floats, y: Floats, x_range: Range, y_range: Range) -> Integers:
    """``[row, column]``, from the least y and x. The points must be finite and within range.

    >>> counts = cell_counts(np.array([0.0, 1, 1]), np.array([0.0, 5, 5]), (0, 1), (0, 5))
    >>> counts[[0, -1], [0, -1]]
    array([1, 2])
    """
    cells = _cells(y, y_range, ROWS) * COLUMNS + _cells(x, x_range, COLUMNS)
    return np.bincount(cells, minlength=ROWS * COLUMNS).reshape(ROWS, COLUMNS)


def occupied_cells(counts: Integers, x_range: Range, y_range: Range) -> Floats:
    """The x and y of the centre of each cell that holds a point, and its count."""
    up, across = np.nonzero(counts)
    x = np.interp(across + 0.5, (0, COLUMNS), x_range)
    return np.array([x, np.interp(up + 0.5, (0, ROWS), y_range), counts[up, across]])


def range_of(values: Floats) -> Range:
    """The least and the greatest, moved apart if they are the same."""
    return widened(float(values.min()), float(values.max()))


def spanning(a: Range, b: Range) -> Range:
    """The least range that holds both."""
    return min(a[0], b[0]), max(a[1], b[1])


def widened(least: float, greatest: float) -> Range:
    margin = 0.0 if least < greatest else abs(least) / 20 or 1.0
    return least - margin, greatest + margin


def _cells(values: Floats, limits: Range, count: int) -> Integers:
    positions = (values - limits[0]) * (count / (limits[1] - limits[0]))
    return np.clip(positions, 0, count - 1, out=positions).astype(np.int64)
