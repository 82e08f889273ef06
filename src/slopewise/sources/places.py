"""Where a row is, such as ``line 12 of trees.csv``. Each kind of place can be pickled."""

import bisect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slopewise.numerics.arrays import Integers


class Place(ABC):
    __slots__ = ()

    @abstractmethod
    def __call__(self, row: int) -> str:
        """Words for a row, in a message."""

    def lines(self, rows: Integers) -> Integers | None:
        """Each row's line of a text file, or its row of a sheet. Other sources have none."""
        return None

    def line(self, row: int) -> int | None:
        lines = self.lines(np.array([row]))
        return None if lines is None else int(lines[0])


class _Position(Place):
    def __call__(self, row: int) -> str:
        return f"row {row}"


row_number: Place = _Position()


@dataclass(frozen=True, slots=True)
class Rows(Place):
    """The place of consecutive rows of a frame or a binary file, which are counted from 0."""

    where: str
    first: int = 0
    word: str = "row"

    def __call__(self, row: int) -> str:
        return f"{self.word} {self.first + row} of {self.where}"


@dataclass(frozen=True, slots=True)
class Lines(Place):
    """The place of rows in a text file or a sheet. A parser of one block leaves out where it is."""

    word: str = "line"
    where: str = ""
    first: int = 0
    offsets: Integers | None = None
    """Each row's distance from ``first``, unless they follow each other."""
    count: int = 0
    """How many lines of text the rows were parsed from, blank ones included."""

    def __call__(self, row: int) -> str:
        return f"{self.word} {self.line(row)} of {self.where}"

    def lines(self, rows: Integers) -> Integers:
        return self.first + (rows if self.offsets is None else self.offsets[rows].astype(np.int64))

    def row_from(self, offset: int) -> int:
        """The first row that is at least so far from ``first``."""
        return offset if self.offsets is None else int(np.searchsorted(self.offsets, offset))


@dataclass(frozen=True, slots=True)
class Shifted(Place):
    """The place of a piece's rows, counted in a table where the piece begins at ``start``."""

    place: Place
    start: int

    def __call__(self, row: int) -> str:
        return self.place(row - self.start)

    def lines(self, rows: Integers) -> Integers | None:
        return self.place.lines(rows - self.start)


@dataclass(frozen=True, slots=True)
class Picked(Place):
    """The place of some of a piece's rows."""

    place: Place
    rows: Integers

    def __call__(self, row: int) -> str:
        return self.place(int(self.rows[row]))

    def lines(self, rows: Integers) -> Integers | None:
        return self.place.lines(self.rows[rows])


@dataclass(frozen=True, slots=True)
class Places(Place):
    """One place for all of a table, from those of the stretches that begin at these rows."""

    starts: Sequence[int]
    places: Sequence[Place]

    def __call__(self, row: int) -> str:
        return self.places[bisect.bisect_right(self.starts, row) - 1](row)

    def lines(self, rows: Integers) -> Integers | None:
        lines, stretches = np.empty_like(rows), np.searchsorted(self.starts, rows, "right") - 1
        for stretch in np.unique(stretches):
            inside = stretches == stretch
            if (found := self.places[stretch].lines(rows[inside])) is None:
                return None
            lines[inside] = found
        return lines


def opening_words(place: str) -> str:
    """A place as the start of a sentence."""
    return place[0].upper() + place[1:]
