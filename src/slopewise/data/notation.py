"""How a column of text writes its numbers or dates, judged from its cells or from options."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NoReturn

import polars as pl

from slopewise.data import dates
from slopewise.data.column import Clock
from slopewise.data.names import shortened
from slopewise.errors import SlopewiseError

Place = Callable[[int], str]

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "nat", ".")
"""What is missing in a column of numbers, in any letter case."""

_CURRENCY = "[$€£¥₹]"
# These group digits wherever they are used, and are never a decimal mark.
_SPACES = " '’\u00a0\u2009\u202f"
_VALUE = re.compile(
    rf"[-+−]?{_CURRENCY}? ?[-−]?(?:\d+(?:[.,{_SPACES}]\d{{3}})*(?:[.,]\d*)?|[.,]\d+)"
    rf"(?:e[-+−]?\d+)?(?:\s?{_CURRENCY})?|true|false",
    re.IGNORECASE,
)


def is_value(cell: str) -> bool:
    """Whether a trimmed cell looks like a number or a date, in any notation."""
    return bool(_VALUE.fullmatch(cell)) or dates.is_date(cell)


def mostly_values(cells: list[str]) -> bool:
    present = [cell for cell in map(str.strip, cells) if cell.lower() not in MISSING]
    return 2 * sum(map(is_value, present)) >= len(present)


@dataclass(frozen=True, slots=True)
class Notation:
    """The options for reading cells. ``settled`` fills in what they leave open."""

    decimal: str | None = None
    thousands: str | None = None
    missing: tuple[str, ...] = ()
    """Markers beyond the usual ones."""

    date_format: str | None = None
    currency: str | None = None
    order: dates.Order | None = None
    clock: Clock | None = None

    @property
    def is_plain(self) -> bool:
        """Whether whatever Polars takes for a number is that number."""
        return self.clock is None and self.decimal != "," and self.thousands != "."

    def present(self, cells: pl.Series) -> pl.Series:
        """The cells trimmed, with null for those that are missing."""
        markers = [*MISSING, *(marker.strip().lower() for marker in self.missing)]
        cell = pl.first().str.strip_chars()
        kept = pl.when(~cell.str.to_lowercase().is_in(markers)).then(cell)
        return cells.to_frame().select(kept).to_series()

    def read(self, cells: pl.Series, place: Place) -> pl.Series:
        """Numbers, or the clock's ticks. A cell that is neither that nor missing is refused."""
        if self.is_plain and (numbers := plain_numbers(cells)) is not None:
            return numbers
        cells = self.present(cells)
        values = self._values(cells)
        for row in (values.is_null() & cells.is_not_null()).arg_true()[:1]:
            self._refuse(cells.name, cells[row], place(row))
        return values

    def _values(self, cells: pl.Series) -> pl.Series:
        if self.clock is not None:
            if self.date_format:
                return dates.in_format(cells, self.date_format, self.clock)
            return dates.in_order(cells, self.order, self.clock)
        if self.is_plain and (numbers := plain_numbers(cells)) is not None:
            return numbers
        digits = cells.to_frame().select(self._as_plain(pl.first())).to_series()
        if (numbers := plain_numbers(digits)) is not None:
            return numbers
        numbers = digits.cast(pl.Float64, strict=False)
        return numbers.set(numbers.is_infinite().fill_null(False), None)

    def _as_plain(self, cell: pl.Expr) -> pl.Expr:
        """The cells as a program writes numbers, or null where they break this notation."""
        if self.currency:
            symbol = re.escape(self.currency)
            cell = cell.str.replace(rf"^([-+−]?){symbol}\s?|\s?{symbol}$", "${1}")
        point, groups = self.decimal or ".", _SPACES + (self.thousands or "")
        changes = {**dict.fromkeys(groups, ""), point: ".", "−": "-"}
        number = cell.str.replace_many(changes)
        truth = cell.str.to_lowercase().replace_strict({"true": "1", "false": "0"}, default=None)
        return pl.when(cell.str.contains(_grammar(point, groups))).then(number).otherwise(truth)

    def _refuse(self, name: str, cell: str, where: str) -> NoReturn:
        found = f"{name!r} has {shortened(cell)!r} in {where}"
        drop = f"drop such rows with {option('missing', shortened(cell))}"
        if self.clock is not None:
            like = f"of the format {self.date_format!r}" if self.date_format else "like the others"
            raise SlopewiseError(
                f"{found}, which is not a {self.clock.kind} {like}. Correct it, give the format "
                f"as {option('date_format', '%d/%m/%Y')}, or {drop}."
            )
        if re.search(r"\d[.,]\d", cell) and _VALUE.fullmatch(cell):
            mark = "." if self.decimal == "," else ","
            if mark in cell:
                raise SlopewiseError(
                    f"{found}, which is ambiguous. Give {option('thousands', mark)} if {mark!r} "
                    f"groups thousands, or {option('decimal', mark)} if it marks decimals."
                )
        if re.match(r"\d+[:/-]\w", cell):
            drop = f"give a date's or time's format as {option('date_format', '%H:%M')}, or {drop}"
        raise SlopewiseError(f"{found}, which is not a number. Correct it, or {drop}.")


def option(name: str, value: object) -> str:
    """An option of ``read`` as a message gives it, for Python and for the command line."""
    return f"{name}={value!r} (--{name.replace('_', '-')} {value!r})"


def plain_numbers(cells: pl.Series) -> pl.Series | None:
    """The numbers, if all cells are finite and written as programs do. Integers stay exact."""
    gaps = cells.null_count()
    if gaps < len(cells) and "." not in (cells[0] or ""):
        integers = cells.cast(pl.Int64, strict=False)
        if integers.null_count() == gaps:
            return integers
    numbers = cells.cast(pl.Float64, strict=False)
    return numbers if numbers.null_count() == gaps and not numbers.is_infinite().any() else None


@functools.cache
def _grammar(point: str, groups: str) -> str:
    """Digits in threes, or in the Indian twos and a three, and then decimals."""
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{2,3}})*[{groups}][0-9]{{3}})"
    return rf"^[-+−]?(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][-+−]?[0-9]+)?$"


def decimal_mark(cells: pl.Series) -> str | None:
    """The decimal mark, if some cell can be read with one of the two only, and none disagrees."""
    bare = cells.str.replace(rf"\s?{_CURRENCY}\s?", "").str.strip_chars()
    point = bare.str.contains(_grammar(".", _SPACES + ","))
    comma = bare.str.contains(_grammar(",", _SPACES + "."))
    if (point & ~comma).any():
        return "."
    return "," if (comma & ~point).any() else None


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
        if usual and not cells.null_count() and len(cells) and plain_numbers(cells) is not None:
            self.is_settled = not cells.str.to_lowercase().eq("nan").all()
            return
        cells = options.present(cells)
        if not len(sample := cells.drop_nulls()):
            return
        if options.clock is None:
            options = self.notation = replace(options, clock=self._clock(sample))
        if options.clock is None:
            self.notation, self.is_settled = self._number_notation(sample), True
        elif options.date_format:
            self.is_settled = True
        else:
            self._see_dates(cells, place, options.clock)

    def settled(self) -> Notation:
        if self._doubt and not self.is_settled:
            raise SlopewiseError(self._doubt)
        return self.notation

    def _clock(self, sample: pl.Series) -> Clock | None:
        if form := self.notation.date_format:
            clock = dates.clock_of(sample, form)
            read = dates.in_format(sample[:100], form, clock)
            shaped = any(map(dates.is_date, sample[:100]))
            return clock if shaped or 2 * read.count() > len(read) else None
        shapes = [forms for cell in sample[:20] if (forms := dates.formats_of(cell))]
        if len(shapes) <= sum(bool(_VALUE.fullmatch(cell)) for cell in sample[:20]):
            return None
        return dates.clock_of(sample, next(iter(shapes[0].values())))

    def _number_notation(self, sample: pl.Series) -> Notation:
        given = self.notation
        point = given.decimal or {",": ".", ".": ","}.get(given.thousands or "")
        point = point or decimal_mark(sample) or self._neighbours_mark or "."
        other = "." if point == "," else ","
        # Only a cell that has both marks, or two of one, proves that thousands are grouped.
        grouped = sample.str.contains(rf"[{other}]\d+[.,]\d").any()
        symbols = sample.str.extract(f"({_CURRENCY})").drop_nulls()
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
        forms = dates.formats_of(cell)
        orders = self._orders or [order for order in forms if order]
        read = {order: dates.in_order(cells, order, clock) for order in orders}
        most = max((ticks.count() for ticks in read.values()), default=0)
        self._orders = [order for order in orders if read[order].count() == most]
        self.notation = replace(self.notation, order=next(iter(self._orders), None))
        # A cell that no order explains is refused when it is read.
        self.is_settled = len(self._orders) < 2 or most < cells.count()
        if not self.is_settled and not self._doubt:
            choices = " or ".join(
                option("date_format", forms[o]) for o in self._orders if o in forms
            )
            self._doubt = (
                f"{cells.name!r} has {cell!r} in {where}, which is ambiguous: every date fits "
                f"both {self._orders[0]}-first and {self._orders[1]}-first. Give {choices}."
            )
