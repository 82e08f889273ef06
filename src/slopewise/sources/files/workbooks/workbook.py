"""Excel and OpenDocument workbooks: choose the sheet, and find the table on it."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, listed
from slopewise.sources.cells.notation import is_value
from slopewise.sources.files.file import File
from slopewise.sources.files.header import (
    Header,
    has_table,
    header_by_shape,
    header_on_line,
    named_header,
)
from slopewise.sources.files.reader import Reader
from slopewise.sources.files.workbooks.book import Book, open_book
from slopewise.sources.files.workbooks.sheet import Sheet
from slopewise.sources.names import column_number, folded, names_at
from slopewise.sources.places import Lines
from slopewise.sources.source import SAMPLE_CELLS
from slopewise.sources.streams.pieces import Part, Piece, Pieces


class WorkbookReader(Reader):
    def column_names(self) -> list[str]:
        return list(dict.fromkeys(name for _, header in self._fitting([]) for name in header.names))

    def sample(self, name: str) -> pl.Series:
        sheet, header = self._fitting([name])[0]
        (position,) = header.positions([name], sheet.where)
        return sheet.text(position).gather(sheet.rows_under(header, self.options)[:SAMPLE_CELLS])

    def part(self, wanted: Sequence[str]) -> Part:
        (sheet, header), *others = fitting = self._fitting(wanted)
        if others:
            raise SlopewiseError(
                f"Sheets {listed(sheet.name for sheet, _ in fitting)} of {self.file.name} could "
                "each be meant. Choose one, such as ",
                Option("sheet", sheet.name),
                ".",
            )
        positions = header.positions(wanted, sheet.where)
        return _Cells(
            names_at(header.names, positions), sheet.piece(header, positions, self.options)
        )

    def _fitting(self, wanted: Sequence[str]) -> list[tuple[Sheet, Header]]:
        """The sheets that have these columns, or else those that have a table."""
        sheets, line = self._sheets, self.options.header
        if line and line is not True:
            found = [
                (s, header_on_line(row, line, s.where))
                for s in sheets
                if (row := s.rows(line - 1, 1))
            ]
            found = found or [(sheets[0], header_on_line([], line, sheets[0].where))]
            fitting = [pair for pair in found if named_header([pair[1].row], wanted)]
        elif self.options.lines is not None and line != 0:
            found = [
                (s, header) for s in sheets if (header := s.header_of_lines(self.options, wanted))
            ]
            fitting = [pair for pair in found if named_header([pair[1].row], wanted)]
        else:
            named = [(s, named_header(s.head, wanted)) for s in sheets] if line != 0 else []
            if wanted and named and not any(header for _, header in named):
                named = [(s, named_header(s.unmerged_head(), wanted)) for s in sheets]
            fitting = found = [(sheet, header) for sheet, header in named if header]
            if not found:
                found = [
                    (s, header)
                    for s in sheets
                    if (header := header_by_shape(s.first_rows(self.options), line))
                ]
        if not (candidates := fitting or found):
            lack = "has nothing in those lines" if self.options.lines else "is empty"
            raise SlopewiseError(f"{self.file.name} {lack}.")
        if len(candidates) > 1:
            # A sheet of notes may name the columns too, but has no values under them.
            with_data = [p for p in candidates if _has_values(*p, wanted if fitting else ())]
            candidates = with_data or candidates
        is_misnamed = not fitting and not all(name.isdigit() for name in wanted)
        return candidates[:1] if is_misnamed and not candidates[0][1].is_data else candidates

    @cached_property
    def _sheets(self) -> list[Sheet]:
        """The sheet that was asked for, or all that are not hidden."""
        import zipfile

        import fastexcel

        with self.file.reading(fastexcel.FastExcelError, zipfile.BadZipFile):
            book = open_book(self.file)
            if self.options.sheet is not None:
                return [
                    Sheet(self.file, book, self._chosen(book.cells.sheet_names, self.options.sheet))
                ]
            sheets = [_worksheet(self.file, book, name) for name in book.cells.sheet_names]
        if not (shown := [sheet for sheet in sheets if sheet and sheet.is_visible]):
            raise SlopewiseError(f"{self.file.name} has no sheet of cells that can be read.")
        return shown

    def _chosen(self, names: list[str], sheet: str | int) -> str:
        if isinstance(sheet, str):
            for name in names:
                if folded(name) == folded(sheet):
                    return name
        if (position := column_number(str(sheet), len(names))) is not None:
            return names[position]
        raise SlopewiseError(
            f"There is no sheet {sheet!r} in {self.file.name}. The sheets are {listed(names)}."
        )


def _has_values(sheet: Sheet, header: Header, wanted: Sequence[str]) -> bool:
    named = {folded(name) for name in wanted}
    positions = [i for i, name in enumerate(header.names) if folded(name) in named]
    below = (row.cells for row in sheet.head if row.offset > header.row.offset)
    cells = (row[i] for row in below for i in positions if i < len(row))
    return any(map(is_value, cells)) or has_table(sheet.head)


def _worksheet(file: File, book: Book, name: str) -> Sheet | None:
    import fastexcel

    try:
        return Sheet(file, book, name)
    except fastexcel.CalamineError as error:
        if "not a worksheet" in str(error).lower():  # a chart
            return None
        raise


class _Cells(Part):
    """A sheet is in memory whole, so its selected cells are simply kept."""

    is_text = True

    def __init__(self, names: list[str], piece: Piece[Lines]) -> None:
        self.names, self._piece = names, piece

    def expected_rows(self) -> int:
        return self._piece.size if self.names else 0

    def pieces(self, numbers: int = 0) -> Pieces:
        yield self._piece
