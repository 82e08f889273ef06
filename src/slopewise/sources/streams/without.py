"""A source less some rows that its user has chosen to leave out."""

import functools
from collections.abc import Sequence

import numpy as np

from slopewise.errors import SlopewiseError, listed
from slopewise.sources.batch import Batch
from slopewise.sources.memory_tables import MemoryTable
from slopewise.sources.places import Picked
from slopewise.sources.source import Kind, Source, Table


class WithoutRows(Source):
    def __init__(self, whole: Source, rows: Sequence[int]) -> None:
        self.whole, self.rows, self.paths = whole, sorted(set(rows)), whole.paths
        self.description = whole.description
        self.code = f"sw.read({whole.code}, without={self.rows})"

    @functools.cached_property
    def left_out(self) -> str:
        place = self.whole.select([], self.column_names()[:1]).whole().place
        lines = place.lines(np.array(self.rows)) if len(self.paths) <= 1 else None
        rows = f"{_numbered('row', self.rows)}, counting from 0"
        where = (
            rows if lines is None else f"{_numbered('line', lines.tolist())} of the file ({rows})"
        )
        return f"Left out by choice: {where}."

    def column_names(self) -> list[str]:
        return self.whole.column_names()

    def sampled_kinds(self, names: Sequence[str]) -> list[Kind]:
        return self.whole.sampled_kinds(names)

    def with_marks(self, cells: Sequence[str]) -> Source:
        return WithoutRows(self.whole.with_marks(cells), self.rows)

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        table = self.whole.select(numbers, labels)
        if not table.is_local:
            raise SlopewiseError("Rows on a cluster have no numbers. Filter them there.")
        batch = table.whole()
        if self.rows[-1] >= batch.size:
            raise SlopewiseError(
                f"There is no row {self.rows[-1]}: they run from 0 to {batch.size - 1}."
            )
        kept = np.delete(np.arange(batch.size), self.rows)
        rest = Batch(
            {name: column.take(kept) for name, column in batch.numbers.items()},
            {name: cells.gather(kept) for name, cells in batch.labels.items()},
            len(kept),
            place=Picked(batch.place, kept),
        )
        return MemoryTable(table.numbers, table.labels, rest, is_small=table.is_small)


def _numbered(noun: str, numbers: list[int]) -> str:
    return f"{noun}{'s' * (len(numbers) > 1)} {listed(numbers, limit=100)}"
