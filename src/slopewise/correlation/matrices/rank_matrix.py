"""A rank correlation for every pair of columns. Each column is sorted once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from slopewise.correlation.coefficients.pair import RANK_FIGURES, rank_figures
from slopewise.correlation.coefficients.rank import EXACT_BY_DEFAULT
from slopewise.correlation.coefficients.whole_columns import (
    WORTH_A_THREAD,
    present_in_both,
    rankings,
    whole_columns,
)
from slopewise.correlation.matrices.spearman_matrix import spearman_figures
from slopewise.numerics.arrays import Booleans, Integers
from slopewise.numerics.ranks.rank_sums import EXACT_ROWS
from slopewise.numerics.ranks.ranking import Ranking
from slopewise.sources.column import Column
from slopewise.sources.engines.threads import in_threads
from slopewise.sources.source import Table
from slopewise.typing import Alternative, Method


def rank_matrix(
    table: Table, i: Integers, j: Integers, method: Method, level: float, alternative: Alternative
) -> dict[str, NDArray[Any]]:
    """The columns of the table for the pairs (i, j), each ranked among its own complete rows."""
    columns = whole_columns(table)
    rows = len(columns[0].values)
    ranked = rankings([c.values if c.missing is None else c.values[~c.missing] for c in columns])

    def one_pair(pair: int) -> tuple[float, ...]:
        complete = present_in_both(columns[i[pair]], columns[j[pair]])
        x, y = (_among(ranked[k], columns[k], complete) for k in (i[pair], j[pair]))
        return rank_figures(method, x, y, level, alternative)

    if method == "spearman" and EXACT_BY_DEFAULT < rows <= EXACT_ROWS:
        figures = spearman_figures(columns, ranked, level, alternative)
    else:
        figures = np.full((len(i), len(RANK_FIGURES)), np.nan)
    rest: list[int] = np.flatnonzero(np.isnan(figures[:, -1])).tolist()
    in_turn = in_threads if rows >= WORTH_A_THREAD else map
    for pair, found in zip(rest, in_turn(one_pair, rest), strict=True):
        figures[pair] = found
    return dict(zip(RANK_FIGURES, figures.T, strict=True)) | {"n": figures[:, 0].astype(np.int64)}


def _among(ranked: Ranking, column: Column, rows: Booleans | None) -> Ranking:
    if rows is None:
        return ranked
    return ranked.take(rows if column.missing is None else rows[~column.missing])
