"""What Spearman's and Kendall's correlations share: p-values by permutation, and ties."""

import math
import sys
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
from scipy import special

from slopewise.correlation.coefficients.association import Association
from slopewise.correlation.coefficients.fisher import z_std_error
from slopewise.correlation.coefficients.permutation import LARGEST_ENUMERATION, Null, Ties
from slopewise.errors import SlopewiseError, require_choice
from slopewise.inference.distributions import Values
from slopewise.inference.records import Interval, Test, ratio
from slopewise.numerics.ranks.ranking import Ranking
from slopewise.typing import Alternative, TestMethod

# Up to this many pairs, a p-value is exact unless another is asked for.
EXACT_BY_DEFAULT = 12

# A p-value too small for a double is given as this bound on it.
SMALLEST_P = sys.float_info.min

_RAISED = ", raised to the chance of perfect order"


def delta_std_error(squared_influence: Values, unexplained: Values, n: Values) -> Values:
    """The standard error of z, by the delta method, with Fisher's n − 3 in place of n."""
    with np.errstate(invalid="ignore"):
        spread = (squared_influence * n) ** 0.5 * z_std_error(n)
    std_error: Values = ratio(spread, unexplained)
    return std_error


def may_be_too_rare(n: Any, usual_x: Any, usual_y: Any) -> Any:
    """Whether so few of n rows lack each column's usual value that they need not meet."""
    rare_x, rare_y = n - usual_x, n - usual_y
    return (3 * rare_x <= n) & (3 * rare_y <= n) & (rare_x * rare_y < 3 * n) & (n > 4)


@dataclass(eq=False)
class RankCorrelation(Association):
    symbol: ClassVar[str]
    author: ClassVar[str]
    """Who gave the variance of z for continuous data."""

    x: Ranking
    y: Ranking

    @property
    def has_ties(self) -> bool:
        return self.x.has_ties or self.y.has_ties

    @property
    def exact_limits(self) -> tuple[int, int]:
        """The most pairs for an exact p-value: by default, and on request."""
        return EXACT_BY_DEFAULT, LARGEST_ENUMERATION

    @property
    @abstractmethod
    def scale(self) -> float:
        """The estimate times this is the whole number whose distribution ``null`` gives."""

    @abstractmethod
    def null(self, x: Ties, y: Ties) -> Null: ...

    @abstractmethod
    def approximate_test(self, alternative: Alternative) -> Test: ...

    @abstractmethod
    def half_step(self, distinct: int) -> float:
        """How far a perfect correlation falls if one row moves to the value next to its own."""

    @abstractmethod
    def untied_std_error(self) -> float:
        """The standard error of z, for continuous data whose ranks are a bivariate normal's."""

    @abstractmethod
    def squared_influence(self) -> float:
        """The sum, over the rows, of the squared derivative of the estimate by the row's weight."""

    def count_std_error(self) -> float:
        """Near ±1, z is −½·log of a count of misplaced rows, whose standard error is ½/√count."""
        return 0.5 if self.unexplained == 0 else 0.0

    @property
    def z(self) -> float:
        """Perfect order in a sample does not prove it of the population, so z stays finite."""
        if self.unexplained != 0:
            return super().z
        return math.atanh(self.estimate * (1 - max(self.half_step(len(self.x.counts)), 2.0**-53)))

    @property
    def is_too_rare(self) -> bool:
        """Whether both columns are mostly one value, and chance has let no row differ in both.

        The estimate is then just below 0 whatever the truth, and nothing shows how it varies.
        """
        usual = [int(each.counts.max()) for each in (self.x, self.y)]
        if not may_be_too_rare(self.n, *usual):
            return False
        x, y = (each.codes != each.counts.argmax() for each in (self.x, self.y))
        return not (x & y).any()

    def interval(self, level: float, alternative: Alternative) -> Interval:
        interval = super().interval(level, alternative)
        if math.isnan(self.estimate) or not self.is_too_rare:
            return interval
        reason = "none: each column is mostly one value, and no row differs from it in both"
        return Interval(math.nan, math.nan, level, reason)

    def z_std_error(self) -> tuple[float, str]:
        return self._z_std_error

    @cached_property
    def _z_std_error(self) -> tuple[float, str]:
        """The usual formula is too small with heavy ties and near perfect order: take the most."""
        errors = {f"{self.author}'s variance": self.untied_std_error()}
        if self.has_ties and self.unexplained > 0:
            by_influence = delta_std_error(self.squared_influence(), self.unexplained, self.n)
            errors["the delta method's variance for ties"] = float(by_influence)
        errors["a count's variance near perfect order"] = self.count_std_error()
        name = max(errors, key=errors.__getitem__)
        return errors[name], f"Fisher's z, with {name}"

    def test_of_zero(self, alternative: Alternative, method: TestMethod | None) -> Test:
        if math.isnan(self.estimate):
            return self.approximate_test(alternative)
        if method == "exact" or (method is None and self.n <= self.exact_limits[0]):
            return self._exact_test(alternative)
        test = self.approximate_test(alternative)
        if method == "asymptotic" and test.p_value > 0:
            return test
        least = self._least_p_value(alternative)
        if test.p_value >= least:
            return test
        if least == SMALLEST_P:
            return replace(test, p_value=least)
        return replace(test, p_value=least, method=test.method + _RAISED)

    @staticmethod
    def is_raised(test: Test) -> bool:
        """Whether the p-value is not the tail area of the statistic, which was impossibly small."""
        return test.method.endswith(_RAISED)

    def _exact_test(self, alternative: Alternative) -> Test:
        require_choice("alternative", alternative, Alternative)
        if self.n > self.exact_limits[1]:
            raise SlopewiseError(
                f"n = {self.n:,} is past the limit of {self.exact_limits[1]} for this exact test. "
                "Leave method out, or give method='asymptotic'."
            )
        null = self.null(*sorted(tuple(each.counts.tolist()) for each in (self.x, self.y)))
        scale = self.scale
        return Test(
            statistic=self.estimate,
            distribution=self.symbol,
            p_value=null.p_value(round(self.estimate * scale), alternative),
            null=0,
            alternative=alternative,
            method="exact permutation test",
            _critical=partial(null.critical_value, alternative, scale),
        )

    def _least_p_value(self, alternative: Alternative) -> float:
        """No permutation p-value is smaller, since rows that tie can swap without any effect."""
        margins = self.x.counts, self.y.counts
        swaps = max(special.gammaln(counts[counts > 1] + 1).sum() for counts in margins)
        least = math.exp(swaps - math.lgamma(self.n + 1))
        if least and alternative == "two-sided" and any((c == c[::-1]).all() for c in margins):
            least *= 2  # the distribution is symmetric
        return max(least, SMALLEST_P)
