"""What the user says about the data, where it cannot be inferred."""

import dataclasses
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from slopewise.advice import Option
from slopewise.errors import OptionError, require_count
from slopewise.numerics.binning import Range
from slopewise.sources.cells.notation import Notation
from slopewise.sources.names import folded

WHITESPACE = " "
"""The separator that stands for any run of spaces and tabs."""

# One field alone, such as %Y, would fit any column of whole numbers.
_FORMAT = re.compile(r"%.*%|%[FTDRcx+]")
_SEPARATOR_NAMES = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "space": WHITESPACE,
    "whitespace": WHITESPACE,
    "\\s+": WHITESPACE,
}


@dataclass(frozen=True, slots=True)
class ReadingOptions:
    """The arguments of ``read``."""

    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header: int | bool | None = None
    footer: int | None = None
    lines: tuple[int, int | None] | None = None
    where: Mapping[str, tuple[str, ...]] | None = None
    missing: tuple[str, ...] = ()
    as_written: tuple[str, ...] = ()
    encoding: str = "utf-8"
    date_format: str | None = None
    earlier: Mapping[str, Range] = dataclasses.field(default_factory=dict)
    """By its folded name, each column's range in any rows that these are to be added to."""

    marks: tuple[str, ...] = ()
    """Cells such as <LOD, which are no numbers, and which the caller reads for itself."""

    def __post_init__(self) -> None:
        if not isinstance(self.sheet, str | None):
            require_count("sheet, if not a name,", self.sheet)
        for name, count in ("header", self.header), ("footer", self.footer):
            if count is not None:
                require_count(name, count, least=0)
        self._check_lines()
        self._check_separator()
        if self.decimal not in (None, ".", ","):
            raise OptionError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if self.thousands not in (None, ".", ",", " ", "'"):
            raise OptionError(
                f"thousands must be ',', '.', a space or an apostrophe, not {self.thousands!r}."
            )
        if self.decimal and self.decimal == self.thousands:
            raise OptionError(f"decimal and thousands are both {self.decimal!r}. Change one.")
        if self.date_format is not None and not _FORMAT.search(str(self.date_format)):
            raise OptionError(
                f"date_format must be a format such as '%d/%m/%Y', not {self.date_format!r}."
            )
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except (LookupError, TypeError, ValueError):
            raise OptionError(
                f"There is no encoding {self.encoding!r}. Give one such as 'cp1252' or 'utf-16'."
            ) from None

    def _check_lines(self) -> None:
        if self.lines is None:
            return
        if not isinstance(self.lines, tuple | list) or len(self.lines) != 2:
            raise OptionError(
                f"lines must be the first and the last, as in (61, 96), not {self.lines!r}. "
                "A last of None is the end of the file."
            )
        first, last = self.lines
        require_count("The first of lines", first)
        if last is not None:
            require_count("The last of lines", last, least=first)
            if self.footer:
                raise OptionError(
                    Option("lines", (first, last)),
                    " already says where the data ends. Leave out ",
                    Option("footer"),
                    ".",
                )
        object.__setattr__(self, "lines", (int(first), last and int(last)))

    @property
    def first_line(self) -> int:
        return self.lines[0] if self.lines else 1

    @property
    def last_line(self) -> int | None:
        return self.lines[1] if self.lines else None

    def _check_separator(self) -> None:
        if self.separator is None:
            return
        mark = _SEPARATOR_NAMES.get(str(self.separator).lower(), str(self.separator))
        if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n':
            raise OptionError(
                "separator must be one mark such as ';', or 'tab' or 'whitespace', "
                f"not {self.separator!r}."
            )
        object.__setattr__(self, "separator", mark)

    def with_marks(self, cells: Sequence[str]) -> "ReadingOptions":
        return replace(self, marks=tuple(cells))

    def given(self) -> list[Option]:
        """The options that differ from their defaults."""
        values = ((field, getattr(self, field.name)) for field in dataclasses.fields(self)[:-2])
        return [Option(field.name, value) for field, value in values if value != field.default]

    @property
    def notation(self) -> Notation:
        given = self.decimal, self.thousands, (*self.missing, *self.marks), self.date_format
        return Notation(*given, has_options=True, unadvised=self.marks)

    def is_as_written(self, name: str) -> bool:
        return folded(name) in map(folded, self.as_written)
