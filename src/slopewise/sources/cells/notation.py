"""How a column of text writes its numbers or dates, and how they are read."""

import functools
import re
from dataclasses import dataclass
from typing import Literal, NoReturn

import polars as pl

from slopewise.advice import Option, Words
from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import first_true
from slopewise.sources.cells import dates
from slopewise.sources.column import Clock
from slopewise.sources.names import shortened
from slopewise.sources.places import Place

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "nat", ".")
"""What is missing in a column of numbers, in any letter case."""

CURRENCY = "[$€£¥₹]"
# These group digits wherever they are used, and are never a decimal mark.
SPACES = " '’\u00a0\u2009\u202f"
_WIDE_FORMS = dict(zip("０１２３４５６７８９．－＋", "0123456789.-+", strict=True))
NUMBER = re.compile(
    rf"[-+−]?{CURRENCY}? ?[-−]?(?:\d+(?:[.,{SPACES}]\d{{3}})*(?:[.,]\d*)?|[.,]\d+)"
    rf"(?:e[-+−]?\d+)?(?:\s?{CURRENCY})?|true|false",
    re.IGNORECASE,
)


def is_value(cell: str) -> bool:
    """Whether a trimmed cell looks like a number or a date, in any notation."""
    return bool(NUMBER.fullmatch(cell)) or dates.is_date(cell)


def mostly_values(cells: list[str]) -> bool:
    present = [cell for cell in map(str.strip, cells) if cell.lower() not in MISSING]
    return 2 * sum(map(is_value, present)) >= len(present)


@dataclass(frozen=True, slots=True)
class Notation:
    """The options for reading cells. A decoder fills in what they leave open."""

    decimal: str | None = None
    thousands: str | None = None
    missing: tuple[str, ...] = ()
    """Markers beyond the usual ones."""

    date_format: str | None = None
    currency: str | None = None
    order: dates.Order | None = None
    clock: Clock | None = None
    has_options: bool = False
    """Whether a refusal may point to the options of ``read``, as it may for a file."""

    @property
    def mark(self) -> str | None:
        """The decimal mark, if it is given or follows from that of thousands."""
        return self.decimal or {",": ".", ".": ","}.get(self.thousands or "")

    @property
    def is_plain(self) -> bool:
        """Whether whatever Polars takes for a number is that number."""
        return self.clock is None and self.mark != ","

    def present(self, cells: pl.Series) -> pl.Series:
        """The cells trimmed, with null for those that are missing."""
        markers = [*MISSING, *(marker.strip().lower() for marker in self.missing)]
        cell = pl.first().str.strip_chars()
        kept = pl.when(~cell.str.to_lowercase().is_in(markers)).then(cell)
        return cells.to_frame().select(kept).to_series()

    def missing_numbers(self) -> list[float]:
        """The markers that are numbers, such as -999."""
        markers = pl.Series(self.missing).str.strip_chars().str.replace(self.decimal or r"\.", ".")
        return markers.cast(pl.Float64, strict=False).drop_nulls().to_list()

    def kind(self, cells: pl.Series) -> Literal["number"] | None:
        """Whether the options make numbers of cells that might otherwise be taken for text."""
        if cells.dtype != pl.String or not (self.missing or self.date_format):
            return None
        cells = self.present(cells).drop_nulls()
        if form := self.date_format:
            read = dates.in_format(cells, form, dates.format_clock(form))
            cells = cells.filter(read.is_null())
        return "number" if mostly_values(cells.to_list()) else None

    def read(self, cells: pl.Series, place: Place) -> pl.Series:
        """Numbers, or the clock's ticks. A cell that is neither that nor missing is refused."""
        if self.clock is None and (numbers := self._quickly(cells)) is not None:
            return numbers
        cells = self.present(cells)
        values = self._values(cells)
        if (row := first_true(values.is_null() & cells.is_not_null())) is not None:
            self._refuse(cells.name, cells[row], place(row))
        return values

    def _quickly(self, cells: pl.Series) -> pl.Series | None:
        """The numbers, if they differ from a program's only by gaps or by a decimal comma."""
        if not self.is_plain:
            if cells.str.contains(".", literal=True).any():
                return None
            cells = cells.str.replace(",", ".", literal=True)
        if (numbers := plain_numbers(cells)) is not None:
            return numbers
        unread = cells.cast(pl.Float64, strict=False).is_null()
        if self.present(cells.filter(unread)).count():
            return None
        return plain_numbers(cells.set(unread, None))

    def _values(self, cells: pl.Series) -> pl.Series:
        if self.clock is not None:
            if self.date_format:
                return dates.in_format(cells, self.date_format, self.clock)
            return dates.in_order(cells, self.order, self.clock)
        if (numbers := self._quickly(cells)) is not None:
            return numbers
        digits = cells.str.replace_many(_WIDE_FORMS).to_frame().select(self._as_plain(pl.first()))
        if (numbers := plain_numbers(digits.to_series())) is not None:
            return numbers
        numbers = digits.to_series().cast(pl.Float64, strict=False)
        return numbers.set(numbers.is_infinite().fill_null(False), None)

    def _as_plain(self, cell: pl.Expr) -> pl.Expr:
        """The cells as a program writes numbers, or null where they break this notation."""
        if self.currency:
            symbol = re.escape(self.currency)
            cell = cell.str.replace(rf"^([-+−]?){symbol}\s?|\s?{symbol}$", "${1}")
        cell = cell.str.replace(r"^([0-9.,]+)-$", "-${1}")  # as accounting systems write a minus
        point, groups = self.decimal or ".", SPACES + (self.thousands or "")
        changes = {**dict.fromkeys(groups, ""), point: ".", "−": "-"}
        number = cell.str.replace_many(changes)
        truth = cell.str.to_lowercase().replace_strict({"true": "1", "false": "0"}, default=None)
        return pl.when(cell.str.contains(grammar(point, groups))).then(number).otherwise(truth)

    def _refuse(self, name: str, cell: str, where: str) -> NoReturn:
        found = f"{name!r} has {shortened(cell)!r} in {where}, which is"
        mark = "." if self.decimal == "," else ","
        if self.clock is None and mark in cell and NUMBER.fullmatch(cell):
            if not self.has_options:
                raise SlopewiseError(f"{found} ambiguous. Convert the column to numbers first.")
            raise SlopewiseError(
                f"{found} ambiguous. Give ",
                Option("thousands", mark),
                f" if {mark!r} groups thousands, or ",
                Option("decimal", mark),
                " if it marks decimals.",
            )
        if self.clock is None and (hint := _rewriting(cell)):
            raise SlopewiseError(f"{found} ambiguous. {hint}")
        what = "a number"
        if self.clock is not None:
            like = f"of the format {self.date_format!r}" if self.date_format else "like the others"
            what = f"a {self.clock.kind} {like}"
        if not self.has_options:
            raise SlopewiseError(f"{found} not {what}. Correct it, or make it missing.")
        reformat: Words = ()
        if re.match(r"\w+[:/-]\w", cell) and not self.date_format:
            form = "%H:%M" if re.fullmatch(r"\d+:\d+", cell) else "%d/%m/%Y"
            reformat = ", give its format, such as ", Option("date_format", form)
        drop = ", or drop such rows with ", Option("missing", shortened(cell))
        raise SlopewiseError(f"{found} not {what}. Correct it", *reformat, *drop, ".")


def _rewriting(cell: str) -> str | None:
    """The remedy for a cell that is a number in one of two ways, and so is not to be dropped."""
    if NUMBER.fullmatch(bare := cell.removesuffix("%").strip()) and bare != cell:
        return f"Remove the % signs for {bare}, or write the column as fractions."
    if cell[0] + cell[-1] == "()" and NUMBER.fullmatch(cell[1:-1]):
        return f"Write -{cell[1:-1]} if the brackets mean a negative number, or else remove them."
    return None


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
def grammar(point: str, groups: str) -> str:
    """Digits in threes, or in the Indian twos and a three, and then decimals."""
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{2,3}})*[{groups}][0-9]{{3}})"
    return rf"^[-+−]?(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][-+−]?[0-9]+)?$"
