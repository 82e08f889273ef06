"""What the reader of each format provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import closing

import polars as pl

from slopewise.advice import Option
from slopewise.errors import OptionError
from slopewise.sources.files.file import File
from slopewise.sources.names import find_columns
from slopewise.sources.options import ReadingOptions
from slopewise.sources.source import SAMPLE_CELLS
from slopewise.sources.streams.pieces import Part


class Reader(ABC):
    def __init__(self, file: File, options: ReadingOptions) -> None:
        self.file, self.options = file, options

    @abstractmethod
    def column_names(self) -> list[str]: ...

    @abstractmethod
    def part(self, wanted: Sequence[str]) -> Part:
        """Find these columns, by name or by number, or refuse."""

    def part_like(self, first: Part) -> Part:
        """The columns that were found in the first file of a set."""
        return self.part(first.names)

    def sample(self, name: str) -> pl.Series:
        """The first cells of a column."""
        with closing(self.part([name]).pieces()) as pieces:
            piece = next(pieces, None)
        return pl.Series(dtype=pl.Null) if piece is None else piece.columns[0][:SAMPLE_CELLS]

    def require_no_lines(self) -> None:
        if self.options.lines is not None:
            raise OptionError(
                f"{self.file.name} has no lines to choose. Choose its rows with ",
                Option("where"),
                ".",
            )

    def spelled(self, wanted: Sequence[str]) -> list[str]:
        names = self.column_names()
        return [names[i] for i in find_columns(wanted, names, self.file.name, by_number=True)]
