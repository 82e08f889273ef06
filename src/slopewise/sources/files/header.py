"""Find the header among the first rows of a sheet or a text file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from slopewise.advice import Option, Words
from slopewise.errors import SlopewiseError
from slopewise.sources.cells.notation import MISSING, is_value
from slopewise.sources.files.rows import Row, is_filler
from slopewise.sources.names import find_columns, folded

MAX_COLUMNS = 100_000
SEARCHED_ROWS = 1000
BODY_ROWS = 30


class Header(NamedTuple):
    cells: list[str]
    """Empty strings where the table has no header."""

    row: Row
    """The header's own row, or else the first row of data."""

    is_data: bool = False
    is_certain: bool = True
    """False for a first row that mixes text and numbers, which may as well be data."""

    @property
    def names(self) -> list[str]:
        return [cell or f"column_{i + 1}" for i, cell in enumerate(self.cells)]

    def positions(self, wanted: Sequence[str], where: str) -> list[int]:
        names, line = self.names, self.row.offset + 1
        if len(names) > MAX_COLUMNS:
            raise SlopewiseError(
                f"{where} has {len(names):,} columns, and the limit is {MAX_COLUMNS:,}."
            )
        try:
            found = find_columns(wanted, names, where, by_number=True)
        except SlopewiseError as error:
            raise SlopewiseError(*error.words, *self._hint()) from None
        by_number = any(folded(names[i]) != folded(n) for n, i in zip(wanted, found, strict=True))
        if by_number and not self.is_certain:
            raise SlopewiseError(
                f"Line {line} of {where} could be a header or data. Give ",
                Option("header", line),
                " if it is the header, or ",
                Option("header", 0),
                " if there is none.",
            )
        return found

    def _hint(self) -> Words:
        if any("\ufffd" in cell for cell in self.cells):
            return (
                " The file is not UTF-8: give its encoding, as ",
                Option("encoding", "cp1252"),
                ".",
            )
        if self.is_data:
            line = self.row.offset + 1
            return " No header was found: choose by number, or give ", Option("header", line), "."
        return ()


def named_header(rows: Iterable[Row], wanted: Sequence[str]) -> Header | None:
    """The row that holds the names asked for. A title may too, so it is the last before data."""
    names = {folded(name) for name in wanted if not is_value(name)}
    if not names:
        return None
    best, best_is_clean = None, False
    for row in rows:
        if names <= set(map(folded, row.cells)):
            is_clean = not any(map(is_value, row.cells))
            # Beside columns that are chosen by number, one name could be a cell of the data.
            if is_clean or (best is None and not any(map(is_value, wanted))):
                best, best_is_clean = row, is_clean
        elif best_is_clean and any(map(is_value, row.cells)):
            break
    return None if best is None else Header(best.cells, best)


def header_by_shape(rows: Sequence[Row], header: int | None) -> Header | None:
    """The row of text above the columns of numbers. None if the rows are all blank.

    ``header`` is 0 if there is known to be none, and True if there is known to be one.
    """
    if not (rows := [row for row in rows if not is_filler(row.cells)]):
        return None
    body = rows[len(rows) // 2 :][-BODY_ROWS:]
    counts = Counter(i for row in body for i, cell in enumerate(row.cells) if is_value(cell))
    columns = [i for i, count in counts.items() if 2 * count >= max(counts.values())]
    if not columns:
        top = max(rows, key=lambda row: sum(map(bool, row.cells)))
        return Header(top.cells, top)
    if header is None or header:
        full = (i for i, row in enumerate(rows) if all(map(is_value, _cells(row, columns))))
        if text := _text_above(rows[: next(full, len(rows))], columns):
            return Header(text.cells, text)
    width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    top = next(
        row
        for row in rows
        if any(map(is_value, _cells(row, columns))) or sum(map(bool, row.cells)) >= max(width, 2)
    )
    has_text = any(not is_value(cell) and cell.lower() not in MISSING for cell in top.cells)
    if header or (header is None and has_text):
        return Header(top.cells, top, is_certain=bool(header))
    return Header([""] * max(width, len(top.cells)), top, is_data=True)


def _cells(row: Row, columns: list[int]) -> list[str]:
    return [row.cells[i] if i < len(row.cells) else "" for i in columns]


def _text_above(rows: Sequence[Row], columns: list[int]) -> Row | None:
    """The first of the last run of rows that name the columns. Any below it is then refused."""
    # The first column may be an index, which has no name.
    named = [i for i in columns if i] or columns
    found, previous = None, -2
    for row in rows:
        cells = _cells(row, named)
        filled = all(cells) and not all(cell.lower() in MISSING for cell in cells)
        if filled and not any(map(is_value, row.cells)):
            found, previous = found if row.offset == previous + 1 else row, row.offset
    return found


def header_on_line(rows: Iterable[Row], line: int, where: str) -> Header:
    for row in rows:
        if row.offset + 1 == line and any(row.cells):
            return Header(row.cells, row)
    raise SlopewiseError(f"header is {line}, but that line of {where} is blank or past its start.")


def has_table(rows: Sequence[Row]) -> bool:
    """Whether at least two rows have two numbers or dates, as notes do not."""
    return sum(sum(map(is_value, row.cells)) >= 2 for row in rows[-BODY_ROWS:]) >= 2
