"""What a Document is made of: headings, paragraphs, tables of plain text, and mathematics."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from slopewise.advice import Option, worded
from slopewise.show.worked.formula import Written


class Heading(NamedTuple):
    text: str


class Section(NamedTuple):
    """The heading of one of a long document's numbered parts."""

    text: str


class Paragraph:
    """Sentences, among which may be options that each front end spells its own way."""

    __slots__ = ("words",)

    def __init__(self, *words: str | Option) -> None:
        self.words = words

    @property
    def text(self) -> str:
        return worded(self.words)


class Grid(NamedTuple):
    """A table of cells that are already formatted."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """How many columns, from the left, hold words. The rest hold numbers."""

    prose: bool = False
    """Whether the last column holds sentences, to be wrapped."""

    main: tuple[int, ...] = ()
    """The columns to keep side by side if the table must be split: estimates, limits and p."""

    flagged: tuple[int, ...] = ()
    """Rows that should stand out."""

    @staticmethod
    def of(columns: dict[str, Sequence[str]], labels: int = 1, *, prose: bool = False) -> "Grid":
        return Grid(list(columns), list(zip(*columns.values(), strict=True)), labels, prose)

    def take(self, columns: Sequence[int]) -> "Grid":
        header, *rows = ([row[j] for j in columns] for row in (self.header, *self.rows))
        labels, has_last = sum(j < self.labels for j in columns), len(self.header) - 1 in columns
        return Grid(header, rows, labels, self.prose and has_last, flagged=self.flagged)

    def holds_numbers(self, column: int) -> bool:
        return column >= self.labels and not (self.prose and column == len(self.header) - 1)


class Mathematics(ABC):
    """A displayed line of mathematics. It never holds a user's name."""

    @abstractmethod
    def sides(self) -> Sequence[Written]:
        """What its equals signs join."""


Element = Heading | Section | Paragraph | Grid | Mathematics
Elements = list[Element]
