"""What the first cells of a text file show of its decimal mark, and of its columns' types."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from slopewise.sources.cells.notation import MISSING

_DECIMALS = re.compile(r"[-−]?(?:\d+([.,])(?:\d\d?|\d{4,})|0([.,])\d+)")
_DATE = re.compile(r"\d-|\.\d+\.")
_THOUSANDS = re.compile(r"[-+]?(?:[1-9]\d{0,2}\.\d{3}|\d{1,3})", re.ASCII)


def proven_mark(groups: Iterable[Iterable[str]]) -> str | None:
    """The decimal mark, if cells prove it. It decides for those, like 1,234, that do not."""
    matches = (_DECIMALS.fullmatch(cell) for cells in groups for cell in cells)
    marks = {match[1] or match[2] for match in matches if match}
    return marks.pop() if len(marks) == 1 else None


def fit_thousands(cells: Iterable[str]) -> bool:
    """Whether points could group the thousands of these numbers, as in 950 and 1.200."""
    return all(_THOUSANDS.fullmatch(cell) or cell.lower() in MISSING for cell in cells)


def suggest_thousands(cells: Sequence[str]) -> bool:
    """Whether cells that ``fit_thousands`` would be odd as decimals.

    Whoever writes 1.200 for 1.2 writes 950.000, and 950 is no neighbour of 1.451.
    """
    dotted = [cell for cell in cells if "." in cell[1:]]
    whole = [abs(int(cell)) for cell in cells if cell.lstrip("+-").isdigit()]
    if not (dotted and any(whole)):
        return False
    is_padded = any(cell.endswith("0") for cell in dotted)
    return is_padded or max(whole) > 10 * max(abs(float(cell)) for cell in dotted)


def likely_type(cells: list[str], mark: str) -> type[pl.DataType]:
    """A guess that only saves time: a block that it does not fit is read as text."""
    text = " ".join(cell for cell in cells if cell != "NA")
    if not text.strip() or text.strip(f"0123456789eE+- {mark}") or _DATE.search(text):
        return pl.String
    return pl.Int64 if not text.strip("0123456789+- ") else pl.Float64
