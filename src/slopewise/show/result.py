"""What every result shares: it gives plain data and one Document."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from slopewise.show.document import Document
from slopewise.show.elements import Elements
from slopewise.show.grids import grid_of


class Result(ABC):
    """A result that prints as its summary, in a terminal and in a notebook."""

    __slots__ = ()

    @abstractmethod
    def summary(self) -> Document:
        """What printing it shows."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The figures of ``summary`` as plain data."""

    @property
    def _inputs(self) -> tuple[Path, ...]:
        """The files that it came from, which no output may replace."""
        return ()

    def __repr__(self) -> str:
        return self.summary().text()

    def _repr_html_(self) -> str:
        return self.summary().html()


class ResultTable(pl.DataFrame):
    """A Polars frame of results, which can also say what it means."""

    _describe: Callable[..., Elements] | None = None
    _inputs: tuple[Path, ...] = ()

    def summary(self, **options: Any) -> Document:
        """The table with its title and notes. A table that was derived from one has neither."""
        if self._describe is None:
            return Document([grid_of(self)])
        return Document(self._describe(self, **options))

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as a plain frame, which can be read without Slopewise."""
        return pl.DataFrame, (), self.__getstate__()


def described(
    table: pl.DataFrame, describe: Callable[..., Elements] | None, inputs: tuple[Path, ...] = ()
) -> ResultTable:
    """``describe`` takes the table. ``inputs`` are the files that it came from."""
    result = ResultTable(table)
    result._describe, result._inputs = describe, inputs
    return result


def inputs_of(table: pl.DataFrame) -> tuple[Path, ...]:
    """The files that a table came from, which no output may replace."""
    return table._inputs if isinstance(table, ResultTable) else ()
