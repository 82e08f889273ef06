"""What a result says, apart from how it is shown: headings, paragraphs and tables of plain text."""

from collections.abc import Sequence
from typing import NamedTuple


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Grid(NamedTuple):
    """A table of cells that are already formatted."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """How many columns, from the left, hold words. The rest hold numbers."""

    prose: bool = False
    """Whether the last column holds sentences, to be wrapped."""

    @staticmethod
    def of(columns: dict[str, Sequence[str]], labels: int = 1, *, prose: bool = False) -> "Grid":
        return Grid(list(columns), list(zip(*columns.values(), strict=True)), labels, prose)


Document = list[Heading | Paragraph | Grid]
