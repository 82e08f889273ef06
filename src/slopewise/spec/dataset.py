"""The rows of one model: a table, a design and weights, read as blocks of complete rows."""

from typing import Any, NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import NO_VECTOR, Floats, Integers
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.moments import DROPPED, Moments
from slopewise.sources.batch import Batch, Reducer
from slopewise.sources.column import Clock
from slopewise.sources.source import ExtendedTable, Source, Table
from slopewise.spec.spec import Design
from slopewise.spec.weights import InverseX


class Block(NamedTuple):
    """The complete rows of a batch, as kernels take them."""

    high: Floats
    low: Floats
    weights: Floats
    """Empty without weights."""

    kept: Integers | None
    """The positions of these rows in the batch, or None if they are all of it."""


class Summary(NamedTuple):
    """What the first pass learns."""

    moments: Moments
    precision: list[float]
    clocks: list[Clock | None]
    """One for each column of numbers in the table."""

    def merge(self, other: "Summary") -> "Summary":
        # A column of whole numbers may turn to decimals in a later batch.
        precision = list(map(max, self.precision, other.precision))
        clocks = self.clocks if self.moments.n.any() else other.clocks
        return Summary(self.moments.merge(other.moments), precision, clocks)


class Dataset(NamedTuple):
    source: Source
    table: Table
    design: Design
    weights: int | InverseX | None = None
    """The position of the weights among the table's numbers, or their rule."""

    left_out: tuple[int, ...] = ()
    """Rows to treat as missing, to see what the fit would be without them."""

    @property
    def weights_name(self) -> str | None:
        if isinstance(self.weights, int):
            return self.table.numbers[self.weights]
        return None if self.weights is None else str(self.weights)

    def summary(self) -> Summary:
        """Make the first pass."""
        return self.table.reduce(Reducer(self.summarise, Summary.merge))

    def summarise(self, batch: Batch) -> Summary:
        clocks = [column.clock for column in batch.numbers]
        return Summary(self.read(batch)[1], self.design.precision(batch), clocks)

    def read(self, batch: Batch) -> tuple[Block, Moments]:
        """The complete rows of a batch, and their Moments."""
        block = self.unchecked(batch)
        moments = moments_of(block.high, block.low, block.weights)
        if moments is None:
            block = self.complete(block, batch)
            moments = moments_of(block.high, block.low, block.weights)
            assert moments is not None
            moments.tallies[0, DROPPED] = batch.size - block.high.shape[1]
        return block, moments

    def unchecked(self, batch: Batch) -> Block:
        """Every row of a batch, with NaN where a value is missing."""
        if self.weights is None:
            weights = NO_VECTOR
        elif isinstance(self.weights, int):
            weights = batch.numbers[self.weights].floats()
        else:
            weights = self.weights.weights(batch)
        high, low = self.design.matrix(batch)
        for row in self.left_out:
            if 0 <= row - batch.first_row < batch.size:
                high[-1, row - batch.first_row] = np.nan
        return Block(high, low, weights, None)

    def complete(self, block: Block, batch: Batch) -> Block:
        """Drop rows with a missing value or no weight. Refuse infinity and negative weights."""
        high, low, weights, _ = block
        usable = np.isfinite(high).all(axis=0)
        if weights.size:
            usable &= (weights > 0) & (weights < np.inf)
        if usable.all():
            return block
        self._refuse_impossible(block, batch, np.flatnonzero(~usable))
        kept = np.flatnonzero(usable)
        return Block(
            high.take(kept, axis=1),
            low.take(kept, axis=1) if low.size else low,
            weights[kept] if weights.size else weights,
            kept,
        )

    def _refuse_impossible(self, block: Block, batch: Batch, rows: Integers) -> None:
        def place(i: int) -> str:
            return batch.place(batch.first_row + int(rows[i]))

        given = np.array([column.take(rows).floats() for column in batch.numbers])
        for i, j in np.argwhere(np.isinf(given).T)[:1]:
            raise infinite_value(self.table.numbers[j], place(i))
        weights = block.weights[rows] if block.weights.size else np.ones(len(rows))
        for i in np.flatnonzero(weights < 0)[:1]:
            raise SlopewiseError(
                f"{self.weights_name!r} has the negative weight {weights[i]:g} in {place(i)}. "
                "A weight is 1/variance; give 0 to leave a row out."
            )
        for i, j in np.argwhere((np.isinf(block.high[:, rows]) & (weights > 0)).T)[:1]:
            values = zip(self.table.numbers, given[:, i], strict=True)
            raise SlopewiseError(
                f"{(*self.design.terms, self.design.response)[j]!r} is undefined or infinite in "
                f"{place(i)}, where {', '.join(f'{name} = {value:g}' for name, value in values)}. "
                "Correct that row, or use another transformation."
            )


def infinite_value(name: str, place: str) -> SlopewiseError:
    return SlopewiseError(
        f"{name!r} has an infinite value in {place}. "
        "Correct it, or make it missing to drop the row."
    )


def select_weighted(
    source: Source, numbers: list[str], labels: list[str], weights: Any
) -> tuple[Table, int | InverseX | None]:
    """Select columns along with ``weights``, which are a column's name, values, a rule or None."""
    if weights is None or isinstance(weights, InverseX):
        return source.select(numbers, labels), weights
    if isinstance(weights, str):
        return source.select([*numbers, weights], labels), len(numbers)
    table = ExtendedTable(
        source.select(numbers, labels), "weights", source.column_beside("weights", weights)
    )
    return table, len(numbers)
