"""What readers give: pieces of columns, whose cells are not yet checked."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from typing import Generic, NamedTuple, TypeVar

import polars as pl

from slopewise.sources.places import Place

AnyPlace = TypeVar("AnyPlace", bound=Place, covariant=True)


class Piece(NamedTuple, Generic[AnyPlace]):
    """Consecutive rows, with their columns in the order asked for. ``place`` counts them from 0."""

    columns: list[pl.Series]
    place: AnyPlace

    @property
    def size(self) -> int:
        return len(self.columns[0])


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
