"""The inference of each group's fit, as a table."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.multiplicity import adjusted
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import Solution
from slopewise.regression.estimates.coefficients import t_inference
from slopewise.regression.model.group_lines import (
    CONSTANT_X,
    OK,
    STATUSES,
    TOO_FEW,
    Absences,
    GroupLines,
    group_figures,
    line_figures,
    shares_of,
)
from slopewise.sources.engines.threads import in_threads
from slopewise.spec.groups.by_key import Groups
from slopewise.spec.spec import Spec
from slopewise.typing import Adjustment


def group_table(
    groups: Groups, solution: Solution, level: float, adjust: Adjustment
) -> pl.DataFrame:
    alpha = alpha_of(level)
    moments = groups.moments

    def infer(part: slice) -> dict[str, Any]:
        lines = line_figures(moments.take(part), solution.take(part))
        df = moments.n[part] - 2
        return lines._asdict() | _inference(lines.slope, lines.slope_std_error, df, alpha)

    found = _in_shares(infer, moments)
    found["p_adjusted"] = adjusted(found["p_value"], adjust)
    names = (
        *GroupLines._fields[:4],
        *("statistic", "p_value", "p_adjusted", "conf_low", "conf_high", "r_squared", "sigma"),
    )
    return keyed_table(groups, {name: found[name] for name in names}, found["status"])


def group_terms_table(
    spec: Spec,
    groups: Groups,
    solution: Solution,
    absences: Absences,
    level: float,
    adjust: Adjustment,
) -> pl.DataFrame:
    """A row for each group and coefficient. Each coefficient's tests are a family of their own."""
    alpha, moments, names = alpha_of(level), groups.moments, spec.coefficient_names

    def infer(part: slice) -> dict[str, Any]:
        count = len(names) - absences.set_aside[part]
        figures = group_figures(spec, moments.take(part), solution.take(part), count)
        figures.estimates[absences.are_unknown[part]] = np.nan
        figures.errors[absences.are_unknown[part]] = np.nan
        df = (moments.n[part] - count)[:, None]
        return figures._asdict() | _inference(figures.estimates, figures.errors, df, alpha)

    found = _in_shares(infer, moments)
    found["p_adjusted"] = np.column_stack([adjusted(p, adjust) for p in found["p_value"].T])
    # A column that has no estimate is named, in a status of its own.
    words = [
        *STATUSES,
        *(f"{name} is constant or collinear" for name in spec.columns),
        "lacks a level",
    ]
    words[TOO_FEW] = f"fewer than {len(names) + 1} rows"
    status = found["status"]
    status = np.where(status == CONSTANT_X, len(STATUSES) + solution.dependent - 1, status)
    group, term = np.divmod(np.arange(moments.groups * len(names)), len(names))
    status = np.where(
        (status[group] == OK) & absences.are_unknown.ravel(), len(words) - 1, status[group]
    )
    tests = "statistic", "p_value", "p_adjusted", "conf_low", "conf_high"
    results = {
        "term": pl.Series(names).gather(term),
        "n": moments.n.astype(np.int64)[group],
        "estimate": found["estimates"].ravel(),
        "std_error": found["errors"].ravel(),
        **{name: found[name].ravel() for name in tests},
        **{name: found[name][group] for name in ("r_squared", "sigma")},
        "status": pl.Series(words).gather(status),
    }
    return result_table(results, [key.gather(group) for key in groups.keys])


def _inference(estimates: Floats, errors: Floats, df: Floats, alpha: float) -> dict[str, Floats]:
    distinct = np.unique(df)  # quantiles are slow, and these are few
    t = t_multiplier(alpha, distinct)[np.searchsorted(distinct, df)]
    return t_inference(estimates, errors, df, t)


def _in_shares(infer: Callable[[slice], dict[str, Any]], moments: Moments) -> dict[str, Any]:
    parts = list(in_threads(infer, shares_of(moments)))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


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
