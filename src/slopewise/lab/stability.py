"""When a product's confidence bound leaves its specification, by ICH Q1E."""

import math
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.records import Test
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.project import project
from slopewise.regression.estimates.calibration.inverse import CentredLine, Variance, fieller
from slopewise.regression.estimates.terms.term_tests import term_test
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.spec.matrices import matrix_at
from slopewise.spec.modelling import specify_model
from slopewise.spec.points import read_points
from slopewise.typing import Alternative

Pooling = Literal["one line", "parallel lines", "separate lines"]
_FORMULAS: dict[Pooling, str] = {
    "one line": "y ~ time",
    "parallel lines": "y ~ time + C(batch)",
    "separate lines": "y ~ time * C(batch)",
}


class BatchLine(NamedTuple):
    intercept: float
    slope: float
    variance: Variance
    """Of its height, as a quadratic in time."""

    def bound(self, times: Floats, t: float) -> Floats:
        """t standard errors above the line, or below it for a negative t."""
        return self.intercept + self.slope * times + t * np.sqrt(np.abs(self.variance.at(times)))

    def crossing(self, limit: float, t: float) -> float:
        """The first time at which that bound is beyond the limit: 0 at once, or infinity never."""
        side = math.copysign(1, t)
        if side * (self.bound(np.zeros(1), t).item() - limit) >= 0:
            return 0.0
        if not any(self.variance):
            return (limit - self.intercept) / self.slope if side * self.slope > 0 else math.inf
        with np.errstate(all="ignore"):
            line = CentredLine(0.0, 1.0, 1.0, self.slope)
            ends = fieller(line, np.array(limit - self.intercept), self.variance, abs(t))
        return min((float(end) for end in ends if end > 0), default=math.inf)


class Stability(NamedTuple):
    rows: pl.DataFrame
    """``time``, ``y`` and ``batch``, which is a position among the batches."""
    tests: dict[str, Test]
    """Of equal slopes and equal intercepts, if there are several batches."""
    pooling: Pooling
    fitted: FittedRows
    lines: list[BatchLine]
    limits: dict[str, float]
    """The ``lower`` and the ``upper`` limit of the specification, as far as there are such."""
    level: float

    @staticmethod
    def of(
        rows: pl.DataFrame, limits: dict[str, float], level: float, pool_alpha: float
    ) -> "Stability":
        """Both tests have the error of separate lines, which is pooled over the batches."""
        count, tests = rows["batch"].n_unique(), dict[str, Test]()
        pooling: Pooling = "one line"
        if count > 1:
            full = _fitted(rows, "separate lines").model
            _, intercepts, slopes = (term_test(full, term) for term in full.spec.whole_terms)
            tests = {"equal slopes": slopes, "equal intercepts": intercepts}
            if slopes.p_value < pool_alpha:
                pooling = "separate lines"
            elif intercepts.p_value < pool_alpha:
                pooling = "parallel lines"
        fitted = _fitted(rows, pooling)
        lines = [_line(fitted.model, batch) for batch in range(count)]
        return Stability(rows, tests, pooling, fitted, lines, limits, level)

    def multiplier(self, side: str) -> float:
        """One limit takes a one-sided bound, and two an interval. It is negative for the lower."""
        alternative: Alternative = "two-sided" if len(self.limits) == 2 else "greater"
        t = t_multiplier(alpha_of(self.level), float(self.fitted.model.df_error), alternative)
        return -t if side == "lower" else t

    def crossings(self) -> list[tuple[float, str]]:
        """For each batch, its time and the limit that it then meets."""
        return [
            min(
                (line.crossing(limit, self.multiplier(side)), side)
                for side, limit in self.limits.items()
            )
            for line in self.lines
        ]

    @property
    def last_time(self) -> float:
        """Of the results on which the limiting line's slope rests."""
        crossings, last = self.crossings(), self.last_times
        is_alone = self.pooling == "separate lines"
        return float(last[crossings.index(min(crossings))] if is_alone else last.max())

    @property
    def last_times(self) -> Floats:
        """Of each batch."""
        rows = self.rows.group_by("batch").agg(pl.col("time").max()).sort("batch")
        return rows["time"].to_numpy()

    def furthest(self, year: float) -> float:
        """The longest shelf life that ICH Q1E lets so long a study support.

        A batch that has a line of its own has only its own period.
        """
        last = float(self.last_times.min() if self.pooling == "separate lines" else self.last_time)
        return last + min(last, year)


def _fitted(rows: pl.DataFrame, pooling: Pooling) -> FittedRows:
    return FittedRows.of(specify_model(rows, _FORMULAS[pooling], y=None, x=None))


def _line(model: Model, batch: int) -> BatchLine:
    spec = model.spec
    points = read_points({"time": [0, 1], "batch": batch}, spec.variables, {}, spec.categories)
    matrix = matrix_at(spec, points.batch).dense(len(spec.columns) + 1)
    matrix.high[:, 1] -= matrix.high[:, 0]  # the line's height at 0, and its slope
    images = project(model.solution, matrix, np.array([1.0, 0.0]))
    (level, shared), (_, tilt) = model.covariance_along(model.coordinates(images)).tolist()
    intercept, slope = model.evaluate(images)[0].tolist()
    return BatchLine(intercept, slope, Variance(level, shared, tilt))
