"""Tables that are read in batches, as often as they are needed, in bounded memory."""

import copy
import itertools
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import SMALL_ROWS, Batch
from slopewise.sources.cells.decoders import LabelDecoder, NumberDecoder
from slopewise.sources.cells.notation import Notation
from slopewise.sources.column import Clock
from slopewise.sources.memory_tables import MemoryTable
from slopewise.sources.pieces import Part, Piece, Pieces
from slopewise.sources.places import Place, Places, Shifted, row_number
from slopewise.sources.source import Table

Decoder = NumberDecoder | LabelDecoder


class StreamTable(Table):
    def __init__(
        self,
        parts: Sequence[Part],
        count: int,
        options: Notation,
        *,
        expected_rows: int | None = None,
        is_portable: bool,
    ) -> None:
        """The first ``count`` columns of each part are numbers, and the rest are labels.

        A table that is not portable has parts that would not survive a pickle, or that would
        take other columns into it.
        """
        first = parts[0]
        if not first.names:
            raise SlopewiseError("No column was asked for. Name at least one.")
        self.numbers, self.labels = tuple(first.names[:count]), tuple(first.names[count:])
        self._parts, self.expected_rows, self._is_portable = parts, expected_rows, is_portable
        self.is_text = first.is_text
        self._numbers = [NumberDecoder(n, options, first.decimal_hint) for n in self.numbers]
        self._labels = [LabelDecoder(name, is_untyped=first.is_text) for name in self.labels]

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self._is_portable:
            return super().__reduce_ex__(protocol)
        return (
            MemoryTable,
            (self.numbers, self.labels, self.whole()),
            {"is_ordered": self.is_ordered},
        )

    def settled(self) -> Table:
        """Learn how the columns are written. A table that proves short is then in memory."""
        with closing(_pieces(self._parts, len(self.numbers))) as pieces:
            everything = settle([*self._numbers, *self._labels], pieces, self.expected_rows)
        self.clocks = clocks_of(self._numbers)
        if everything is None:
            return self
        batches = list(self._decoded(everything))
        if len({tuple(column.clock for column in b.numbers.values()) for b in batches}) > 1:
            return self  # Files that count time in different units cannot share an array.
        return MemoryTable(self.numbers, self.labels, Batch.joined(batches), is_small=True)

    def batches(self) -> Generator[Batch]:
        with closing(_pieces(self._parts, len(self.numbers))) as pieces:
            for batch in self._decoded(pieces):
                yield from batch.split()

    def by_part(self) -> list[Table]:
        """A table for each file. Each can be pickled, and counts its rows from 0."""
        tables: list[Table] = []
        for part in self._parts:
            tables.append(table := copy.copy(self))
            table._parts = [part]
        return tables

    def _decoded(self, pieces: Iterable[Piece[Place]]) -> Iterator[Batch]:
        """A batch for each piece, and an empty one if there is none."""
        first_row = 0
        for piece in pieces:
            yield self._batch(piece, first_row)
            first_row += piece.size
        if not first_row:
            nothing = [pl.Series(dtype=pl.Null)] * len(self._parts[0].names)
            yield self._batch(Piece(nothing, row_number), 0)

    def _batch(self, piece: Piece[Place], first_row: int) -> Batch:
        cells, place = iter(piece.columns), piece.place
        numbers = {decoder.name: decoder.decode(next(cells), place) for decoder in self._numbers}
        labels = {decoder.name: decoder.decode(next(cells), place) for decoder in self._labels}
        return Batch(numbers, labels, piece.size, first_row, Shifted(place, first_row))


def settle(
    decoders: Sequence[Decoder], pieces: Iterator[Piece[Place]], expected_rows: int | None = None
) -> list[Piece[Place]] | None:
    """Show each decoder its column, for as long as it takes. Give all the pieces if they are few.

    The first rows are seen together, so a short table is judged on all its cells, as a frame is.
    """
    head: list[Piece[Place]] = []
    rows, is_small = 0, (expected_rows or 0) <= 2 * SMALL_ROWS
    while is_small and (piece := next(pieces, None)):
        head.append(piece)
        rows += piece.size
        is_small = rows <= SMALL_ROWS
    head = _gathered(head)
    for piece in itertools.chain(head, pieces):
        for decoder, cells in zip(decoders, piece.columns, strict=True):
            decoder.see(cells, piece.place)
        if all(decoder.is_settled for decoder in decoders):
            break
    for decoder in decoders:
        decoder.conclude()
    return head if is_small else None


def clocks_of(decoders: Iterable[NumberDecoder]) -> dict[str, Clock]:
    return {each.name: each.notation.clock for each in decoders if each.notation.clock}


def _pieces(parts: Sequence[Part], numbers: int) -> Pieces:
    for _, run in itertools.groupby(parts, type):
        alike = list(run)
        with closing(alike[0].pieces_of_all(alike, numbers)) as pieces:
            yield from (piece for piece in pieces if piece.size)


def _gathered(pieces: list[Piece[Place]]) -> list[Piece[Place]]:
    """One piece for each run of the same types, so that a notation is judged on all its cells."""
    if len(pieces) < 2:
        return pieces
    gathered: list[Piece[Place]] = []
    for _, alike in itertools.groupby(pieces, lambda piece: [c.dtype for c in piece.columns]):
        run = list(alike)
        starts = [0, *itertools.accumulate(piece.size for piece in run[:-1])]
        places = [Shifted(piece.place, start) for piece, start in zip(run, starts, strict=True)]
        columns = [pl.concat(cells) for cells in zip(*(p.columns for p in run), strict=True)]
        gathered.append(Piece(columns, Places(starts, places)))
    return gathered
