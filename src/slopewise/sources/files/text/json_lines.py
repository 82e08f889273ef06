"""JSON Lines: an object on each line. A short file may also be one array of objects."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.sources.files.reader import Reader
from slopewise.sources.files.rows import BadLine, lines_of
from slopewise.sources.files.text.blocks import Text, line_count, parsed_pieces
from slopewise.sources.options import ReadingOptions
from slopewise.sources.places import Lines, Rows
from slopewise.sources.source import SAMPLE_CELLS
from slopewise.sources.streams.pieces import Part, Piece, Pieces

MAX_ARRAY_BYTES = 2**27

_DECIMAL = re.compile(r"-?\d+\.\d+")

JsonObject = dict[str, Any]

# Numbers stay as they were written, and are read as those of any other text file are.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode


class JsonReader(Reader):
    def __init__(self, text: Text, options: ReadingOptions) -> None:
        super().__init__(text.file, options)
        self._text, self._is_array = text, text.head.lstrip().startswith("[")
        if self._is_array:
            self.require_no_lines()

    def column_names(self) -> list[str]:
        return self._names

    def part(self, wanted: Sequence[str]) -> Part:
        if self._is_array:
            return _JsonArray(self._text, self.spelled(wanted), {})
        first = next(self._records(), {})
        names = list(wanted) if first.keys() >= set(wanted) else self.spelled(wanted)
        is_plain = self.options.notation.is_plain and not self.options.date_format
        text = self._text._replace(last_line=self.options.last_line)
        return _JsonLines(text, names, first if is_plain else {}, self.options.first_line - 1)

    def sample(self, name: str) -> pl.Series:
        return _columns(self._sample[:SAMPLE_CELLS], self.spelled([name]))[0]

    @cached_property
    def _sample(self) -> list[JsonObject]:
        return list(self._records())

    @cached_property
    def _names(self) -> list[str]:
        return list(dict.fromkeys(key for record in self._sample for key in record))

    def _records(self) -> Iterator[JsonObject]:
        try:
            if self._is_array:
                yield from _array(self._text)
            else:
                yield from (record for _, record in _records(self._text.head))
        except BadLine as bad:
            raise bad.refusal("Line", self.file.name, 1) from None


class _JsonLines(Part):
    is_text = True

    def __init__(self, text: Text, names: list[str], first: JsonObject, skip: int = 0) -> None:
        self._skip = skip
        self._text, self._rows, self.names = text.without_head(), text.expected_rows, names
        self._decimals = {name for name in names if _DECIMAL.fullmatch(str(first.get(name)))}

    def expected_rows(self) -> int | None:
        return self._rows

    def pieces(self, numbers: int = 0) -> Pieces:
        floats = self._decimals.difference(self.names[numbers:])
        return parsed_pieces(self._text, self._skip, partial(self._parse, floats), quoted=False)

    def _in_bulk(self, block: bytes, floats: set[str], lines: int) -> Piece[Lines] | None:
        schema = {name: pl.Float64 if name in floats else pl.String for name in self.names}
        try:
            frame = pl.read_ndjson(block, schema=schema)
        except pl.exceptions.PolarsError:
            return None
        # Polars may make null of what is not of the type, and only the text can tell what that was.
        if len(frame) != lines or any(frame.get_column(name).has_nulls() for name in floats):
            return None
        return Piece([frame.get_column(name) for name in self.names], Lines(count=lines))

    def _parse(self, floats: set[str], block: bytes, is_last: bool) -> Piece[Lines]:
        lines = line_count(block)
        parsed = self._in_bulk(block, floats, lines) if floats else None
        if parsed := parsed or self._in_bulk(block, set(), lines):
            return parsed
        records = dict(_records(block.decode(errors="replace")))
        place = Lines(offsets=np.fromiter(records, int), count=lines)
        return Piece(_columns(records.values(), self.names), place)


class _JsonArray(_JsonLines):
    def expected_rows(self) -> None:
        return None

    def pieces(self, numbers: int = 0) -> Pieces:
        place = Rows(self._text.file.name, 1, "record")
        yield Piece(_columns(_array(self._text), self.names), place)


def _records(text: str) -> Iterator[tuple[int, JsonObject]]:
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


def _array(text: Text) -> list[JsonObject]:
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


def _columns(records: Iterable[JsonObject], names: list[str]) -> list[pl.Series]:
    return [pl.Series([_cell(r.get(name)) for r in records], dtype=pl.String) for name in names]


def _cell(value: Any) -> str | None:
    if value is None:
        return None
    return value.encode(errors="replace").decode() if isinstance(value, str) else json.dumps(value)
