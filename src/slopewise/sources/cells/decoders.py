"""A decoder learns from a column's first cells how it is written, and then reads all of them.

Every batch of a column goes through the same decoder, on any machine, so no two can disagree.
Where two ways of writing fit the cells, it refuses.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import first_true
from slopewise.sources.cells import dates
from slopewise.sources.cells.date_survey import DateSurvey
from slopewise.sources.cells.notation import (
    CURRENCY,
    NUMBER,
    SPACES,
    Notation,
    grammar,
    plain_numbers,
)
from slopewise.sources.cells.series import checked_labels, clock_of_type, from_series, is_text
from slopewise.sources.column import Clock, Column, measure_of, scale_of
from slopewise.sources.labels import matching
from slopewise.sources.places import Place

# Letter case matters in a label: Na is sodium, and Null and None are usual names of levels.
_MISSING_LABELS = (
    "NA",
    "na",
    "N/A",
    "n/a",
    "N/a",
    "#N/A",
    "<NA>",
    "NaN",
    "nan",
    "NAN",
    "null",
    "NULL",
)


class NumberDecoder:
    """The decoder of a column of numbers or dates."""

    def __init__(
        self, name: str, options: Notation | None = None, neighbours_mark: str | None = None
    ) -> None:
        """``neighbours_mark`` is the decimal mark that the file's other columns are seen to use."""
        self.name, self.notation, self.is_settled = name, options or Notation(), False
        self._neighbours_mark = neighbours_mark
        self._survey: DateSurvey | None = None

    def see(self, cells: pl.Series, place: Place) -> None:
        """Learn from the next cells, unless the earlier ones have settled everything."""
        if self.is_settled:
            return
        if is_text(cells.dtype) or self._are_packed_dates(cells):
            self._see_text(cells.cast(pl.String).alias(self.name), place)
        elif cells.count():
            self.settle_as(clock_of_type(cells.dtype))

    def settle_as(self, clock: Clock | None) -> None:
        """Settle a column that came with a type. Any text later on is to mean the same."""
        decimal = self.notation.mark or self._neighbours_mark
        self.notation, self.is_settled = replace(self.notation, decimal=decimal, clock=clock), True

    def conclude(self) -> None:
        """There are no more cells to see: refuse if they have left a doubt."""
        if self._survey is not None:
            self.notation, self._survey = self._survey.conclude(), None

    def decode(self, cells: pl.Series | Column, place: Place) -> Column:
        if isinstance(cells, Column):
            column = cells
        elif is_text(cells.dtype) or (self.notation.clock and self._are_packed_dates(cells)):
            values = self.notation.read(cells.cast(pl.String).alias(self.name), place)
            column = from_series(values, self.name)._replace(clock=self.notation.column_clock)
        else:
            column = from_series(cells, self.name)
        return self._without_markers(self._on_clock(column, place))

    def _are_packed_dates(self, cells: pl.Series) -> bool:
        """Whether the format is meant for these integers, such as 20240131."""
        return bool(self.notation.date_format) and cells.dtype.is_integer()

    def _on_clock(self, column: Column, place: Place) -> Column:
        """Refuse values of another kind than the first, unless they are all missing."""
        clock = self.notation.clock
        if scale_of(column.clock) == scale_of(clock):
            return column
        if not np.isnan(column.floats()).all():
            raise _unlike(self.name, measure_of(column.clock), measure_of(clock), place)
        size = len(column.values)
        return Column(np.zeros(size, np.int64), np.ones(size, bool), clock)

    def _without_markers(self, column: Column) -> Column:
        """Markers of missing values are compared as numbers, so that -999 also marks -999.0."""
        if not self.notation.missing or column.clock is not None:
            return column
        size = len(column.values)
        marked = np.zeros(size, bool) if column.missing is None else column.missing.copy()
        for marker in self.notation.missing_numbers():
            marked |= column.values == marker
        return column._replace(missing=marked)

    def _see_text(self, cells: pl.Series, place: Place) -> None:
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
        else:
            self._survey = self._survey or DateSurvey(self.name, options)
            self.is_settled = self._survey.see(cells, place)

    def _number_notation(self, sample: pl.Series) -> Notation:
        given = self.notation
        point = given.mark or _decimal_mark(sample) or self._neighbours_mark or "."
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


class LabelDecoder:
    """The decoder of a column that names groups or categories.

    Text is whole numbers only if all of it is, so that 007 and 7 never merge.
    """

    def __init__(
        self, name: str, missing: Sequence[str], *, is_untyped: bool, is_as_written: bool
    ) -> None:
        """``is_untyped`` is for a text file or a workbook, where even numbers come as text."""
        self.name, self.is_settled, self._is_untyped = name, False, is_untyped
        self._dtype: pl.DataType = pl.String()
        self._given = [marker.lower() for marker in missing]
        self._usual = list(_MISSING_LABELS) if is_untyped and not is_as_written else []

    def see(self, cells: pl.Series, place: Place) -> None:
        if self.is_settled or not cells.count():
            return
        if not (self._is_untyped and cells.dtype == pl.String):
            self._dtype, self.is_settled = _label_type(cells.dtype), True
            return
        distinct = self._present(_trimmed(cells.unique())).drop_nulls()
        # Among codes of two letters, NA is Namibia or North America.
        for letters, code in ("A-Z", "NA"), ("a-z", "na"):
            if len(distinct) and distinct.str.contains(f"^[{letters}]{{2}}$").all():
                self._usual = [marker for marker in self._usual if marker != code]
        self.is_settled = not distinct.str.contains(r"^(?:0|-?[1-9][0-9]{0,17})$").all()
        self._dtype = pl.String() if self.is_settled else pl.Int64()

    def conclude(self) -> None:
        """Labels leave no doubt: whatever is not all whole numbers is text."""

    def decode(self, cells: pl.Series, place: Place) -> pl.Series:
        cells = checked_labels(cells, self.name)
        if self._is_untyped and cells.dtype == pl.String:
            cells = _trimmed(cells)
            if (row := first_true(cells.str.contains("\ufffd", literal=True))) is not None:
                raise SlopewiseError(
                    f"{self.name!r} has {cells[row]!r} in {place(row)}, which is not UTF-8. "
                    "Give the file's encoding, such as ",
                    Option("encoding", "cp1252"),
                    ".",
                )
        elif _label_type(cells.dtype) != self._dtype and cells.count():
            raise _unlike(self.name, str(cells.dtype), str(self._dtype), place)
        try:
            return self._present(cells).cast(self._dtype)
        except pl.exceptions.InvalidOperationError:
            raise _unlike(self.name, str(cells.dtype), str(self._dtype), place) from None

    def _present(self, cells: pl.Series) -> pl.Series:
        """The labels, with null for those that are missing."""
        absent = cells.is_in(self._usual) if self._usual and cells.dtype == pl.String else None
        if self._given:
            given = matching(cells.cast(pl.String).str.to_lowercase(), self._given)
            absent = given if absent is None else absent | given
        if absent is None or not absent.any():
            return cells
        return cells.clone().scatter(absent.arg_true(), None)


def _decimal_mark(cells: pl.Series) -> str | None:
    """The decimal mark, if some cell can be read with one of the two only, and none disagrees."""
    bare = cells.str.replace(rf"\s?{CURRENCY}\s?", "").str.strip_chars()
    point = bare.str.contains(grammar(".", SPACES + ","))
    comma = bare.str.contains(grammar(",", SPACES + "."))
    if (point & ~comma).any():
        return "."
    return "," if (comma & ~point).any() else None


def _with_clock(options: Notation, sample: pl.Series) -> Notation:
    """The options for a column, with a clock if its first cells are dates or times."""
    if sample.str.contains(dates.PAST_A_DAY).any() and not dates.elapsed(sample[:20]).has_nulls():
        return replace(options, clock=dates.ELAPSED, date_format=None)
    first = sample[:20].to_list()
    shapes = [forms for cell in first if (forms := dates.formats_of(cell))]
    if form := options.date_format:
        form = dates.with_zone_name(form, first[0])
        clock = dates.clock_of(sample, form)
        read = dates.as_strptime(sample[:20], form, clock).count()
        # The format is not meant for a column of numbers, nor for one of dates that need none.
        if (
            2 * read > len(first)
            or (read and form != options.date_format)
            or (shapes and (read or None not in shapes[0]))
        ):
            return replace(options, clock=clock, date_format=form)
    if len(shapes) <= sum(bool(NUMBER.fullmatch(cell)) for cell in first):
        return options
    clock = dates.clock_of(sample, next(iter(shapes[0].values())))
    return replace(options, clock=clock, date_format=None)


def _label_type(dtype: pl.DataType) -> pl.DataType:
    """A type that the same column has in every file, whichever program wrote each."""
    if dtype.is_integer() and dtype not in (pl.UInt64, pl.Int128, pl.UInt128):
        return pl.Int64()
    return pl.String() if dtype in (pl.Categorical, pl.Null) else dtype


def _trimmed(cells: pl.Series) -> pl.Series:
    """Without what cannot be seen: padding, and whether an accent is a character of its own."""
    cell = pl.first().str.strip_chars("\0").str.strip_chars()
    if not cells.str.len_bytes().equals(cells.str.len_chars()):
        cell = cell.str.normalize("NFC")
    return cells.to_frame().select(pl.when(cell != "").then(cell)).to_series()


def _unlike(name: str, here: str, before: str, place: Place) -> SlopewiseError:
    return SlopewiseError(
        f"{name!r} holds {here} from {place(0)}, and {before} before that. "
        "Give the column one type throughout."
    )
