"""What people write below a table: notes, which are left out, and totals, which are refused."""

import re
from collections.abc import Sequence

import numpy as np

from slopewise.advice import Option, Words
from slopewise.errors import SlopewiseError
from slopewise.sources.batch import Batch
from slopewise.sources.cells.notation import is_value
from slopewise.sources.files.rows import BadLine, Row, is_filler

_TOTAL = re.compile(
    r"(?:grand |sub[- ]?)?total(?:s|e|es|t)?(?: ?\(.*\))?:?|gesamt:?|итого:?|合計|合计|总计",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    r"(?:.* total|total .*|sum|summe|somme|suma|mean|average|avg|median|min(?:imum)?|max(?:imum)?"
    r"|sd|st(?:an)?d(?:ard)?\.? ?(?:dev(?:iation)?)?|count|overall|Σ)\.?:?",
    re.IGNORECASE,
)
_LEAST_ROWS_OF_A_SUM = 5


def end_of_data(rows: Sequence[Row], footer: int | None) -> int | None:
    """The offset of the footer among the last rows of a table, if it has one."""
    rows = [row for row in rows if not is_filler(row.cells)]
    if footer is not None:
        if footer > len(rows):
            raise SlopewiseError(f"footer is {footer:,}, which is more rows than can be left out.")
        return rows[-footer].offset if footer else None
    count = _rows_before_notes(rows)
    _refuse_totals(rows, count)
    return rows[count].offset if count < len(rows) else None


def _rows_before_notes(rows: Sequence[Row]) -> int:
    """Notes follow a blank line, start with a word and hold no number."""
    count = len(rows)
    for i in range(len(rows) - 1, 0, -1):
        if any(map(is_value, rows[i].cells)) or not re.match(r"\*|.*\w:? \w", _label(rows[i])):
            break
        if rows[i].offset > rows[i - 1].offset + 1:
            count = i
    return count


def _label(row: Row) -> str:
    return next(filter(None, row.cells))


def _refuse_totals(rows: Sequence[Row], count: int) -> None:
    labels = [next(filter(_TOTAL.fullmatch, row.cells), _label(row)) for row in rows[:count]]
    first = count
    while first and (_TOTAL.fullmatch(labels[first - 1]) or _SUMMARY.fullmatch(labels[first - 1])):
        first -= 1
    # Such words are a column's ordinary labels if every row has one, or they come again.
    if not first:
        return
    if first < count and labels[first] not in labels[:first]:
        if any(any(map(is_value, row.cells)) for row in rows[first:count]):
            remedy = "Leave it out with ", Option("footer", len(rows) - first)
            raise BadLine(
                rows[first].offset, *_complaint(f"a row labelled {labels[first]!r}", *remedy)
            )
        return
    for row in rows[:count]:
        if _TOTAL.fullmatch(label := _label(row)) and any(map(is_value, row.cells)):
            raise BadLine(row.offset, *_complaint(f"a row labelled {label!r}", "Delete such rows"))


def _complaint(what: str, *remedy: str | Option) -> Words:
    keep = ", or give ", Option("footer", 0), " if it is."
    return f"is {what}, which is no observation. ", *remedy, *keep


def refuse_unlabelled_total(rows: Batch) -> None:
    """Refuse a last row that is the sum of those above it in every column."""
    columns = [column for column in rows.numbers.values() if column.clock is None]
    if rows.size <= _LEAST_ROWS_OF_A_SUM or len(columns) < 2:
        return
    for column in columns:
        values = column.floats()
        with np.errstate(all="ignore"):
            if not abs(np.nansum(values[:-1]) - values[-1]) < 1e-12 * abs(values[-1]):
                return
    place = rows.place(rows.size - 1)
    complaint = _complaint(
        "the sum of the rows above it", "Leave it out with ", Option("footer", 1)
    )
    raise SlopewiseError(f"{place[0].upper()}{place[1:]} ", *complaint)
