"""Ask a source for the columns of a model."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.result_table import unused_name
from slopewise.sources.batch import Batch
from slopewise.sources.column import Column, stack
from slopewise.sources.frames.convert import to_column
from slopewise.sources.memory_tables import ExtendedTable
from slopewise.sources.source import Source, Table
from slopewise.spec.weights import InverseX

GIVEN_WEIGHTS = "weights"
"""The name of weights that were given as values."""


class Selection(NamedTuple):
    """The columns that were asked of a source, as the user typed them."""

    source: Source
    numbers: tuple[str, ...]
    labels: tuple[str, ...]

    def spelling(self, table: Table) -> dict[str, str]:
        """The name that each column has in the table."""
        numbers = zip(self.numbers, table.numbers, strict=False)
        return dict([*numbers, *zip(self.labels, table.labels, strict=True)])

    def reread(
        self, table: Table, numbers: Sequence[str] = (), labels: Sequence[str] = ()
    ) -> Batch:
        """Further columns for the table's rows, if the source still has those rows."""
        again = self.source.select([*self.numbers, *numbers], [*self.labels, *labels])
        now, then = again.whole(), table.whole()
        names = table.numbers[: len(self.numbers)]
        pairs = ((now.numbers.get(name), then.numbers[name]) for name in names)
        is_same = all(_are_equal(*pair) for pair in pairs) and all(
            now.labels[name].equals(cells) for name, cells in then.labels.items()
        )
        if not is_same:
            raise data_has_changed()
        return now._replace(
            numbers={name: now.numbers[name] for name in again.numbers[len(self.numbers) :]},
            labels={name: now.labels[name] for name in again.labels[len(self.labels) :]},
        )


def select_columns(
    source: Source, numbers: Sequence[str], labels: Sequence[str], weights: Any = None
) -> tuple[Selection, Table, str | InverseX | None]:
    """Select columns along with ``weights``, which are a column's name, values, a rule or None.

    The last result is the weights as a Spec holds them.
    """
    is_named = isinstance(weights, str)
    selection = Selection(source, (*numbers, weights) if is_named else (*numbers,), (*labels,))
    table = source.select(selection.numbers, labels).kept()
    if is_named:
        return selection, table, table.numbers[-1]
    if weights is None or isinstance(weights, InverseX):
        return selection, table, weights
    source.require_aligned(GIVEN_WEIGHTS, weights)
    name = unused_name(GIVEN_WEIGHTS, table.numbers)
    return selection, ExtendedTable(table, name, to_column(weights, GIVEN_WEIGHTS)), name


def data_has_changed() -> SlopewiseError:
    return SlopewiseError("The data has changed since the fit was made. Fit it again.")


def _are_equal(a: Column | None, b: Column) -> bool:
    if a is None:
        return False
    parts = zip(stack([a]), stack([b]), strict=True)
    return all(np.array_equal(*pair, equal_nan=True) for pair in parts)
