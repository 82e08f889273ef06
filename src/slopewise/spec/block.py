"""Block: some rows of a model, as kernels take them, and the way back to where they came from."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.numerics.arrays import Floats, Integers, of_rows
from slopewise.numerics.groups.sparse import Matrix
from slopewise.sources.batch import Batch, batch_rows
from slopewise.sources.cells.series import as_series
from slopewise.spec.formulas.expressions import columns_in
from slopewise.spec.spec import Spec

LINE = ""
"""The name that a file's lines have among its columns, and that no column can have."""


class Block(NamedTuple):
    """Rows of a batch, as kernels take them: see ``model_matrix``."""

    matrix: Matrix
    weights: Floats
    """Empty without weights."""

    batch: Batch
    kept: Integers | None = None
    """The positions of these rows in the batch, or None if they are all of it."""

    @property
    def high(self) -> Floats:
        return self.matrix.high

    @property
    def low(self) -> Floats:
        return self.matrix.low

    @property
    def size(self) -> int:
        return int(self.high.shape[1])

    @property
    def positions(self) -> Integers:
        """Where these rows stand among all the data rows of the source."""
        return self.batch.first_row + (np.arange(self.size) if self.kept is None else self.kept)

    @property
    def row_weights(self) -> Floats:
        """The weight of each row, which is 1 if the model has none."""
        return self.weights if self.weights.size else np.ones(self.size)

    def take(self, rows: slice | Integers) -> "Block":
        kept = np.arange(self.size) if self.kept is None else self.kept
        return Block(self.matrix.take(rows), of_rows(self.weights, rows), self.batch, kept[rows])

    def pieces(self, width: int) -> list["Block"]:
        """The same rows, so few at a time that ``width`` values for each still make a batch."""
        if width <= len(self.high) + 1 or self.size <= (step := batch_rows(width)):
            return [self]
        return [self.take(slice(start, start + step)) for start in range(0, self.size, step)]

    def as_read(self, spec: Spec, picked: slice | Integers = slice(None)) -> list[pl.Series]:
        """Some of these rows as their user knows them: the model's variables, and a file's line."""
        batch, rows = self.batch, self.positions[picked] - self.batch.first_row
        columns = [
            batch.labels[name].gather(rows)
            if name in spec.levels
            else as_series(name, batch.numbers[name].take(rows))
            for name in dict.fromkeys(
                [*columns_in(spec.outcome), *spec.variables, *spec.categories]
            )
        ]
        lines = batch.place.lines(rows + batch.first_row)
        return columns if lines is None else [pl.Series(LINE, lines), *columns]

    def labels(self, name: str) -> pl.Series:
        """One of the batch's columns of labels, in these rows."""
        labels = self.batch.labels[name]
        return labels if self.kept is None else labels.gather(self.kept)

    def of_rows(self, values: NDArray[Any]) -> NDArray[Any]:
        """The values, of one for each row of the batch, that belong to these rows."""
        return values if self.kept is None else values[self.kept]
