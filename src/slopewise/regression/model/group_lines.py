"""A line for each group, all at once."""

import operator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.correlation.coefficients.pearson import Correlations
from slopewise.inference.distributions import Alternative, alpha_of, t_multiplier
from slopewise.inference.multiplicity import Adjustment, adjusted
from slopewise.inference.records import ratio
from slopewise.inference.tables import result_table
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.project import read_off
from slopewise.numerics.exact.refine import squared_residuals
from slopewise.numerics.exact.solve import IS_INEXACT, Solution, solve
from slopewise.regression.estimates.coefficients import t_inference
from slopewise.regression.model.least_squares import LARGEST, SMALLEST
from slopewise.sources.batch import Batch, Reducer
from slopewise.sources.engines.threads import in_threads
from slopewise.spec.by_key import Groups, group_of_rows, summarise_groups
from slopewise.spec.dataset import Dataset

STATUSES = (
    "ok",
    "infinite value or negative weight",
    "fewer than 3 rows",
    "beyond the limits of magnitude",
    "x is constant",
    "y is constant",  # which has a line, but no correlation
)
_GROUPS_AT_ONCE = 2**14


class LineFigures(NamedTuple):
    """Arrays over the groups, NaN where a group has no line."""

    intercept: Floats
    intercept_std_error: Floats
    slope: Floats
    slope_std_error: Floats
    r_squared: Floats
    sigma: Floats
    status: Integers
    """Positions in ``STATUSES``."""


def line_figures(moments: Moments, solution: Solution) -> LineFigures:
    """What a single fit gives, by the same steps, for every group."""
    status = statuses(moments, solution)
    estimates, unit_errors = read_off(solution, solution.transform)
    with np.errstate(all="ignore"):
        sigma = np.sqrt(solution.sse / (moments.n - 2))
        figures = (
            estimates[:, 0],
            sigma * unit_errors[:, 0],
            estimates[:, 1],
            sigma * unit_errors[:, 1],
            ratio(solution.ssr, solution.ssto),
            sigma,
        )
    a, b, c, d, e, f = (np.where(status == 0, figure, np.nan) for figure in figures)
    return LineFigures(a, b, c, d, e, f, status)


def statuses(moments: Moments, solution: Solution) -> Integers:
    """Why each group has no line, or 0."""
    reach = np.abs(moments.limits[:, :, 0]).max(axis=1, initial=0)
    is_extreme = (reach > LARGEST) | (reach < SMALLEST) & (reach > 0)
    for j in (1, 2):
        squares, origin = moments.product(j, j), np.abs(moments.sums[:, 0, j, 0])
        is_extreme |= ~(squares <= LARGEST**2 * moments.n) | (origin > LARGEST)
        is_extreme |= (squares < SMALLEST**2 * 1e-32) & (
            (squares > 0) | (origin < SMALLEST) & (origin > 0)
        )
    faults = [np.isnan(moments.total_weight), moments.n < 3, is_extreme, solution.dependent > 0]
    return np.select(faults, range(1, len(faults) + 1), 0)


def solve_groups(dataset: Dataset) -> tuple[Groups, Solution]:
    """One pass, and a second only for groups so near a perfect fit that SSE has lost digits."""
    groups = summarise_groups(dataset)
    moments, precision, _ = groups.summary
    solution = Solution.empty(moments)

    def solve_part(part: slice) -> None:
        solve(moments.take(part), np.array(precision), into=solution.take(part))

    list(in_threads(solve_part, _parts(moments)))
    inexact = np.flatnonzero((solution.figures[:, IS_INEXACT] == 1) & (moments.n > 2))
    if inexact.size:
        near_perfect = moments.take(inexact), solution.take(inexact)
        keys = groups.keys[inexact]

        def squares(batch: Batch) -> Floats:
            group = group_of_rows(keys, batch)
            return squared_residuals(*near_perfect, group, *dataset.unchecked(batch)[:3])

        solution.replace_sse(inexact, dataset.table.reduce(Reducer(squares, operator.add)))
    return groups, solution


def group_table(
    groups: Groups, solution: Solution, level: float, adjust: Adjustment
) -> pl.DataFrame:
    alpha = alpha_of(level)
    moments = groups.summary.moments

    def infer(part: slice) -> dict[str, Any]:
        lines = line_figures(moments.take(part), solution.take(part))
        df = moments.n[part] - 2
        distinct = np.unique(df)  # quantiles are slow, and these are few
        t = t_multiplier(alpha, distinct)[np.searchsorted(distinct, df)]
        return lines._asdict() | t_inference(lines.slope, lines.slope_std_error, df, t)

    parts = list(in_threads(infer, _parts(moments)))
    found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    found["p_adjusted"] = adjusted(found["p_value"], adjust)
    names = (
        *LineFigures._fields[:4],
        *("statistic", "p_value", "p_adjusted", "conf_low", "conf_high", "r_squared", "sigma"),
    )
    return _keyed_table(groups, {name: found[name] for name in names}, found["status"])


def correlation_table(
    dataset: Dataset, level: float, alternative: Alternative, adjust: Adjustment
) -> pl.DataFrame:
    groups, solution = solve_groups(dataset)
    moments = groups.summary.moments
    status = statuses(moments, solution)
    status[(status == 0) & (solution.ssto == 0)] = STATUSES.index("y is constant")
    with np.errstate(all="ignore"):
        found = Correlations.of(moments, solution)
        found = found._replace(r=np.where(status == 0, found.r, np.nan))
        columns = found.columns(level, alternative)
    return _keyed_table(
        groups, {**columns, "p_adjusted": adjusted(columns["p_value"], adjust)}, status
    )


def _keyed_table(groups: Groups, results: dict[str, Floats], status: Integers) -> pl.DataFrame:
    """Results between the keys and n of each group, and its status and dropped rows."""
    moments = groups.summary.moments
    return result_table(
        {
            "n": moments.n.astype(np.int64),
            **results,
            "status": pl.Series(STATUSES).gather(status),
            "n_dropped": moments.n_dropped.astype(np.int64),
        },
        groups.keys.get_columns(),
    )


def _parts(moments: Moments) -> list[slice]:
    starts = range(0, max(len(moments.n), 1), _GROUPS_AT_ONCE)
    return [slice(start, start + _GROUPS_AT_ONCE) for start in starts]
