"""Spearman's correlation for many pairs at once, wherever its t approximation serves."""

import numpy as np
from scipy import special

from slopewise.correlation.coefficients import fisher
from slopewise.correlation.coefficients.pearson import Correlations
from slopewise.correlation.coefficients.rank import (
    EXACT_BY_DEFAULT,
    SMALLEST_P,
    delta_std_error,
    may_be_too_rare,
)
from slopewise.correlation.coefficients.spearman import average_ranks, bonett_wright
from slopewise.numerics.arrays import NO_MATRIX, Floats, Integers
from slopewise.numerics.exact.pairwise import pairwise_of
from slopewise.numerics.ranks.rank_sums import ESTIMATE, PAIRS, rank_sums
from slopewise.numerics.ranks.ranking import Ranking
from slopewise.sources.column import Column
from slopewise.sources.engines.threads import in_threads
from slopewise.typing import Alternative

_ROWS_IN_A_TASK = 2**20


def spearman_figures(
    columns: list[Column], ranked: list[Ranking], level: float, alternative: Alternative
) -> Floats:
    """n, the estimate, its limits and its p-value, in a row for each pair in triangular order.

    The p-value is NaN for a pair that needs more care: one of few rows, of rare values, or near
    perfect order.
    """
    n, r, squared_influence, log_swaps = _sums(columns, ranked).T
    found = Correlations.in_doubles(np.where(n > EXACT_BY_DEFAULT, n, np.nan), r)
    std_error = np.maximum(
        bonett_wright(found.r, found.n), delta_std_error(squared_influence, found.unexplained, n)
    )
    limits = fisher.z_limits(fisher.fisher_z(r, found.unexplained), std_error, level, alternative)
    p_values = np.maximum(found.p_values(alternative), SMALLEST_P)
    chance_of_order = 2 * np.exp(log_swaps - special.gammaln(n + 1))
    p_values[(p_values < chance_of_order) | (found.unexplained < 2.0**-12)] = np.nan
    usual = np.array([each.counts.max(initial=0) for each in ranked])
    p_values[may_be_too_rare(n, *(usual[k] for k in np.triu_indices(len(ranked), 1)))] = np.nan
    return np.column_stack([n, r, *limits, p_values])


def _sums(columns: list[Column], ranked: list[Ranking]) -> Floats:
    rows = len(columns[0].values)
    i, j = np.triu_indices(len(columns), 1)
    distinct = np.array([len(each.counts) for each in ranked])
    sums = np.zeros((len(i), 4))
    # Without ties or gaps, a column's ranks are the same in every pair: a matrix product serves.
    is_plain = (distinct[i] == rows) & (distinct[j] == rows)
    if is_plain.any():
        plain = [each for each in ranked if len(each.counts) == rows]
        products = pairwise_of(average_ranks(plain), NO_MATRIX)
        sums[is_plain, PAIRS], sums[is_plain, ESTIMATE], _ = products.centred(
            *np.triu_indices(len(plain), 1)
        )
    if (rest := np.flatnonzero(~is_plain)).size:
        codes = _with_gaps(columns, ranked)
        tasks = np.array_split(rest, 1 + len(rest) * rows // _ROWS_IN_A_TASK)
        parts = in_threads(lambda task: rank_sums(codes, distinct, i[task], j[task]), tasks)
        sums[rest] = np.vstack(list(parts))
    return sums


def _with_gaps(columns: list[Column], ranked: list[Ranking]) -> Integers:
    codes = np.full((len(columns), len(columns[0].values)), -1)
    for row, column, each in zip(codes, columns, ranked, strict=True):
        row[slice(None) if column.missing is None else ~column.missing] = each.codes
    return codes
