"""A rank correlation for every pair of columns. Each column is sorted once."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slopewise.correlation.association import FEWEST_PAIRS, Method
from slopewise.correlation.pair import rank_correlation
from slopewise.correlation.rows import WORTH_A_THREAD, present_in_both, rankings, whole_columns
from slopewise.data.column import Column
from slopewise.data.local import in_threads
from slopewise.data.table import Table
from slopewise.inference.distributions import Alternative
from slopewise.numerics.arrays import Booleans, Integers
from slopewise.numerics.ranks import Ranking


def rank_matrix(
    table: Table, i: Integers, j: Integers, method: Method, level: float, alternative: Alternative
) -> dict[str, NDArray[Any]]:
    """The columns of the table for the pairs (i, j), each ranked among its own complete rows."""
    columns = whole_columns(table)
    ranked = rankings([c.values if c.missing is None else c.values[~c.missing] for c in columns])

    def figures(pair: tuple[int, int]) -> tuple[float, ...]:
        rows = present_in_both(columns[pair[0]], columns[pair[1]])
        x, y = (_among(ranked[k], columns[k], rows) for k in pair)
        if len(x.codes) < FEWEST_PAIRS:
            return len(x.codes), *[math.nan] * 4
        found = rank_correlation(method, x, y)
        p_value = found.test_of_zero(alternative, None).p_value
        return found.n, found.estimate, *found.interval(level, alternative), p_value

    in_turn = in_threads if len(columns[0].values) >= WORTH_A_THREAD else map
    n, *rest = np.array(list(in_turn(figures, zip(i.tolist(), j.tolist(), strict=True)))).T
    names = ("estimate", "conf_low", "conf_high", "p_value")
    return {"n": n.astype(np.int64), **dict(zip(names, rest, strict=True))}


def _among(ranked: Ranking, column: Column, rows: Booleans | None) -> Ranking:
    if rows is None:
        return ranked
    return ranked.take(rows if column.missing is None else rows[~column.missing])
