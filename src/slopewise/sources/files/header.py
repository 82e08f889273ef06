"""Find the header among the first rows of a sheet or a text file."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl

from slopewise.advice import Option, Words
from slopewise.errors import SlopewiseError
from slopewise.sources.cells.notation import MISSING, is_value
from slopewise.sources.files.rows import Row, is_filler
from slopewise.sources.names import column_number, find_columns, folded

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
    """False for a first row that has numbers, which may as well be data."""
    has_row_names: bool = False
    """Whether each row starts with a cell that the header has no name for, as R writes them."""

    @property
    def names(self) -> list[str]:
        cells = ["", *self.cells] if self.has_row_names else self.cells
        return [cell or f"column_{i + 1}" for i, cell in enumerate(cells)]

    @property
    def end(self) -> int:
        """The offset from which rows are data."""
        return self.row.offset + (not self.is_data)

    def positions(self, wanted: Sequence[str], where: str) -> list[int]:
        names, line = self.names, self.row.offset + 1
        if len(names) > MAX_COLUMNS:
            raise SlopewiseError(
                f"{where} has {len(names):,} columns, and the limit is {MAX_COLUMNS:,}."
            )
        # Where the names are numbers too, 2 and 1 are both positions unless both are names.
        numbers = [name for name in wanted if column_number(name, len(names)) is not None]
        known = names if set(numbers) <= set(names) else ["" if n in numbers else n for n in names]
        try:
            found = find_columns(wanted, known, where, by_number=True)
        except SlopewiseError as error:
            raise SlopewiseError(*error.words, *self._hint()) from None
        by_number = any(column_number(name, len(names)) is not None for name in wanted)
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
            return (" No header was found, so name each column by its place, such as 'column_2'.",)
        return ()


def named_header(rows: Iterable[Row], wanted: Sequence[str]) -> Header | None:
    """The row that holds the names asked for. A title may too, so it is the last before data."""
    names = {folded(name) for name in wanted if not is_value(name)}
    if not names:
        # A number such as 2020 is a name, if it is too large to be a column's position.
        for row in itertools.islice(rows, BODY_ROWS):
            are_positions = all(column_number(name, len(row.cells)) is not None for name in wanted)
            if not are_positions and set(wanted) <= set(row.cells):
                return Header(row.cells, row)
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
    if header or (header is None and (has_text or _are_numbered_names(top, rows[:BODY_ROWS]))):
        return Header(top.cells, top, is_certain=bool(header))
    return Header([""] * max(width, len(top.cells)), top, is_data=True)


def _are_numbered_names(top: Row, body: Sequence[Row]) -> bool:
    """Whether a first row of numbers could name the columns: 0, 1, 2, or years, or wavelengths."""
    cells = top.cells[not top.cells[0] :]
    if len(cells) < 2 or not all(cell.isascii() and cell.isdigit() for cell in cells):
        return False
    numbers, below = [int(cell[:18]) for cell in cells], [row for row in body if row != top]
    steps = {after - before for before, after in itertools.pairwise(numbers)}
    if steps == {1} and (numbers[0] == 0 or len(numbers) > 2):
        return True
    if steps <= {1, -1} and all(1900 <= number <= 2100 for number in numbers):
        return True
    if min(steps) <= 0 or len(below) < 2:
        return False
    for number, i in zip(numbers, range(not top.cells[0], len(top.cells)), strict=True):
        column = pl.Series([_cells(row, [i])[0].replace(",", ".") for row in below])
        values = column.cast(pl.Float64, strict=False).drop_nulls().to_list()
        # Data may climb or fall through a table, but not by so much more than it does in the rest.
        if not values or abs(number - values[0]) <= 5 * (max(values) - min(values)):
            return False
    return True


def header_above(above: Sequence[Row], inside: Sequence[Row], wanted: Sequence[str]) -> Header:
    """The header of rows that the user says are data: the nearest above them, or their first."""
    first = inside[0]
    for row in [first, *reversed(above)]:
        if header := named_header([row], wanted):
            return header
    width = Counter(len(row.cells) for row in inside).most_common(1)[0][0]
    if not any(map(is_value, first.cells)) and len(first.cells) == width:
        return Header(first.cells, first)
    found, previous = None, -2
    for row in above:
        if len(row.cells) == width and all(row.cells[1:]) and not any(map(is_value, row.cells)):
            # Units follow names, so the header is the first of a run.
            found, previous = found if row.offset == previous + 1 else row, row.offset
    return (
        Header([""] * width, first, is_data=True) if found is None else Header(found.cells, found)
    )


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
