"""Numbers that stand for a missing value, such as -99.99 and 9999."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.numerics.binning import Range
from slopewise.sources.batch import Batch
from slopewise.sources.cells.notation import Notation

_CODE = re.compile(
    r"-9+(?:\.9+)?|9+\.99+|99+(?:\.9)?|-?(?:([5-8])\1{3,}|888\.8+|[67]999|999[78]|3276\.?[78])"
    r"|-999\.25|6553\.?5|-?2147483647|-2147483648|4294967295"
)
# The fill values of climate models, and the range of those of netCDF, rasters and instruments.
_FILLS, _HUGE = (1e20, 9.99e20, 1e30), (9e32, 3.5e38)

# One value between these is more often an outlier than a code, unless it is very far out.
_SMALL = (-99, 100)
_ENOUGH_FOR_A_SIGN = 20


class CodeWatch:
    """Looks for codes at the ends of one column's range. Any within the range is among its like."""

    def __init__(self, name: str, earlier: Range | None = None) -> None:
        """``earlier`` is the range of any rows that these are added to."""
        self.name = name
        self._codes: dict[str, tuple[str, int]] = {}  # the first place of each, and its count
        self._least, self._greatest = earlier or (math.inf, -math.inf)
        self._count = _ENOUGH_FOR_A_SIGN if earlier else 0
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
        if abs(code) > _HUGE[0]:  # as the mass of a star in grams is
            return gap > 1e10 * spread
        if code < 0 <= least and self._count >= (_ENOUGH_FOR_A_SIGN if code == -9 else 4):
            return True
        return gap > spread * (5 if _SMALL[0] < code < _SMALL[1] and count == 1 else 1)


def _text(value: Any) -> str:
    """The shortest text that gives the value again, in its own type."""
    return str(value).removesuffix(".0")


def _is_code(value: Any) -> bool:
    if (size := abs(float(value))) > 1e19:
        return _HUGE[0] < size < _HUGE[1] or any(
            math.isclose(size, f, rel_tol=1e-5) for f in _FILLS
        )
    # A value that was once a float32 may have gained digits since.
    single = np.float32(value)
    return any(_CODE.fullmatch(_text(each)) for each in (value, single) if float(each) == value)


def _mostly_end_in_nine(values: NDArray[Any]) -> bool:
    """As prices do, or the dilutions of a standard of 999."""
    distinct = np.unique(values)
    return 2 * sum(_text(value).endswith("9") for value in distinct) > len(distinct) > 1
