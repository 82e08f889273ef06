"""Rows named as their user would find them: by line in a file, and with their values."""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from slopewise.regression.model.residuals import FittedRows
from slopewise.show.numbers import DIGITS, in_a_list, number
from slopewise.spec.block import LINE, Block
from slopewise.spec.spec import Spec

MOST_NAMED = 10
_MOST_WITH_VALUES, _MOST_VALUES = 3, 4


class RowNames:
    def __init__(self, fitted: FittedRows, groups: Iterable[Sequence[int]]) -> None:
        """Look up the first few rows of each group, in one pass."""
        wanted = [row for rows in groups for row in rows[:MOST_NAMED]]
        self._rows = cells_of(fitted, wanted)
        self._is_one_file = len(fitted.dataset.paths) <= 1
        selection = fitted.dataset.selection
        self._indexes = {row: selection and selection.source.index_of(row) for row in wanted}

    def __call__(self, rows: Sequence[int], *, values: bool = True) -> str:
        """Such as ``line 13 (weight 166, height 57)``. The worst rows come first."""
        shown = sorted(rows[:MOST_NAMED])
        more = [f"{len(rows) - len(shown):,} more"] if len(rows) > len(shown) else []
        plural = "s" if len(rows) > 1 else ""
        has_lines = self._is_one_file and all(LINE in self._rows[row] for row in shown)
        if values and len(rows) <= _MOST_WITH_VALUES:
            return in_a_list([self._in_full(row, has_lines) for row in shown])
        numbers = [self._rows[row][LINE] for row in shown] if has_lines else shown
        listing = in_a_list([*map(str, numbers), *more])
        if has_lines:
            return f"line{plural} {listing}"
        has_index = any(self._indexes[row] is not None for row in shown)
        return f"row{plural} {listing}{' (by position)' if has_index else ''}"

    def _in_full(self, row: int, has_line: bool) -> str:
        cells = [(name, value) for name, value in self._rows[row].items() if name != LINE]
        index = [] if self._indexes[row] is None else [("index", self._indexes[row])]
        values = ", ".join(
            f"{name} {value_in_words(value)}" for name, value in index + cells[:_MOST_VALUES]
        )
        return f"line {self._rows[row][LINE]} ({values})" if has_line else f"row {row} ({values})"


def cells_of(fitted: FittedRows, rows: list[int]) -> dict[int, dict[str, Any]]:
    """Each of these rows' variables, and any line, in one pass."""
    look_up = functools.partial(_look_up, fitted.model.spec, rows)
    return fitted.dataset.reduce(look_up, operator.or_) if rows else {}


def value_in_words(value: object, digits: int = DIGITS) -> str:
    return number(value, digits) if isinstance(value, float) else str(value)


def _look_up(spec: Spec, wanted: list[int], block: Block) -> dict[int, dict[str, Any]]:
    picked = np.flatnonzero(np.isin(block.positions, wanted))
    columns = block.as_read(spec, picked)
    positions = block.positions[picked].tolist()
    return {row: {cells.name: cells[i] for cells in columns} for i, row in enumerate(positions)}
