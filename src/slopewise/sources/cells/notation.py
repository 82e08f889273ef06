"""How a column of text writes its numbers or dates, and how they are read."""

import functools
import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import polars as pl

from slopewise.advice import Option, Words, joined
from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import first_true
from slopewise.sources.cells import dates
from slopewise.sources.column import Clock
from slopewise.sources.engines.forks import require_unforked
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
    counts = Counter(map(str.strip, cells))
    present = {cell: count for cell, count in counts.items() if cell.lower() not in MISSING}
    return 2 * sum(present[cell] for cell in filter(is_value, present)) >= sum(present.values())


def are_codes(cells: list[str]) -> bool:
    """Whether cells are all digits, and zeros pad some of them, as in the codes 01 to 12."""
    present = [cell for cell in map(str.strip, cells) if cell.lower() not in MISSING]
    return all(map(str.isdigit, present)) and any(cell[0] == "0" and cell[1:] for cell in present)


class BadCell(SlopewiseError):
    """The refusal of a cell that is no number, which the rows around it may explain."""

    row: int
    found: str
    """The refusal without its remedy."""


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
    first_year: int | None = None
    """The first of the hundred years that two digits stand for, if the years have only two."""
    clock: Clock | None = None
    unadvised: tuple[str, ...] = ()
    """Those of ``missing`` that the user did not give, and is not to be told to."""

    has_options: bool = False
    """Whether a refusal may point to the options of ``read``, as it may for a file."""

    @property
    def mark(self) -> str | None:
        """The decimal mark, if it is given or follows from that of thousands."""
        return self.decimal or {",": ".", ".": ","}.get(self.thousands or "")

    @property
    def column_clock(self) -> Clock | None:
        return self.clock and self.clock._replace(has_short_years=self.first_year is not None)

    @property
    def is_plain(self) -> bool:
        """Whether whatever Polars takes for a number is that number."""
        return self.clock is None and self.mark != ","

    def present(self, cells: pl.Series) -> pl.Series:
        """The cells trimmed, with null for those that are missing."""
        require_unforked("read numbers or dates from text")
        markers = [*MISSING, *(marker.strip().lower() for marker in self.missing)]
        cell = pl.first().str.strip_chars()
        kept = pl.when(~cell.str.to_lowercase().is_in(markers)).then(cell)
        return cells.to_frame().select(kept).to_series()

    def missing_numbers(self) -> list[float]:
        """The markers that are numbers, such as -999."""
        markers = pl.Series(
            [marker.strip().replace(self.decimal or ".", ".") for marker in self.missing]
        )
        return markers.cast(pl.Float64, strict=False).drop_nulls().to_list()

    def kind(self, cells: pl.Series) -> Literal["number"] | None:
        """Whether the options make numbers of cells that might otherwise be taken for text."""
        if cells.dtype != pl.String or not (self.missing or self.date_format):
            return None
        cells = self.present(cells).drop_nulls()
        if form := self.date_format:
            form = dates.with_zone_name(form, cells[0]) if len(cells) else form
            cells = cells.filter(dates.as_strptime(cells, form, dates.format_clock(form)).is_null())
        others = cells.to_list()
        return "number" if mostly_values(others) and not are_codes(others) else None

    def read(self, cells: pl.Series, place: Place) -> pl.Series:
        """Numbers, or the clock's ticks. A cell that is neither that nor missing is refused."""
        if self.clock is None and (numbers := self._quickly(cells)) is not None:
            return numbers
        cells = self.present(cells)
        values = self._values(cells)
        if (row := first_true(values.is_null() & cells.is_not_null())) is not None:
            raise self._refusal(cells, row, place(row))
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
        if self.clock == dates.ELAPSED:
            return dates.elapsed(cells)
        if self.clock is not None:
            first_year = self.first_year or dates.FIRST_YEAR
            if self.date_format:
                return dates.as_strptime(cells, self.date_format, self.clock, first_year)
            return dates.in_order(cells, self.order, self.clock, first_year)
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

    def also_missing(self, *cells: str) -> Option:
        """The option that drops the rows of these cells too."""
        markers = list(dict.fromkeys(m for m in [*self.missing, *cells] if m not in self.unadvised))
        return Option("missing", markers if len(markers) > 1 else markers[0])

    def _refusal(self, cells: pl.Series, row: int, where: str) -> SlopewiseError:
        cell = cells[row]
        found = f"{cells.name!r} has {shortened(cell)!r} in {where}, which is"
        if self.clock is None and (choice := self._ambiguity(cell)):
            return SlopewiseError(f"{found} ambiguous. ", *choice)
        what = "a number"
        if self.clock is not None:
            like = f"of the format {self.date_format!r}" if self.date_format else "like the others"
            what = f"a {self.clock.kind} {like}"
        found += f" not {what}."
        refusal = BadCell(f"{found} ", *self._remedy(cells, cell))
        refusal.row, refusal.found = row, found
        return refusal

    def _ambiguity(self, cell: str) -> Words:
        """The remedy for a cell that is a number in one of two ways, and is not to be dropped."""
        mark = "." if self.decimal == "," else ","
        if mark in cell and NUMBER.fullmatch(cell):
            if not self.has_options:
                return ("Convert the column to numbers first.",)
            return choice_of_mark(mark)
        if NUMBER.fullmatch(bare := cell.removesuffix("%").strip()) and bare != cell:
            return (f"Remove the % signs for {bare}, or write the column as fractions.",)
        if cell[0] + cell[-1] == "()" and NUMBER.fullmatch(inner := cell[1:-1]):
            return (f"Write -{inner} if the brackets mean a negative number, or else remove them.",)
        return ()

    def _remedy(self, cells: pl.Series, cell: str) -> Words:
        """Dropping the row is a remedy only where other cells of the column can be read."""
        sample = cells.drop_nulls().unique(maintain_order=True).head(200)
        if self.clock is not None and re.search(r"\d [A-Z]{3,4}\b", cell) and self.date_format:
            return ("Write each zone as its offset, such as -05:00, and give %z in the format.",)
        if self.has_options and re.search(r"\w[-:/ MT]\d", cell):
            forms = [Option("date_format", form) for form in dates.fitting_formats(sample)]
            if forms:
                return "Give its format: ", *joined(forms, " or "), "."
        if self.clock is None and len(sample) > 1 and not any(map(is_value, sample)):
            if not sample.str.contains(r"^\W*\d").any():
                return (
                    "The column holds no numbers. To compare its categories, name it in a ",
                    Option("formula"),
                    ", or give it as ",
                    Option("by"),
                    ".",
                )
            if self.has_options and re.search(r"\d[-:/]\w", cell):
                return "If these are dates or times, give their ", Option("date_format"), "."
            return ("Nor is any other cell of the column. Leave only the numbers in them.",)
        if not self.has_options:
            return ("Correct it, or make it missing.",)
        return "Correct it, or drop such rows with ", self.also_missing(cell[:200]), "."


def choice_of_mark(mark: str) -> Words:
    return (
        "Give ",
        Option("thousands", mark),
        f" if {mark!r} groups thousands, or ",
        Option("decimal", mark),
        " if it marks decimals.",
    )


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
