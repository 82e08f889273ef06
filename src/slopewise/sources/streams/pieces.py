"""What readers give: pieces of columns, whose cells are not yet checked."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from types import MappingProxyType
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import polars as pl

from slopewise.advice import Words
from slopewise.numerics.arrays import Integers
from slopewise.sources.places import Picked, Place

AnyPlace = TypeVar("AnyPlace", bound=Place, covariant=True)


class Piece(NamedTuple, Generic[AnyPlace]):
    """Consecutive rows, with their columns in the order asked for. ``place`` counts them from 0."""

    columns: list[pl.Series]
    place: AnyPlace
    complaints: Mapping[int, Words] = MappingProxyType({})
    """For each row that must not be used, the rest of a sentence that begins with its place."""

    @property
    def size(self) -> int:
        return len(self.columns[0])

    def take(self, rows: Integers) -> "Piece[Place]":
        """Some of the rows, given in order."""
        faulty = np.flatnonzero(np.isin(rows, list(self.complaints))) if self.complaints else ()
        complaints = {int(i): self.complaints[rows[i]] for i in faulty}
        return Piece([c.gather(rows) for c in self.columns], Picked(self.place, rows), complaints)


Pieces = Generator[Piece[Place]]


class Part(ABC):
    """The selected columns of one file or query. It holds no open file, and can be read again."""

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
