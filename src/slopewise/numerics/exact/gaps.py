"""Each column's sums over the rows that each other column has.

Products with a matrix of 0 and 1 would give them. Where few values are missing, taking just those
rows out of the totals is several times as fast.
"""

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.kernels.runner import helper, kernel

# Rows handled at a time, so that they stay in the cache.
_TILE = 256


def close_gaps(values: Floats) -> tuple[Floats, ...]:
    """Replace NaN by 0 in ``values``, whose rows are the data's columns, and give four matrices.

    Their entries [i, j] are the count, the sum and the sum of squares of column i where column j
    is present; and that sum of squares before anything was taken out of it.
    """
    columns = len(values)
    found = np.zeros((4, columns, columns))
    _close_gaps(values, np.empty((_TILE, columns)), np.empty((2, 3, columns)), found)
    return tuple(found.transpose(0, 2, 1))


@kernel(lambda values, *_: values.size * (2 + len(values) / 10) + 3 * len(values) ** 2)
def _close_gaps(values: Floats, tile: Floats, work: Floats, found: Floats) -> None:
    columns, rows = values.shape
    whole, part = work[0], work[1]
    chosen = np.empty(_TILE, np.int64)
    for start in range(0, rows, _TILE):
        size = min(_TILE, rows - start)
        for i in range(columns):
            column = values[i, start : start + size]
            for row in range(size):
                value = tile[row, i] = column[row]
                column[row] = 0.0 if np.isnan(value) else value
        _sum_rows(tile, np.arange(size), whole)
        for j in range(columns):
            # Visit whichever are fewer: the rows that lack column j, or those that have it.
            count = _choose(tile[:size, j], True, chosen)
            subtracts = 2 * count <= size
            if not subtracts:
                count = _choose(tile[:size, j], False, chosen)
            _sum_rows(tile, chosen[:count], part)
            for k in range(3):
                for i in range(columns):
                    found[k, j, i] += whole[k, i] - part[k, i] if subtracts else part[k, i]
            for i in range(columns):
                found[3, j, i] += whole[2, i] if subtracts else part[2, i]


@helper
def _choose(values: Floats, missing: bool, chosen: Integers) -> int:
    count = 0
    for row in range(len(values)):
        chosen[count] = row
        count += int(np.isnan(values[row]) == missing)
    return count


@helper
def _sum_rows(tile: Floats, rows: Integers, totals: Floats) -> None:
    counts, sums, squares = totals[0], totals[1], totals[2]
    totals.fill(0.0)
    for row in rows:
        for i in range(tile.shape[1]):
            is_missing = np.isnan(tile[row, i])
            value = 0.0 if is_missing else tile[row, i]
            counts[i] += 0.0 if is_missing else 1.0
            sums[i] += value
            squares[i] += value * value
