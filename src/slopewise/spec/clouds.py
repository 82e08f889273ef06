"""One measure of the rows against another, as points or, for many rows, as counts on a grid.

Both are reduced batch by batch, so the rows may be in files larger than memory or on a cluster.
"""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.binning import MOST_POINTS, Range, cell_counts, occupied_cells, widened
from slopewise.numerics.exact.moments import Moments
from slopewise.spec.block import Block
from slopewise.spec.dataset import Dataset

Measures = Callable[[Block], Callable[[str], Floats]]
"""From some rows to the function that gives each of their measures by its name."""


class Cloud(NamedTuple):
    """Rows whose measures are undefined, as at leverage 1, are left out."""

    rows: Integers
    """The rows given as points: all, or beside ``counts`` only those singled out."""

    x: Floats
    y: Floats
    weights: Floats
    x_range: Range
    y_range: Range
    counts: Integers | None = None
    logs: tuple[bool, bool] = (False, False)
    """Whether x, and y, belong on a logarithmic axis, along which the cells are then even."""

    def exponentiated(self, logs: tuple[bool, bool]) -> "Cloud":
        """The cloud in the data's units, given which of x and y are their natural logarithms."""
        (x, x_range), (y, y_range) = (
            (np.exp(values), (math.exp(ends[0]), math.exp(ends[1]))) if is_log else (values, ends)
            for values, ends, is_log in zip((self.x, self.y), self[4:6], logs, strict=True)
        )
        return Cloud(self.rows, x, y, self.weights, x_range, y_range, self.counts, logs)

    def cells(self) -> tuple[Floats, Floats, Floats]:
        """The x, the y and the count of each cell that has rows."""
        assert self.counts is not None
        *shares, counts = occupied_cells(self.counts, (0, 1), (0, 1))
        x, y = (
            low * (high / low) ** share if is_log else low + (high - low) * share
            for share, (low, high), is_log in zip(shares, self[4:6], self.logs, strict=True)
        )
        return x, y, counts


def clouds(
    dataset: Dataset,
    n: int,
    measures: Measures,
    pairs: Sequence[tuple[str, str]],
    singled_out: Sequence[int] = (),
    expected: Moments | None = None,
    width: int = 0,
) -> list[Cloud]:
    """One pass for the points and the ranges, and for many rows a second for the counts."""
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    is_dense = n > MOST_POINTS

    def summarise(block: Block) -> tuple[Floats, Floats]:
        columns = [*map(measures(block), names), block.row_weights, block.positions]
        kept = np.flatnonzero(np.isin(block.positions, singled_out)) if is_dense else slice(None)
        least = [np.fmin.reduce(column, initial=math.inf) for column in columns[:-2]]
        greatest = [np.fmax.reduce(column, initial=-math.inf) for column in columns[:-2]]
        return np.array([column[kept] for column in columns]), np.array([least, greatest])

    def merge(left: tuple[Floats, Floats], right: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        limits = [np.minimum(left[1][0], right[1][0]), np.maximum(left[1][1], right[1][1])]
        return np.hstack([left[0], right[0]]), np.array(limits)

    (*values, weights, rows), limits = dataset.reduce(summarise, merge, expected, width)
    ranges = {name: widened(*limits[:, j].tolist()) for j, name in enumerate(names)}
    counts: Sequence[Integers | None] = [None] * len(pairs)
    if is_dense:
        count = functools.partial(_counts, measures, pairs, ranges)
        counts = list(dataset.reduce(count, operator.add, expected, width))
    found = []
    for pair, cells in zip(pairs, counts, strict=True):
        x, y = (values[names.index(name)] for name in pair)
        kept = ~np.isnan(x + y)
        points = rows[kept].astype(np.int64), x[kept], y[kept], weights[kept]
        found.append(Cloud(*points, ranges[pair[0]], ranges[pair[1]], cells))
    return found


def _counts(
    measures: Measures, pairs: Sequence[tuple[str, str]], ranges: dict[str, Range], block: Block
) -> Integers:
    measure, grids = measures(block), []
    for across, up in pairs:
        x, y = measure(across), measure(up)
        if (undefined := np.isnan(y)).any():
            x, y = x[~undefined], y[~undefined]
        grids.append(cell_counts(x, y, ranges[across], ranges[up]))
    return np.array(grids)
