"""Inference on the coefficients and on σ, and the sums that a line is made of."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from slopewise.errors import require_choice
from slopewise.inference.distributions import alpha_of, chi_squared_critical, t_p_value
from slopewise.inference.multiplicity import multiplier
from slopewise.inference.records import Interval, Record, limits, ratio
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats
from slopewise.regression.estimates.terms.inflation import column_squares
from slopewise.regression.model.model import Model
from slopewise.typing import CoefficientFamily


@dataclass(frozen=True, slots=True)
class Sums(Record):
    """The means, and the sums of squares and of products about them, weighted if the fit is.

    Attributes
    ----------
    mean_x, mean_y
        X̄ and Ȳ.
    ss_x, ss_y, scp_xy
        Σ(X − X̄)², Σ(Y − Ȳ)² and Σ(X − X̄)(Y − Ȳ).
    sd_x, sd_y, covariance
        With the divisor n − 1, or with weights Σw − Σw²/Σw.
    standardized_slope
        b₁·sd_x/sd_y.

    Examples
    --------
    >>> import slopewise as sw
    >>> round(sw.fit(sw.example("cars"), y="dist", x="speed").sums.ss_x)
    1370
    """

    mean_x: float
    mean_y: float
    ss_x: float
    ss_y: float
    scp_xy: float
    sd_x: float
    sd_y: float
    covariance: float
    standardized_slope: float


def sums(model: Model) -> Sums:
    model.require_one_term("sums")
    model.require_one_intercept("sums")
    moments = model.moments
    ss_x, ss_y, scp_xy = moments.ss_x.item(), moments.ss_y.item(), moments.scp_xy.item()
    divisor = moments.variance_divisor.item()
    return Sums(
        mean_x=moments.mean_x.item(),
        mean_y=moments.mean_y.item(),
        ss_x=ss_x,
        ss_y=ss_y,
        scp_xy=scp_xy,
        sd_x=math.sqrt(ratio(ss_x, divisor)),
        sd_y=math.sqrt(ratio(ss_y, divisor)),
        covariance=ratio(scp_xy, divisor),
        standardized_slope=ratio(float(model.estimates[-1]) * math.sqrt(ss_x), math.sqrt(ss_y)),
    )


def t_inference(
    estimates: Floats, std_errors: Floats, df: float | Floats, multipliers: float | Floats
) -> dict[str, Floats]:
    """The test against zero and the interval, for many estimates at once."""
    statistics = ratio(estimates, std_errors)
    low, high = limits(estimates, multipliers * std_errors, "two-sided")
    return {
        "statistic": statistics,
        "p_value": t_p_value(statistics, df, "two-sided"),
        "conf_low": low,
        "conf_high": high,
    }


def coefficient_table(
    model: Model, level: float, simultaneous: CoefficientFamily | None = None
) -> pl.DataFrame:
    if simultaneous is not None:
        require_choice("simultaneous", simultaneous, CoefficientFamily)
    dfs = model.coefficient_dfs
    widths = {df: multiplier(level, df, "two-sided", simultaneous, len(dfs)) for df in set(dfs)}
    t = np.array([widths[df] for df in dfs])
    return result_table(
        {
            "term": model.spec.coefficient_names,
            "estimate": model.estimates,
            "std_error": model.errors,
            **t_inference(model.estimates, model.errors, dfs, t),
        }
    )


def standardized(model: Model, table: pl.DataFrame) -> pl.DataFrame:
    """The table with each column and the response in their standard deviations about their means.

    The standard deviations count as known. The intercept is then 0 by construction.
    """
    squares = np.array([column_squares(model, j) for j in range(model.df_regression)])
    factors = pl.Series(ratio(np.sqrt(squares), np.sqrt(model.moments.ss_y)), nan_to_null=True)
    slopes = table.tail(len(factors)).with_columns(
        pl.col("estimate", "std_error", "conf_low", "conf_high") * factors
    )
    intercept = table.head(len(table) - len(slopes)).select("term", estimate=0.0)
    return pl.concat([intercept.head(len(table) - len(slopes)), slopes], how="diagonal")


def sigma_interval(model: Model, level: float) -> Interval:
    """From SSE/σ² ~ χ²(n − p)."""
    model.require_constant_variance("The interval for σ")
    tail = alpha_of(level) / 2
    low, high = (
        math.sqrt(model.sse / chi_squared_critical(area, model.df_error))
        for area in (tail, 1 - tail)
    )
    return Interval(low, high, level, "chi-squared")
