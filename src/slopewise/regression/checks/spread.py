"""Is the variance constant?"""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Estimate, Test, chi_squared_test, ratio
from slopewise.numerics.arrays import NO_VECTOR, Floats
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.project import project
from slopewise.numerics.exact.solve import solve_independent
from slopewise.numerics.groups.sparse import moments_of_matrix
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.sources.column import DOUBLE_PRECISION


class Spread(NamedTuple):
    """The regression of e²/(SSE/n) on the model's terms."""

    n: int
    df: int
    ssr: float
    ssto: float
    trend: float
    """A number with the sign of its slope on the first term."""

    @staticmethod
    def summarise(model: Model, rows: Residuals, *, squared: bool = False) -> Moments:
        """Against the terms and, if ``squared``, the square of the one there is."""
        squares = (rows.weighted / math.sqrt(model.sse / model.n)) ** 2
        if model.df_regression > len(model.spec.terms):  # A category is sparse only as it stands.
            matrix = rows.block.matrix.with_response(squares)
            moments = moments_of_matrix(matrix, NO_VECTOR, model.moments.columns)
            assert moments is not None
            return moments.with_precision(model.moments.precision)
        columns = [*rows.coordinates[model.spec.intercept :]]
        if model.intercepts is not None:  # Those coordinates lack the differences between levels.
            columns = [*project(model.solution, rows.block.matrix, first=1)[0, 0, :-1]]
        if squared:
            columns.append(columns[0] ** 2 * model.moments.total_weight[0])
        moments = moments_of([*columns, squares])
        assert moments is not None
        return moments.with_precision(DOUBLE_PRECISION)

    @staticmethod
    def of(moments: Moments) -> "Spread":
        solution, kept = solve_independent(moments)
        ssr, ssto, trend = solution.ssr[0], solution.ssto[0], moments.scp_xy[0]
        return Spread(int(moments.n[0]), len(kept) - 1, float(ssr), float(ssto), float(trend))

    @property
    def variation(self) -> float:
        """The standard deviation of the fitted variance, as a share of its mean."""
        return math.sqrt(self.ssr / self.n)

    def test(self, *, studentized: bool) -> Test:
        """Koenker's nR², or the original SSR/2, which is right only for normal errors."""
        if studentized:
            statistic = self.n * ratio(self.ssr, self.ssto)
            return chi_squared_test(statistic, self.df, "Breusch-Pagan, studentized (Koenker)")
        return chi_squared_test(self.ssr / 2, self.df, "Breusch-Pagan, original")


def breusch_pagan(fitted: FittedRows, *, studentized: bool) -> Test:
    model = fitted.model
    purpose = "the Breusch-Pagan test"
    _require_predictor(model, purpose)
    return spread_of(fitted).test(studentized=studentized)


def spread_of(fitted: FittedRows) -> Spread:
    model = fitted.model
    return Spread.of(fitted.reduce(lambda rows: Spread.summarise(model, rows), Moments.merge))


def brown_forsythe(fitted: FittedRows) -> Test:
    """The t test of |e − median e| between the rows with x up to its median and the rest."""
    model = fitted.model
    purpose = "the Brown-Forsythe test"
    _require_predictor(model, purpose)
    variables = model.spec.variables

    def columns(rows: Residuals) -> Floats:
        return np.array(
            [rows.column(variables[0]) if len(variables) == 1 else rows.fitted, rows.weighted]
        )

    x, residuals = fitted.gather(purpose, columns)
    is_low = x <= np.median(x)
    if not 3 <= is_low.sum() <= model.n - 3:
        raise SlopewiseError(
            "Brown-Forsythe needs at least 3 rows on each side of the predictor's median. "
            "Use breusch_pagan() instead."
        )
    low, high = (np.abs(part - np.median(part)) for part in (residuals[is_low], residuals[~is_low]))
    pooled = (low.var() * len(low) + high.var() * len(high)) / (model.n - 2)
    error = math.sqrt(pooled * (1 / len(low) + 1 / len(high)))
    test = Estimate(float(low.mean() - high.mean()), error, model.n - 2).test()
    return dataclasses.replace(test, method="Brown-Forsythe")


def _require_predictor(model: Model, purpose: str) -> None:
    model.require_error(purpose)
    if not model.spec.columns:
        raise SlopewiseError(f"A predictor is needed for {purpose}, and this model has none.")
