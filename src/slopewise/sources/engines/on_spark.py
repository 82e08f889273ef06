"""Reducers on Spark."""

import functools
import itertools
import pickle
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from slopewise.sources.engines.cluster_frames import ClusterSource, FrameDecoder, FrameTable
from slopewise.sources.engines.partitions import FAN_IN, Job, Outcome
from slopewise.sources.source import Table

_OUTCOMES = "partition long, outcome binary"


class SparkSource(ClusterSource):
    """A frame of a classic session or of Spark Connect."""

    description = "a Spark frame"

    def head(self, names: Sequence[str], rows: int) -> Any:
        return self._only(names).limit(rows).toArrow()

    def frames(self, names: Sequence[str]) -> Iterator[Any]:
        def packed(frames: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return (pa.record_batch({"frame": [pickle.dumps(frame)]}) for frame in frames)

        for row in self._only(names).mapInArrow(packed, "frame binary").toLocalIterator():
            yield pickle.loads(row.frame)

    def table(self, numbers: Sequence[str], decoder: FrameDecoder) -> Table:
        return _SparkTable(self._only([*numbers, *decoder.labels]), numbers, decoder)

    def _only(self, names: Sequence[str]) -> Any:
        return self._frame.select(["`" + n.replace("`", "``") + "`" for n in dict.fromkeys(names)])


class _SparkTable(FrameTable):
    is_ordered = False

    def run(self, job: Job) -> Outcome:
        from pyspark import TaskContext

        decoder = self.decoder

        def summarise(frames: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            partition, joined = TaskContext.get().partitionId(), _joined(frames)
            if (first := next(joined, None)) is not None:  # an empty partition has nothing to say
                read = functools.partial(decoder.batches, itertools.chain([first], joined))
                yield _packed(partition, job.run(partition, read))

        # Spark Connect does not say how many partitions there are, so their outcomes are counted.
        outcomes = self.partitions.mapInArrow(summarise, _OUTCOMES).persist()
        try:
            last = _as_a_tree(job, outcomes)
        finally:
            outcomes.unpersist()
        if len(last):
            return _merged(job, last)
        return job.run(0, functools.partial(decoder.batches, [self.partitions.limit(0).toArrow()]))


def _as_a_tree(job: Job, outcomes: Any) -> pa.Table:
    """Merge neighbouring outcomes on the cluster until they are few, and bring those here."""
    from pyspark.sql import functions

    def merge(neighbours: pa.Table) -> pa.Table:
        partition = neighbours["partition"][0].as_py() // FAN_IN
        return pa.Table.from_batches([_packed(partition, _merged(job, neighbours))])

    highest = outcomes.agg(functions.max("partition")).first()[0] or 0
    while highest >= FAN_IN:
        branch = functions.floor(functions.col("partition") / FAN_IN).alias("branch")
        outcomes = outcomes.groupBy(branch).applyInArrow(merge, _OUTCOMES)
        highest //= FAN_IN
    return outcomes.toArrow()


def _joined(frames: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Spark's batches are small, and are summed faster several at a time."""
    while several := list(itertools.islice(frames, 16)):
        yield pa.Table.from_batches(several)


def _packed(partition: int, outcome: Outcome) -> pa.RecordBatch:
    return pa.record_batch({"partition": [partition], "outcome": [pickle.dumps(outcome)]})


def _merged(job: Job, outcomes: pa.Table) -> Outcome:
    return job.merge(*map(pickle.loads, outcomes.sort_by("partition")["outcome"].to_pylist()))
