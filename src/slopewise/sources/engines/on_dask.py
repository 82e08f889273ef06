"""Reducers on Dask: over a Dask frame's partitions, or over a set of files."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import dask

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import Batch
from slopewise.sources.engines.cluster_frames import ClusterSource, FrameDecoder, FrameTable
from slopewise.sources.engines.partitions import FAN_IN, ClusterTable, Job, Outcome
from slopewise.sources.files.file_set import FileSource
from slopewise.sources.places import Shifted
from slopewise.sources.source import Kind, Source, Table


class DaskSource(ClusterSource):
    description = "a Dask frame"

    def head(self, names: Sequence[str], rows: int) -> Any:
        import pandas as pd
        from dask.dataframe.utils import make_meta

        frames, wanted = [], rows
        for frame in self.frames(names) if rows else ():
            frames.append(frame.head(wanted))
            if (wanted := wanted - len(frame)) <= 0:
                break
        return pd.concat(frames) if frames else make_meta(self._only(names))

    def frames(self, names: Sequence[str]) -> Iterator[Any]:
        """Twice as many partitions each time, since each request may run a shuffle again."""
        partitions, start = self._only(names).to_delayed(), 0
        while start < len(partitions):
            yield from dask.compute(*partitions[start : start + min(start + 1, FAN_IN)])
            start += min(start + 1, FAN_IN)

    def table(self, numbers: Sequence[str], decoder: FrameDecoder) -> Table:
        return _DaskTable(self._only([*numbers, *decoder.labels]).to_delayed(), numbers, decoder)

    def _only(self, names: Sequence[str]) -> Any:
        own = dict(zip(self.column_names(), self._frame.columns, strict=True))
        return self._frame[[own[name] for name in dict.fromkeys(names)]]


class _DaskTable(FrameTable):
    def run(self, job: Job) -> Outcome:
        task = dask.delayed(functools.partial(_of_frame, job, self.decoder))
        return _as_a_tree(job, list(itertools.starmap(task, enumerate(self.partitions))))


class SpreadSource(Source):
    """Files that the workers read, a file to a task. They must see them at the same paths."""

    def __init__(self, files: Source) -> None:
        if not (isinstance(files, FileSource) and files.is_portable):
            raise SlopewiseError(f"Workers cannot read {files.description}. Give them files.")
        self._files, self.description, self.paths = files, files.description, files.paths
        self.code = f"sw.spread({files.code})"

    def column_names(self) -> list[str]:
        return self._files.column_names()

    def sampled_kinds(self, names: Sequence[str]) -> list[Kind]:
        return self._files.sampled_kinds(names)

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        stream = self._files.stream(numbers, labels)
        self._files.settled(stream)
        return _FilesTable(stream.by_part(), stream.numbers, stream.labels, stream.clocks)


class _FilesTable(ClusterTable):
    def run(self, job: Job) -> Outcome:
        tasks = (
            functools.partial(_of_file, job, *numbered) for numbered in enumerate(self.partitions)
        )
        return _as_a_tree(job, [dask.delayed(task)() for task in tasks])


def _of_frame(job: Job, decoder: FrameDecoder, partition: int, frame: Any) -> Outcome:
    return job.run(partition, functools.partial(decoder.batches, [frame]))


def _of_file(job: Job, partition: int, table: Table) -> Outcome:
    def batches(offset: int) -> Iterator[Batch]:
        for batch in table.batches():
            place = Shifted(batch.place, offset)
            yield batch._replace(first_row=batch.first_row + offset, place=place)

    return job.run(partition, batches)


def _as_a_tree(job: Job, outcomes: list[Any]) -> Outcome:
    merge = dask.delayed(functools.partial(Job.merge, job))
    while len(outcomes) > 1:
        outcomes = [merge(*outcomes[i : i + FAN_IN]) for i in range(0, len(outcomes), FAN_IN)]
    outcome: Outcome = outcomes[0].compute()
    return outcome
