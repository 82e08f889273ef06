"""Text files, as blocks of whole lines of UTF-8 that are parsed on all cores."""

import codecs
import io
import itertools
import json
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import IO, Any, NamedTuple

import numpy as np

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.sources.engines.threads import in_threads
from slopewise.sources.files.file import File
from slopewise.sources.files.rows import MAX_LINE, BadLine
from slopewise.sources.places import Lines
from slopewise.sources.streams.pieces import Piece, Pieces

HEAD_BYTES = 2**18
BLOCK_BYTES = 2**22
TAIL_BYTES = 2**16
"""The last block of a file is at least this long, so that it holds all of any footer."""


class Text(NamedTuple):
    """A text file, which is opened anew each time that it is read."""

    file: File
    encoding: str | None
    """The encoding to translate from, or None for UTF-8 with the usual line ends."""

    head: str = ""
    """The first lines, from which the layout is judged."""

    expected_rows: int | None = None
    last_line: int | None = None
    """Where the file is taken to end."""

    def without_head(self) -> "Text":
        """What is worth keeping once the layout is known, since a set may have many files."""
        return self._replace(head="")

    def blocks(self, skip: int = 0, *, quoted: bool = False) -> Generator[tuple[bytes, bool]]:
        """The blocks after ``skip`` lines, and whether each is the last.

        With ``quoted``, a block does not end inside a quoted cell.
        """
        room = None if self.last_line is None else self.last_line - skip
        with closing(self._blocks(skip, quoted)) as blocks:
            for block, is_last in blocks:
                if room is not None and (room := room - line_count(block)) <= 0:
                    ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))
                    kept = room + line_count(block)
                    yield block[: [0, *(ends[:kept] + 1), len(block)][max(kept, 0)]], True
                    return
                yield block, is_last

    def start(self, skip: int = 0) -> tuple[str, bool]:
        """The first lines after so many, and whether they are all that there are."""
        data, is_whole = b"", False
        with closing(self.blocks(skip)) as blocks:
            while not is_whole and len(data) < MAX_LINE and data.count(b"\n", 0, MAX_LINE) < 20:
                block, is_whole = next(blocks)
                data += block
        return data.decode(errors="replace"), is_whole

    def _blocks(self, skip: int, quoted: bool) -> Generator[tuple[bytes, bool]]:
        with self.file.reading(), self.file.open() as raw, self._translated(raw) as stream:
            for _ in range(skip):
                if not stream.readline(MAX_LINE):
                    break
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


def _is_binary(start: bytes) -> bool:
    controls = len(start) - len(start.translate(None, bytes([*range(9), *range(14, 26)])))
    return controls > len(start) / 20


def open_text(file: File, encoding: str) -> Text:
    with file.reading(), file.open() as stream:
        start = stream.read(TAIL_BYTES)
    if encoding == "utf-8" and (marked := json.detect_encoding(start)) in ("utf-16", "utf-32"):
        encoding = marked  # by its byte-order mark
    is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    if is_utf8 and _is_binary(start[:4096]):
        raise SlopewiseError(
            f"{file.name} is not UTF-8 text, nor in another format that can be read. "
            "Export it as CSV; or if it is text, give its ",
            Option("encoding"),
            ".",
        )
    has_lone_return = b"\r" in start and start[:-1].count(b"\r") > start.count(b"\r\n")
    text = Text(file, None if is_utf8 and not has_lone_return else encoding)
    head, is_whole = text.start()
    if is_whole and not head.strip():
        raise SlopewiseError(f"{file.name} is empty.")
    rows: int | None = head.count("\n")
    if not is_whole:
        rows = None if file.compression() else head.count("\n") * file.size // len(head)
    return text._replace(head=head, expected_rows=rows)


def parsed_pieces(
    text: Text, skip: int, parse: Callable[[bytes, bool], Piece[Lines]], *, quoted: bool
) -> Pieces:
    """Parse each block, which is told if it is the last, and number the lines of them all."""
    first, name = skip + 1, text.file.name
    with closing(text.blocks(skip, quoted=quoted)) as blocks:
        # The first block is parsed alone, since many callers want no more.
        results: Iterator[Piece[Lines]] = itertools.chain(
            itertools.starmap(parse, itertools.islice(blocks, 1)),
            in_threads(lambda block: parse(*block), blocks),
        )
        try:
            for piece in results:
                yield piece._replace(place=replace(piece.place, where=name, first=first))
                first += piece.place.count
        except BadLine as bad:
            raise bad.refusal("Line", name, first) from None
