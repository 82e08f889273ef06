"""Text files, as blocks of whole lines of UTF-8 that are parsed on all cores."""

import codecs
import io
import itertools
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Integers
from slopewise.sources.cells.notation import option
from slopewise.sources.engines.threads import in_threads
from slopewise.sources.files.file import File
from slopewise.sources.pieces import Lines, Piece, Pieces

MAX_LINE = 2**24
HEAD_BYTES = 2**18
BLOCK_BYTES = 2**22
TAIL_BYTES = 2**16
"""The last block of a file is at least this long, so that it holds all of any footer."""


class Text(NamedTuple):
    file: File
    encoding: str | None
    """None where the bytes are UTF-8 with the usual line ends, and need no translation."""

    def blocks(self, skip: int = 0, *, quoted: bool = False) -> Generator[tuple[bytes, bool]]:
        """The blocks after ``skip`` lines, and whether each is the last.

        With ``quoted``, a block does not end inside a quoted cell.
        """
        with self.file.reading(), self.file.open() as raw, self._translated(raw) as stream:
            for _ in range(skip):
                stream.readline(MAX_LINE)
            block = self._read(stream, HEAD_BYTES, quoted).removeprefix(codecs.BOM_UTF8)
            ahead = _as_bytes(stream.read(TAIL_BYTES))
            while len(ahead) >= TAIL_BYTES:
                yield block, False
                block = self._read(stream, BLOCK_BYTES, quoted, ahead)
                ahead = _as_bytes(stream.read(TAIL_BYTES))
            yield block + ahead, True

    def _translated(self, raw: IO[bytes]) -> IO[Any]:
        return io.TextIOWrapper(raw, self.encoding, errors="replace") if self.encoding else raw

    def _read(self, stream: IO[Any], size: int, quoted: bool, start: bytes = b"") -> bytes:
        pieces = [start, _as_bytes(stream.read(size)), self._line(stream)]
        is_open = quoted and sum(map(_quotes, pieces)) % 2
        # A quote that stays open for this long is a stray one, such as an inch mark.
        room = HEAD_BYTES * 4
        while is_open and room > 0 and (line := self._line(stream)):
            pieces.append(line)
            is_open, room = not line.count(b'"') % 2, room - len(line)
        return b"".join(pieces)

    def _line(self, stream: IO[Any]) -> bytes:
        line = stream.readline(MAX_LINE)
        if len(line) == MAX_LINE:
            raise SlopewiseError(
                f"{self.file.name} has a line longer than the limit of {MAX_LINE >> 20} MB. "
                "Give a table with one row on each line."
            )
        return _as_bytes(line)


def _as_bytes(data: str | bytes) -> bytes:
    return data.encode(errors="replace") if isinstance(data, str) else data


def _quotes(data: bytes) -> int:
    return count_of(b'"', data) if b'"' in data else 0


def count_of(byte: bytes, data: bytes) -> int:
    """``bytes.count``, several times as fast on a block."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(byte)))


def line_count(block: bytes) -> int:
    return count_of(b"\n", block) + (block[-1:] not in b"\n")


class Head(NamedTuple):
    """The first lines of a file, from which its layout is judged."""

    source: Text
    text: str
    is_whole: bool

    def expected_rows(self) -> int | None:
        file, lines = self.source.file, self.text.count("\n")
        if self.is_whole:
            return lines
        return None if file.compression() else lines * file.size // len(self.text)


def _is_binary(start: bytes) -> bool:
    controls = len(start) - len(start.translate(None, bytes([*range(9), *range(14, 26)])))
    return controls > len(start) / 20 or start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def head_of(file: File, encoding: str) -> Head:
    with file.reading(), file.open() as stream:
        start = stream.read(TAIL_BYTES)
    is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    if is_utf8 and _is_binary(start[:4096]):
        raise SlopewiseError(
            f"{file.name} is not UTF-8 text, nor in another format that can be read. "
            f"If it is 'Unicode text' from Windows, give {option('encoding', 'utf-16')}."
        )
    has_lone_return = b"\r" in start and start[:-1].count(b"\r") > start.count(b"\r\n")
    source = Text(file, None if is_utf8 and not has_lone_return else encoding)
    data, is_whole = b"", False
    with closing(source.blocks()) as blocks:
        while not is_whole and len(data) < MAX_LINE and data.count(b"\n", 0, MAX_LINE) < 20:
            block, is_whole = next(blocks)
            data += block
    text = data.decode(errors="replace")
    if is_whole and not text.strip():
        raise SlopewiseError(f"{file.name} is empty.")
    return Head(source, text, is_whole)


class Parsed(NamedTuple):
    """The selected cells of a block."""

    columns: list[pl.Series]
    lines: int
    offsets: Integers | None = None
    """The line of the block on which each row starts, from 0, unless each line is a row."""


class BadLine(Exception):
    """A refusal by a parser that knows only its own block: the line, and the rest of a sentence."""

    def __init__(self, offset: int, complaint: str) -> None:
        self.offset, self.complaint = offset, complaint

    def refusal(self, word: str, where: str, first: int) -> SlopewiseError:
        return SlopewiseError(f"{word} {first + self.offset} of {where} {self.complaint}")


def parsed_pieces(
    text: Text, skip: int, parse: Callable[[bytes, bool], Parsed], *, quoted: bool
) -> Pieces:
    """Parse each block, which is told if it is the last, and number the lines of them all."""
    first, name = skip + 1, text.file.name
    with closing(text.blocks(skip, quoted=quoted)) as blocks:
        # The first block is parsed alone, since many callers want no more.
        results: Iterator[Parsed] = itertools.chain(
            itertools.starmap(parse, itertools.islice(blocks, 1)),
            in_threads(lambda block: parse(*block), blocks),
        )
        try:
            for columns, lines, offsets in results:
                yield Piece(columns, Lines("line", name, first, offsets))
                first += lines
        except BadLine as bad:
            raise bad.refusal("Line", name, first) from None
