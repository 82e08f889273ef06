"""Reducers on Dask: over a Dask frame's partitions, or over a set of files."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import dask

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import Batch
from slopewise.sources.engines.partitions import FAN_IN, ClusterTable, Job, Outcome, StaysHere
from slopewise.sources.frames.convert import Kind
from slopewise.sources.frames.memory import MemorySource
from slopewise.sources.names import find_columns
from slopewise.sources.pieces import Shifted
from slopewise.sources.source import Source, Table


class DaskSource(StaysHere, Source):
    description = "a Dask frame"

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def column_names(self) -> list[str]:
        return list(map(str, self.frame.columns))

    def kind(self, name: str) -> Kind:
        column = self.frame[list(self._own_names([name]).values())]
        return MemorySource(column.head(1000, -1), self.description).kind(name)

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        names = self._own_names([*numbers, *labels])
        partitions = self.frame[list(dict.fromkeys(names.values()))].to_delayed()
        return _FrameTable(
            partitions, [str(names[n]) for n in numbers], [str(names[n]) for n in labels]
        )

    def _own_names(self, wanted: list[str]) -> dict[str, Any]:
        positions = find_columns(wanted, self.column_names(), self.description)
        return dict(zip(wanted, self.frame.columns[positions], strict=True))


class _FrameTable(ClusterTable):
    def run(self, job: Job) -> Outcome:
        task = dask.delayed(functools.partial(_of_frame, job))
        return _as_a_tree(job, [task(number, frame) for number, frame in enumerate(self.frame)])


class SpreadSource(StaysHere, Source):
    """Files that the workers read, a file to a task. They must see them at the same paths."""

    def __init__(self, files: Source) -> None:
        if not files.paths:
            raise SlopewiseError(f"Workers cannot read {files.description}. Give them files.")
        self._frame, self.description, self.paths = files, files.description, files.paths

    def column_names(self) -> list[str]:
        return list(self.frame.column_names())

    def kind(self, name: str) -> Kind:
        kind: Kind = self.frame.kind(name)
        return kind

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        table = self.frame.select(numbers, labels)
        return _FilesTable(table.parts(), table.numbers, table.labels)


class _FilesTable(ClusterTable):
    def run(self, job: Job) -> Outcome:
        tasks = (functools.partial(_of_file, job, *numbered) for numbered in enumerate(self.frame))
        return _as_a_tree(job, [dask.delayed(task)() for task in tasks])


def _of_frame(job: Job, partition: int, frame: Any) -> Outcome:
    return job.of_frames(partition, [frame])


def _of_file(job: Job, partition: int, table: Table) -> Outcome:
    def batches(offset: int) -> Iterator[Batch]:
        for batch in table.batches():
            place = Shifted(batch.place, offset)
            yield batch._replace(first_row=batch.first_row + offset, place=place)

    return job.of_batches(partition, batches)


def _as_a_tree(job: Job, outcomes: list[Any]) -> Outcome:
    merge = dask.delayed(functools.partial(Job.merge, job))
    while len(outcomes) > 1:
        outcomes = [merge(*outcomes[i : i + FAN_IN]) for i in range(0, len(outcomes), FAN_IN)]
    outcome: Outcome = outcomes[0].compute()
    return outcome
