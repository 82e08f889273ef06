"""The marks along an axis: numbers in full, or real dates."""

import math
import re
from collections.abc import Sequence
from typing import Any

from slopewise.sources.cells.zones import shown_zone
from slopewise.sources.column import Clock

from matplotlib import dates
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import Formatter, Locator, LogLocator, MaxNLocator, NullLocator

_dates: Any = dates  # which has no annotations
_DIGIT_WIDTH = 5.6  # points


class FullNumbers(Formatter):
    """Each tick's value in full, since an offset or a power in the corner is easily missed."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.fix_minus(f"{x + 0.0:.15g}")

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        step = abs(values[1] - values[0]) if len(values) > 1 else 0
        if not step:
            return [self(value) for value in values]
        size = max(abs(value) for value in values)
        place = math.floor(math.log10(step) + 0.01)
        # A tick that was set by hand may fall between the round ones.
        place -= any(abs(math.remainder(value / 10.0**place, 1)) > 0.1 for value in values)
        form = f".{max(-place, 0)}f"
        if size < 1e-3 or (size >= 1e7 and place >= 5):
            form = f".{max(math.floor(math.log10(size)) - place, 0)}e"
        labels = [f"{value:{form}}" if abs(value) > step / 1e6 else "0" for value in values]
        labels = [self.fix_minus(re.sub(r"(?:\.0*)?e\+?(-?)0*", r"e\1", label)) for label in labels]
        stride = self._stride(labels)
        return [label if i % stride == 1 % stride else "" for i, label in enumerate(labels)]

    def _stride(self, labels: list[str]) -> int:
        """Label only every so many ticks where long numbers would run together."""
        if not isinstance(self.axis, XAxis):
            return 1
        needed = (max(map(len, labels)) + 1) * _DIGIT_WIDTH * (len(labels) - 1.5)
        return max(math.ceil(needed / length_in_points(self.axis)), 1)


class RoundMultiples(Locator):
    """Along a logarithmic axis: powers of 10; with 2 and 5 if those are few; or else even steps."""

    def __call__(self) -> Sequence[float]:
        assert self.axis is not None
        low, high = sorted(self.axis.get_view_interval())
        decades = math.log10(high / low)
        if decades < 0.9:
            return list(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high))
        multiples = (1, 2, 5) if decades < 3 else (1,)
        return list(LogLocator(subs=multiples, numticks=9).tick_values(low, high))


def mark_logarithms(axis: Axis) -> None:
    """Plain numbers, which more readers can place than powers."""
    axis.set_major_locator(RoundMultiples())
    axis.set_major_formatter(lambda value, _: re.sub(r"e\+?(-?)0*", r"e\1", f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def mark_times(axis: Axis, clock: Clock) -> bool:
    """Mark days since 1970 as dates or as times of day, and say whether that could be done."""
    if clock.kind == "duration" or _dates.get_epoch()[:10] != "1970-01-01":
        return False
    zone = shown_zone(clock.time_zone) or "UTC"
    locator = _dates.AutoDateLocator(zone, minticks=3, maxticks=7)
    formatter = _dates.ConciseDateFormatter(locator, zone, show_offset=clock.kind != "time")
    if clock.kind == "time":
        formatter.zero_formats[3] = "%H:%M"
    elif not isinstance(axis, XAxis):  # there is room for whole dates, and none for a corner note
        formatter = _dates.AutoDateFormatter(locator, zone)
    axis.set_major_locator(locator)
    axis.set_major_formatter(formatter)
    return True


def length_in_points(axis: Axis) -> float:
    """On the safe side in height, of which the layout may yet take some for a title and a key."""
    box = axis.axes.bbox
    return (box.width if isinstance(axis, XAxis) else 0.85 * box.height) * 72 / axis.axes.figure.dpi
