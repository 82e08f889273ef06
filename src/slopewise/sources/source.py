"""A source of rows, and a table: some of its columns, which can be read any number of times."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.numerics.binning import Range
from slopewise.sources.batch import Batch, Reducer, Summary
from slopewise.sources.cells.notation import MISSING, Notation, are_codes, mostly_values
from slopewise.sources.column import Clock
from slopewise.sources.engines.progress import with_progress
from slopewise.sources.engines.threads import reduce_locally
from slopewise.sources.names import find_columns

SAMPLE_CELLS = 1000
"""How many of a column's first cells its kind is judged from."""

Kind = Literal["number", "text", "ordered", "other", "blank"]
"""An ordered column is a category whose levels have an order of their own.

A sample is blank if it is of text and has nothing but missing cells.
"""


class Source(ABC):
    """Somewhere that has named columns: a frame, files or a cluster.

    ``read`` and ``spread`` give one, which is only to be passed on as ``data``.

    Examples
    --------
    >>> import slopewise as sw
    >>> source = sw.read("example:cars", lines=(2, 11))
    >>> sw.fit(source, y="dist", x="speed").n
    10
    """

    description: str
    """What to call it in a report: a path, or words such as ``a data frame``."""

    code = "data"
    """Python that gives it again. Data in memory has no name that can be known."""

    paths: tuple[Path, ...] = ()
    """The files that it reads, which no output may replace."""

    is_portable = False
    """Whether it holds no rows and outlasts this process, so that a pickle may include it."""

    @abstractmethod
    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> "Table":
        """Find these columns, or refuse. No other column is ever touched."""

    @abstractmethod
    def column_names(self) -> list[str]:
        """The names of all its columns."""

    @abstractmethod
    def sampled_kinds(self, names: Sequence[str]) -> list[Kind]:
        """What each column holds, judged from its type or its first rows. Dates are numbers."""

    @property
    def left_out(self) -> str:
        """A sentence that names any rows that its user chose to leave out."""
        return ""

    def kinds(self, names: Sequence[str]) -> list[Kind]:
        """The same, but a column whose first rows are blank is judged by later ones."""
        kinds = self.sampled_kinds(names)
        for i, name in enumerate(names):
            if kinds[i] == "blank":
                later = self.select([], [name]).reduce(Reducer(_some_cells, lambda a, b: a or b))
                kinds[i] = kind_of_cells(later) if later else "number"
        return kinds

    def spelled(self, wanted: Sequence[str]) -> list[str]:
        """The names as this source spells them."""
        names = self.column_names()
        return [names[i] for i in find_columns(wanted, names, self.description)]

    def following(self, ranges: Mapping[str, Range]) -> "Source":
        """The same, as rows to add to others of these ranges, which a file's guards go by."""
        return self

    def with_marks(self, cells: Sequence[str]) -> "Source":
        """The same, with these cells missing too, if it takes reading options."""
        return self

    def index_of(self, row: int) -> object:
        """What its user calls a row, where that is not its position. Otherwise None."""
        return None

    def require_aligned(self, name: str, values: Any) -> None:
        """Refuse further values for these rows, such as weights, if they are indexed otherwise."""
        return


def kind_of_cells(cells: list[str]) -> Kind:
    if all(cell.strip().lower() in MISSING for cell in cells):
        return "blank"
    return "number" if mostly_values(cells) and not are_codes(cells) else "text"


def _some_cells(batch: Batch) -> list[str]:
    (labels,) = batch.labels.values()
    cells = Notation().present(labels.cast(pl.String))
    return cells.drop_nulls().head(SAMPLE_CELLS).to_list()


class Table(ABC):
    """Selected columns. How each is written has been settled, so all its batches agree."""

    numbers: tuple[str, ...]
    """The columns of numbers, in the order asked for and as the source spells them."""

    labels: tuple[str, ...]
    clocks: Mapping[str, Clock]
    """The clock of each column of dates or times."""

    is_small = False
    """Whether the rows are a private copy, and so cheap to read again and sure not to change."""

    is_local = True
    """False on a cluster, where only ``reduce`` may be used."""

    is_fixed = False
    """Whether its rows, though many, are in memory and cannot change between passes."""

    is_ordered = True
    """Whether the source has an order of its own. A shuffle or a join leaves none."""

    expected_rows: int | None = None
    """About how many rows there are, where that is cheap to tell, for showing progress."""

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """The rows in order, in at least one batch."""

    def reduce(self, reducer: Reducer[Summary]) -> Summary:
        return reduce_locally(reducer, with_progress(self.batches(), self.expected_rows))

    def whole(self) -> Batch:
        """All the rows in memory."""
        return Batch.joined(list(self.batches()))

    def kept(self) -> "Table":
        """The table for a result to hold: few rows are copied, in case the user changes them."""
        return self

    def require_local(self, purpose: str) -> None:
        if not self.is_local:
            raise on_a_cluster(purpose)

    def require_order(self, purpose: str) -> None:
        if not self.is_ordered:
            raise SlopewiseError(
                f"The order of the rows is needed for {purpose}, and this source does not keep "
                "one, as after a join, a grouping or a shuffle. Collect it into a frame, and use "
                "that."
            )


def on_a_cluster(purpose: str) -> SlopewiseError:
    return SlopewiseError(
        f"{purpose} needs all the rows on one machine, and they are on a cluster. "
        "Collect the columns, or a sample of their rows, and use that."
    )
