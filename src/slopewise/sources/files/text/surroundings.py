"""The lines of a delimited file that are not its table's rows: footers, totals, further headers."""

import itertools
import re
from collections import Counter

from slopewise.advice import Option, Words
from slopewise.sources.batch import SMALL_ROWS
from slopewise.sources.cells.notation import MISSING, is_value
from slopewise.sources.files.footer import end_of_data
from slopewise.sources.files.header import SEARCHED_ROWS, Header
from slopewise.sources.files.rows import Row, is_filler, lines_of, rows_of, split
from slopewise.sources.files.text.blocks import TAIL_BYTES, Text, line_count
from slopewise.sources.guards.totals import TOTAL_WORDS, totals_among
from slopewise.sources.options import WHITESPACE, ReadingOptions

_FOOTER_LINES = 12
_TOTAL_WORDS = [word.encode() for word in TOTAL_WORDS]
_ANY_TOTAL_WORD = re.compile(b"|".join(_TOTAL_WORDS))
_CUT_OFF = (
    "stops short, so the file may be cut off.",
    "Copy it again, or leave the line out with ",
    Option("footer", 1),
    ".",
)
_NEW_TABLE = (
    "starts another table, under a header of its own.",
    "Choose the rows of one with ",
    Option("lines"),
    ".",
)


class Surroundings:
    def __init__(
        self, text: Text, separator: str, header: Header, sample: list[Row], options: ReadingOptions
    ) -> None:
        """``sample`` is the first rows under the header."""
        self._separator, self._width, self._options = separator, len(header.names), options
        self._is_short = (text.expected_rows or 0) <= 2 * SMALL_ROWS
        self._sample = sample = [row for row in sample if not is_filler(row.cells)]
        self.has_misfit_header = len(sample) > 1 and all(
            len(row.cells) < self._width or any(row.cells[self._width :]) for row in sample
        )
        line = next(itertools.islice(lines_of(text.head), header.row.offset, None), "").rstrip()
        self.quotes_its_text = line.startswith('"') and not header.is_data
        # Any other header that comes again is refused as the text that it is.
        is_unseen = line.startswith(("#", "%")) or any(map(is_value, header.cells))
        self._header = line.encode() if is_unseen and not header.is_data else None

    def has_remark(self, cells: list[str]) -> bool:
        """Whether a row's cells past the last column are words, such as Provisional.

        A name with a space in it also makes a row too wide, but puts a word among the numbers.
        """
        counts = Counter(i for row in self._sample for i, c in enumerate(row.cells) if is_value(c))
        numbers = (cells[i] for i in range(self._width) if 2 * counts[i] > len(self._sample))
        is_shifted = any(cell[:1].isalpha() and cell.lower() not in MISSING for cell in numbers)
        return not (is_shifted or is_value(cells[self._width]) or cells[self._width] == "NA")

    def examine(self, block: bytes, is_last: bool) -> tuple[bytes, dict[int, Words]]:
        """The block without any footer, and by their offsets the lines that must not be used."""
        faults: dict[int, Words] = {}
        if is_last:
            block, faults = self._without_footer(block)
        if self._options.footer != 0 and (self._is_short or is_last):
            faults = self._totals(block) | faults
        if self._header is not None and self._header in block:
            below_a_gap = rb"\n[ \t,;\r]*\n(?:.*\n){0,3}?%b\s*\n" % re.escape(self._header)
            if again := re.search(below_a_gap, block):
                faults[line_count(block[: again.end()])] = _NEW_TABLE
        if self._separator == WHITESPACE and b"#" in block:  # as gnuplot's data sets are headed
            names = rb"\n[ \t\r]*\n[ \t\r]*\n(?:#.*\n)*?#(?:[ \t]*[^\s\d]\S*(?!\S)){%d}[ \t\r]*\n"
            if again := re.search(names % self._width, block):
                faults[line_count(block[: again.end()])] = _NEW_TABLE
        return block, faults

    def _totals(self, block: bytes) -> dict[int, Words]:
        lowered = block.lower()
        if not any(word in lowered for word in _TOTAL_WORDS):
            return {}
        hits = (i for i, line in enumerate(lowered.split(b"\n")) if _ANY_TOTAL_WORD.search(line))
        lines = block.split(b"\n")
        near = {i + step for i in itertools.islice(hits, SEARCHED_ROWS) for step in range(-2, 3)}
        texts = (
            (i, lines[i].decode(errors="replace")) for i in sorted(near) if 0 <= i < len(lines)
        )
        rows = (Row(i, split(text.replace("\r", ""), self._separator)) for i, text in texts)
        return totals_among([row for row in rows if not is_filler(row.cells)])

    def _without_footer(self, block: bytes) -> tuple[bytes, dict[int, Words]]:
        tail, footer = block[-TAIL_BYTES:], self._options.footer
        wanted = SEARCHED_ROWS if b"total" in tail.lower() else _FOOTER_LINES
        lines = tail.rstrip(b"\r\n \t,;|").split(b"\n")[len(tail) < len(block) :]
        start = block.rfind(b"\n".join(lines[-wanted - 2 * (footer or 0) :]))
        text = block[start:].decode(errors="replace")
        rows = list(rows_of(text, self._separator, lenient=True))
        end, faults = end_of_data(rows, self._options)
        if end is None and footer is None and self._is_cut_off(text, rows):
            faults.setdefault(rows[-1].offset, _CUT_OFF)
        faults = {offset + line_count(block[:start]): fault for offset, fault in faults.items()}
        if end is not None:
            block = block[:start] + "".join(itertools.islice(lines_of(text), end)).encode()
        return block, faults

    def _is_cut_off(self, text: str, rows: list[Row]) -> bool:
        if len(rows) < 2 or text.endswith("\n") or is_filler(rows[-1].cells):
            return False
        return len(rows[-1].cells) < self._width <= min(len(row.cells) for row in rows[:-1])
