"""The selected columns of one file or query, as pieces whose cells are not yet checked."""

import bisect
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from slopewise.numerics.arrays import Integers
from slopewise.sources.cells.notation import Place

Pieces = Generator["Piece"]


class Piece(NamedTuple):
    """Consecutive rows. ``place`` counts them from 0."""

    columns: list[pl.Series]
    place: Place


class Part(ABC):
    """It holds no open file, so it can be pickled and read any number of times."""

    names: list[str]
    """The selected columns, as the file spells them."""

    is_text = False
    """Whether the cells were written without types, so that a label may be a whole number."""

    decimal_hint: str | None = None
    """The decimal mark that the file is seen to use, in any column."""

    @abstractmethod
    def pieces(self, numbers: int = 0) -> Pieces:
        """The rows in order. Of text, the first ``numbers`` columns may come ready parsed."""

    def expected_rows(self) -> int | None:
        return None

    @classmethod
    def pieces_of_all(cls, parts: Sequence["Part"], numbers: int) -> Pieces:
        """The rows of several parts of this class."""
        for part in parts:
            yield from part.pieces(numbers)


@dataclass(frozen=True, slots=True)
class Lines:
    """The place of a piece's rows, such as ``line 12 of trees.csv``."""

    word: str
    where: str
    first: int
    offsets: Integers | None = None
    """Each row's distance from ``first``, unless they follow each other."""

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
