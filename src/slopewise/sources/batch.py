"""Batches of rows, and the reducers that summarise them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import polars as pl

from slopewise.sources.column import Column

Summary = TypeVar("Summary")

# Values in one batch. It is fixed, so that a result does not depend on the number of cores.
BATCH_VALUES = 2**19
# Up to this many rows are copied into a fit, and read again whenever that is of use.
SMALL_ROWS = 100_000


def batch_rows(columns: int) -> int:
    return max(BATCH_VALUES // max(columns, 2), 4096)


def _row_number(row: int) -> str:
    return f"row {row}"


class Batch(NamedTuple):
    """Consecutive rows of the selected columns, in the order in which they were asked for."""

    numbers: tuple[Column, ...]
    labels: tuple[pl.Series, ...]
    """Columns that name groups or categories, in any type."""

    size: int
    first_row: int = 0
    """The position of the first row among all the data rows of the source."""

    place: Callable[[int], str] = _row_number
    """Words for such a position in a message, such as ``line 12 of trees.csv``."""

    def slice(self, start: int, stop: int) -> "Batch":
        stop = min(stop, self.size)
        return Batch(
            tuple(column.take(slice(start, stop)) for column in self.numbers),
            tuple(labels[start:stop] for labels in self.labels),
            stop - start,
            self.first_row + start,
            self.place,
        )


@dataclass(slots=True)
class Reducer(Generic[Summary]):
    """How to summarise one batch, and how to merge the summaries of neighbouring rows.

    ``summarise`` must accept a batch of no rows. ``merge`` must be associative, and gets the
    earlier rows on the left. Both may run in other threads or on other machines.
    """

    summarise: Callable[[Batch], Summary]
    merge: Callable[[Summary, Summary], Summary]

    fold: Callable[[Iterable[Batch]], Summary] | None = None
    """A faster way to summarise consecutive batches, for a summary that is costly to merge."""
