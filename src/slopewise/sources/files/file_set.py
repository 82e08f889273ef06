"""One file, or several with the same columns."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from slopewise.errors import SlopewiseError
from slopewise.sources.files.columnar import ArrowReader, ParquetReader
from slopewise.sources.files.file import File
from slopewise.sources.files.footer import refuse_unlabelled_total
from slopewise.sources.files.options import Options
from slopewise.sources.files.reader import Reader
from slopewise.sources.files.text.blocks import head_of
from slopewise.sources.files.text.delimited import DelimitedReader
from slopewise.sources.files.text.json_lines import JsonReader
from slopewise.sources.files.workbooks.workbook import WorkbookReader
from slopewise.sources.frames.convert import Kind, kind_of
from slopewise.sources.source import Source, Table
from slopewise.sources.stream import LoadedTable, table_of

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
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')


class FileSource(Source):
    def __init__(self, files: Sequence[File], description: str, options: Options) -> None:
        self.files, self.description, self.options = files, description, options
        self.paths = tuple(file.path for file in files if file.scratch is None)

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

    def kind(self, name: str) -> Kind:
        cells = self._first.sample(name)
        return self.options.notation.kind(cells) or kind_of(cells, name)

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        reader = self._first
        del self._first  # The file may have changed by the next time.
        first = reader.part([*numbers, *labels])
        others = [_reader(file, self.options).part_like(first) for file in self.files[1:]]
        rows = first.expected_rows()
        if rows is not None:
            rows = rows * sum(file.size for file in self.files) // max(self.files[0].size, 1)
        table = table_of([first, *others], len(numbers), self.options.notation, rows)
        if isinstance(table, LoadedTable):
            if not table.rows.size:
                raise SlopewiseError(f"{self.description} has a header but no rows of data.")
            if first.is_text and self.options.footer is None:
                refuse_unlabelled_total(table.rows)
        return table


def _reader(file: File, options: Options) -> Reader:
    """Contents tell the format better than a name does, and standard input has none."""
    start, suffix = file.start(), file.path.suffix.lower()
    if not start:
        raise SlopewiseError(f"{file.name} is empty.")
    binary = (reader for magic, reader in _BY_START.items() if start.startswith(magic))
    reader = next(binary, _BY_SUFFIX.get(suffix))
    if options.sheet is not None and reader is not WorkbookReader:
        raise SlopewiseError(
            f"{file.name} is not a workbook, so it has no sheets. Leave sheet out."
        )
    if reader is not None:
        return reader(file, options)
    head = head_of(file, options.encoding)
    if suffix in (".jsonl", ".ndjson") or _JSON_START.match(head.text):
        return JsonReader(head, options)
    return DelimitedReader(head, options)
