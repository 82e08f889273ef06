"""A report as a workbook: its words and figures, a sheet for each table, and the rows used."""

import datetime
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter

from slopewise.show.elements import Grid, Mathematics, Paragraph
from slopewise.show.escaping import printable
from slopewise.show.numbers import Rounded
from slopewise.show.report.contents import MOST_ROWS, REPRODUCE, Contents, Illustration

_LONGEST_NAME, _TEXT_WIDTH, _WIDEST_COLUMN = 27, 90, 70
_LINE, _TALLEST, _ROWS_AN_INCH = 15, 409, 4.8  # The first two are in points.
_EXACT = 10**15  # A spreadsheet keeps 15 digits of a whole number.
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14, "text_wrap": True},
    "heading": {"bold": True, "text_wrap": True},
    "header": {"bold": True, "bottom": 1, "text_wrap": True},
    "words": {"text_wrap": True, "valign": "top"},
    "number": {"valign": "top"},
    "date": {"num_format": "yyyy-mm-dd"},
    "time": {"num_format": "yyyy-mm-dd hh:mm:ss"},
}


def write_workbook(path: Path, contents: Contents) -> None:
    with xlsxwriter.Workbook(path) as workbook:
        book, heading = _ReportBook(workbook), "Results"
        book.say(contents.title, "title")
        for part in contents.parts:
            if isinstance(part, Illustration):
                book.draw(part)
            elif isinstance(part, Grid):
                rows = ([_value(part, j, cell) for j, cell in enumerate(row)] for row in part.rows)
                book.add_table(heading, part.header, rows)
            elif isinstance(part, Mathematics):
                book.say(" = ".join(side.text for side in part.sides()))
            elif isinstance(part, Paragraph):
                book.say(part.text)
            else:
                book.say(heading := part.text, "heading")
        book.say(REPRODUCE, "heading")
        for line in contents.provenance, *contents.call.splitlines():
            book.say(line)
        for name, table in contents.tables().items():
            if table is None or len(table) > MOST_ROWS:
                book.say(f"{name}: left out, for being over {MOST_ROWS:,} rows or on a cluster.")
            else:
                book.add_table(name, table.columns, table.iter_rows())


class _ReportBook:
    """Every text is written as a string, so none is ever a formula or a link."""

    def __init__(self, workbook: Any) -> None:
        self._workbook, self._row = workbook, 0
        self._looks = {name: workbook.add_format(look) for name, look in _LOOKS.items()}
        self._summary = workbook.add_worksheet("Summary")
        self._summary.set_column(0, 0, _TEXT_WIDTH)
        self._summary.hide_gridlines(2)
        self._summary.fit_to_pages(1, 0)

    def say(self, text: str, look: str = "words") -> None:
        self._row += look == "heading"
        self._summary.write_string(self._row, 0, printable(text), self._looks[look])
        _make_room(
            self._summary, self._row, len(text) * (1.5 if look == "title" else 1), _TEXT_WIDTH
        )
        self._row += 1

    def draw(self, picture: Illustration) -> None:
        width, height = picture.figure.get_size_inches().tolist()
        scale = min(7 / width, 1)
        image = {"image_data": picture.saved("png"), "description": printable(picture.description)}
        placing = {"x_scale": scale, "y_scale": scale, "object_position": 2}
        self._summary.insert_image(self._row, 0, "figure.png", image | placing)
        self._row += math.ceil(scale * height * _ROWS_AN_INCH) + 1

    def add_table(self, title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        sheet, has_header = self._workbook.add_worksheet(self._unused_name(title)), any(header)
        for j, name in enumerate(header if has_header else ()):
            sheet.write_string(0, j, printable(name), self._looks["header"])
        widths = [min(len(name), 30) for name in header]
        for i, row in enumerate(rows, has_header):
            for j, value in enumerate(row):
                widths[j] = max(widths[j], width := self._put(sheet, i, j, value))
                _make_room(sheet, i, width, _WIDEST_COLUMN)
        for j, width in enumerate(widths):
            sheet.set_column(j, j, min(width, _WIDEST_COLUMN) + 2)
        sheet.freeze_panes(int(has_header), 0)
        sheet.fit_to_pages(1, 0)
        place = f"internal:'{sheet.name}'!A1"
        self._summary.write_url(self._row, 0, place, string=f"See the sheet {sheet.name}")
        self._row += 1

    def _put(self, sheet: Any, i: int, j: int, value: Any) -> int:
        """Write a cell, and give its width."""
        if value is None or value == "" or (isinstance(value, float) and math.isnan(value)):
            return 0
        if isinstance(value, bool):
            sheet.write_boolean(i, j, value)
        elif isinstance(value, int | float) and abs(value) < (
            _EXACT if isinstance(value, int) else math.inf
        ):
            sheet.write_number(i, j, value, self._looks["number"])
        elif (
            isinstance(value, datetime.date)
            and value.year > 1900
            and not getattr(value, "tzinfo", None)
        ):
            look = "time" if isinstance(value, datetime.datetime) else "date"
            sheet.write_datetime(i, j, value, self._looks[look])
            return len(_LOOKS[look]["num_format"])
        else:
            sheet.write_string(i, j, text := printable(str(value)), self._looks["words"])
            return len(text)
        return 12

    def _unused_name(self, title: str) -> str:
        words = " ".join(re.sub(r"[\[\]:*?/\\'!]", " ", printable(title.split(", ")[0])).split())
        if len(words) > _LONGEST_NAME:
            words = words[: _LONGEST_NAME + 1].rsplit(" ", 1)[0][:_LONGEST_NAME]
        words = "Results" if "=" in title or not words else words
        used = {"history", *(sheet.name.lower() for sheet in self._workbook.worksheets())}
        names = itertools.chain([words], (f"{words} {count}" for count in itertools.count(2)))
        return next(name for name in names if name.lower() not in used)


def _make_room(sheet: Any, row: int, characters: float, width: int) -> None:
    """Not every program heightens a row to fit its wrapped text."""
    if (lines := math.ceil(1.2 * characters / width)) > 1:
        sheet.set_row(row, min(_LINE * lines, _TALLEST))


def _value(grid: Grid, column: int, cell: str) -> object:
    if isinstance(cell, Rounded):
        return cell.value
    is_count = (
        grid.holds_numbers(column) or grid.header[column] in ("Row", "Line")
    ) and re.fullmatch(r"\d{1,3}(,\d{3})+|\d+", cell)
    return int(cell.replace(",", "")) if is_count else cell
