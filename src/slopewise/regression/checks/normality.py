"""Are the errors normal?"""

import functools
import math
from typing import NamedTuple

import numpy as np
from scipy import special

from slopewise.errors import SlopewiseError
from slopewise.inference.distributions import normal_scores
from slopewise.inference.records import Test, chi_squared_test, ratio
from slopewise.numerics.arrays import NO_VECTOR, Floats
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals

# The range of Royston's approximation. Above it, skewness and kurtosis take over.
FEWEST_ROWS, MOST_ROWS = 5, 5000


class Shape(NamedTuple):
    """The sums of the powers 0 to 4 of e/s, and the values themselves while they are few."""

    power_sums: Floats
    values: Floats

    @staticmethod
    def of(model: Model, rows: Residuals) -> "Shape":
        return Shape.of_values(rows.weighted / model.sigma, model.n)

    @staticmethod
    def of_values(e: Floats, n: int) -> "Shape":
        """Of some of n values, which are about standardized."""
        squares = e * e
        sums = [len(e), e.sum(), squares.sum(), (squares * e).sum(), (squares * squares).sum()]
        return Shape(np.array(sums), e if n <= MOST_ROWS else NO_VECTOR)

    def merge(self, other: "Shape") -> "Shape":
        return Shape(self.power_sums + other.power_sums, np.append(self.values, other.values))

    @property
    def skewness(self) -> float:
        return ratio(self._central(3), math.pow(abs(self._central(2)), 1.5))

    @property
    def excess_kurtosis(self) -> float:
        return ratio(self._central(4), self._central(2) ** 2) - 3

    def test(self) -> Test:
        if self.values.size:
            return _shapiro_francia(self.values)
        statistic = float(self.power_sums[0]) * (
            self.skewness**2 / 6 + self.excess_kurtosis**2 / 24
        )
        return chi_squared_test(statistic, 2, "Jarque-Bera (skewness and kurtosis)")

    def _central(self, order: int) -> float:
        raw = self.power_sums / self.power_sums[0]
        terms = (math.comb(order, k) * raw[k] * (-raw[1]) ** (order - k) for k in range(order + 1))
        return float(sum(terms))


def normality_test(fitted: FittedRows) -> Test:
    model = fitted.model
    purpose = "a test of normality"
    model.require_error(purpose)
    if model.n < FEWEST_ROWS:
        raise SlopewiseError(f"At least {FEWEST_ROWS} rows are needed for {purpose}.")
    return fitted.reduce(functools.partial(Shape.of, model), Shape.merge).test()


def _shapiro_francia(values: Floats) -> Test:
    """W′ is the squared correlation of the normal probability plot (Royston, 1993)."""
    scores = normal_scores(np.arange(1, len(values) + 1), len(values))
    centred = np.sort(values) - values.mean()
    statistic = ratio(float(scores @ centred) ** 2, float((scores @ scores) * (centred @ centred)))
    u = math.log(len(values))
    mean = -1.2725 + 1.0521 * (math.log(u) - u)
    sd = 1.0308 - 0.26758 * (math.log(u) + 2 / u)
    return Test(
        statistic=statistic,
        distribution="W′",
        p_value=float(special.ndtr((mean - math.log(max(1 - statistic, 1e-300))) / sd)),
        alternative="less",
        method="Shapiro-Francia",
        _critical=functools.partial(_critical_w, mean, sd),
    )


def _critical_w(mean: float, sd: float, alpha: float) -> float:
    return 1 - math.exp(mean - sd * special.ndtri(alpha))
