"""A frame that ``read`` was given, for its options of which rows and cells count."""

from collections.abc import Sequence

import polars as pl

from slopewise.sources.cells.series import as_series
from slopewise.sources.column import Column
from slopewise.sources.frames.convert import column_or_text, kind_of, to_labels
from slopewise.sources.frames.memory import MemorySource, require_paired
from slopewise.sources.options import ReadingOptions
from slopewise.sources.places import Rows
from slopewise.sources.source import SAMPLE_CELLS, Kind, Source, Table
from slopewise.sources.streams.pieces import Part, Piece, Pieces
from slopewise.sources.streams.stream import StreamTable, pieces_of


class ChosenRows(Source):
    def __init__(self, frame: MemorySource, options: ReadingOptions) -> None:
        self._frame, self._options, self.description = frame, options, frame.description
        self.code = f"sw.read(data, {', '.join(map(str, options.given()))})"

    def column_names(self) -> list[str]:
        return self._frame.column_names()

    def sampled_kinds(self, names: Sequence[str]) -> list[Kind]:
        """Other rows and the missing cells may make text of a column of numbers."""
        kinds = self._frame.sampled_kinds(names)
        for i, name in enumerate(names):
            if kinds[i] == "text":
                piece = next(pieces_of([self._part((), [name])], 0, self._options), None)
                if piece is not None and piece.columns[0].dtype == pl.String:
                    cells = piece.columns[0][:SAMPLE_CELLS]
                    kinds[i] = self._options.notation.kind(cells) or kind_of(cells, name)
        return kinds

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        parts = [self._part(numbers, labels)]
        return StreamTable(parts, len(numbers), self._options, is_portable=False).settled()

    def with_marks(self, cells: Sequence[str]) -> Source:
        return ChosenRows(self._frame, self._options.with_marks(cells))

    def _part(self, numbers: Sequence[str], labels: Sequence[str]) -> Part:
        names, values = self._frame.find([*numbers, *labels, *(self._options.where or ())])
        columns = []
        for position, (name, given) in enumerate(zip(names, values, strict=True)):
            cells = (column_or_text if position < len(numbers) else to_labels)(given, name)
            columns.append(as_series(name, cells) if isinstance(cells, Column) else cells)
        require_paired(names, values, list(map(len, columns)))
        return _Columns(names, Piece(columns, Rows(self.description)))


class _Columns(Part):
    def __init__(self, names: list[str], piece: Piece[Rows]) -> None:
        self.names, self._piece = names, piece

    def pieces(self, numbers: int = 0) -> Pieces:
        yield self._piece
