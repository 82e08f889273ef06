"""The rows of one model: a table and a Spec, read as blocks of complete rows."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import NO_MATRIX, NO_VECTOR, Booleans, Floats, Integers, first_true
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.limits import is_impossible, is_usable
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.groups.sparse import Matrix, moments_of_matrix
from slopewise.sources.batch import Batch, Reducer
from slopewise.sources.cells.series import as_series
from slopewise.sources.column import Column
from slopewise.sources.engines.progress import with_progress
from slopewise.sources.engines.threads import in_threads
from slopewise.sources.frames.convert import to_column
from slopewise.sources.labels import are_blank
from slopewise.sources.memory_tables import MemoryTable
from slopewise.sources.source import Table
from slopewise.spec.block import Block
from slopewise.spec.matrices import model_matrix, stored_precision
from slopewise.spec.selection import Selection, data_has_changed
from slopewise.spec.spec import Spec
from slopewise.spec.weights import weights_by

Output = TypeVar("Output")

_WORTH_NOT_COPYING = 2000  # rows
_MOST_VALUES_HELD = 2**22


@dataclass(frozen=True, eq=False)
class Dataset:
    spec: Spec
    table: Table
    selection: Selection | None = None
    """The way back to the source's other columns. A pickle keeps it only if the source is files."""

    left_out: tuple[int, ...] = ()
    """The positions of rows to treat as missing, in order."""

    def __getstate__(self) -> dict[str, Any]:
        is_portable = self.selection is not None and self.selection.source.is_portable
        return vars(self) if is_portable else vars(self) | {"selection": None}

    def __deepcopy__(self, memo: object) -> "Dataset":
        """Nothing in it changes, and sharing it keeps a temporary file for as long as any copy."""
        return self

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that it reads, which no output may replace."""
        return () if self.selection is None else self.selection.source.paths

    def matrix(self, batch: Batch) -> Matrix:
        return model_matrix(self.spec, batch)

    def weights(self, batch: Batch) -> Floats:
        weights = self.spec.weights
        if weights is None:
            return NO_VECTOR
        if isinstance(weights, str):
            return batch.numbers[weights].floats()
        return weights_by(weights, batch, self.spec.variables[0])

    def precision(self, batch: Batch) -> list[float]:
        return stored_precision(self.spec, batch)

    def moments(self) -> Moments:
        return self.first_pass()[0]

    def first_pass(self) -> tuple[Moments, Mapping[str, int]]:
        """The Moments, and the number of missing values in each column that has any."""
        return self.table.reduce(Reducer(self._summary_of, _merged_summaries))

    def reduce(
        self,
        summarise: Callable[[Block], Output],
        merge: Callable[[Output, Output], Output],
        expected: Moments | None = None,
        width: int = 0,
    ) -> Output:
        """Summarise the complete rows wherever they are: in memory, in files or on a cluster.

        Rows that may have changed since an earlier pass must still have the ``expected`` Moments.
        A summary that makes ``width`` values of each row gets few enough rows at a time.
        """

        def in_pieces(block: Block) -> Output:
            return functools.reduce(merge, map(summarise, block.pieces(width)))

        def merge_both(
            left: tuple[Output, Moments | None], right: tuple[Output, Moments | None]
        ) -> tuple[Output, Moments | None]:
            return merge(left[0], right[0]), _merged(left[1], right[1])

        visit = functools.partial(self._visit, in_pieces, expected is not None)
        summary, moments = self.table.reduce(Reducer(visit, merge_both))
        _require_unchanged(expected, moments)
        return summary

    def map(
        self, function: Callable[[Block], Output], expected: Moments | None = None
    ) -> Iterator[Output]:
        """A result for the complete rows of each batch, in order, on this machine."""
        visit, total = functools.partial(self._visit, function, expected is not None), None
        batches = with_progress(self.table.batches(), self.table.expected_rows)
        for result, moments in in_threads(visit, batches):
            total = _merged(total, moments)
            yield result
        _require_unchanged(expected, total)

    def held(self, expected: Moments) -> "Dataset":
        """The same rows for one job of many passes: read and checked once, if they fit."""
        table, rows = self.table, (expected.n + expected.n_dropped).item()
        is_too_many = rows * len(table.numbers + table.labels) > _MOST_VALUES_HELD
        if table.is_small or is_too_many or not (table.is_local and table.is_ordered):
            return self
        in_memory = MemoryTable(table.numbers, table.labels, table.whole())
        in_memory.is_fixed = True
        held = replace(self, table=in_memory)
        _require_unchanged(expected, held.moments())
        return held

    def gathered(self) -> Block:
        """All the complete rows, in memory."""
        return self._complete(self.unchecked(self.table.whole()))

    def in_place(self, batch: Batch) -> list[Floats] | None:
        """The batch's own columns, if they are the matrix as they stand, and are long."""
        spec = self.spec
        if batch.size < _WORTH_NOT_COPYING or spec.plain_terms is None or spec.is_transformed:
            return None
        columns = [batch.numbers[name] for name in (*spec.plain_terms, str(spec.outcome))]
        is_plain = all(c.values.dtype == np.float64 and c.missing is None for c in columns)
        is_whole = not (self.left_out or any(are_blank(batch.labels[k]).any() for k in spec.keys))
        return [column.values for column in columns] if is_plain and is_whole else None

    def unchecked(self, batch: Batch) -> Block:
        """Every row of a batch, with NaN where a value is missing."""
        batch = batch.masked(self.left_out) if self.left_out else batch
        weights, matrix = self.weights(batch), self.matrix(batch)
        for name in self.spec.keys:
            matrix.high[-1, np.flatnonzero(are_blank(batch.labels[name]))] = np.nan
        return Block(matrix, weights, batch)

    def column_beside(self, role: str, given: Any) -> Column:
        """A further column for these rows, such as an order: one of the source's, or values."""
        selection = self.selection
        if not isinstance(given, str):
            if selection is not None and not selection.source.is_portable:
                # Values that were taken from a frame since sorted would pair with the wrong rows.
                selection.source.require_aligned(role, given)
                selection.reread(self.table)
            return to_column(given, role)
        if given in self.table.numbers:
            return self.table.whole().numbers[given]
        (column,) = self._way_back(given).reread(self.table, [given]).numbers.values()
        return column

    def further_columns(self, names: Sequence[str]) -> list[pl.Series]:
        """Whole columns of the source, of any type, to show beside these rows."""
        if not names:
            return []
        selection = self._way_back(names[0])
        is_number = [kind == "number" for kind in selection.source.kinds(names)]
        numbers = list(itertools.compress(names, is_number))
        rows = selection.reread(self.table, numbers, [n for n in names if n not in numbers])
        columns = {name: as_series(name, column) for name, column in rows.numbers.items()}
        return [*columns.values(), *rows.labels.values()]

    def _way_back(self, name: str) -> Selection:
        if self.selection is None:
            raise SlopewiseError(
                f"A pickled fit keeps only the columns of its model, and {name!r} is not one. "
                "Fit the data again."
            )
        return self.selection

    def _summary_of(self, batch: Batch) -> tuple[Moments, Mapping[str, int]]:
        columns = self.in_place(batch)
        if columns and (moments := moments_of(columns, NO_MATRIX, self.weights(batch))):
            return moments.with_precision(self.precision(batch)), {}
        block, moments = self._read(batch)
        if block.kept is None:
            return moments, {}
        is_dropped = np.ones(batch.size, bool)
        is_dropped[block.kept] = False
        gaps = gaps_of(self.spec, batch, np.flatnonzero(is_dropped))
        return moments, {name: int(rows.sum()) for name, rows in gaps.items() if rows.any()}

    def _read(self, batch: Batch) -> tuple[Block, Moments]:
        """The complete rows of a batch, and their Moments. Clean rows are looked at only once."""
        block, columns = self.unchecked(batch), len(self.spec.columns) + 1
        moments = moments_of_matrix(block.matrix, block.weights, columns)
        if moments is None:
            block = self._complete(block)
            moments = moments_of_matrix(block.matrix, block.weights, columns)
            assert moments is not None
            moments.count_dropped(batch.size - block.size)
        moments.precision[:] = self.precision(batch)
        return block, moments

    def _visit(
        self, function: Callable[[Block], Output], checks: bool, batch: Batch
    ) -> tuple[Output, Moments | None]:
        """Apply ``function``. If it ``checks``, rows that may have changed are summed again."""
        if self.table.is_small or self.table.is_fixed or not checks:
            return function(self._complete(self.unchecked(batch))), None
        block, moments = self._read(batch)
        return function(block), moments

    def _complete(self, block: Block) -> Block:
        """Drop rows with a missing value or no weight. Refuse infinity and negative weights."""
        usable = np.isfinite(block.high).all(axis=0)
        if block.weights.size:
            usable = is_usable(usable, block.weights)
        if usable.all():
            return block
        self._refuse_impossible(block, np.flatnonzero(~usable))
        return block.take(np.flatnonzero(usable))

    def _refuse_impossible(self, block: Block, rows: Integers) -> None:
        """Name the first of these unusable rows that is a mistake, and not merely incomplete."""
        names = list(block.batch.numbers)
        given = np.array([column.take(rows).floats() for column in block.batch.numbers.values()])
        weights = block.weights[rows] if block.weights.size else np.ones(len(rows))
        is_undefined = np.isinf(block.high[:, rows]) & (weights > 0)
        has_infinity = np.isinf(given).any(axis=0) | is_undefined.any(axis=0)
        if (i := first_true(is_impossible(has_infinity, weights))) is None:
            return
        place = block.batch.place_of(rows[i])
        if (j := first_true(np.isinf(given[:, i]))) is not None:
            raise infinite_value(names[j], place)
        if (j := first_true(is_undefined[:, i])) is None:
            raise SlopewiseError(
                f"{self.spec.weights!r} has the negative weight {weights[i]:g} in {place}. "
                "A weight is 1/variance; give 0 to leave a row out."
            )
        labels = [*(term.label for term in self.spec.terms), self.spec.response]
        values = ", ".join(f"{n} = {v:g}" for n, v in zip(names, given[:, i], strict=True))
        raise SlopewiseError(
            f"{labels[j]!r} is undefined or infinite in {place}, "
            f"where {values}. Correct that row, or use another transformation."
        )


def gaps_of(spec: Spec, batch: Batch, rows: Integers) -> dict[str, Booleans]:
    """For each column that the model uses, whether each of these rows lacks it."""
    return {
        name: are_blank(batch.labels[name].gather(rows))
        if name in spec.levels or name in spec.keys
        else np.isnan(batch.numbers[name].take(rows).floats())
        for name in spec.used_columns
    }


def infinite_value(name: str, place: str) -> SlopewiseError:
    return SlopewiseError(
        f"{name!r} has an infinite value in {place}. "
        "Correct it, or make it missing to drop the row."
    )


def _merged_summaries(
    left: tuple[Moments, Mapping[str, int]], right: tuple[Moments, Mapping[str, int]]
) -> tuple[Moments, Mapping[str, int]]:
    return left[0].merge(right[0]), Counter(left[1]) + Counter(right[1])


def _merged(left: Moments | None, right: Moments | None) -> Moments | None:
    return right if left is None or right is None else left.merge(right)


def _require_unchanged(expected: Moments | None, found: Moments | None) -> None:
    if expected is not None and found is not None and not expected.agrees_with(found):
        raise data_has_changed()
