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

from slopewise.advice import Option
from slopewise.sources.files.footer import end_of_data
from slopewise.sources.files.header import SEARCHED_ROWS, Header
from slopewise.sources.files.options import WHITESPACE, ReadingOptions
from slopewise.sources.files.rows import BadLine, Row, is_filler, lines_of, rows_of, split
from slopewise.sources.files.text.blocks import (
    TAIL_BYTES,
    Text,
    count_of,
    line_count,
    parsed_pieces,
)
from slopewise.sources.names import names_at
from slopewise.sources.pieces import Part, Piece, Pieces
from slopewise.sources.places import Lines

# Polars ignores the fields after the last that it is asked for, so it is asked for a few too many.
_SPARE_FIELDS = 2
_SAMPLE_ROWS = 30
_FOOTER_LINES = 12
_DECIMALS = re.compile(r"[-−]?(?:\d+([.,])(?:\d\d?|\d{4,})|0([.,])\d+)")
_DATE = re.compile(r"\d-|\.\d+\.")
_PADDING = re.compile(rb"\t|  |^ | \r?$", re.MULTILINE)
_BLANK_OR_REMARK = r"^\s*(?:$|[#`\x1a])"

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
        options: ReadingOptions,
    ) -> None:
        names = header.names
        self.names = names_at(names, positions)
        self._text, self._rows, self._footer = (
            text.without_head(),
            text.expected_rows,
            options.footer,
        )
        self._separator, self._width, self._positions = separator, len(names), positions
        rows = rows_of(text.head, separator, lenient=True)
        below = (row for row in rows if row.offset >= header.row.offset + (not header.is_data))
        sample = list(itertools.islice(below, _SAMPLE_ROWS))
        self._skip = sample[0].offset if sample else _line_ends(text.head) + 1
        cells = [[row.cells[i] for row in sample if i < len(row.cells)] for i in positions]
        # Semicolons are a sign of decimal commas, so there a column that is not used counts too.
        witnesses = [row.cells for row in sample] if separator == ";" else cells
        self.decimal_hint = None if separator == "," else _decimal_comma(witnesses)
        mark = options.notation.mark or self.decimal_hint or "."
        can_parse = not options.date_format and mark != separator
        self._types = [_likely_type(column, mark) if can_parse else pl.String for column in cells]
        self._has_commas = mark == ","

    def expected_rows(self) -> int | None:
        return self._rows

    def pieces(self, numbers: int = 0) -> Pieces:
        types = dict(zip(self._positions, self._types[:numbers], strict=False))
        text = {*self._positions[numbers:], *(i for i in types if types[i] == pl.String)}
        parse = functools.partial(self._parse, {i: types[i] for i in types.keys() - text})
        return parsed_pieces(self._text, self._skip, parse, quoted=self._separator != WHITESPACE)

    def _parse(self, types: Types, block: bytes, is_last: bool) -> Piece[Lines]:
        if is_last:
            block = self._without_footer(block)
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
        if not block or (is_spaced and b"#" in block) or (has_quotes and self._oddly_quoted(block)):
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
        """Whether a quote has no partner, or opens after padding."""
        if count_of(b'"', block) % 2:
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
        offsets, kept = [], []
        for offset, cells in rows_of(text, self._separator):
            if is_filler(cells):
                continue
            if len(cells) != width:
                self._check_width(offset, cells)
                cells += [""] * (width - len(cells))
            offsets.append(offset)
            kept.append([cells[i] or None for i in self._positions])
        cells_of = zip(*kept, strict=True) if kept else [()] * len(self._positions)
        columns = [pl.Series(cells, dtype=pl.String) for cells in cells_of]
        return Piece(columns, Lines(offsets=np.array(offsets, int), count=_line_ends(text)))

    def _check_width(self, offset: int, cells: list[str]) -> None:
        found = f"has {len(cells)} fields, and the table has {self._width} columns."
        if any(cells[self._width :]):
            remedy = "Quote any cell that holds the separator, or give the right one"
            example = Option("separator", ";")
            if self._separator == "," and self._width == 1:
                remedy, example = "Say what the commas are", Option("decimal", ",")
            raise BadLine(offset, f"{found} {remedy}, such as ", example, ".")
        if self._separator == WHITESPACE and len(cells) < self._width:
            raise BadLine(offset, f"{found} Between spaces, write NA for a missing value.")

    def _without_footer(self, block: bytes) -> bytes:
        tail = block[-TAIL_BYTES:]
        wanted = SEARCHED_ROWS if b"total" in tail.lower() else _FOOTER_LINES
        wanted += 2 * (self._footer or 0)
        lines = tail.rstrip(b"\r\n \t,;|").split(b"\n")[len(tail) < len(block) :]
        lines = lines[-wanted:]
        start = block.rfind(b"\n".join(lines))
        text = block[start:].decode(errors="replace")
        rows = list(rows_of(text, self._separator, lenient=True))
        try:
            end = end_of_data(rows, self._footer)
            if end is None and self._footer is None and self._is_cut_off(text, rows):
                raise BadLine(
                    rows[-1].offset,
                    "stops short, so the file may be cut off. Copy it again, or leave the line "
                    "out with ",
                    Option("footer", 1),
                    ".",
                )
        except BadLine as bad:
            raise BadLine(bad.offset + line_count(block[:start]), *bad.complaint) from None
        if end is None:
            return block
        return block[:start] + "".join(itertools.islice(lines_of(text), end)).encode()

    def _is_cut_off(self, text: str, rows: list[Row]) -> bool:
        if len(rows) < 2 or text.endswith("\n") or is_filler(rows[-1].cells):
            return False
        return len(rows[-1].cells) < self._width <= min(len(row.cells) for row in rows[:-1])


def _decimal_comma(groups: list[list[str]]) -> str | None:
    """A comma, if cells prove it. That decides those, such as 1,234, that prove nothing."""
    matches = (_DECIMALS.fullmatch(cell) for cells in groups for cell in cells)
    return "," if {match[1] or match[2] for match in matches if match} == {","} else None


def _likely_type(cells: list[str], mark: str) -> type[pl.DataType]:
    """A guess that only saves time: a block that it does not fit is read as text."""
    text = " ".join(cell for cell in cells if cell != "NA")
    if not text.strip() or text.strip(f"0123456789eE+- {mark}") or _DATE.search(text):
        return pl.String
    return pl.Int64 if not text.strip("0123456789+- ") else pl.Float64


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
