"""What every result shares: it gives plain data and one Document."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from slopewise.show.call import Call
from slopewise.show.document import Document
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import grid_of
from slopewise.show.report.contents import Part
from slopewise.show.report.reported import Reported

_WHOLE = 2000  # characters of a cell
_MOST_ROWS_LISTED = 1000


class Result(Reported, ABC):
    """A result that prints as its summary, in a terminal and in a notebook."""

    __slots__ = ("_call",)
    _call: Call

    @abstractmethod
    def summary(self) -> Document:
        """What printing it shows."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The figures of ``summary`` as plain data."""

    def __repr__(self) -> str:
        return self.summary().text()

    def _repr_html_(self) -> str:
        return self.summary().html()


class ResultTable(Reported, pl.DataFrame):
    """A Polars frame of results, which can also say what it means.

    All of Polars' methods work on it, and ``to_pandas()`` converts it.

    Examples
    --------
    >>> import slopewise as sw
    >>> table = sw.fit(sw.example("cars"), y="dist", x="speed").predict([10, 30])
    >>> table["extrapolated"].to_list(), "extrapolated point" in table.summary().text()
    ([False, True], True)
    """

    _describe: Callable[..., Elements] | None = None
    _paths: tuple[Path, ...] = ()

    def summary(self, **options: object) -> Document:
        """The table with its title and notes. A table that was derived from one has neither.

        Parameters
        ----------
        **options
            Any that this table's wording takes, such as ``alpha`` for that of ``compare_lines``.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        if self._describe is None:
            return Document([grid_of(self)])
        return Document(self._describe(self, **options))

    def __str__(self) -> str:
        with pl.Config(fmt_str_lengths=_WHOLE):
            return super().__str__()

    def _repr_html_(self, *, _from_series: bool = False) -> str:
        """Polars' table, with its words whole, under the heading that says what it is."""
        with pl.Config(fmt_str_lengths=_WHOLE, fmt_table_cell_list_len=20):
            table = super()._repr_html_(_from_series=_from_series)
        elements = () if self._describe is None else self._describe(self)
        before = itertools.takewhile(lambda element: not isinstance(element, Grid), elements)
        headings = [element for element in before if isinstance(element, Heading)]
        return Document(headings[-1:]).html() + table

    def _parts(self, **options: Any) -> Iterator[Part]:
        table = self if self._describe else described(self.head(_MOST_ROWS_LISTED), None)
        yield from table.summary(**options).elements
        if len(table) < len(self):
            yield Paragraph(f"These are the first {len(table):,} of {len(self):,} rows.")

    def _tables(self) -> dict[str, pl.DataFrame | None]:
        return {"Whole table": self}

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as a plain frame, which can be read without Slopewise."""
        return pl.DataFrame, (), self.__getstate__()


def described(
    table: pl.DataFrame,
    describe: Callable[..., Elements] | None = None,
    paths: tuple[Path, ...] = (),
) -> ResultTable:
    """``describe`` takes the table. ``paths`` are the files that were read for it."""
    result = ResultTable(table)
    result._describe, result._paths = describe, paths
    return result


def titled(title: str, table: pl.DataFrame) -> Elements:
    """The plainest description."""
    return [Heading(title), grid_of(table)]


def inputs_of(result: object) -> tuple[Path, ...]:
    """The files that a result came from, if it knows them. No output may replace one."""
    return result._inputs if isinstance(result, Reported) else ()
