"""What every engine shares: summarise a partition, merge as a tree, and carry refusals home."""

import functools
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import Batch, Reducer, Summary, batch_rows
from slopewise.sources.engines.threads import one_thread, reduce_locally
from slopewise.sources.frames.memory import MemorySource
from slopewise.sources.source import Table

FAN_IN = 16


class Outcome(NamedTuple):
    """Of consecutive partitions. Engines wrap exceptions, so a refusal travels as data."""

    summary: Any
    sizes: dict[int, int]
    """The rows in each partition, by its number."""

    refusal: str | None = None


class Job(NamedTuple):
    """All that a worker needs."""

    reducer: Reducer[Any]
    numbers: tuple[str, ...]
    labels: tuple[str, ...]
    first_rows: dict[int, int]

    def of_frames(self, partition: int, frames: Iterable[Any]) -> Outcome:
        def batches(first_row: int) -> Iterator[Batch]:
            step = batch_rows(len(self.numbers))
            for frame in frames:
                rows = MemorySource(frame, "a partition").batch(
                    self.numbers, self.labels, first_row
                )
                for start in range(0, max(rows.size, 1), step):
                    yield rows.slice(start, start + step)
                first_row += rows.size

        return self.of_batches(partition, batches)

    def of_batches(self, partition: int, read: Callable[[int], Iterator[Batch]]) -> Outcome:
        """``read`` takes the position of the partition's first row."""
        sizes = {partition: 0}

        def counted() -> Iterator[Batch]:
            for batch in read(self.first_rows.get(partition, 0)):
                sizes[partition] += batch.size
                yield batch

        try:
            with one_thread():
                return Outcome(reduce_locally(self.reducer, counted()), sizes)
        except SlopewiseError as error:
            return Outcome(None, sizes, str(error))

    def merge(self, *outcomes: Outcome) -> Outcome:
        """Merge in order. The earliest refusal stands for all."""
        sizes = {number: size for outcome in outcomes for number, size in outcome.sizes.items()}
        refusal = next((outcome.refusal for outcome in outcomes if outcome.refusal), None)
        if refusal is not None:
            return Outcome(None, sizes, refusal)
        try:
            summaries = (outcome.summary for outcome in outcomes)
            return Outcome(functools.reduce(self.reducer.merge, summaries), sizes)
        except SlopewiseError as error:
            return Outcome(None, sizes, str(error))


class StaysHere:
    """A holder of an engine's frame. A reducer that refers to it does not take the frame along."""

    _frame: Any

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_frame": None}

    @property
    def frame(self) -> Any:
        if self._frame is None:
            raise SlopewiseError("A pickled fit cannot reach its cluster's rows. Fit them again.")
        return self._frame


class ClusterTable(StaysHere, Table):
    is_local = False

    def __init__(self, frame: Any, numbers: Sequence[str], labels: Sequence[str]) -> None:
        self._frame, self.numbers, self.labels = frame, tuple(numbers), tuple(labels)
        self._first_rows: dict[int, int] = {}

    @abstractmethod
    def run(self, job: Job) -> Outcome:
        """Summarise every partition where it is, and merge the outcomes in order."""

    def batches(self) -> Iterator[Batch]:
        raise SlopewiseError(
            "This needs all the rows on one machine, and they are on a cluster. "
            "Collect them, or a sample of them, and use that."
        )

    def reduce(self, reducer: Reducer[Summary]) -> Summary:
        """The first pass learns where each partition starts, which it needs only for messages."""
        outcome = self.run(Job(reducer, self.numbers, self.labels, self._first_rows))
        if not self._first_rows:
            first_rows, row = {}, 0
            for partition, size in sorted(outcome.sizes.items()):
                first_rows[partition], row = row, row + size
            if outcome.refusal is None:
                self._first_rows = first_rows
            else:  # again, to name the row
                outcome = self.run(Job(reducer, self.numbers, self.labels, first_rows))
        if outcome.refusal is not None:
            raise SlopewiseError(outcome.refusal)
        summary: Summary = outcome.summary
        return summary
