"""The cells of one sheet, as text that loses nothing, to be read as any other text is."""

import itertools
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from slopewise.advice import Words
from slopewise.sources.files.file import File
from slopewise.sources.files.footer import end_of_data
from slopewise.sources.files.header import SEARCHED_ROWS, Header, header_above
from slopewise.sources.files.rows import Row, is_filler
from slopewise.sources.files.workbooks.book import UNCALCULATED, Book, Merge
from slopewise.sources.guards.totals import TOTAL_WORDS, totals_among
from slopewise.sources.options import ReadingOptions
from slopewise.sources.places import Lines
from slopewise.sources.streams.pieces import Piece

_ERRORS = {
    "Div0": "#DIV/0!",
    "NA": "#N/A",
    "Name": "#NAME?",
    "Null": "#NULL!",
    "Num": "#NUM!",
    "Ref": "#REF!",
}
_NO_RESULT = (
    "has a formula that was never calculated.",
    "Open the workbook in a spreadsheet, and save it from there.",
)


class Sheet:
    def __init__(self, file: File, book: Book, name: str) -> None:
        self._file, self._book, self.name = file, book, name
        self.where = f"sheet {name!r} of {file.name}"
        sheet = self._load("string")
        self.is_visible = sheet.visible == "visible"
        self._columns = [column.absolute_index for column in sheet.selected_columns]
        cells, errors = sheet.to_arrow_with_errors() if self._columns else ({}, None)
        self._cells = _with_errors(pl.DataFrame(cells), errors.errors if errors else [])
        self.head = self.rows(0, SEARCHED_ROWS)

    def unmerged_head(self) -> list[Row]:
        """The first rows, in which a heading that is merged downwards stands in its last too."""
        rows = {row.offset: list(row.cells) for row in self.head}
        for column, top, bottom in self._merges:
            if top in rows and bottom in rows and column in self._columns:
                position = self._columns.index(column)
                rows[bottom][position] = rows[top][position]
        return list(itertools.starmap(Row, rows.items()))

    def first_rows(self, options: ReadingOptions) -> list[Row]:
        """The first rows of those that may be data."""
        if options.lines is None:
            return self.head
        start, stop = options.first_line - 1, options.last_line or len(self._cells)
        return self.rows(start, max(min(stop - start, SEARCHED_ROWS), 0))

    def header_of_lines(self, options: ReadingOptions, wanted: Sequence[str]) -> Header | None:
        near = max(options.first_line - 1 - SEARCHED_ROWS, 0)
        above = [row for row in self.head if row.offset < near]
        above += self.rows(near, options.first_line - 1 - near)
        inside = self.first_rows(options)
        return header_above(above, inside, wanted) if inside else None

    def rows_under(self, header: Header, options: ReadingOptions) -> pl.Series:
        """The offsets of the rows that are not blank, among those that may be data."""
        filled = pl.all().str.contains(r"\S").fill_null(False)
        offsets = self._cells.select(pl.any_horizontal(filled)).to_series().arg_true()
        start, stop = max(header.end, options.first_line - 1), options.last_line or len(self._cells)
        return offsets.filter(offsets.is_between(start, stop, "left"))

    def text(self, position: int) -> pl.Series:
        """A column as it is shown, with numbers rounded."""
        return self._cells.to_series(position)

    def piece(self, header: Header, positions: list[int], options: ReadingOptions) -> Piece[Lines]:
        offsets = self.rows_under(header, options)
        faults: dict[int, Words] = {}
        if len(offsets):
            tail = offsets[-(SEARCHED_ROWS + (options.footer or 0)) :][0]
            end, faults = end_of_data(self.rows(tail, offsets[-1] + 1 - tail), options)
            offsets = offsets if end is None else offsets.filter(offsets < end)
        if options.footer != 0:
            faults = self._totals(offsets) | faults
        with self._file.reading():
            columns = self._exact(positions, offsets, header.end, options)
        place = Lines("row", self.where, 1, offsets.to_numpy())
        complaints: dict[int, Words] = {
            row: _NO_RESULT for cells in columns for row in (cells == UNCALCULATED).arg_true()
        }
        complaints |= {place.row_from(offset): fault for offset, fault in faults.items()}
        return Piece(columns, place, complaints)

    def _totals(self, offsets: pl.Series) -> dict[int, Words]:
        has_word = pl.all().str.contains_any(list(TOTAL_WORDS), ascii_case_insensitive=True)
        hits = (
            self._cells.select(pl.any_horizontal(has_word)).to_series().gather(offsets).arg_true()
        )
        near = {i + step for i in hits[:SEARCHED_ROWS] for step in (-1, 0, 1)}
        rows = (self.rows(offsets[i], 1) for i in sorted(near) if 0 <= i < len(offsets))
        return totals_among([row for some in rows for row in some])

    @cached_property
    def _merges(self) -> list[Merge]:
        return self._book.merges(self.name)

    def _unmerged(self, position: int, offsets: pl.Series, start: int) -> pl.Series:
        """The row in which each of these rows' cell is stored: its own, or the top of its merge."""
        if not self.text(position).gather(offsets).has_nulls():
            return offsets
        sources = np.arange(len(self._cells))
        for column, top, bottom in self._merges:
            if column == self._columns[position] and top >= start:
                sources[top : bottom + 1] = top
        return pl.Series(sources).gather(offsets)

    def _with_times(self, text: pl.Series, position: int, rows: pl.Series) -> pl.Series:
        """Midnights as dates, times of day as times, and durations as days."""
        is_moment = text.str.contains(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?$").fill_null(
            False
        )
        if not is_moment.any():
            return text
        moments = text.filter(is_moment).sort()
        first, last = moments[0][:10], moments[-1][:10]
        # A time of day or a duration is shown as a moment so long after the workbook's day 0.
        if first == last and first in ("1899-12-31", "1904-01-01"):
            return text.str.strip_prefix(first + " ")
        latest = rows[(text == moments[-1]).arg_true()[0]]
        if last < "1900-03" or (first < "1970" and self._is_duration(position, latest)):
            spans = pl.DataFrame(self._load("duration")).to_series(position).gather(rows)
            return (
                (spans.dt.total_microseconds() / 86_400e6).cast(pl.String).zip_with(is_moment, text)
            )
        return text.str.strip_suffix(" 00:00:00")

    def _is_duration(self, position: int, row: int) -> bool:
        cell = self._book.cells.load_sheet(
            self.name,
            header_row=None,
            skip_rows=row,
            n_rows=1,
            use_columns=[self._columns[position]],
        )
        return bool(cell.selected_columns[0].dtype == "duration")

    def _load(self, dtype: str) -> Any:
        return self._book.cells.load_sheet(self.name, header_row=None, skip_rows=0, dtypes=dtype)

    def rows(self, start: int, count: int) -> list[Row]:
        cells = enumerate(self._cells.slice(start, count).iter_rows(), start)
        rows = (Row(i, [cell.strip() if cell else "" for cell in row]) for i, row in cells)
        return [row for row in rows if not is_filler(row.cells)]

    def _exact(
        self, positions: list[int], offsets: pl.Series, start: int, options: ReadingOptions
    ) -> list[pl.Series]:
        """The library writes a number with nine decimals at most, so numbers are loaded apart."""
        numbers = pl.DataFrame(self._load("float"))
        columns = []
        for i in positions:
            sources = self._unmerged(i, offsets, start)
            text, number = self.text(i).gather(sources), numbers.to_series(i).gather(sources)
            is_rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
            text = number.cast(pl.String).zip_with(is_rounded, text)
            if not options.notation.is_plain or text.str.contains(r"\d,\d").any():
                # Only a true number, and no text, can be loaded as a boolean.
                is_true = pl.DataFrame(self._load("boolean")).to_series(i).gather(sources)
                text = _without_points(text, is_true.is_not_null())
            columns.append(self._with_times(text, i, sources))
        return columns


def _with_errors(cells: pl.DataFrame, errors: list[Any]) -> pl.DataFrame:
    """In the binary formats, the library makes an error such as #DIV/0! empty, and so missing."""
    shown: dict[int, dict[int, str]] = {}
    for error in errors:
        row, column = error.offset_position
        code = error.detail.rpartition("(")[2].partition(")")[0]
        shown.setdefault(column, {})[row] = _ERRORS.get(code, "#VALUE!")
    return cells.with_columns(
        cells.to_series(column).scatter(list(texts), list(texts.values()))
        for column, texts in shown.items()
    )


def _without_points(text: pl.Series, is_number: pl.Series) -> pl.Series:
    """True numbers as 15e-1, which reads the same whatever mark the typed ones beside them use."""
    rows = (is_number & text.str.contains(".", literal=True)).arg_true()
    if not len(rows):
        return text
    forms = (Decimal(cell).as_tuple() for cell in text.gather(rows))
    plain = [f"{'-' * sign}{''.join(map(str, digits))}e{power}" for sign, digits, power in forms]
    return text.scatter(rows, plain)
