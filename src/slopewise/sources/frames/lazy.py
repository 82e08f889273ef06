"""Polars' lazy frames, which are run in batches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import batch_rows
from slopewise.sources.cells.notation import Notation
from slopewise.sources.frames.convert import SAMPLE_CELLS, Kind, kind_of
from slopewise.sources.names import find_columns
from slopewise.sources.pieces import Lines, Part, Piece, Pieces
from slopewise.sources.source import Source, Table
from slopewise.sources.stream import table_of


class LazySource(Source):
    description = "a lazy frame"

    def __init__(self, frame: pl.LazyFrame) -> None:
        self._frame = frame

    def column_names(self) -> list[str]:
        with _running():
            return self._frame.collect_schema().names()

    def kind(self, name: str) -> Kind:
        (name,) = self._spelled([name])
        with _running():
            column = only(self._frame, [name])
            rows = SAMPLE_CELLS if column.collect_schema()[name] == pl.String else 0
            return kind_of(column.head(rows).collect().to_series(), name)

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        part = _Query(self._frame, self._spelled([*numbers, *labels]))
        return table_of([part], len(numbers), Notation(), None)

    def _spelled(self, wanted: list[str]) -> list[str]:
        names = self.column_names()
        return [names[i] for i in find_columns(wanted, names, self.description)]


class _Query(Part):
    def __init__(self, frame: pl.LazyFrame, names: list[str]) -> None:
        self._frame, self.names = frame, names

    def pieces(self, numbers: int = 0) -> Pieces:
        with _running():
            yield from lazy_pieces(self._frame, self.names, "the lazy frame")


def only(frame: pl.LazyFrame, names: Sequence[str]) -> pl.LazyFrame:
    """The columns of these names, none of which is taken for a pattern."""
    if any(name == "*" or name.startswith("^") for name in names):
        every = frame.collect_schema().names()
        return frame.select(pl.nth([every.index(name) for name in dict.fromkeys(names)]))
    return frame.select(*dict.fromkeys(names))


def lazy_pieces(frame: pl.LazyFrame, names: Sequence[str], where: str) -> Pieces:
    """Polars runs the query a little ahead of this generator, and stops when that is dropped."""
    first = 0
    for rows in only(frame, names).collect_batches(chunk_size=batch_rows(len(names))):
        yield Piece([rows.get_column(name) for name in names], Lines("row", where, first))
        first += len(rows)


def first_line(error: BaseException) -> str:
    """The gist of a library's message."""
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__


@contextmanager
def _running() -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        raise SlopewiseError(f"The lazy frame cannot be run: {first_line(error)}.") from error
