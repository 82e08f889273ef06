"""The correlation in each group of rows."""

import numpy as np
import polars as pl

from slopewise.correlation.coefficients.pair import RANK_FIGURES, rank_figures
from slopewise.correlation.coefficients.pearson import Correlations
from slopewise.correlation.coefficients.whole_columns import WORTH_A_THREAD
from slopewise.inference.multiplicity import adjusted
from slopewise.numerics.arrays import Booleans, Floats
from slopewise.numerics.ranks.ranking import ranking, stable_order
from slopewise.regression.estimates.group_table import keyed_table
from slopewise.regression.model.group_lines import CONSTANT_Y, EXTREME, OK, solve_groups, statuses
from slopewise.sources.engines.threads import in_threads
from slopewise.spec.dataset import Dataset
from slopewise.spec.groups.by_key import group_of_rows
from slopewise.typing import Adjustment, Alternative, Method


def correlation_table(
    dataset: Dataset, method: Method, level: float, alternative: Alternative, adjust: Adjustment
) -> pl.DataFrame:
    if method != "pearson":
        dataset.table.require_local("A rank correlation")
    groups, solution = solve_groups(dataset)
    moments = groups.moments
    status = statuses(moments, solution)
    status[(status == OK) & (solution.ssto == 0)] = CONSTANT_Y
    with np.errstate(all="ignore"):
        found = Correlations.of(moments, solution)
        found = found._replace(r=np.where(status == OK, found.r, np.nan))
        columns = found.columns(level, alternative)
    if method != "pearson":
        status[status == EXTREME] = OK  # Ranks have no magnitude.
        figures = _of_ranks(dataset, groups.keys, status == OK, method, level, alternative)
        columns |= dict(zip(RANK_FIGURES[1:], figures.T[1:], strict=True))
    return keyed_table(
        groups, {**columns, "p_adjusted": adjusted(columns["p_value"], adjust)}, status
    )


def _of_ranks(
    dataset: Dataset,
    keys: pl.DataFrame,
    are_sound: Booleans,
    method: Method,
    level: float,
    alternative: Alternative,
) -> Floats:
    """``[group, figure]``, each from the group's own ranks."""
    batch = dataset.table.whole()
    columns = [batch.numbers[name] for name in dataset.table.numbers]
    rows = np.flatnonzero(~np.isnan([column.floats() for column in columns]).any(axis=0))
    codes = group_of_rows(keys, batch)[rows]
    rows, ends = rows[stable_order(codes)], np.bincount(codes, minlength=len(keys)).cumsum()
    x, y = (np.split(column.values[rows], ends[:-1]) for column in columns)

    def of_group(g: int) -> tuple[float, ...]:
        return rank_figures(method, ranking(x[g]), ranking(y[g]), level, alternative)

    figures, sound = (
        np.full((len(keys), len(RANK_FIGURES)), np.nan),
        np.flatnonzero(are_sound).tolist(),
    )
    in_turn = in_threads if len(rows) >= WORTH_A_THREAD * len(keys) else map
    for g, found in zip(sound, in_turn(of_group, sound), strict=True):
        figures[g] = found
    return figures
