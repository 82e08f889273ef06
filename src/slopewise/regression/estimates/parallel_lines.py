"""Do the groups share a slope, or a line? General linear tests from the groups' Moments."""

from fractions import Fraction

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.inference.records import general_linear_test
from slopewise.inference.tables import result_table
from slopewise.numerics.arrays import Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import NOISE, Solution
from slopewise.regression.model.group_lines import STATUSES, solve_groups, statuses
from slopewise.spec.dataset import Dataset

_FATAL = [
    STATUSES.index(status) for status in STATUSES if status.startswith(("infinite", "beyond"))
]


def compare_lines_table(dataset: Dataset) -> pl.DataFrame:
    """Three nested models: a line for each group, parallel lines, and one line.

    A group whose x is constant has only a mean of its own, as in R's ``anova``.
    """
    groups, solution = solve_groups(dataset)
    moments = groups.summary.moments
    status = statuses(moments, solution)
    for group in np.flatnonzero(np.isin(status, _FATAL))[:1].tolist():
        raise SlopewiseError(
            f"The group {listed(groups.keys.row(group))} cannot be fitted: "
            f"{STATUSES[status[group]]}. Correct its rows, or leave them out."
        )
    has_slope = moments.product(1, 1) > 0
    n, means, slopes = int(moments.n.sum()), int((moments.n > 0).sum()), int(has_slope.sum())
    df = n - means - slopes
    if slopes < 2 or df < 1:
        raise SlopewiseError(
            f"Comparing lines needs two or more groups in which {dataset.design.terms[0]!r} "
            f"varies, and a row to spare. There are {slopes} such groups and {n:,} complete rows."
        )

    sse = float(np.where(has_slope, solution.sse, moments.product(2, 2)).sum())
    noise = NOISE * float(moments.product(2, 2).sum())
    between_slopes = _spread_of_slopes(moments, solution, np.flatnonzero(has_slope))
    between_intercepts = float(_exact_sse(_pooled(moments)) - _exact_sse(_pooled(_level(moments))))
    between_slopes *= between_slopes > NOISE * noise
    between_intercepts *= between_intercepts > noise
    hypotheses = {
        "equal slopes": (between_slopes, slopes - 1, sse, df),
        "equal intercepts": (between_intercepts, means - 1, sse + between_slopes, n - means - 1),
        "same line": (between_slopes + between_intercepts, slopes + means - 2, sse, df),
    }
    tests = [general_linear_test(*figures, name) for name, figures in hypotheses.items()]
    fields = ("df_numerator", "df", "statistic", "p_value")
    columns = {name: np.array([getattr(test, name) for test in tests]) for name in fields}
    return result_table({"hypothesis": list(hypotheses), **columns})


def _spread_of_slopes(moments: Moments, solution: Solution, groups: Integers) -> float:
    """Σ SS_X·(b − b̄)². The slopes are differenced in double-double, as they may nearly agree."""
    slopes, weights = solution.transform[groups, :, 2, 1], moments.product(1, 1)[groups]
    gaps = (slopes - slopes[weights.argmax()]).sum(axis=1)
    return float(weights @ (gaps - np.average(gaps, weights=weights)) ** 2)


def _level(moments: Moments) -> Moments:
    """The same groups, each moved to have its means at 0."""
    sums = moments.sums.copy()
    sums[:, :, 0, 1:] = sums[:, :, 1:, 0] = 0.0
    return moments._replace(sums=sums)


def _pooled(moments: Moments) -> Moments:
    return moments.regroup(np.zeros(len(moments.n), np.int64), 1)


def _exact_sse(moments: Moments) -> Fraction:
    xx, xy, yy = (dd.to_fraction(dd.get(moments.sums, 0, *ij)) for ij in ((1, 1), (1, 2), (2, 2)))
    return yy - xy * xy / xx
