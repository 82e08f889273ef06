"""One file, or several with the same columns."""

import copy
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.numerics.binning import Range
from slopewise.sources.engines.forks import require_unforked
from slopewise.sources.files.arrow_files import ArrowReader
from slopewise.sources.files.file import File
from slopewise.sources.files.parquet import ParquetReader
from slopewise.sources.files.reader import Reader
from slopewise.sources.files.text.blocks import open_text
from slopewise.sources.files.text.delimited import DelimitedReader
from slopewise.sources.files.text.json_lines import JsonReader
from slopewise.sources.files.workbooks.workbook import WorkbookReader
from slopewise.sources.frames.convert import kind_of
from slopewise.sources.guards.guarded import GuardedTable
from slopewise.sources.names import folded
from slopewise.sources.options import ReadingOptions
from slopewise.sources.source import SAMPLE_CELLS, Kind, Source, Table
from slopewise.sources.streams.stream import StreamTable, pieces_of

_BY_START: dict[bytes, type[Reader]] = {
    b"PAR1\x15": ParquetReader,
    b"ARROW1\0\0": ArrowReader,
    b"\xff\xff\xff\xff": ArrowReader,
    b"PK\x03\x04": WorkbookReader,
    b"\xd0\xcf\x11\xe0": WorkbookReader,
}
# Not .xls, under which instruments often save text.
_BY_SUFFIX: dict[str, type[Reader]] = {
    ".parquet": ParquetReader,
    **dict.fromkeys([".arrow", ".arrows", ".feather", ".ipc"], ArrowReader),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".ods"], WorkbookReader),
}
# Each program's first bytes and suffixes, and the call that loads its files.
_OTHER_PROGRAMS = {
    "a Stata file": ((b"<stata_d",), (".dta",), "pandas.read_stata({!r})"),
    "an SPSS file": ((b"$FL2", b"$FL3"), (".sav", ".zsav"), "pandas.read_spss({!r})"),
    "a SAS file": ((b"HEADER RECORD*",), (".sas7bdat", ".xpt"), "pandas.read_sas({!r})"),
    "a file of R": ((b"RDX2", b"RDX3"), (".rds", ".rda", ".rdata"), "pyreadr.read_r({!r})"),
}
_TEXT_START = re.compile(rb"[ -~\t\r\n]*")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')


class FileSource(Source):
    def __init__(
        self,
        files: Sequence[File],
        description: str,
        options: ReadingOptions,
        typed: Any = None,
        *,
        is_guarded: bool = True,
    ) -> None:
        """``typed`` is the path, the pattern or the list of them that the user gave.

        The copy of a frame is not guarded, since a frame is taken as its user made it.
        """
        self._is_guarded = is_guarded
        self.files, self.description, self.options = files, description, options
        self.paths = tuple(file.path for file in files if file.scratch is None)
        self.is_portable = len(self.paths) == len(files)
        if self.is_portable:
            given = ", ".join(map(str, options.given()))
            self.code = f"sw.read({typed!r}, {given})" if given else repr(typed)

    def __repr__(self) -> str:
        return f"<slopewise source: {self.description}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_first"}

    @cached_property
    def _first(self) -> Reader:
        """Kept while columns are being chosen, which may ask about each of hundreds."""
        return _reader(self.files[0], self.options)

    def column_names(self) -> list[str]:
        return self._first.column_names()

    def sampled_kinds(self, names: Sequence[str]) -> list[Kind]:
        samples = ((name, self._sample(name)) for name in names)
        return [
            self.options.notation.kind(cells) or kind_of(cells, name) for name, cells in samples
        ]

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        return self.settled(self.stream(numbers, labels))

    def following(self, ranges: Mapping[str, Range]) -> Source:
        source = copy.copy(self)
        source.options = replace(self.options, earlier={folded(n): r for n, r in ranges.items()})
        return source

    def with_marks(self, cells: Sequence[str]) -> Source:
        source = copy.copy(self)
        source.options = self.options.with_marks(cells)
        vars(source).pop("_first", None)
        return source

    def stream(self, numbers: Sequence[str], labels: Sequence[str]) -> StreamTable:
        """Find the columns in every file."""
        reader = self._first
        del self._first  # The file may have changed by the next time.
        first = reader.part([*numbers, *labels, *(self.options.where or ())])
        parts = [first, *(_reader(file, self.options).part_like(first) for file in self.files[1:])]
        rows = first.expected_rows()
        if rows is not None:
            rows = rows * sum(file.size for file in self.files) // max(self.files[0].size, 1)
        options = self.options
        if numbered := [name for name in options.as_written if name.isdigit()]:
            options = replace(
                options, as_written=(*options.as_written, *reader.part(numbered).names)
            )
        kind = GuardedTable if self._is_guarded else StreamTable
        return kind(parts, len(numbers), options, expected_rows=rows, is_portable=self.is_portable)

    def settled(self, stream: StreamTable) -> Table:
        """Learn how the columns are written, and refuse a table that has no rows."""
        table = stream.settled()
        if table.is_small and not table.whole().size:
            lack = (
                "no row with all those values"
                if self.options.where
                else "a header but no rows of data"
            )
            raise SlopewiseError(f"{self.description} has {lack}.")
        return table

    def _sample(self, name: str) -> pl.Series:
        if not self.options.where:
            return self._first.sample(name)
        part = self._first.part([name, *self.options.where])
        with closing(pieces_of([part], 0, self.options, is_whole=False)) as pieces:
            piece = next(pieces, None)
        return self._first.sample(name) if piece is None else piece.columns[0][:SAMPLE_CELLS]


def _reader(file: File, options: ReadingOptions) -> Reader:
    """Contents tell the format better than a name does, and standard input has none."""
    require_unforked("read a file")
    start, suffix = file.start(), file.path.suffix.lower()
    if not start:
        raise SlopewiseError(f"{file.name} is empty.")
    _refuse_other_programs(file, start, suffix)
    binary = (reader for magic, reader in _BY_START.items() if start.startswith(magic))
    reader = next(binary, _BY_SUFFIX.get(suffix))
    if options.sheet is not None and reader is not WorkbookReader:
        raise SlopewiseError(
            f"{file.name} is not a workbook, so it has no sheets. Leave sheet out."
        )
    if reader is not None:
        return reader(file, options)
    text = open_text(file, options.encoding)
    if suffix in (".jsonl", ".ndjson") or _JSON_START.match(text.head):
        return JsonReader(text, options)
    return DelimitedReader(text, options)


def _refuse_other_programs(file: File, start: bytes, suffix: str) -> None:
    is_text = _TEXT_START.fullmatch(start)  # which instruments write under any suffix
    for kind, (starts, suffixes, call) in _OTHER_PROGRAMS.items():
        if start.startswith(starts) or (suffix in suffixes and not is_text):
            raise SlopewiseError(
                f"{file.name} is {kind}. Load it with {call.format(file.name)}, and give that "
                "frame as the data; or export it as CSV."
            )
