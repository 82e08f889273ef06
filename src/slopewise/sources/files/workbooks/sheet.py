"""The cells of one sheet, as text that loses nothing, to be read as any other text is."""

import datetime as dt
from decimal import Decimal
from typing import Any

import polars as pl

from slopewise.sources.files.file import File
from slopewise.sources.files.footer import end_of_data
from slopewise.sources.files.header import SEARCHED_ROWS, Header
from slopewise.sources.files.options import ReadingOptions
from slopewise.sources.files.rows import BadLine, Row, is_filler
from slopewise.sources.pieces import Piece
from slopewise.sources.places import Lines

_ERRORS = {
    "Div0": "#DIV/0!",
    "NA": "#N/A",
    "Name": "#NAME?",
    "Null": "#NULL!",
    "Num": "#NUM!",
    "Ref": "#REF!",
}
# A time of day or a duration is stored as a moment this long after the workbook's day 0.
_DAY_ZERO = dt.datetime(1899, 12, 31)


class Sheet:
    def __init__(self, file: File, book: Any, name: str) -> None:
        self._file, self._book, self.name = file, book, name
        self.where = f"sheet {name!r} of {file.name}"
        sheet = self._load("string")
        self.is_visible = sheet.visible == "visible"
        self._columns = [column.absolute_index for column in sheet.selected_columns]
        cells, errors = sheet.to_arrow_with_errors() if self._columns else ({}, None)
        self._cells = _with_errors(pl.DataFrame(cells), errors.errors if errors else [])
        self.head = self._rows(0, SEARCHED_ROWS)

    def has(self, line: int) -> bool:
        return any(row.offset + 1 == line for row in self.head)

    def text(self, position: int) -> pl.Series:
        """A column as it is shown, with numbers rounded."""
        return self._cells.to_series(position)

    def piece(self, header: Header, positions: list[int], options: ReadingOptions) -> Piece[Lines]:
        start = header.row.offset + (not header.is_data)
        filled = pl.all().str.contains(r"\S").fill_null(False)
        offsets = self._cells.select(pl.any_horizontal(filled)).to_series().arg_true()
        offsets = offsets.filter(offsets >= start)
        if len(offsets):
            count = SEARCHED_ROWS + (options.footer or 0)
            tail = offsets[-count:][0]
            try:
                end = end_of_data(self._rows(tail, offsets[-1] + 1 - tail), options.footer)
            except BadLine as bad:
                raise bad.refusal("Row", self.where, 1) from None
            offsets = offsets if end is None else offsets.filter(offsets < end)
        with self._file.reading():
            columns = self._exact(positions, offsets, options)
        return Piece(columns, Lines("row", self.where, 1, offsets.to_numpy()))

    def _load(self, dtype: str) -> Any:
        return self._book.load_sheet(self.name, header_row=None, skip_rows=0, dtypes=dtype)

    def _rows(self, start: int, count: int) -> list[Row]:
        cells = enumerate(self._cells.slice(start, count).iter_rows(), start)
        rows = (Row(i, [cell.strip() if cell else "" for cell in row]) for i, row in cells)
        return [row for row in rows if not is_filler(row.cells)]

    def _exact(
        self, positions: list[int], offsets: pl.Series, options: ReadingOptions
    ) -> list[pl.Series]:
        """The library writes a number with nine decimals at most, so numbers are loaded apart."""
        numbers = pl.DataFrame(self._load("float"))
        columns = []
        for i in positions:
            text, number = self.text(i).gather(offsets), numbers.to_series(i).gather(offsets)
            is_rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
            text = number.cast(pl.String).zip_with(is_rounded, text)
            if not options.notation.is_plain or text.str.contains(r"\d,\d").any():
                # Only a true number, and no text, can be loaded as a boolean.
                is_true = pl.DataFrame(self._load("boolean")).to_series(i).gather(offsets)
                text = _without_points(text, is_true.is_not_null())
            columns.append(_with_times(text))
        return columns


def _with_errors(cells: pl.DataFrame, errors: list[Any]) -> pl.DataFrame:
    """The library makes an error such as #DIV/0! empty, which would drop its row in silence."""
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


def _with_times(text: pl.Series) -> pl.Series:
    """Midnights as dates, times of day as times, and durations as days."""
    is_moment = text.str.contains(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?$").fill_null(False)
    if not is_moment.any():
        return text
    moments = text.filter(is_moment).sort()
    first, last = moments[0][:10], moments[-1][:10]
    if first == last and first in ("1899-12-31", "1904-01-01"):
        return text.str.strip_prefix(first + " ")
    if first < "1900-02" and first >= "1899-12-31" and last < "1900-03":
        since = text.str.to_datetime("%F %T%.f", strict=False) - _DAY_ZERO
        return (since.dt.total_microseconds() / 86_400e6).cast(pl.String).zip_with(is_moment, text)
    return text.str.strip_suffix(" 00:00:00")
