"""Do the groups share a slope, or a line? General linear tests from the groups' Moments."""

from fractions import Fraction

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.inference.records import general_linear_test
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Integers, first_true
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import NOISE, Solution
from slopewise.regression.model.group_lines import (
    EXTREME,
    IMPOSSIBLE,
    STATUSES,
    solve_groups,
    statuses,
)
from slopewise.spec.dataset import Dataset


def compare_lines_table(dataset: Dataset) -> tuple[pl.DataFrame, int]:
    """Three nested models: a line for each group, parallel lines, and one line.

    A group whose x is constant has only a mean of its own, as in R's ``anova``. Rows without a
    label are in no group, and the second result is their number.
    """
    groups, solution = solve_groups(dataset)
    is_named = ~np.any([key.is_null().to_numpy() for key in groups.keys], axis=0)
    unlabelled, named = int(groups.moments.n[~is_named].sum()), np.flatnonzero(is_named)
    keys, moments, solution = groups.keys[named], groups.moments.take(named), solution.take(named)
    status = statuses(moments, solution)
    if (group := first_true(np.isin(status, [IMPOSSIBLE, EXTREME]))) is not None:
        raise SlopewiseError(
            f"The group {listed(keys.row(group))} cannot be fitted: "
            f"{STATUSES[status[group]]}. Correct its rows, or leave them out."
        )
    has_slope = moments.ss_x > 0
    n, means, slopes = int(moments.n.sum()), int((moments.n > 0).sum()), int(has_slope.sum())
    df = n - means - slopes
    if slopes < 2 or df < 1:
        raise SlopewiseError(
            f"Comparing lines needs two or more groups in which {dataset.spec.columns[0]!r} "
            f"varies, and a row to spare. There are {slopes} such groups and {n:,} complete rows."
        )

    sse = float(np.where(has_slope, solution.sse, moments.ss_y).sum())
    noise = NOISE * float(moments.ss_y.sum())
    between_slopes = _spread_of_slopes(moments, solution, np.flatnonzero(has_slope))
    between_intercepts = float(_exact_sse(moments.pooled()) - _exact_sse(moments.within()))
    between_slopes = between_slopes if between_slopes > NOISE * noise else 0.0
    between_intercepts = between_intercepts if between_intercepts > noise else 0.0
    hypotheses = {
        "equal slopes": (between_slopes, slopes - 1, sse, df),
        "equal intercepts": (between_intercepts, means - 1, sse + between_slopes, n - means - 1),
        "same line": (between_slopes + between_intercepts, slopes + means - 2, sse, df),
    }
    tests = [general_linear_test(*figures, name) for name, figures in hypotheses.items()]
    fields = ("df_numerator", "df", "statistic", "p_value")
    columns = {name: np.array([getattr(test, name) for test in tests]) for name in fields}
    return result_table({"hypothesis": list(hypotheses), **columns}), unlabelled


def _spread_of_slopes(moments: Moments, solution: Solution, groups: Integers) -> float:
    """Σ SS_X·(b − b̄)². The slopes are differenced in double-double, as they may nearly agree."""
    slopes, weights = solution.coefficients[groups, :, 1], moments.ss_x[groups]
    gaps = (slopes - slopes[weights.argmax()]).sum(axis=1)
    return float(weights @ (gaps - np.average(gaps, weights=weights)) ** 2)


def _exact_sse(moments: Moments) -> Fraction:
    xx, xy, yy = (moments.exact_product(*ij) for ij in ((1, 1), (1, 2), (2, 2)))
    return yy - xy * xy / xx
