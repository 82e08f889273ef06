"""The table of correlations, with a row for each pair of columns."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.correlation.coefficients.association import Association
from slopewise.correlation.matrices.pearson_matrix import pearson_matrix
from slopewise.correlation.matrices.rank_matrix import rank_matrix
from slopewise.errors import SlopewiseError, listed, require_choice, require_probability
from slopewise.inference.multiplicity import adjusted
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats
from slopewise.sources.source import Source, Table
from slopewise.typing import Adjustment, Alternative, Method

MAX_COLUMNS = 3000


class MatrixOptions(NamedTuple):
    method: Method
    adjust: Adjustment
    level: float
    alternative: Alternative
    given: Sequence[str] = ()

    def check(self) -> None:
        require_choice("method", self.method, Method)
        require_choice("adjust", self.adjust, Adjustment)
        require_probability("level", self.level)
        require_choice("alternative", self.alternative, Alternative)


def select_numbers(
    source: Source, names: Sequence[str] | None, given: Sequence[str] = ()
) -> tuple[Table, list[str]]:
    """The columns named, or else all that hold numbers; and the names of those left out."""
    left_out: list[str] = []
    if names is None:
        held = source.select([], given).labels if given else ()
        names = [name for name in source.column_names() if name not in held]
        _require_few(names)
        is_number = [kind == "number" for kind in source.kinds(names)]
        left_out = [name for name, keep in zip(names, is_number, strict=True) if not keep]
        names = [name for name, keep in zip(names, is_number, strict=True) if keep]
    _require_few(names)
    if len(names) < 2:
        found = f"there is only {names[0]!r}" if names else "there are none"
        others = f" Not numbers: {listed(left_out)}." if left_out else ""
        raise SlopewiseError(
            f"A correlation matrix needs at least two columns of numbers, and {found}.{others}"
        )
    table = source.select(names)
    if len(set(table.numbers)) < len(names):
        twice = next(name for name in table.numbers if table.numbers.count(name) > 1)
        raise SlopewiseError(f"{twice!r} is among the columns twice. Give each once.")
    return table, left_out


def matrix_table(
    table: Table, options: MatrixOptions, pearson_alone: Callable[[int, int], Association]
) -> pl.DataFrame:
    method, _, level, alternative, _ = options
    i, j = np.triu_indices(len(table.numbers), 1)
    if method == "pearson":
        columns = pearson_matrix(table, i, j, pearson_alone).columns(level, alternative)
    else:
        columns = rank_matrix(table, i, j, method, level, alternative)
    return table_of_pairs(table.numbers, columns, options.adjust)


def table_of_pairs(
    variables: Sequence[str], columns: dict[str, NDArray[Any]], adjust: Adjustment
) -> pl.DataFrame:
    names, (i, j) = pl.Series(variables), np.triu_indices(len(variables), 1)
    p_adjusted = adjusted(columns["p_value"], adjust)
    return result_table({"x": names[i], "y": names[j], **columns, "p_adjusted": p_adjusted})


def square(pairs: pl.DataFrame, column: str, diagonal: float) -> tuple[list[str], Floats]:
    """The variables of a table of pairs, and one of its columns as a symmetric matrix."""
    names = pl.concat([pairs["x"], pairs["y"]]).unique(maintain_order=True).to_list()
    i, j = (pairs[side].cast(pl.Enum(names)).to_physical().to_numpy() for side in "xy")
    matrix = np.full((len(names), len(names)), np.nan)
    matrix[i, j] = matrix[j, i] = pairs[column].cast(pl.Float64).to_numpy()
    # A variable with no correlation at all may be constant, and then has none with itself.
    np.fill_diagonal(matrix, np.where(np.isnan(matrix).all(axis=0), np.nan, diagonal))
    return names, matrix


def _require_few(names: Sequence[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise SlopewiseError(
            f"There are {len(names):,} columns, and the limit of a correlation matrix is "
            f"{MAX_COLUMNS:,}. Choose some of them."
        )
