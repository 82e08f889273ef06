"""Rows whose label says that they are totals, or other figures of the rows around them."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from slopewise.advice import Option, Words
from slopewise.sources.cells.notation import MISSING, is_value
from slopewise.sources.files.rows import Row
from slopewise.sources.options import ReadingOptions

TOTAL_WORDS = (
    "total",
    "totaal",
    "gesamt",
    " average",
    " count",
    " mean",
    "того",
    "合計",
    "合计",
    "总计",
)
"""Text in lower case, of which each label of a total has some."""

_WORD = (
    r"(?:grand |sub[- ]?)?total(?:s|e|es|t)?(?: ?\(.*\))?"
    r"|totaal|(?:ins)?gesamt(?:ergebnis)?|итого|合計|合计|总计"
)
_TOTAL = re.compile(rf"(?:{_WORD}):?", re.IGNORECASE)
_OF_A_GROUP = re.compile(
    rf"(.+?),? (?:{_WORD}|average|count|mean):?|(?:{_WORD})(?::| for| of)? (.+)", re.IGNORECASE
)
_SUMMARY = re.compile(
    r"(?:grand \w+|.* total|sum|summ[ae]|somme|suma|mean|average|avg|median|overall|all|Σ"
    r"|slope|intercept)\.?:?",
    re.IGNORECASE,
)
# These may be a state or a name, and so count only beside another.
_FIGURE = re.compile(
    r"(?:total .*|count|n|min(?:imum)?|max(?:imum)?|range|var(?:iance)?|sem?|r[²2]?"
    r"|%? ?(?:cv|r?sd) ?(?:%|\(%\))?|st(?:an)?d(?:ard)?\.? ?(?:dev(?:iation)?|err(?:or)?)?)\.?:?",
    re.IGNORECASE,
)


def totals_at_end(rows: Sequence[Row], notes: int, options: ReadingOptions) -> dict[int, Words]:
    """By its offset, the first of the last rows that sum up a table. ``notes`` rows follow them."""
    labels = [next(filter(_TOTAL.fullmatch, row.cells), row.label) for row in rows]
    is_sure = [bool(_TOTAL.fullmatch(label) or _SUMMARY.fullmatch(label)) for label in labels]
    is_known = [
        sure or bool(_FIGURE.fullmatch(label)) for sure, label in zip(is_sure, labels, strict=True)
    ]
    # Two known words may be followed by one that is not.
    stop = len(rows) - (is_known[-3:] == [True, True, False])
    first = stop - len(list(itertools.takewhile(bool, is_known[:stop][::-1])))
    # Such words are a column's ordinary labels if every row has one, or they come again.
    if (
        first in (0, stop)
        or labels[first] in labels[:first]
        or not (is_sure[first] or first + 1 < stop)
    ):
        return {}
    if not any(any(map(is_value, row.cells)) for row in rows[first:]):
        return {}
    remedy: Option | None = leaving_out_last(len(rows) - first + notes, None, options)
    if (
        first + 1 < stop
        and _OF_A_GROUP.fullmatch(labels[first])
        and not _TOTAL.fullmatch(labels[first])
    ):
        remedy = None  # The last group's total has its like further up.
    return {rows[first].offset: no_observation(f"a row labelled {labels[first]!r}", remedy)}


def totals_among(rows: Sequence[Row]) -> dict[int, Words]:
    """By their offsets, the totals among some rows, each of which comes with its neighbours."""
    found, uses = {}, Counter(cell for row in rows for cell in row.cells)
    for i, row in enumerate(rows):
        around = {cell for j in (i - 1, i + 1) if 0 <= j < len(rows) for cell in rows[j].cells}
        last_value = max((j for j, cell in enumerate(row.cells) if is_value(cell)), default=0)
        words = [c for c in row.cells[:last_value] if not is_value(c) and c.lower() not in MISSING]
        for label in words:
            # A word that the next row has too names a category, as in Total and Partial.
            is_total = label == words[0] and _TOTAL.fullmatch(label) and label not in around
            group = uses[label] == 1 and _OF_A_GROUP.fullmatch(label)
            if is_total or (group and (group[1] or group[2]) in around):
                found[row.offset] = no_observation(f"a row labelled {label!r}", None)
    return found


def leaving_out_last(count: int, line: int | None, options: ReadingOptions) -> Option:
    """The option that leaves out so many more rows at the end, of which the first is on a line."""
    if options.last_line is None:
        return Option("footer", count + (options.footer or 0))
    return Option("lines", line and (options.first_line, line - 1))


def no_observation(what: str, remedy: Option | None) -> Words:
    """What is wrong with a row, and then what to do."""
    leave: Words = ("Delete such rows, or choose the others with ", Option("where"))
    if remedy is not None:
        leave = ("Leave it out with ", remedy)
    return (
        f"is {what}, which is no observation.",
        *leave,
        ". If it is one, give ",
        Option("footer", 0),
        ".",
    )
