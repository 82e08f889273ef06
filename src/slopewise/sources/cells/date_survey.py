"""What the cells of a column of dates show only together: their order, century and zone."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from slopewise.advice import Option, Words, joined
from slopewise.errors import SlopewiseError
from slopewise.sources.cells import dates
from slopewise.sources.cells.notation import Notation
from slopewise.sources.cells.zones import SEVERAL_OFFSETS, offsets_in
from slopewise.sources.column import Clock
from slopewise.sources.places import Place

_NUMERIC = r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
_DOUBTFUL = rf"^({_NUMERIC}|\d\d?\.?[-/ ]?[A-Za-z]{{3,}}\.?,?[-/ ]?\d\d\b)"

# So many years without a date show where a century of two-digit years begins.
_LEAST_GAP = 10


class DateSurvey:
    def __init__(self, name: str, notation: Notation) -> None:
        assert notation.clock is not None
        self._name, self._notation, self._clock = name, notation, notation.clock
        self._days = pl.Series(dtype=pl.String)  # each date whose fields may be in any order
        self._example = ("", "")  # the first such cell, and its place
        self._years: set[int] = set()  # of two digits
        self._offsets: set[str] = set()

    def see(self, cells: pl.Series, place: Place) -> bool:
        """Learn from trimmed cells, and say whether no later ones could change the reading."""
        is_settled = True
        if self._clock.time_zone:
            self._offsets |= offsets_in(cells)
            is_settled = len(self._offsets) > 1 or cells.drop_nulls()[0][-1].isalpha()
        if form := self._notation.date_format:
            if not dates.has_short_year(form):
                return is_settled
            self._example = self._example if self._years else _first(cells, place)
            self._years |= self._years_of(dates.as_strptime(cells, form, self._clock), self._clock)
            return False
        days = cells.str.extract(_DOUBTFUL)
        if days.count():
            if self._days.is_empty():
                self._example = _first(cells.set(days.is_null(), None), place)
            _refuse_half_converted(cells, *self._example)
            self._days = pl.concat([self._days, days.drop_nulls()]).unique(maintain_order=True)
        if self._days.is_empty():
            return is_settled
        return is_settled and not self._has_short_years and len(self._readings()) < 2

    def conclude(self) -> Notation:
        """The one way to read the cells that were seen, or a refusal."""
        notation = self._notation
        if self._offsets:
            zone = SEVERAL_OFFSETS if len(self._offsets) > 1 else min(self._offsets)
            notation = replace(notation, clock=self._clock._replace(time_zone=zone))
        if readings := self._readings():
            order, days = next(iter(readings.items()))
            # A cell that no order explains is refused when it is read.
            if not days.has_nulls() and not all(map(days.equals, readings.values())):
                raise self._ambiguity(list(readings))
            notation = replace(notation, order=order)
            if self._has_short_years:
                self._years = self._years_of(days, dates.DATE)
        return replace(notation, first_year=self._first_year()) if self._years else notation

    @property
    def _has_short_years(self) -> bool:
        return not self._days[0][-4:].isdigit()

    def _readings(self) -> dict[dates.Order, pl.Series]:
        """The days that the dates are in each order that fits them best."""
        if self._days.is_empty():
            return {}
        orders = [order for order in dates.formats_of(self._days[0]) if order]
        read = {order: dates.in_order(self._days, order, dates.DATE) for order in orders}
        most = max((days.count() for days in read.values()), default=0)
        read = {order: days for order, days in read.items() if days.count() == most}
        # Few write the year first, unless as in 24-01-31. So that order is a rival only if it
        # brings the dates closer together, as it does where the others take days for years.
        if (
            "year" in read
            and len(read) > 1
            and most
            and not self._days[0].replace("-", "").isdigit()
        ):
            spans = {order: np.ptp(days.drop_nulls().to_numpy()) for order, days in read.items()}
            if spans.pop("year") >= min(spans.values()):
                del read["year"]
        return read

    def _ambiguity(self, orders: list[dates.Order]) -> SlopewiseError:
        cell, where = self._example
        remedy: Words = ("Write them as 2024-01-31",)
        if self._notation.has_options:
            forms = (dates.formats_of(cell)[order] for order in orders)
            typed = (
                form.replace("%.f", ".%f" * ("." in cell[8:])).replace("%#z", "%z")
                for form in forms
            )
            remedy = ("Give ", *joined((Option("date_format", form) for form in typed), " or "))
        return SlopewiseError(
            f"{self._name!r} has {cell!r} in {where}, which is ambiguous: every date fits "
            f"both {orders[0]}-first and {orders[1]}-first. ",
            *remedy,
            ".",
        )

    @staticmethod
    def _years_of(ticks: pl.Series, clock: Clock) -> set[int]:
        return set(dates.years_of(ticks, clock).drop_nulls().unique())

    def _first_year(self) -> int:
        """Two digits go round in a circle, which is cut in its widest gap."""
        years = sorted(self._years)
        gaps = np.diff([years[-1] - 100, *years])
        widest = int(gaps.argmax())
        if gaps[widest] > _LEAST_GAP and widest == 0:
            return dates.FIRST_YEAR
        if gaps[widest] > max(_LEAST_GAP, 2 * gaps[0]):
            return years[widest] - 100
        cell, where = self._example
        raise SlopewiseError(
            f"{self._name!r} has {cell!r} in {where}, and its years of two digits could be of "
            "either century. Write the years in four digits."
        )


def _first(cells: pl.Series, place: Place) -> tuple[str, str]:
    row = cells.is_not_null().arg_true()[0]
    return cells[row], place(row)


def _refuse_half_converted(cells: pl.Series, typed: str, where: str) -> None:
    """A spreadsheet that takes 01/02 the wrong way round swaps it, and leaves 13/02 as text."""
    days = cells.str.extract(r"^\d{4}-\d\d-(\d\d)").drop_nulls()
    if re.match(_NUMERIC, typed) and len(days) and (days <= "12").all():
        raise SlopewiseError(
            f"{cells.name!r} has {typed!r} in {where} among dates of another form, whose days and "
            "months a spreadsheet may have swapped. Check them, and write all in one form."
        )
