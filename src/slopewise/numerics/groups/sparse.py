"""A model's matrix, in which a category costs one value for each row, whatever its levels."""

from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import NO_PLACES, Codes, Floats, Integers, of_rows
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.moments import Moments, centre
from slopewise.numerics.groups.codes import Codebook
from slopewise.numerics.groups.sums import CodedRows, moments_by_group
from slopewise.numerics.kernels.runner import helper, kernel

# Summing a cell of the categories costs as much as this many of its rows.
_ROWS_FOR_A_CELL = 200
_DENSE_VALUES = 2**22


class Matrix(NamedTuple):
    """``high + low`` has a column for each row of the data, and the response as its last row."""

    high: Floats
    low: Floats
    """Empty if doubles hold every value."""

    places: Codes = NO_PLACES
    """The column of the model, from 0, that each value is in. The others are 0 in that row of the
    data. Empty if ``high`` has a row for every column."""

    def take(self, rows: slice | Integers) -> "Matrix":
        return Matrix._make(of_rows(part, rows) for part in self)

    def with_response(self, values: float | Floats) -> "Matrix":
        high, low = self.high.copy(), self.low.copy()
        high[-1], low[-1:] = values, 0.0
        return Matrix(high, low, self.places)

    def dense(self, columns: int) -> "Matrix":
        """With a row for each of these many columns, of which the response is one."""
        if len(self.high) == columns:
            return Matrix(self.high, self.low)
        high = np.zeros((columns, self.high.shape[1]))
        low = np.zeros(high.shape) if self.low.size else self.low
        for values, spread in (self.high, high), (self.low, low):
            if values.size:
                np.put_along_axis(spread, self.places, values, axis=0)
        return Matrix(high, low)


def moments_of_matrix(matrix: Matrix, weights: Floats, columns: int) -> Moments | None:
    """What ``moments_of`` gives for the dense matrix.

    Rows whose values have the same places make a cell. Each cell is summed in its own few columns,
    and its Moments are then spread over the model's.
    """
    slots, rows = matrix.high.shape
    if slots == columns or not rows:
        return moments_of(*matrix.dense(columns)[:2], weights)
    codes, firsts = _cells(matrix.places, columns)
    if (len(firsts) * _ROWS_FOR_A_CELL + rows) * slots**2 > rows * columns**2:
        return _moments_in_pieces(matrix, weights, columns)
    cells = moments_by_group(CodedRows(codes, matrix.high, matrix.low, weights), range(len(firsts)))
    if cells.n_dropped.any() or np.isnan(cells.total_weight).any():
        return None
    places, total = matrix.places[:, firsts].T.copy(), Moments.empty(columns)
    _spread(cells.sums, places, int(cells.total_weight.argmax()), total.sums)
    total.tallies[0] = cells.tallies.sum(axis=0)
    is_everywhere = np.bincount(places.ravel(), minlength=columns) == len(places)
    for side, (extreme, start) in enumerate([(np.minimum, np.inf), (np.maximum, -np.inf)]):
        total.limits[0, side] = np.where(is_everywhere, start, 0.0)
        extreme.at(total.limits[0, side], places, cells.limits[:, side])
    return total


def _cells(places: Codes, columns: int) -> tuple[Codes, Integers]:
    """The cell of each row, and the first row of each cell."""
    codes, firsts = np.zeros(places.shape[1], np.int32), np.zeros(1, np.int64)
    for slot in places:
        if (slot != slot[0]).any():
            codes, firsts = Codebook().encode(codes * np.int64(columns) + slot)
    return codes, firsts


def _moments_in_pieces(matrix: Matrix, weights: Floats, columns: int) -> Moments | None:
    total, step = None, _DENSE_VALUES // columns
    for start in range(0, matrix.high.shape[1], step):
        rows = slice(start, start + step)
        part = moments_of(*matrix.take(rows).dense(columns)[:2], weights[rows])
        if part is None:
            return None
        total = part if total is None else total.merge(part)
    return total


@kernel(lambda cells, places, _, sums: 6 * cells.size + 0.3 * sums.size, compiling=2.0)
def _spread(cells: Floats, places: Codes, anchor: int, sums: Floats) -> None:
    """Sum the cells about the origins of the heaviest, ``anchor``, so that nothing cancels.

    About those, a cell's means differ from 0 only in its own columns and in the anchor's.
    """
    slots = places.shape[1]
    for slot in range(slots):
        dd.put(sums, 0, places[anchor, slot] + 1, 0, dd.get(cells, anchor, slot + 1, 0))
    columns, means = np.zeros(2 * slots + 1, np.int64), np.empty((1, 2, 1, 2 * slots + 1))
    dd.put(means, 0, 0, 0, dd.ONE)
    for cell in range(len(cells)):
        count = 1
        for slot in range(slots):
            own, other = places[cell, slot] + 1, places[anchor, slot] + 1
            shift = dd.subtract(dd.get(cells, cell, slot + 1, 0), dd.get(sums, 0, own, 0))
            dd.put(means, 0, 0, count, dd.add(shift, dd.get(cells, cell, 0, slot + 1)))
            columns[count], count = own, count + 1
            if own != other:
                dd.put(means, 0, 0, count, dd.subtract(dd.ZERO, dd.get(sums, 0, other, 0)))
                columns[count], count = other, count + 1
            for later in range(slot, slots):
                within = dd.get(cells, cell, slot + 1, later + 1)
                _increase(sums, own, places[cell, later] + 1, within)
        for a in range(count):
            pull = dd.multiply(dd.get(cells, cell, 0, 0), dd.get(means, 0, 0, a))
            for b in range(a, count):
                _increase(sums, columns[a], columns[b], dd.multiply(pull, dd.get(means, 0, 0, b)))
    centre(sums, 0)


@helper
def _increase(sums: Floats, a: int, b: int, value: dd.Pair) -> None:
    i, j = min(a, b), max(a, b)
    dd.put(sums, 0, i, j, dd.add(dd.get(sums, 0, i, j), value))
