"""Tables that are read in batches, as often as they are needed, in bounded memory."""

import itertools
from collections.abc import Generator, Sequence
from contextlib import closing

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import SMALL_ROWS, Batch, batch_rows
from slopewise.sources.cells.notation import Notation
from slopewise.sources.column import Column
from slopewise.sources.pieces import Part, Piece, Pieces, Places, Shifted
from slopewise.sources.plan import Plan, settle
from slopewise.sources.source import MemoryTable, Table


class StreamTable(Table):
    def __init__(self, parts: Sequence[Part], plan: Plan, expected_rows: int | None = None) -> None:
        count = len(plan.notations)
        self.numbers, self.labels = tuple(plan.names[:count]), tuple(plan.names[count:])
        self._parts, self._plan, self.expected_rows = parts, plan, expected_rows

    def batches(self) -> Generator[Batch]:
        step = batch_rows(len(self.numbers))
        with closing(_pieces(self._parts, len(self.numbers))) as pieces:
            for batch in self._plan.batches(pieces):
                for start in range(0, batch.size or 1, step):
                    yield batch.slice(start, start + step)

    def parts(self) -> list[Table]:
        """A table for each file. Each can be pickled, and counts its rows from 0."""
        return [StreamTable([part], self._plan) for part in self._parts]


class LoadedTable(MemoryTable):
    """A stream that was short enough to keep."""

    def __init__(self, stream: StreamTable, rows: Batch) -> None:
        super().__init__(stream.numbers, stream.labels, rows)
        self.expected_rows, self.parts = rows.size, stream.parts


def table_of(
    parts: Sequence[Part], count: int, options: Notation, expected_rows: int | None
) -> StreamTable | LoadedTable:
    """The table whose first ``count`` columns are numbers, and the rest labels."""
    if not parts[0].names:
        raise SlopewiseError("No column was asked for. Name at least one.")
    with closing(_pieces(parts, count)) as pieces:
        head: list[Piece] = []
        rows, is_small = 0, (expected_rows or 0) <= 2 * SMALL_ROWS
        while is_small and (piece := next(pieces, None)):
            head.append(piece)
            rows += len(piece.columns[0])
            is_small = rows <= SMALL_ROWS
        head = _gathered(head) if is_small else head
        everything = itertools.chain(head, pieces)
        plan = settle(parts[0], everything, count, options)
    stream = StreamTable(parts, plan, expected_rows)
    if not is_small:
        return stream
    batches = list(plan.batches(head))
    if len({tuple(column.clock for column in batch.numbers) for batch in batches}) > 1:
        return stream
    return LoadedTable(stream, joined(batches))


def _pieces(parts: Sequence[Part], numbers: int) -> Pieces:
    for _, run in itertools.groupby(parts, type):
        alike = list(run)
        with closing(alike[0].pieces_of_all(alike, numbers)) as pieces:
            yield from (piece for piece in pieces if len(piece.columns[0]))


def _gathered(pieces: list[Piece]) -> list[Piece]:
    """One piece for each run of the same types, so that a notation is judged on all its cells."""
    if len(pieces) < 2:
        return pieces
    gathered = []
    for _, alike in itertools.groupby(pieces, lambda piece: [c.dtype for c in piece.columns]):
        run = list(alike)
        starts = [0, *itertools.accumulate(len(piece.columns[0]) for piece in run[:-1])]
        places = [Shifted(piece.place, start) for piece, start in zip(run, starts, strict=True)]
        columns = [pl.concat(cells) for cells in zip(*(p.columns for p in run), strict=True)]
        gathered.append(Piece(columns, Places(starts, places)))
    return gathered


def joined(batches: list[Batch]) -> Batch:
    """Consecutive batches, from the first, as one."""
    if len(batches) == 1:
        return batches[0]
    size = sum(batch.size for batch in batches)
    place = Places([batch.first_row for batch in batches], [batch.place for batch in batches])
    numbers = map(Column.joined, zip(*(batch.numbers for batch in batches), strict=True))
    labels = [pl.concat(cells) for cells in zip(*(b.labels for b in batches), strict=True)]
    return Batch(tuple(numbers), tuple(labels), size, 0, place)
