"""Anything with the Arrow stream interface. It promises one pass only, so it is copied."""

from collections.abc import Sequence
from typing import IO, Any

from slopewise.errors import SlopewiseError
from slopewise.sources.files.file import spooled
from slopewise.sources.files.file_set import FileSource
from slopewise.sources.files.options import Options
from slopewise.sources.frames.convert import SAMPLE_CELLS, Kind
from slopewise.sources.frames.lazy import first_line
from slopewise.sources.names import find_columns
from slopewise.sources.source import Source, Table


def stream_source(data: Any, name: str = "an Arrow stream") -> Source:
    import pyarrow as pa

    def copy(target: IO[bytes]) -> None:
        try:
            reader = pa.RecordBatchReader.from_stream(data)
            with pa.ipc.new_stream(target, reader.schema) as writer:
                for batch in reader:
                    writer.write_batch(batch)
        except Exception as error:  # whatever the stream's maker raises
            raise SlopewiseError(
                f"Cannot read a table from {name}: {first_line(error)}."
            ) from error

    return FileSource([spooled(name, copy)], name, Options())


class RelationSource(Source):
    """A DuckDB relation, which can leave out the other columns before its stream is copied."""

    description = "a DuckDB relation"

    def __init__(self, relation: Any) -> None:
        self._relation = relation

    def __getstate__(self) -> dict[str, None]:
        """A relation cannot be pickled, and a table has no more need of it."""
        return {"_relation": None}

    def column_names(self) -> list[str]:
        return list(self._relation.columns)

    def kind(self, name: str) -> Kind:
        return stream_source(self._only([name]).limit(SAMPLE_CELLS), self.description).kind(name)

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        source = stream_source(self._only([*numbers, *labels]), self.description)
        return source.select(numbers, labels)

    def _only(self, wanted: list[str]) -> Any:
        positions = find_columns(wanted, self.column_names(), self.description)
        return self._relation.project(", ".join(f"#{i + 1}" for i in dict.fromkeys(positions)))
