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
from slopewise.sources.engines.forks import require_unforked
from slopewise.sources.memory_tables import MemoryTable
from slopewise.sources.options import ReadingOptions
from slopewise.sources.places import Place, Places, Shifted, row_number
from slopewise.sources.source import Table
from slopewise.sources.streams.pieces import Part, Piece, Pieces
from slopewise.sources.streams.where import chosen_rows

Decoder = NumberDecoder | LabelDecoder


class StreamTable(Table):
    def __init__(
        self,
        parts: Sequence[Part],
        count: int,
        options: ReadingOptions | None = None,
        *,
        expected_rows: int | None = None,
        is_portable: bool,
    ) -> None:
        """The first ``count`` columns of each part are numbers, and labels follow them.

        Last come any columns of ``options.where``. A table that is not portable has parts that
        would not survive a pickle, or that would take other columns into it.
        """
        first, self.options = parts[0], options or ReadingOptions()
        names = first.names[: len(first.names) - len(self.options.where or ())]
        if not names:
            raise SlopewiseError("No column was asked for. Name at least one.")
        self.numbers, self.labels = tuple(names[:count]), tuple(names[count:])
        self._parts, self.expected_rows, self._is_portable = parts, expected_rows, is_portable
        self._is_whole = True
        notation = Notation() if options is None else options.notation
        self._numbers = [NumberDecoder(n, notation, first.decimal_hint) for n in self.numbers]
        self._labels = [
            LabelDecoder(
                name,
                notation.missing,
                is_untyped=first.is_text,
                is_as_written=self.options.is_as_written(name),
            )
            for name in self.labels
        ]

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
        with closing(self._pieces()) as pieces:
            everything = settle([*self._numbers, *self._labels], pieces, self.expected_rows)
        self.clocks = clocks_of(self._numbers)
        if everything is None:
            return self
        batches = list(self._decoded(everything))
        if len({tuple(column.clock for column in b.numbers.values()) for b in batches}) > 1:
            return self  # Files that count time in different units cannot share an array.
        return MemoryTable(self.numbers, self.labels, Batch.joined(batches), is_small=True)

    def batches(self) -> Generator[Batch]:
        with closing(self._pieces()) as pieces:
            for batch in self._decoded(pieces):
                yield from batch.split()

    def by_part(self) -> list[Table]:
        """A table for each file. Each can be pickled, and counts its rows from 0."""
        tables: list[Table] = []
        for part in self._parts:
            tables.append(table := copy.copy(self))
            table._parts, table._is_whole = [part], False
        return tables

    def _pieces(self) -> Pieces:
        return pieces_of(self._parts, len(self.numbers), self.options, is_whole=self._is_whole)

    def _decoded(self, pieces: Iterable[Piece[Place]]) -> Iterator[Batch]:
        """A batch for each piece, and an empty one if there is none."""
        first_row = 0
        for piece in pieces:
            yield self._batch(piece, first_row)
            first_row += piece.size
        if not first_row:
            nothing = [pl.Series(dtype=pl.Null)] * (len(self.numbers) + len(self.labels))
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
    return {each.name: clock for each in decoders if (clock := each.notation.column_clock)}


def pieces_of(
    parts: Sequence[Part], numbers: int, options: ReadingOptions, *, is_whole: bool = True
) -> Pieces:
    """The pieces that are not empty, with only the rows that the options choose."""
    require_unforked("read rows")
    with closing(_in_turn(parts, numbers)) as pieces:
        yield from (
            chosen_rows(pieces, parts[0].names, numbers, options.where, is_whole=is_whole)
            if options.where
            else pieces
        )


def _in_turn(parts: Sequence[Part], numbers: int) -> Pieces:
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
        complaints = {
            start + row: complaint
            for piece, start in zip(run, starts, strict=True)
            for row, complaint in piece.complaints.items()
        }
        gathered.append(Piece(columns, Places(starts, places), complaints))
    return gathered
