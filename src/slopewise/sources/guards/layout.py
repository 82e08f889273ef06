"""Rows of words among rows of numbers: units under the header, notes, or a second table."""

from collections.abc import Sequence

from slopewise.advice import Option, Words
from slopewise.sources.cells.notation import MISSING, is_value
from slopewise.sources.names import folded
from slopewise.sources.options import ReadingOptions
from slopewise.sources.places import Place
from slopewise.sources.streams.pieces import Piece

_LONGEST_RUN = 1000


def way_around(
    piece: Piece[Place], row: int, names: Sequence[str], first_line: int, options: ReadingOptions
) -> Words:
    """The remedy for a refused row, if it is among rows that are not the table's, or else nothing.

    ``names`` are those of the piece's columns of numbers, and ``first_line`` is the table's.
    """

    def cells(row: int) -> list[str]:
        return [str(column[row]).strip() for column in piece.columns[: len(names)]]

    def is_wordy(row: int) -> bool:
        return 0 <= row < piece.size and not any(map(is_value, cells(row)))

    def line(row: int) -> int:
        return piece.place.line(row) or 0

    if not (names and (is_wordy(row) or is_wordy(row := row - 1))):
        return ()
    start, stop = row, row + 1
    while is_wordy(start - 1) and row - start < _LONGEST_RUN:
        start -= 1
    while is_wordy(stop) and stop - row < _LONGEST_RUN:
        stop += 1
    words = [cell for cell in cells(row) if cell.lower() not in MISSING]
    repeats_header = any(
        folded(cell) == folded(name)
        for each in range(start, stop)
        for cell, name in zip(cells(each), names, strict=True)
    )
    is_at_top = line(start) == first_line
    is_apart = not is_at_top and start > 0 and line(start) > line(start - 1) + 1
    if not (repeats_header or (len(names) > 1 and (is_at_top or is_apart or stop == piece.size))):
        return ()
    drop: Words = ()
    # Below the data, different words may name the columns of another table.
    is_droppable = (is_at_top or len(set(words)) == 1) and not repeats_header
    if words and stop == start + 1 and is_droppable and row not in piece.complaints:
        drop = " Or drop the row with ", options.notation.also_missing(*words), "."
    if is_at_top:
        if stop == piece.size:
            return ()
        below = Option("lines", (line(stop), options.last_line))
        return f"If the data starts in line {line(stop)}, give ", below, ".", *drop
    last = line(start) - 1
    opening = "The header comes again" if repeats_header else "The table may end above"
    above = Option("lines", (first_line, last))
    return f"{opening}: to use only the rows up to line {last}, give ", above, ".", *drop
