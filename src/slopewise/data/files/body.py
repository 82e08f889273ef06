"""The rows below the header of a delimited file.

Polars parses a block in which every line is plainly a row. Any other block is split row by row,
which is slower, and knows the line of each fault.
"""

import functools
import itertools

import numpy as np
import polars as pl

from slopewise.data.files.footer import end_of_data
from slopewise.data.files.header import SEARCHED_ROWS, Header
from slopewise.data.files.options import WHITESPACE
from slopewise.data.files.rows import Row, is_filler, lines_of, rows_of, split
from slopewise.data.files.text import TAIL_BYTES, BadLine, Head, Parsed, line_count, parsed_pieces
from slopewise.data.notation import option
from slopewise.data.parts import Part, Pieces, Types

# Polars ignores the fields after the last that it is asked for, so it is asked for a few too many.
_SPARE_FIELDS = 2
_FOOTER_LINES = 20


class Body(Part):
    is_text = True

    def __init__(
        self, head: Head, separator: str, header: Header, positions: list[int], footer: int | None
    ) -> None:
        names = header.names
        self.names = [names[i] for i in positions]
        self._text, self._rows, self._footer = head.source, head.expected_rows(), footer
        self._separator, self._width, self._positions = separator, len(names), positions
        self._skip = (
            header.row.offset if header.is_data else _lines_through(head, header, separator)
        )

    def expected_rows(self) -> int | None:
        return self._rows

    def pieces(self, types: Types | None = None) -> Pieces:
        parse = functools.partial(self._parse, types)
        return parsed_pieces(self._text, self._skip, parse, quoted=self._separator != WHITESPACE)

    def _parse(self, types: Types | None, block: bytes, is_last: bool) -> Parsed:
        if is_last:
            block = self._without_footer(block)
        tidy = _single_spaced(block) if self._separator == WHITESPACE else block
        typed = types is not None and any(kind != pl.String for kind in types)
        return (
            (self._in_bulk(tidy, types) if typed else None)
            or self._in_bulk(tidy, None)
            or self._row_by_row(block)
        )

    def _in_bulk(self, block: bytes, types: Types | None) -> Parsed | None:
        if (frame := self._frame(block, types)) is None:
            return None
        columns = [frame.get_column(str(i)) for i in self._positions]
        if any(column.dtype == pl.Float64 and column.is_infinite().any() for column in columns):
            return None
        doubtful = self._doubtful(frame)
        if not len(doubtful):
            return Parsed(columns, len(frame))
        lines, kept = block.split(b"\n"), np.ones(len(frame), bool)
        for row in doubtful:
            cells = split(lines[row].decode(errors="replace"), self._separator)
            kept[row] = not is_filler(cells)
            if kept[row] and self._separator == WHITESPACE and len(cells) != self._width:
                return None
        offsets = np.flatnonzero(kept)
        return Parsed([column.gather(offsets) for column in columns], len(frame), offsets)

    def _frame(self, block: bytes, types: Types | None) -> pl.DataFrame | None:
        """A row for each line, or None if Polars might see the block otherwise than ``rows_of``."""
        has_quotes, is_spaced = b'"' in block, self._separator == WHITESPACE
        if (has_quotes and b' "' in block) or (is_spaced and b"#" in block) or not block:
            return None
        fields = range(self._width + _SPARE_FIELDS)
        schema: dict[str, type[pl.DataType]] = {str(i): pl.String for i in fields}
        for i, kind in zip(self._positions, types or (), strict=False):
            schema[str(i)] = kind if self._positions.count(i) == 1 else pl.String
        used = {*self._positions, *fields[self._width - is_spaced :]}
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                separator=self._separator,
                quote_char='"' if has_quotes else None,
                schema=schema,
                columns=sorted(used),
                missing_columns="insert",
                encoding="utf8-lossy" if not block.isascii() else "utf8",
            )
        except (pl.exceptions.PolarsError, OSError):
            return None
        if any(frame.get_column(str(i)).count() for i in fields[self._width :]):
            return None
        return None if has_quotes and len(frame) != line_count(block) else frame

    def _doubtful(self, frame: pl.DataFrame) -> pl.Series:
        """The rows that may be blank, remarks or, between spaces, short."""
        last = self._width - 1 if self._separator == WHITESPACE else max(self._positions)
        cells = frame.get_column(str(last))
        if cells.dtype != pl.String:
            return cells.is_null().arg_true() if cells.null_count() else pl.Series()
        return cells.str.contains(r"^\s*(?:$|[#`\x1a])").fill_null(True).arg_true()

    def _row_by_row(self, block: bytes) -> Parsed:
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
        return Parsed(columns, _line_ends(text), np.array(offsets, int))

    def _check_width(self, offset: int, cells: list[str]) -> None:
        found = f"has {len(cells)} fields, and the table has {self._width} columns."
        if any(cells[self._width :]):
            remedy = "Quote any cell that holds the separator, or give the right one"
            raise BadLine(offset, f"{found} {remedy}, such as {option('separator', ';')}.")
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
                    f"out with {option('footer', 1)}.",
                )
        except BadLine as bad:
            raise BadLine(bad.offset + line_count(block[:start]), bad.complaint) from None
        if end is None:
            return block
        return block[:start] + "".join(itertools.islice(lines_of(text), end)).encode()

    def _is_cut_off(self, text: str, rows: list[Row]) -> bool:
        if len(rows) < 2 or text.endswith("\n") or is_filler(rows[-1].cells):
            return False
        return len(rows[-1].cells) < self._width <= min(len(row.cells) for row in rows[:-1])


def _lines_through(head: Head, header: Header, separator: str) -> int:
    """The number of lines up to the end of the header, whose cells may span several."""
    if '"' not in head.text:
        return header.row.offset + 1
    rows = rows_of(head.text, separator, lenient=True)
    below = (row.offset for row in rows if row.offset > header.row.offset)
    return next(below, _line_ends(head.text) + 1)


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
