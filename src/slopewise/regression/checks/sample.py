"""A sample of the fitted rows that is drawn by their values, so that their order cannot matter."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slopewise.numerics.arrays import Codes, Floats, Integers
from slopewise.regression.model.absorbed import Widest
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import Residuals

SIZE = 2000
_ROWS_FOR_A_COEFFICIENT = 5


class Sample(NamedTuple):
    """All the rows, if they are few. Each field has the rows as its last axis."""

    priority: NDArray[np.uint64]
    """Rows are in the order of this, which looks random."""
    positions: Integers
    matrix: Floats
    """The model's columns but those of an absorbed category, and then its response."""
    levels: Codes
    """The level of that category, or else 0."""
    variables: Floats
    """The data's columns that the model's terms are made of."""
    residuals: Floats
    weights: Floats

    @staticmethod
    def of(model: Model, rows: Residuals) -> "Sample":
        block = rows.block
        priority = _priorities(np.vstack([block.high, *block.matrix.places, rows.weights]))
        picked = np.arange(rows.size)
        if (share := size_for(model) / model.n) < 1:
            picked = np.flatnonzero(priority < np.uint64(share * 2.0**64))
        names = model.spec.variables
        variables = np.array([rows.column(name) for name in names]).reshape(len(names), rows.size)
        levels, matrix = np.zeros(len(picked), np.int32), block.matrix.take(picked)
        if (widest := Widest.of(model.spec)) is None:
            matrix = matrix.dense(model.moments.columns)
            levels = levels if rows.levels is None else rows.levels[picked]
        else:
            levels, matrix = widest.split(matrix)
        return Sample(
            priority[picked],
            rows.positions[picked],
            matrix.high,
            levels,
            variables[:, picked],
            rows.raw[picked],
            rows.weights[picked],
        )._in_order()

    def merge(self, other: "Sample") -> "Sample":
        pairs: list[Any] = [*zip(self, other, strict=True)]
        return Sample._make(np.concatenate(pair, axis=-1) for pair in pairs)._in_order()

    @property
    def size(self) -> int:
        return len(self.positions)

    def take(self, rows: NDArray[Any]) -> "Sample":
        return Sample._make(field[..., rows] for field in self)

    def _in_order(self) -> "Sample":
        return self.take(np.argsort(self.priority, kind="stable"))


def size_for(model: Model) -> int:
    return max(SIZE, _ROWS_FOR_A_COEFFICIENT * model.p)


def _priorities(values: Floats) -> NDArray[np.uint64]:
    """A hash of each row's values, and of how many rows like it have come before."""
    hashes = np.zeros(values.shape[1], np.uint64)
    for column in values + 0.0:
        hashes = _mixed(hashes + column.view(np.uint64))
    ordered = np.sort(hashes)
    if (is_repeat := ordered[1:] == ordered[:-1]).any():
        places = np.arange(len(hashes))
        firsts = np.maximum.accumulate(np.where(np.append(False, is_repeat), 0, places))
        hashes[np.argsort(hashes)] += (places - firsts).astype(np.uint64)
    return _mixed(hashes)


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
