"""Judge from a column's cells how it writes its numbers or dates. Where two ways fit, refuse."""

from dataclasses import replace

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.sources.cells import dates
from slopewise.sources.cells.notation import (
    CURRENCY,
    NUMBER,
    SPACES,
    Notation,
    Place,
    grammar,
    option,
    plain_numbers,
)
from slopewise.sources.column import Clock


def decimal_mark(cells: pl.Series) -> str | None:
    """The decimal mark, if some cell can be read with one of the two only, and none disagrees."""
    bare = cells.str.replace(rf"\s?{CURRENCY}\s?", "").str.strip_chars()
    point = bare.str.contains(grammar(".", SPACES + ","))
    comma = bare.str.contains(grammar(",", SPACES + "."))
    if (point & ~comma).any():
        return "."
    return "," if (comma & ~point).any() else None


def _with_clock(options: Notation, sample: pl.Series) -> Notation:
    """The options for a column, with a clock if its first cells are dates or times."""
    first = sample[:20].to_list()
    shapes = [forms for cell in first if (forms := dates.formats_of(cell))]
    if form := options.date_format:
        clock = dates.clock_of(sample, form)
        read = dates.in_format(sample[:20], form, clock).count()
        # The format is not meant for a column of numbers, nor for one of dates that need none.
        if 2 * read > len(first) or (shapes and (read or None not in shapes[0])):
            return replace(options, clock=clock)
    if len(shapes) <= sum(bool(NUMBER.fullmatch(cell)) for cell in first):
        return options
    clock = dates.clock_of(sample, next(iter(shapes[0].values())))
    return replace(options, clock=clock, date_format=None)


def _refuse_half_converted(cells: pl.Series, typed: str, where: str) -> None:
    """A spreadsheet that takes 01/02 the wrong way round swaps it, and leaves 13/02 as text."""
    days = cells.str.extract(r"^\d{4}-\d\d-(\d\d)").drop_nulls()
    if len(days) and (days <= "12").all():
        raise SlopewiseError(
            f"{cells.name!r} has {typed!r} in {where} among dates of another form, whose days and "
            "months a spreadsheet may have swapped. Check them, and write all in one form."
        )


class Survey:
    """Settles a column's notation from as many of its cells, in order, as that takes."""

    def __init__(self, options: Notation, neighbours_mark: str | None = None) -> None:
        self.notation, self.is_settled = options, False
        self._neighbours_mark = neighbours_mark
        self._orders: list[dates.Order] = []
        self._doubt = ""

    def see(self, cells: pl.Series, place: Place) -> None:
        options = self.notation
        usual = options.is_plain and not options.date_format and self._neighbours_mark != ","
        if usual and (numbers := plain_numbers(cells)) is not None:
            self.is_settled = not np.isnan(numbers.to_numpy()).all()
            return
        cells = options.present(cells)
        if not len(sample := cells.drop_nulls()):
            return
        if options.clock is None:
            options = self.notation = _with_clock(options, sample)
        if options.clock is None:
            self.notation, self.is_settled = self._number_notation(sample), True
        elif options.date_format:
            self.is_settled = True
        else:
            self._see_dates(cells, place, options.clock)

    def settle_as(self, clock: Clock | None) -> None:
        """For a column that came with a type. Any text later on is to mean the same."""
        decimal = self.notation.mark or self._neighbours_mark
        self.notation, self.is_settled = replace(self.notation, decimal=decimal, clock=clock), True

    def settled(self) -> Notation:
        if self._doubt and not self.is_settled:
            raise SlopewiseError(self._doubt)
        return self.notation

    def _number_notation(self, sample: pl.Series) -> Notation:
        given = self.notation
        point = given.mark or decimal_mark(sample) or self._neighbours_mark or "."
        other = "." if point == "," else ","
        # Only a cell that has both marks, or two of one, proves that thousands are grouped.
        grouped = sample.str.contains(rf"[{other}]\d+[.,]\d").any()
        symbols = sample.str.extract(f"({CURRENCY})").drop_nulls()
        return replace(
            given,
            decimal=point,
            thousands=given.thousands or (other if grouped else None),
            currency=symbols[0] if len(symbols) else None,
        )

    def _see_dates(self, cells: pl.Series, place: Place, clock: Clock) -> None:
        doubtful = cells.str.contains(r"^\d\d?[-/.]\d\d?[-/.]\d\d").arg_true()
        if not len(doubtful):
            self.is_settled = not self._orders
            return
        cell, where = cells[doubtful[0]], place(doubtful[0])
        _refuse_half_converted(cells, cell, where)
        forms = dates.formats_of(cell)
        orders = self._orders or [order for order in forms if order]
        read = {order: dates.in_order(cells, order, clock) for order in orders}
        most = max((ticks.count() for ticks in read.values()), default=0)
        self._orders = [order for order in orders if read[order].count() == most]
        self.notation = replace(self.notation, order=next(iter(self._orders), None))
        # A cell that no order explains is refused when it is read.
        self.is_settled = len(self._orders) < 2 or most < cells.count()
        agree = all(read[order].equals(read[self._orders[0]]) for order in self._orders)
        if not (self.is_settled or self._doubt or agree):
            choices = " or ".join(option("date_format", forms.get(o)) for o in self._orders)
            remedy = f"Give {choices}" if self.notation.has_options else "Write them as 2024-01-31"
            self._doubt = (
                f"{cells.name!r} has {cell!r} in {where}, which is ambiguous: every date fits "
                f"both {self._orders[0]}-first and {self._orders[1]}-first. {remedy}."
            )
