"""The inference of each group's line, as a table."""

from typing import Any

import numpy as np
import polars as pl

from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.multiplicity import adjusted
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact.solve import Solution
from slopewise.regression.estimates.coefficients import t_inference
from slopewise.regression.model.group_lines import STATUSES, GroupLines, line_figures, shares_of
from slopewise.sources.engines.threads import in_threads
from slopewise.spec.groups.by_key import Groups
from slopewise.typing import Adjustment


def group_table(
    groups: Groups, solution: Solution, level: float, adjust: Adjustment
) -> pl.DataFrame:
    alpha = alpha_of(level)
    moments = groups.moments

    def infer(part: slice) -> dict[str, Any]:
        lines = line_figures(moments.take(part), solution.take(part))
        df = moments.n[part] - 2
        distinct = np.unique(df)  # quantiles are slow, and these are few
        t = t_multiplier(alpha, distinct)[np.searchsorted(distinct, df)]
        return lines._asdict() | t_inference(lines.slope, lines.slope_std_error, df, t)

    parts = list(in_threads(infer, shares_of(moments)))
    found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    found["p_adjusted"] = adjusted(found["p_value"], adjust)
    names = (
        *GroupLines._fields[:4],
        *("statistic", "p_value", "p_adjusted", "conf_low", "conf_high", "r_squared", "sigma"),
    )
    return keyed_table(groups, {name: found[name] for name in names}, found["status"])


def keyed_table(groups: Groups, results: dict[str, Floats], status: Integers) -> pl.DataFrame:
    """Results between the keys and n of each group, and its status and dropped rows."""
    moments = groups.moments
    return result_table(
        {
            "n": moments.n.astype(np.int64),
            **results,
            "status": pl.Series(STATUSES).gather(status),
            "n_dropped": moments.n_dropped.astype(np.int64),
        },
        groups.keys.get_columns(),
    )
