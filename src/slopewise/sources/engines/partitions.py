"""What every engine shares: summarise a partition, merge as a tree, and carry refusals home."""

import functools
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import Batch, Reducer, Summary
from slopewise.sources.column import Clock
from slopewise.sources.engines.threads import one_thread, reduce_locally
from slopewise.sources.source import Table, on_a_cluster

FAN_IN = 16


class Outcome(NamedTuple):
    """What came of consecutive partitions. Engines wrap exceptions, so a refusal is data."""

    summary: Any
    sizes: dict[int, int]
    """The rows in each partition, by its number."""

    refusal: SlopewiseError | None = None


class Job(NamedTuple):
    """All that a worker needs."""

    reducer: Reducer[Any]
    first_rows: dict[int, int]
    """The position of each partition's first row, by its number, once a pass has found it."""

    def run(self, partition: int, read: Callable[[int], Iterator[Batch]]) -> Outcome:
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
            return Outcome(None, sizes, error)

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
            return Outcome(None, sizes, error)


class ClusterTable(Table):
    """Columns whose rows stay on a cluster, in partitions of an engine's own kind."""

    is_local = False

    def __init__(
        self,
        partitions: Any,
        numbers: Sequence[str],
        labels: Sequence[str],
        clocks: Mapping[str, Clock],
    ) -> None:
        self.numbers, self.labels, self.clocks = tuple(numbers), tuple(labels), clocks
        self._partitions = partitions
        self._first_rows: dict[int, int] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A reducer that refers to this table does not take the engine's frame along."""
        return vars(self) | {"_partitions": None}

    @property
    def partitions(self) -> Any:
        if self._partitions is None:
            raise SlopewiseError("A pickled fit cannot reach its cluster's rows. Fit them again.")
        return self._partitions

    @abstractmethod
    def run(self, job: Job) -> Outcome:
        """Summarise every partition where it is, and merge the outcomes in order."""

    def batches(self) -> Iterator[Batch]:
        raise on_a_cluster("This")

    def reduce(self, reducer: Reducer[Summary]) -> Summary:
        """The first pass learns where each partition starts, which it needs only for messages."""
        outcome = self.run(Job(reducer, self._first_rows))
        if not self._first_rows:
            first_rows, row = {}, 0
            for partition, size in sorted(outcome.sizes.items()):
                first_rows[partition], row = row, row + size
            if outcome.refusal is None:
                self._first_rows = first_rows
            else:  # again, to name the row
                outcome = self.run(Job(reducer, first_rows))
        if outcome.refusal is not None:
            raise outcome.refusal
        summary: Summary = outcome.summary
        return summary
