"""CSV and its kin: find the separator and the header."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.sources.cells.notation import is_value
from slopewise.sources.files.header import (
    BODY_ROWS,
    SEARCHED_ROWS,
    Header,
    header_above,
    header_by_shape,
    header_on_line,
    named_header,
)
from slopewise.sources.files.reader import Reader
from slopewise.sources.files.rows import Row, is_filler, lines_of, rows_of, split
from slopewise.sources.files.text.blocks import Text
from slopewise.sources.files.text.body import Body
from slopewise.sources.options import WHITESPACE, ReadingOptions
from slopewise.sources.streams.pieces import Part

# In order of preference: of 1,5;2,3 the commas are decimal.
_SEPARATORS = ("\t", ";", "|", ",")


class DelimitedReader(Reader):
    def __init__(self, text: Text, options: ReadingOptions) -> None:
        super().__init__(text.file, options)
        self._text = text._replace(last_line=options.last_line)
        # The layout is judged from the first lines that are data, wherever those are.
        self._skip = options.first_line - 1
        self._start = text.head if options.lines is None else self._text.start(self._skip)[0]
        if not self._start.strip():
            raise SlopewiseError(
                f"{text.file.name} has nothing in ",
                Option("lines", options.lines),
                ". Give others.",
            )
        self._samples: dict[str, list[Row]] = {}

    def column_names(self) -> list[str]:
        return self._unasked[1].names

    def sample(self, name: str) -> pl.Series:
        separator, header = self._unasked
        if name not in header.cells:
            separator, header = self._layout([name])
        (i,) = header.positions([name], self.file.name)
        rows = (cells for offset, cells in self._sample(separator) if offset >= header.end)
        return pl.Series([cells[i] for cells in rows if i < len(cells)], dtype=pl.String)

    def part(self, wanted: Sequence[str]) -> Part:
        separator, header = self._layout(wanted)
        positions = header.positions(wanted, self.file.name)
        below = (row for row in self._all_rows(separator) if row.offset >= header.end)
        return Body(self._text, separator, header, positions, below, self.options)

    def _layout(self, wanted: Sequence[str]) -> tuple[str, Header]:
        separator, header = self._find(wanted)
        return separator, header._replace(has_row_names=self._has_row_names(separator, header))

    def _find(self, wanted: Sequence[str]) -> tuple[str, Header]:
        if self.options.header is None or self.options.header is True:
            if self.options.lines is not None:
                return self._above(wanted)
            first_line = next(lines_of(self._text.head))
            # Most files start with their header, and need no more thought.
            for separator in [s for s in self._possible if s in first_line and s != WHITESPACE]:
                if named_header([Row(0, split(first_line, separator))], wanted):
                    header = named_header(self._rows(separator), wanted)
                    return separator, header or self._by_shape[1]
            for separator in self._likely:
                if header := named_header(self._rows(separator), wanted):
                    return separator, header
        return self._by_shape

    @cached_property
    def _unasked(self) -> tuple[str, Header]:
        return self._layout([])

    def _above(self, wanted: Sequence[str]) -> tuple[str, Header]:
        separator = self._likely[0]
        inside = [row for row in self._sample(separator) if not is_filler(row.cells)]
        above = [_unmarked(row, separator) for row in self._rows_above(separator)]
        return separator, header_above(above, inside or self._sample(separator), wanted)

    def _rows_above(self, separator: str) -> list[Row]:
        """The first rows of the file, and those just above the lines that are data."""
        near = max(self._skip - SEARCHED_ROWS, 0)
        stretches = [(0, self._text.head, min(near, SEARCHED_ROWS))]
        if self._skip:
            blocks = self._text._replace(last_line=self._skip).blocks(near)
            stretches.append(
                (near, b"".join(b for b, _ in blocks).decode(errors="replace"), SEARCHED_ROWS)
            )
        return [
            Row(start + offset, split(line, separator))
            for start, text, count in stretches
            for offset, line in enumerate(itertools.islice(lines_of(text), count))
        ]

    def _has_row_names(self, separator: str, header: Header) -> bool:
        """R's write.table leaves the first column out of the header."""
        below = (row for row in self._all_rows(separator) if row.offset >= header.end)
        names, count = set(), 0
        for row in itertools.islice(below, BODY_ROWS):
            if not is_filler(row.cells):
                if len(row.cells) != len(header.cells) + 1 or not row.cells[-1]:
                    return False
                names.add(row.cells[0])
                last, count = row, count + 1
        if header.is_data or not count or len(names) < count:
            return False
        line = next(itertools.islice(lines_of(self._start), last.offset - self._skip, None))
        if line.startswith('"'):
            return line.count('"') < 2 * len(last.cells)  # R does not quote the numbers.
        return not any(map(is_value, names)) and is_value(last.cells[-1])

    @cached_property
    def _by_shape(self) -> tuple[str, Header]:
        separator, line = self._likely[0], self.options.header
        if line and line is not True:
            rows = itertools.chain(self._rows_above(separator), self._all_rows(separator))
            return separator, header_on_line(map(_unmarked, rows), line, self.file.name)
        header = header_by_shape(self._sample(separator), line)
        if header is None:
            raise SlopewiseError(f"{self.file.name} is empty.")
        return separator, header

    @property
    def _possible(self) -> Sequence[str]:
        given = self.options.separator
        return [given] if given else [*_SEPARATORS, WHITESPACE]

    @cached_property
    def _likely(self) -> list[str]:
        """The separators, by how much of the last lines each turns into numbers and dates."""
        lines = itertools.islice(lines_of(self._start), SEARCHED_ROWS)
        body = [line[:2000] for line in lines if line.strip()][-BODY_ROWS:]

        def merit(separator: str) -> tuple[float, bool]:
            rows = [cells for line in body if len(cells := split(line, separator)) > 1]
            digits = sum(len(cell) for cells in rows for cell in cells if is_value(cell))
            # Spaces also occur inside cells, and beside other separators.
            return digits * (0.6 if separator == WHITESPACE else 1), 2 * len(rows) > len(body)

        if self.options.separator:
            return [self.options.separator]
        # Commas can be decimal marks and separators at once only with the help of quotes.
        is_taken = self.options.notation.mark == "," and '"' not in self._start
        marks = [mark for mark in self._possible if not (is_taken and mark == ",")]
        ranked = sorted(marks, key=merit, reverse=True)
        # A single column is not split at spaces, so that a cell such as "12 mg" stays whole.
        return ranked if merit(ranked[0])[1] else [";" if is_taken else ",", *ranked]

    def _all_rows(self, separator: str) -> Iterator[Row]:
        rows = rows_of(self._start, separator, lenient=True)
        return (Row(self._skip + offset, cells) for offset, cells in rows) if self._skip else rows

    def _rows(self, separator: str) -> Iterator[Row]:
        rows = itertools.islice(self._all_rows(separator), SEARCHED_ROWS)
        return (_unmarked(row, separator) for row in rows)

    def _sample(self, separator: str) -> list[Row]:
        if separator not in self._samples:
            rows = self._all_rows(separator)
            self._samples[separator] = list(itertools.islice(rows, SEARCHED_ROWS))
        return self._samples[separator]


def _unmarked(row: Row, separator: str = WHITESPACE) -> Row:
    """A header without the mark before it: NumPy's #, or NIST's ``Data:``."""
    if separator == WHITESPACE and row.cells[:1] == ["Data:"]:
        return Row(row.offset, row.cells[1:])
    if not row.cells or not re.match(r"#\s*[^\s#]|% +\S", row.cells[0]):
        return row
    first = row.cells[0][1:].strip()
    if separator == WHITESPACE and len(row.cells) == 1:
        return Row(row.offset, split(first, WHITESPACE))
    return Row(row.offset, [first, *row.cells[1:]])
