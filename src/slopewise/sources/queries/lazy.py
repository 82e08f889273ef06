"""Polars' lazy frames, which are run in batches."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from slopewise.errors import SlopewiseError, first_line
from slopewise.sources.batch import batch_rows
from slopewise.sources.cells.notation import Notation
from slopewise.sources.engines.forks import require_unforked
from slopewise.sources.frames.convert import kind_of
from slopewise.sources.names import only
from slopewise.sources.options import ReadingOptions
from slopewise.sources.places import Rows
from slopewise.sources.queries.arrow import stream_source
from slopewise.sources.source import SAMPLE_CELLS, Kind, Source, Table
from slopewise.sources.streams.pieces import Part, Piece, Pieces
from slopewise.sources.streams.stream import StreamTable

# The steps of a query plan after which the rows may come in another order on each run. A plan does
# not show whether a join was asked to keep the order, so none is trusted to.
_SHUFFLE = re.compile(
    r"maintain_order: false|(?<!ASOF) JOIN:|\.(?:unique|value_counts|mode|sample|shuffle)\("
)
_SORT = re.compile(r'SORT BY .*?\[((?:col\("[^"]*"\)(?:, )?)+)\]$', re.MULTILINE)
_BRANCH = re.compile(r"PLAN \d+:|PLAN ON:")
_FRAME_IN_MEMORY = re.compile(r"^ *DF \[", re.MULTILINE)


class LazySource(Source):
    description = "a lazy frame"

    def __init__(self, frame: pl.LazyFrame, options: ReadingOptions | None = None) -> None:
        self._frame, self._options = frame, options

    def column_names(self) -> list[str]:
        with _running():
            return self._frame.collect_schema().names()

    def sampled_kinds(self, names: Sequence[str]) -> list[Kind]:
        names = self.spelled(names)
        with _running():
            columns = only(self._frame, names)
            has_text = pl.String in columns.collect_schema().dtypes()
            sample = columns.head(SAMPLE_CELLS if has_text else 0).collect()
        notation = self._options.notation if self._options else Notation()
        return [notation.kind(sample[name]) or kind_of(sample[name], name) for name in names]

    def with_marks(self, cells: Sequence[str]) -> Source:
        return LazySource(self._frame, (self._options or ReadingOptions()).with_marks(cells))

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        where = self._options.where if self._options else None
        names = self.spelled([*numbers, *labels, *(where or ())])
        with _running():
            plan = self._frame.explain(optimized=False)
            is_ordered = self._keeps_order(plan)
        is_portable = not _FRAME_IN_MEMORY.search(plan)
        parts = [_Query(self._frame, names)]
        table = StreamTable(parts, len(numbers), self._options, is_portable=is_portable).settled()
        if not (is_ordered or table.is_small):
            # Each run would number the rows anew, so one run is kept for all the passes.
            rows = only(self._frame, names)
            copy = stream_source(rows.collect_batches(), self.description, self._options)
            table = copy.select(numbers, labels)
        table.is_ordered = is_ordered
        return table

    def _keeps_order(self, plan: str) -> bool:
        """Whether nothing shuffles the rows, or a last sort leaves each only one place."""
        if not (shuffle := _SHUFFLE.search(plan)):
            return True
        sort = _SORT.search(plan, 0, shuffle.start())
        if sort is None or _BRANCH.search(plan, 0, sort.start()):
            return False
        keys = re.findall(r'col\("([^"]*)"\)', sort[1])
        if not set(keys) <= set(self.column_names()):
            return False
        return not only(self._frame, keys).collect().is_duplicated().any()


class _Query(Part):
    def __init__(self, frame: pl.LazyFrame, names: list[str]) -> None:
        self._frame, self.names = frame, names

    def pieces(self, numbers: int = 0) -> Pieces:
        """Polars runs the query a little ahead of this generator, and stops when it is dropped."""
        first, step = 0, batch_rows(len(self.names))
        with _running():
            for rows in only(self._frame, self.names).collect_batches(chunk_size=step):
                columns = [rows.get_column(name) for name in self.names]
                yield Piece(columns, Rows("the lazy frame", first))
                first += len(rows)


@contextmanager
def _running() -> Iterator[None]:
    require_unforked("run a lazy frame")
    try:
        yield
    except pl.exceptions.PolarsError as error:
        raise SlopewiseError(f"The lazy frame cannot be run: {first_line(error)}.") from error
