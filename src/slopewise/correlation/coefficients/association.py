"""What the three measures of correlation share: an interval and a test on Fisher's scale."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from slopewise.correlation.coefficients.fisher import fisher_z, z_limits
from slopewise.errors import SlopewiseError, require_choice, require_finite
from slopewise.inference.distributions import t_p_value
from slopewise.inference.records import Interval, Test
from slopewise.typing import Alternative, Method, TestMethod

FEWEST_PAIRS = 3


@dataclass(eq=False)
class Association(ABC):
    """The correlation of n pairs. The estimate is NaN if either variable is constant."""

    method: ClassVar[Method]

    n: int
    estimate: float
    unexplained: float
    """1 − estimate², to full precision however near the estimate is to ±1."""

    covariance: float

    @property
    def z(self) -> float:
        return float(fisher_z(self.estimate, self.unexplained))

    @abstractmethod
    def z_std_error(self) -> tuple[float, str]:
        """The standard error of z, and the name of the method that it makes."""

    @abstractmethod
    def test_of_zero(self, alternative: Alternative, method: TestMethod | None) -> Test: ...

    def interval(self, level: float, alternative: Alternative) -> Interval:
        std_error, method = self.z_std_error()
        low, high = map(float, z_limits(self.z, std_error, level, alternative))
        return Interval(min(low, self.estimate), max(high, self.estimate), level, method)

    def test(self, null: float, alternative: Alternative, method: TestMethod | None) -> Test:
        require_finite("null", null)
        if method is not None:
            require_choice("method", method, TestMethod)
        if null == 0:
            return self.test_of_zero(alternative, method)
        if not -1 < null < 1:
            raise SlopewiseError(f"null must lie between -1 and 1, not {null!r}.")
        if method == "exact":
            raise SlopewiseError("There is an exact test only of null=0. Leave method out.")
        std_error, name = self.finite_std_error(f"test a correlation of {null:g}")
        return z_test((self.z - math.atanh(null)) / std_error, alternative, name, null)

    def finite_std_error(self, purpose: str) -> tuple[float, str]:
        std_error, method = self.z_std_error()
        if math.isinf(std_error):
            raise SlopewiseError(
                f"n = {self.n} is too few to {purpose}: Fisher's z has no finite standard error. "
                "More pairs are needed."
            )
        return std_error, method


def difference_test(a: Association, b: Association, alternative: Alternative) -> Test:
    """(z_a − z_b)/√(se_a² + se_b²), for independent samples."""
    if a.method != b.method:
        raise SlopewiseError(
            f"A {a.method!r} correlation cannot be compared with a {b.method!r} one, because they "
            "measure different things. Use one method for both."
        )
    std_error = math.hypot(*(each.finite_std_error("compare correlations")[0] for each in (a, b)))
    return z_test((a.z - b.z) / std_error, alternative, "Fisher's z for two independent samples")


def z_test(statistic: float, alternative: Alternative, method: str, null: float = 0) -> Test:
    return Test(
        statistic=statistic,
        distribution="normal",
        p_value=t_p_value(statistic, math.inf, alternative),
        null=null,
        alternative=alternative,
        method=method,
    )


def require_pairs(n: int, dropped: int = 0) -> None:
    if n < FEWEST_PAIRS:
        after = f" (after dropping {dropped:,} with a missing value)" if dropped else ""
        raise SlopewiseError(
            f"n = {n}{after} leaves no degrees of freedom for a correlation: "
            f"at least {FEWEST_PAIRS} complete pairs are needed."
        )
