"""A source less some rows that its user has chosen to leave out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Integers
from slopewise.sources.batch import Batch
from slopewise.sources.memory_tables import MemoryTable
from slopewise.sources.places import Place
from slopewise.sources.source import Kind, Source, Table


class WithoutRows(Source):
    def __init__(self, whole: Source, rows: Sequence[int]) -> None:
        self.whole, self.rows, self.paths = whole, sorted(set(rows)), whole.paths
        numbers = ", ".join(map(str, self.rows))
        self.description = f"{whole.description}, without the rows {numbers} (counting from 0)"
        self.code = f"sw.read({whole.code}, without={self.rows})"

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
            place=_Kept(batch.place, kept),
        )
        return MemoryTable(table.numbers, table.labels, rest, is_small=table.is_small)


@dataclass(frozen=True, slots=True)
class _Kept(Place):
    """Each row is still named by its place among all of them."""

    place: Place
    rows: Integers

    def __call__(self, row: int) -> str:
        return self.place(int(self.rows[row]))

    def lines(self, rows: Integers) -> Integers | None:
        return self.place.lines(self.rows[rows])
