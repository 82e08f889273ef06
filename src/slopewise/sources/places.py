"""Words for where a row is, such as ``line 12 of trees.csv``. Each kind can be pickled."""

import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from slopewise.numerics.arrays import Integers

Place = Callable[[int], str]


def row_number(row: int) -> str:
    return f"row {row}"


@dataclass(frozen=True, slots=True)
class Lines:
    """The place of consecutive rows in a file. A parser of one block leaves the first three out."""

    word: str = "line"
    where: str = ""
    first: int = 0
    offsets: Integers | None = None
    """Each row's distance from ``first``, unless they follow each other."""

    count: int = 0
    """How many lines of text the rows were parsed from, blank ones included."""

    def __call__(self, row: int) -> str:
        offset = row if self.offsets is None else int(self.offsets[row])
        return f"{self.word} {self.first + offset} of {self.where}"


@dataclass(frozen=True, slots=True)
class Shifted:
    """The place of a piece's rows, counted in a table where the piece begins at ``start``."""

    place: Place
    start: int

    def __call__(self, row: int) -> str:
        return self.place(row - self.start)


@dataclass(frozen=True, slots=True)
class Places:
    """One place for all of a table, from those of the stretches that begin at these rows."""

    starts: Sequence[int]
    places: Sequence[Place]

    def __call__(self, row: int) -> str:
        return self.places[bisect.bisect_right(self.starts, row) - 1](row)
