"""Reducers on Spark."""

import itertools
import pickle
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from slopewise.sources.engines.partitions import FAN_IN, ClusterTable, Job, Outcome, StaysHere
from slopewise.sources.frames.convert import Kind
from slopewise.sources.frames.memory import MemorySource
from slopewise.sources.names import find_columns
from slopewise.sources.source import Source, Table

_OUTCOMES = "partition long, outcome binary"


class SparkSource(StaysHere, Source):
    description = "a Spark frame"

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def column_names(self) -> list[str]:
        return list(self.frame.columns)

    def kind(self, name: str) -> Kind:
        sample = self._columns(self._spelled([name])).limit(1000).toArrow()
        return MemorySource(sample, self.description).kind(name)

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        numbers, labels = self._spelled(numbers), self._spelled(labels)
        return _SparkTable(self._columns([*numbers, *labels]), numbers, labels)

    def _spelled(self, wanted: Sequence[str]) -> list[str]:
        names = self.column_names()
        return [names[position] for position in find_columns(wanted, names, self.description)]

    def _columns(self, names: list[str]) -> Any:
        return self.frame.select(
            ["`" + name.replace("`", "``") + "`" for name in dict.fromkeys(names)]
        )


class _SparkTable(ClusterTable):
    is_ordered = False

    def run(self, job: Job) -> Outcome:
        from pyspark import TaskContext
        from pyspark.sql import functions

        def summarise(frames: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            partition, joined = TaskContext.get().partitionId(), _joined(frames)
            for first in joined:  # an empty partition has nothing to say
                yield _packed(partition, job.of_frames(partition, itertools.chain([first], joined)))
                return

        def merge(outcomes: pa.Table) -> pa.Table:
            partition = outcomes["partition"][0].as_py() // FAN_IN
            return pa.Table.from_batches([_packed(partition, _merged(job, outcomes))])

        outcomes = self.frame.mapInArrow(summarise, _OUTCOMES)
        count = self.frame.rdd.getNumPartitions()
        while count > FAN_IN:
            branch = functions.floor(functions.col("partition") / FAN_IN).alias("branch")
            outcomes = outcomes.groupBy(branch).applyInArrow(merge, _OUTCOMES)
            count = -(-count // FAN_IN)
        last = outcomes.toArrow()
        return (
            _merged(job, last) if len(last) else job.of_frames(0, [self.frame.limit(0).toArrow()])
        )


def _joined(frames: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Spark's batches are small, and are summed faster several at a time."""
    while several := list(itertools.islice(frames, 16)):
        yield pa.Table.from_batches(several)


def _packed(partition: int, outcome: Outcome) -> pa.RecordBatch:
    return pa.record_batch({"partition": [partition], "outcome": [pickle.dumps(outcome)]})


def _merged(job: Job, outcomes: pa.Table) -> Outcome:
    return job.merge(*map(pickle.loads, outcomes.sort_by("partition")["outcome"].to_pylist()))
