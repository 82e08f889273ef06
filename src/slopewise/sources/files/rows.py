"""Split delimited text into rows of cells, one row at a time, however untidy it is."""

import csv
import re
import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.sources.options import WHITESPACE

MAX_LINE = 2**24

_LIMIT_LOCK = threading.Lock()

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# Within quotes, R's write.table puts a backslash before a quote, and others double it.
_WORD = re.compile(r'"((?:[^"\\]|\\.)*+|(?:[^"]|"")*+)"(?!\S)|([^ \t\r\n]+)')
# Not #N/A or #DIV/0!, which are cells, nor the name #.
_REMARK = re.compile(r"#(?!N/A|[A-Z/0]+[!?]|#*$)|%|```|\x1a$")
# Not a row such as "#1 5 7", whose label may start so.
_SPACED_REMARK = re.compile(r"\s*(?:#(?:#*\s|\D*$)|%+(?:\s|$))")


class Row(NamedTuple):
    offset: int
    """The line on which it starts, from 0."""

    cells: list[str]
    """Trimmed."""

    @property
    def label(self) -> str:
        """The first cell that is not empty."""
        return next(filter(None, self.cells), "")


class BadLine(Exception):
    """A refusal by a parser that knows only its own block: the line, and the rest of a sentence."""

    def __init__(self, offset: int, *complaint: str | Option) -> None:
        self.offset, self.complaint = offset, complaint

    def refusal(self, word: str, where: str, first: int) -> SlopewiseError:
        return SlopewiseError(f"{word} {first + self.offset} of {where} ", *self.complaint)


def lines_of(text: str) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text))


def is_filler(cells: Sequence[str]) -> bool:
    """Whether a row is blank or a remark, and so no row of the table."""
    return not any(cells[1:]) and (not any(cells) or bool(_REMARK.match(cells[0])))


def split(line: str, separator: str) -> list[str]:
    """The cells of one line. Between spaces, a remark is one cell."""
    if separator != WHITESPACE:
        plain = '"' not in line
        cells = line.split(separator) if plain else _cells([line], iter(()), separator)
        return [cell.strip() for cell in cells]
    if _SPACED_REMARK.match(line):
        return ["# " if line.strip() == "#" else line.strip()]
    return [quoted.replace('""', '"').strip() or bare for quoted, bare in _WORD.findall(line)]


def rows_of(text: str, separator: str, *, lenient: bool = False) -> Iterator[Row]:
    """Every row. ``lenient`` is for a sample, which may start or end inside a quoted cell."""
    lines = enumerate(lines_of(text))
    for offset, line in lines:
        if separator == WHITESPACE or '"' not in line:
            yield Row(offset, split(line, separator))
            continue
        taken = [line]
        cells = _cells(taken, lines, separator)
        if len(taken) > 1 and not lenient:
            _require_closed(taken, separator, offset)
        yield Row(offset, [cell.strip() for cell in cells])


def _cells(
    taken: list[str], lines: Iterator[tuple[int, str]], separator: str, *, strict: bool = False
) -> list[str]:
    """The cells of the row that starts with the lines taken."""

    def parse() -> list[str]:
        text = _continued(taken, lines)
        return next(csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict), [])

    try:
        return parse()
    except csv.Error:
        # A cell may be past the module's limit, which is the whole program's and so is put back.
        with _LIMIT_LOCK:
            limit = csv.field_size_limit(MAX_LINE)
            try:
                return parse()
            finally:
                csv.field_size_limit(limit)


def _continued(taken: list[str], lines: Iterator[tuple[int, str]]) -> Iterator[str]:
    """The lines that were taken, and then as many more as are asked for, which are added to it."""
    yield from tuple(taken)
    for _, line in lines:
        taken.append(line)
        yield line


def _require_closed(lines: list[str], separator: str, offset: int) -> None:
    """A cell may span lines, but a stray quote must not swallow the rows below it."""
    try:
        _cells(lines, iter(()), separator, strict=True)
    except csv.Error:
        raise BadLine(offset, 'opens a quote (") that is not closed. Close or remove it.') from None
