"""A frame on a cluster. How its columns are written is settled here, once for all partitions."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from slopewise.sources.batch import Batch
from slopewise.sources.cells.decoders import NumberDecoder
from slopewise.sources.cells.series import as_series
from slopewise.sources.column import Column
from slopewise.sources.engines.partitions import ClusterTable
from slopewise.sources.frames.convert import column_or_text, may_be_text, to_column, to_labels
from slopewise.sources.frames.memory import MemorySource
from slopewise.sources.places import Rows
from slopewise.sources.source import SAMPLE_CELLS, Kind, Source, Table
from slopewise.sources.streams.pieces import Piece, Pieces
from slopewise.sources.streams.stream import clocks_of, settle


class FrameDecoder(NamedTuple):
    """What a worker needs to turn its own frames into batches that agree with all the others."""

    numbers: Sequence[NumberDecoder]
    labels: Sequence[str]

    def batches(self, frames: Iterable[Any], first_row: int) -> Iterator[Batch]:
        for frame in frames:
            values, place = _columns(frame), Rows("the frame", first_row)
            numbers = {
                each.name: each.decode(column_or_text(values[each.name], each.name), place)
                for each in self.numbers
            }
            labels = {name: to_labels(values[name], name) for name in self.labels}
            yield from Batch(numbers, labels, len(frame), first_row).split()
            first_row += len(frame)


class ClusterSource(Source):
    """An engine's frame. The names that subclasses are given are spelled exactly."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    @abstractmethod
    def head(self, names: Sequence[str], rows: int) -> Any:
        """The first rows of these columns, as a frame on this machine. None cost no reading."""

    @abstractmethod
    def frames(self, names: Sequence[str]) -> Iterator[Any]:
        """All the rows of these columns, brought here a frame at a time as they are asked for."""

    @abstractmethod
    def table(self, numbers: Sequence[str], decoder: FrameDecoder) -> Table: ...

    def column_names(self) -> list[str]:
        return list(map(str, self._frame.columns))

    def sampled_kinds(self, names: Sequence[str]) -> list[Kind]:
        names = self.spelled(names)
        values = _columns(self.head(names, 0))
        if untyped := [name for name in values if may_be_text(values[name], name)]:
            values |= _columns(self.head(untyped, SAMPLE_CELLS))
        return MemorySource(values, self.description).sampled_kinds(names)

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        numbers, labels = self.spelled(numbers), self.spelled(labels)
        decoders = {name: NumberDecoder(name) for name in numbers}
        for name, empty in _columns(self.head(numbers, 0)).items():
            if not may_be_text(empty, name):
                decoders[name].settle_as(to_column(empty, name).clock)
        if unsettled := [name for name, decoder in decoders.items() if not decoder.is_settled]:
            settle([decoders[name] for name in unsettled], self._pieces(unsettled))
        return self.table(numbers, FrameDecoder(list(decoders.values()), labels))

    def _pieces(self, names: list[str]) -> Pieces:
        first_row = 0
        for frame in filter(len, self.frames(names)):
            values = _columns(frame)
            found = {name: column_or_text(values[name], name) for name in names}
            cells = [as_series(n, c) if isinstance(c, Column) else c for n, c in found.items()]
            yield Piece(cells, Rows("the frame", first_row))
            first_row += len(frame)


class FrameTable(ClusterTable):
    """Selected columns of an engine's frame."""

    def __init__(self, partitions: Any, numbers: Sequence[str], decoder: FrameDecoder) -> None:
        super().__init__(partitions, numbers, decoder.labels, clocks_of(decoder.numbers))
        self.decoder = decoder


def _columns(frame: Any) -> dict[str, Any]:
    return MemorySource(frame, "a partition").columns()
