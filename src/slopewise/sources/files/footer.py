"""What people write below a table: notes, which are left out, and totals, which are refused."""

import re
from collections.abc import Sequence

from slopewise.advice import Option, Words
from slopewise.errors import SlopewiseError
from slopewise.sources.cells.notation import is_value
from slopewise.sources.files.rows import Row, is_filler
from slopewise.sources.guards.totals import totals_at_end
from slopewise.sources.options import ReadingOptions


def end_of_data(
    rows: Sequence[Row], options: ReadingOptions
) -> tuple[int | None, dict[int, Words]]:
    """The offset of any footer among a table's last rows, and any total above it."""
    rows, footer = [row for row in rows if not is_filler(row.cells)], options.footer
    if footer == 0:
        return None, {}
    if footer is not None and footer > len(rows):
        raise SlopewiseError(
            f"footer is {footer:,}, which is more rows than can be left out. "
            "Say which are data with ",
            Option("lines"),
            ".",
        )
    count = _rows_before_notes(rows) if footer is None else len(rows) - footer
    totals = totals_at_end(rows[:count], 0 if footer else len(rows) - count, options)
    return rows[count].offset if count < len(rows) else None, totals


def _rows_before_notes(rows: Sequence[Row]) -> int:
    """Notes follow a blank line, start with a word and hold no number."""
    count = len(rows)
    for i in range(len(rows) - 1, 0, -1):
        if any(map(is_value, rows[i].cells)) or not re.match(r"\*|.*\w:? \w", rows[i].label):
            break
        if rows[i].offset > rows[i - 1].offset + 1:
            count = i
    return count
