"""Does any single row stand out, or steer the fit?"""

import functools
import math
from typing import NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.distributions import t_multiplier, t_p_value
from slopewise.inference.records import Test
from slopewise.numerics.arrays import Floats
from slopewise.regression.model.influence import influence_of, worst_first
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals

MOST_OUTLIERS = 100


class ExtremeRow(NamedTuple):
    position: int
    deleted: float
    leverage: float
    cooks_distance: float


class Extremes(NamedTuple):
    """The rows that are furthest out in each way, worst first."""

    by_residual: list[ExtremeRow]
    by_leverage: list[ExtremeRow]
    by_distance: list[ExtremeRow]
    squared_leverages: float

    @staticmethod
    def of(model: Model, rows: Residuals) -> "Extremes":
        measures, positions = influence_of(model, rows), rows.positions
        figures = (measures.deleted, measures.leverage, measures.cooks_distance)

        def top(severity: Floats, limit: int) -> list[ExtremeRow]:
            worst = worst_first(np.fmax(severity, -1.0), limit)
            worst = worst[severity[worst] >= 0]
            return list(
                map(ExtremeRow, *(values[worst].tolist() for values in (positions, *figures)))
            )

        return Extremes(
            top(np.abs(measures.deleted), MOST_OUTLIERS),
            top(np.where(rows.are_alone, 0.0, measures.leverage), 1),
            top(measures.cooks_distance, MOST_OUTLIERS),
            float((measures.leverage**2).sum()),
        )

    def merge(self, other: "Extremes") -> "Extremes":
        by_residual = sorted(self.by_residual + other.by_residual, key=lambda r: -abs(r.deleted))
        by_distance = sorted(self.by_distance + other.by_distance, key=lambda r: -r.cooks_distance)
        return Extremes(
            by_residual[:MOST_OUTLIERS],
            sorted(self.by_leverage + other.by_leverage, key=lambda r: -r.leverage)[:1],
            by_distance[:MOST_OUTLIERS],
            self.squared_leverages + other.squared_leverages,
        )


def bonferroni_test(model: Model, row: ExtremeRow) -> Test:
    """The deleted residual is t(n − p − 1), and is the largest of n."""
    return Test(
        statistic=row.deleted,
        distribution="t",
        df=model.df_error - 1,
        p_value=min(model.n * row_p_value(model, row), 1.0),
        null=0,
        alternative="two-sided",
        method="Bonferroni outlier test",
        _critical=functools.partial(_critical, model.n, model.df_error - 1),
    )


def row_p_value(model: Model, row: ExtremeRow) -> float:
    return (
        t_p_value(row.deleted, model.df_error - 1, "two-sided") if model.df_error > 1 else math.nan
    )


def outlier_test(fitted: FittedRows) -> Test:
    model = fitted.model
    purpose = "the outlier test"
    model.require_error(purpose)
    extremes = fitted.reduce(functools.partial(Extremes.of, model), Extremes.merge)
    if not extremes.by_residual:
        raise SlopewiseError(f"At least {model.p + 2} rows are needed for {purpose}.")
    return bonferroni_test(model, extremes.by_residual[0])


def _critical(n: int, df: float, alpha: float) -> float:
    return t_multiplier(alpha / n, df)
