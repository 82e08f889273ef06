"""The rows below the header of a delimited file.

Polars parses a block in which every line is plainly a row. Any other block is split row by row,
which is slower, and knows the line of each fault.
"""

import functools
import itertools
import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from slopewise.advice import Option, Words
from slopewise.errors import SlopewiseError
from slopewise.sources.cells.notation import choice_of_mark
from slopewise.sources.files.header import SEARCHED_ROWS, Header
from slopewise.sources.files.rows import Row, is_filler, rows_of, split
from slopewise.sources.files.text.blocks import (
    Text,
    count_of,
    line_count,
    parsed_pieces,
)
from slopewise.sources.files.text.marks import (
    fit_thousands,
    likely_type,
    proven_mark,
    suggest_thousands,
)
from slopewise.sources.files.text.surroundings import Surroundings
from slopewise.sources.names import names_at
from slopewise.sources.options import WHITESPACE, ReadingOptions
from slopewise.sources.places import Lines
from slopewise.sources.streams.pieces import Part, Piece, Pieces

# Polars ignores the fields after the last that it is asked for, so it is asked for a few too many.
_SPARE_FIELDS = 2
_SAMPLE_ROWS = 30
_PADDING = re.compile(rb"\t|  |^ | \r?$", re.MULTILINE)
_BLANK_OR_REMARK = r"^\s*(?:$|[#%`\x1a])"

Types = dict[int, type[pl.DataType]]
"""By their positions, the columns that are to be parsed as numbers."""


class Body(Part):
    is_text = True

    def __init__(
        self,
        text: Text,
        separator: str,
        header: Header,
        positions: list[int],
        below: Iterator[Row],
        options: ReadingOptions,
    ) -> None:
        """``below`` are the first rows under the header."""
        names = header.names
        self.names, self._options = names_at(names, positions), options
        self._text, self._rows = text.without_head(), text.expected_rows
        self._separator, self._width, self._positions = separator, len(names), positions
        sample = list(itertools.islice(below, _SAMPLE_ROWS))
        self._skip = sample[0].offset if sample else max(_line_ends(text.head) + 1, header.end)
        cells = [_column(sample, i) for i in positions]
        # Semicolons are a sign of decimal commas, so there a column that is not used counts too.
        proven = proven_mark([row.cells for row in sample] if separator == ";" else cells)
        self.decimal_hint = "," if proven == "," != separator else None
        mark = options.notation.mark or self.decimal_hint or "."
        can_parse = not options.date_format and mark != separator
        self._types = [likely_type(column, mark) if can_parse else pl.String for column in cells]
        self._has_commas = mark == ","
        self._doubts = (
            {} if proven or options.notation.mark else self._doubted_points(sample, below)
        )
        self._surroundings = Surroundings(text, separator, header, sample, options)

    def expected_rows(self) -> int | None:
        return self._rows

    def pieces(self, numbers: int = 0) -> Pieces:
        for position in range(numbers):
            if position in self._doubts:
                raise SlopewiseError(
                    f"{self._doubts[position]}, which is ambiguous. ", *choice_of_mark(".")
                )
        types = dict(zip(self._positions, self._types[:numbers], strict=False))
        text = {*self._positions[numbers:], *(i for i in types if types[i] == pl.String)}
        parse = functools.partial(self._parse, {i: types[i] for i in types.keys() - text})
        return parsed_pieces(self._text, self._skip, parse, quoted=self._separator != WHITESPACE)

    def _doubted_points(self, sample: list[Row], more: Iterator[Row]) -> dict[int, str]:
        """By a column's place among those selected, a cell whose point may group thousands."""
        doubts = {}
        for place, (name, i) in enumerate(zip(self.names, self._positions, strict=True)):
            cells = _column(sample, i)
            if not (fit_thousands(cells) and (self._separator == ";" or "." in "".join(cells))):
                continue
            sample = sample + list(itertools.islice(more, SEARCHED_ROWS - len(sample)))
            cells = _column(sample, i)
            if fit_thousands(cells) and (self._separator == ";" or suggest_thousands(cells)):
                dotted = (row for row in sample if "." in "".join(row.cells[i : i + 1])[1:])
                if row := next(dotted, None):
                    where = f"line {row.offset + 1} of {self._text.file.name}"
                    doubts[place] = f"{name!r} has {row.cells[i]!r} in {where}"
        return doubts

    def _parse(self, types: Types, block: bytes, is_last: bool) -> Piece[Lines]:
        block, faults = self._surroundings.examine(block, is_last)
        piece = self._rows_of(types, block)
        if self._surroundings.quotes_its_text and b"NA" in block:
            piece = _without_bare_na(piece, block)
        at_rows = {piece.place.row_from(offset): fault for offset, fault in faults.items()}
        complaints = {row: fault for row, fault in at_rows.items() if row < piece.size}
        return piece._replace(complaints={**piece.complaints, **complaints})

    def _rows_of(self, types: Types, block: bytes) -> Piece[Lines]:
        if self._has_commas and b"." in block:  # Polars would take either for the decimal mark
            types = {}
        for tidy in self._tidied(block):
            if parsed := (types and self._in_bulk(tidy, types)) or self._in_bulk(tidy, {}):
                return parsed
        return self._row_by_row(block)

    def _tidied(self, block: bytes) -> Iterator[bytes]:
        """The forms of a block that are worth offering to Polars."""
        is_spaced = self._separator == WHITESPACE
        if not (is_spaced and _PADDING.search(block, 0, 1000)):
            yield block
        if is_spaced and b'"' not in block:
            yield _single_spaced(block)

    def _in_bulk(self, block: bytes, types: Types) -> Piece[Lines] | None:
        if (frame := self._frame(block, types)) is None:
            return None
        columns = [frame.get_column(str(i)).rechunk() for i in self._positions]
        if any(c.dtype == pl.Float64 and np.isinf(c.to_numpy()).any() for c in columns):
            return None
        if not (doubtful := self._doubtful(frame, types)):
            return Piece(columns, Lines(count=len(frame)))
        lines, kept = block.split(b"\n"), np.ones(len(frame), bool)
        for row in doubtful:
            kept[row] = not is_filler(split(lines[row].decode(errors="replace"), self._separator))
            if kept[row] and self._separator == WHITESPACE:
                return None
        offsets = np.flatnonzero(kept)
        place = Lines(offsets=offsets, count=len(frame))
        return Piece([column.gather(offsets) for column in columns], place)

    def _frame(self, block: bytes, types: Types) -> pl.DataFrame | None:
        """A row for each line, or None if Polars might see the block otherwise than ``rows_of``."""
        has_quotes, is_spaced = b'"' in block, self._separator == WHITESPACE
        if (
            not block
            or (is_spaced and (b"#" in block or b"%" in block))
            or (has_quotes and self._oddly_quoted(block))
        ):
            return None
        fields = range(self._width + _SPARE_FIELDS)
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                separator=self._separator,
                quote_char='"' if has_quotes else None,
                schema={str(i): types.get(i, pl.String) for i in fields},
                columns=sorted({*self._positions, *fields[self._width - is_spaced :]}),
                missing_columns="insert",
                null_values={str(i): "NA" for i in types} if b"N" in block and types else None,
                decimal_comma=self._has_commas and bool(types),
                encoding="utf8-lossy",
            )
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            return None
        if any(frame.get_column(str(i)).count() for i in fields[self._width :]):
            return None
        return None if has_quotes and len(frame) != line_count(block) else frame

    def _oddly_quoted(self, block: bytes) -> bool:
        """Whether a quote has no partner, has a backslash, or opens after padding."""
        if count_of(b'"', block) % 2 or (self._separator == WHITESPACE and b'\\"' in block):
            return True
        if self._separator == WHITESPACE or b' "' not in block:
            return False
        return bool(re.search(b'[\n%b] +"' % re.escape(self._separator.encode()), b"\n" + block))

    def _doubtful(self, frame: pl.DataFrame, types: Types) -> list[int]:
        """The rows that may be blank, remarks or, between spaces, short."""
        if self._separator == WHITESPACE:
            cells = frame.get_column(str(self._width - 1))
        else:
            cells = frame.get_column(str(max(types or self._positions)))
            if not types:
                return cells.str.contains(_BLANK_OR_REMARK).fill_null(True).arg_true().to_list()
        return cells.is_null().arg_true().to_list() if cells.null_count() else []

    def _row_by_row(self, block: bytes) -> Piece[Lines]:
        text, width = block.decode(errors="replace"), self._width
        offsets: list[int] = []
        kept: list[list[str | None]] = []
        complaints: dict[int, Words] = {}
        for offset, cells in rows_of(text, self._separator):
            if is_filler(cells):
                continue
            if len(cells) != width:
                if complaint := self._complaint(cells):
                    complaints[len(kept)] = complaint
                cells += [""] * (width - len(cells))
            offsets.append(offset)
            kept.append([cells[i] or None for i in self._positions])
        cells_of = zip(*kept, strict=True) if kept else [()] * len(self._positions)
        columns = [pl.Series(cells, dtype=pl.String) for cells in cells_of]
        return Piece(
            columns, Lines(offsets=np.array(offsets, int), count=_line_ends(text)), complaints
        )

    def _complaint(self, cells: list[str]) -> Words:
        """What is wrong with a row that is not as wide as the table, if anything."""
        found = f"has {len(cells)} fields, and the table has {self._width} columns."
        is_spaced = self._separator == WHITESPACE
        if is_spaced and len(cells) < self._width:
            if not self._surroundings.has_misfit_header:
                return found, "Between spaces, write NA for a missing value."
        elif not any(cells[self._width :]) or (is_spaced and self._surroundings.has_remark(cells)):
            return ()
        if self._separator == "," and self._width == 1:
            return found, "Say what the commas are, such as ", Option("decimal", ","), "."
        if self._surroundings.has_misfit_header:
            return (
                found,
                "Give the header one name for each column. Or choose the columns by number, "
                "counting any row names as the first, with ",
                Option("lines", (self._skip + 1, self._options.last_line)),
                ".",
            )
        return found, "Put quotes around any cell that holds the separator."


def _column(rows: list[Row], position: int) -> list[str]:
    return [row.cells[position] for row in rows if position < len(row.cells)]


def _without_bare_na(piece: Piece[Lines], block: bytes) -> Piece[Lines]:
    """R quotes the label "NA", and writes a missing one bare."""
    lines = block.split(b"\n") if b'"NA"' in block else None
    columns = []
    for cells in piece.columns:
        if cells.dtype == pl.String:
            rows = (cells == "NA").arg_true().to_numpy()
            if lines is not None:
                rows = rows[[b'"NA"' not in lines[offset] for offset in piece.place.lines(rows)]]
            cells = cells.clone().scatter(rows, None)
        columns.append(cells)
    return piece._replace(columns=columns)


def _line_ends(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _single_spaced(block: bytes) -> bytes:
    """The block with one space between fields, and none around them."""
    codes = np.frombuffer(block.translate(bytes.maketrans(b"\t", b" "), b"\r"), np.uint8)
    if not codes.size:
        return b""
    is_space = codes == ord(" ")
    ends_a_field = np.append(is_space[1:] | (codes[1:] == ord("\n")), True)
    spaced: bytes = codes[~(is_space & ends_a_field)].tobytes()
    return spaced.replace(b"\n ", b"\n").removeprefix(b" ")
