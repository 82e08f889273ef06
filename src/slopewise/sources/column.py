"""A checked column of numbers, and how columns become the matrix that kernels read."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slopewise.numerics.arrays import NO_MATRIX, Booleans, Floats
from slopewise.numerics.exact.expand import split_integers

_LARGEST_EXACT_INTEGER = 2**53
# By item size. A double is allowed the rounding of the 15 digits that text files keep.
_FLOAT_PRECISION = {2: 2.0**-10, 4: 2.0**-23}
DOUBLE_PRECISION = 2.0**-48


class Clock(NamedTuple):
    """What the integers of a date or time column count. Models measure them in days."""

    kind: Literal["date", "datetime", "duration", "time"]
    ticks_per_day: int
    time_zone: str | None = None
    has_short_years: bool = False
    """Whether it was text with years of two digits, whose century is a guess."""

    @property
    def is_calendar(self) -> bool:
        """Whether it counts from 1970-01-01, and not from a midnight or a start."""
        return self.kind in ("date", "datetime")


def measure_of(clock: Clock | None) -> str:
    """What a column of this clock holds, in words."""
    if clock is None:
        return "numbers"
    return f"{clock.kind}s with a time zone" if clock.time_zone else f"{clock.kind}s"


def scale_of(clock: Clock | None) -> tuple[bool, bool] | None:
    """Columns whose clocks give the same can be compared, once they are measured in days."""
    return clock and (clock.is_calendar, clock.time_zone is not None)


class Column(NamedTuple):
    """Numbers in their source's own type, which are not copied or converted until they are used."""

    values: NDArray[Any]
    """One-dimensional booleans, integers or floats. NaN is missing."""

    missing: Booleans | None = None
    """Further rows that are missing, whatever ``values`` holds there."""

    clock: Clock | None = None

    @property
    def precision(self) -> float:
        """The relative error that storing the values may have caused."""
        if self.values.dtype.kind != "f":
            return 0.0
        return _FLOAT_PRECISION.get(self.values.itemsize, DOUBLE_PRECISION)

    def take(self, rows: slice | NDArray[Any]) -> "Column":
        missing = None if self.missing is None else self.missing[rows]
        return Column(self.values[rows], missing, self.clock)

    @staticmethod
    def joined(parts: Sequence["Column"]) -> "Column":
        """Consecutive parts as one column."""
        parts = [part for part in parts if len(part.values)] or parts
        if len(parts) == 1:
            return parts[0]
        missing = None
        if any(part.missing is not None for part in parts):
            gaps = [
                np.zeros(len(p.values), bool) if p.missing is None else p.missing for p in parts
            ]
            missing = np.concatenate(gaps)
        clock = next((part.clock for part in parts if part.clock), None)
        return Column(np.concatenate([part.values for part in parts]), missing, clock)

    def copy(self) -> "Column":
        missing = None if self.missing is None else self.missing.copy()
        return Column(self.values.copy(), missing, self.clock)

    def floats(self) -> Floats:
        """The values rounded to doubles: times in days, and NaN where missing."""
        row: Floats = stack([self])[0][0]
        return row


def stack(columns: Sequence[Column], spare: int = 0) -> tuple[Floats, Floats]:
    """The columns, exactly, as the rows of a high and a low matrix, with NaN where missing.

    The low matrix is empty if doubles hold every value. ``spare`` rows, left for the caller to
    fill, follow the first column and make the low matrix a full one.
    """
    high = np.empty((len(columns) + spare, len(columns[0].values)))
    low = np.zeros(high.shape) if spare else NO_MATRIX
    for position, column in enumerate(columns):
        row = position + spare if position else 0
        if _fits_a_double(column):
            high[row] = column.values
        else:
            low = low if low.size else np.zeros(high.shape)
            _split(column, high[row], low[row])
        if column.missing is not None:
            np.copyto(high[row], np.nan, where=column.missing)
    return high, low


def _fits_a_double(column: Column) -> bool:
    values = column.values
    if values.dtype.kind == "f":
        return values.itemsize <= 8 or values.size == 0
    if column.clock is not None and column.clock.ticks_per_day != 1:
        return values.size == 0
    return (
        values.itemsize < 8
        or values.size == 0
        or -_LARGEST_EXACT_INTEGER <= values.min() <= values.max() <= _LARGEST_EXACT_INTEGER
    )


def _split(column: Column, high: Floats, low: Floats) -> None:
    values = column.values
    if values.dtype.kind == "f":  # long double
        with np.errstate(all="ignore"):
            high[:] = values
            low[:] = values - high
    elif values.dtype.kind == "u":
        split_integers((values ^ np.uint64(2**63)).view(np.int64), 2.0**63, 1.0, high, low)
    else:
        divisor = 1 if column.clock is None else column.clock.ticks_per_day
        split_integers(values.astype(np.int64, copy=False), 0.0, float(divisor), high, low)
