"""Anything with the Arrow stream interface. It promises one pass only, so it is copied."""

import re
from collections.abc import Sequence
from typing import IO, Any

from slopewise.errors import SlopewiseError, first_line
from slopewise.sources.files.file import spooled
from slopewise.sources.files.file_set import FileSource
from slopewise.sources.names import find_columns
from slopewise.sources.options import ReadingOptions
from slopewise.sources.source import SAMPLE_CELLS, Kind, Source, Table

# The steps of DuckDB's plan that set the order of the rows, or lose it. It lists the last first.
_ORDERING_STEP = re.compile(
    r"(?<![a-z])(?:(?P<sort>order[ _]by|top[ _]n)|group[ _]by|join|window|cross[ _]product)\b",
    re.IGNORECASE,
)


def stream_source(
    data: Any, name: str = "an Arrow stream", options: ReadingOptions | None = None
) -> Source:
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

    return FileSource([spooled(name, copy)], name, options or ReadingOptions(), is_guarded=False)


class RelationSource(Source):
    """A DuckDB relation, which can leave out the other columns before its stream is copied."""

    description = "a DuckDB relation"

    def __init__(self, relation: Any) -> None:
        self._relation = relation

    def column_names(self) -> list[str]:
        return list(self._relation.columns)

    def sampled_kinds(self, names: Sequence[str]) -> list[Kind]:
        return stream_source(self._only(names).limit(SAMPLE_CELLS), self.description).sampled_kinds(
            names
        )

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        relation = self._only([*numbers, *labels])
        last_step = _ORDERING_STEP.search(relation.explain())
        table = stream_source(relation, self.description).select(numbers, labels)
        table.is_ordered = last_step is None or last_step["sort"] is not None
        return table

    def _only(self, wanted: Sequence[str]) -> Any:
        positions = find_columns(wanted, self.column_names(), self.description)
        return self._relation.project(", ".join(f"#{i + 1}" for i in dict.fromkeys(positions)))
