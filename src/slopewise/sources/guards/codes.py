"""Numbers that stand for a missing value, such as -99.99 and 9999."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.sources.batch import Batch
from slopewise.sources.cells.notation import Notation

_CODE = re.compile(
    r"-9+(?:\.9+)?|9+\.99+|99+(?:\.9)?|-?(?:7777+|8888+|[67]999|32767)|-999\.25"
    r"|-32768|65535|-?2147483647|-2147483648|4294967295"
)
# The fill values of netCDF, of the climate models, of GrADS and of rasters.
_FILLS = (9.96921e36, 1e20, 1e30, 1e34, 1e35, 1e36, 9.99e20, 1.70141e38, 3.402823e38)

# One value between these is more often an outlier than a code, unless it is very far out.
_SMALL = (-99, 100)
_ENOUGH_FOR_A_SIGN = 20


class CodeWatch:
    """Looks for codes at the ends of one column's range. Any within the range is among its like."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._codes: dict[str, tuple[str, int]] = {}  # the first place of each, and its count
        self._least, self._greatest, self._count = math.inf, -math.inf, 0
        self._nines_are_usual = False

    def see(self, batch: Batch) -> None:
        column = batch.numbers[self.name]
        every = column.values
        values = every if column.missing is None else every[~column.missing]
        if values.dtype.kind == "b":
            return
        while values.size:
            least, greatest = np.fmin.reduce(values), np.fmax.reduce(values)
            if (code := next((end for end in (least, greatest) if _is_code(end)), None)) is None:
                self._least, self._greatest = min(self._least, least), max(self._greatest, greatest)
                self._count += int(np.count_nonzero(values == values))  # but for NaN
                break
            where = batch.place_of(np.argmax(every == code))
            where, count = self._codes.get(_text(code), (where, 0))
            others = values[values != code]
            self._codes[_text(code)], values = (where, count + values.size - others.size), others
            self._nines_are_usual |= _mostly_end_in_nine(values[:100])

    def conclude(self, notation: Notation) -> None:
        far = [code for code, (_, count) in self._codes.items() if self._is_far(float(code), count)]
        if far:
            raise SlopewiseError(
                f"{self.name!r} has {far[0]} in {self._codes[far[0]][0]}, far from its other "
                f"values ({self._least:.6g} to {self._greatest:.6g}), as a code for a missing "
                "value would be. Drop such rows with ",
                notation.also_missing(*far),
                ", or give ",
                Option("as_written", self.name),
                " if it is a real value.",
            )

    def _is_far(self, code: float, count: int) -> bool:
        least, greatest = float(self._least), float(self._greatest)
        gap, spread = max(least - code, code - greatest), greatest - least
        if self._count < 2 or gap <= 0 or (code > 0 and self._nines_are_usual):
            return False
        if code <= _SMALL[0] and least >= 0 and self._count >= _ENOUGH_FOR_A_SIGN:
            return True
        return gap > spread * (5 if _SMALL[0] < code < _SMALL[1] and count == 1 else 1)


def _text(value: Any) -> str:
    """The shortest text that gives the value again, in its own type."""
    return str(value).removesuffix(".0")


def _is_code(value: Any) -> bool:
    if abs(float(value)) > 1e19:
        return any(math.isclose(abs(float(value)), fill, rel_tol=1e-5) for fill in _FILLS)
    return bool(_CODE.fullmatch(_text(value)))


def _mostly_end_in_nine(values: NDArray[Any]) -> bool:
    """As prices do, or the dilutions of a standard of 999."""
    distinct = np.unique(values)
    return 2 * sum(_text(value).endswith("9") for value in distinct) > len(distinct) > 1
