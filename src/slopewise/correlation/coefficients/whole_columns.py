"""Whole columns, which ranks need and which no summary of batches can replace."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slopewise.numerics.arrays import Booleans, first_true
from slopewise.numerics.ranks.ranking import Ranking, ranking
from slopewise.sources.batch import Batch
from slopewise.sources.column import Column
from slopewise.sources.engines.threads import in_threads
from slopewise.sources.source import Table
from slopewise.spec.dataset import infinite_value

# Below this many rows, starting a thread costs more than it saves.
WORTH_A_THREAD = 30_000


def whole_columns(table: Table) -> list[Column]:
    """Every row of each column. ``missing`` covers NaN, and is None if no row is missing."""
    table.require_local("A rank correlation")
    return _checked(table.numbers, table.whole())


def present_in_both(x: Column, y: Column) -> Booleans | None:
    """The complete rows, or None if they all are."""
    gaps = [column.missing for column in (x, y) if column.missing is not None]
    return ~np.logical_or.reduce(gaps) if gaps else None


def rankings(columns: Sequence[NDArray[Any]]) -> list[Ranking]:
    in_turn = in_threads if len(columns[0]) >= WORTH_A_THREAD else map
    return list(in_turn(ranking, columns))


def refuse_infinity(name: str, values: NDArray[Any], batch: Batch) -> None:
    if (row := first_true(np.isinf(values))) is not None:
        raise infinite_value(name, batch.place_of(row))


def _checked(names: Sequence[str], batch: Batch) -> list[Column]:
    columns = []
    for name in names:
        column = batch.numbers[name]
        values, missing = column.values, column.missing
        if values.dtype.kind == "f" and not np.isfinite(values).all():
            values = values if missing is None else np.where(missing, np.nan, values)
            refuse_infinity(name, values, batch)
            missing = np.isnan(values)
        has_gaps = missing is not None and missing.any()
        columns.append(Column(column.values, missing if has_gaps else None, column.clock))
    return columns
