"""JSON Lines: an object on each line. A short file may also be one array of objects."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from slopewise.data.files.options import Options
from slopewise.data.files.reader import Reader
from slopewise.data.files.rows import lines_of
from slopewise.data.files.text import BadLine, Head, Parsed, Text, line_count, parsed_pieces
from slopewise.data.parts import Lines, Part, Piece, Pieces, Types
from slopewise.errors import SlopewiseError

MAX_ARRAY_BYTES = 2**27

Record = dict[str, Any]

# Numbers stay as they were written, and are read as those of any other text file are.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode


class JsonReader(Reader):
    def __init__(self, head: Head, options: Options) -> None:
        super().__init__(head.source.file, options)
        self._head, self._is_array = head, head.text.lstrip().startswith("[")

    @cached_property
    def _names(self) -> list[str]:
        if self._is_array:
            records = _array(self._head.source)
        else:
            try:
                records = [record for _, record in _records(self._head.text)]
            except BadLine as bad:
                raise bad.refusal("Line", self.file.name, 1) from None
        return list(dict.fromkeys(key for record in records for key in record))

    def column_names(self) -> list[str]:
        return self._names

    def part(self, wanted: Sequence[str]) -> Part:
        return (_Array if self._is_array else _Lines)(self._head, self.spelled(wanted))


class _Lines(Part):
    is_text = True

    def __init__(self, head: Head, names: list[str]) -> None:
        self._text, self._rows, self.names = head.source, head.expected_rows(), names

    def expected_rows(self) -> int | None:
        return self._rows

    def pieces(self, types: Types | None = None) -> Pieces:
        return parsed_pieces(self._text, 0, self._parse, quoted=False)

    def _parse(self, block: bytes, is_last: bool) -> Parsed:
        lines = line_count(block)
        try:
            frame = pl.read_ndjson(block, schema=dict.fromkeys(self.names, pl.String))
            if len(frame) == lines:
                return Parsed([frame.get_column(name) for name in self.names], lines)
        except pl.exceptions.PolarsError:
            pass
        records = dict(_records(block.decode(errors="replace")))
        return Parsed(_columns(records.values(), self.names), lines, np.fromiter(records, int))


class _Array(_Lines):
    def expected_rows(self) -> None:
        return None

    def pieces(self, types: Types | None = None) -> Pieces:
        place = Lines("record", self._text.file.name, 1)
        yield Piece(_columns(_array(self._text), self.names), place)


def _records(text: str) -> Iterator[tuple[int, Record]]:
    for offset, line in enumerate(map(str.strip, lines_of(text))):
        if not line or line.startswith(("```", "//")):
            continue
        try:
            record = _decode(line.removesuffix(","))
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise BadLine(offset, "is not one whole JSON object. Correct or delete it.")
        yield offset, record


def _array(text: Text) -> list[Record]:
    name, data = text.file.name, bytearray()
    for block, _ in text.blocks():
        data += block
        if len(data) > MAX_ARRAY_BYTES:
            raise SlopewiseError(
                f"{name} is a JSON array past the limit of {MAX_ARRAY_BYTES >> 20} MB. "
                "Save it as JSON Lines, which has no limit."
            )
    with text.file.reading(ValueError, RecursionError):
        records = _decode(data.decode(errors="replace"))
    if not all(isinstance(record, dict) for record in records):
        raise SlopewiseError(f"{name} must hold one JSON object for each row.")
    return list(records)


def _columns(records: Iterable[Record], names: list[str]) -> list[pl.Series]:
    return [pl.Series([_cell(r.get(name)) for r in records], dtype=pl.String) for name in names]


def _cell(value: Any) -> str | None:
    if value is None:
        return None
    return value.encode(errors="replace").decode() if isinstance(value, str) else json.dumps(value)
