"""Pearson's r, from the same Moments and Solution as the regression of y on x."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slopewise.correlation.coefficients import fisher
from slopewise.correlation.coefficients.association import FEWEST_PAIRS, Association
from slopewise.errors import SlopewiseError, require_count, require_finite
from slopewise.inference.distributions import Values, t_p_value
from slopewise.inference.records import Test, ratio
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import Solution
from slopewise.sources.engines.threads import in_threads
from slopewise.typing import Alternative, TestMethod

_PIECE = 8192
_MOST_PAIRS = 10**15


class Correlations(NamedTuple):
    """Many of Pearson's r at once: one for each group, or for each pair of columns."""

    n: Floats
    r: Floats
    unexplained: Floats
    """1 − r², as SSE/SSTO."""

    @staticmethod
    def of(moments: Moments, solution: Solution) -> "Correlations":
        """From the line of column 2 on column 1. r is NaN where either is constant."""
        with np.errstate(invalid="ignore"):
            r = np.copysign(np.sqrt(solution.ssr / solution.ssto), moments.scp_xy)
            return Correlations(moments.n, r + 0.0, solution.sse / solution.ssto)

    @staticmethod
    def in_doubles(n: Floats, r: Floats) -> "Correlations":
        """From r alone, which leaves 1 − r² few digits where r is near ±1."""
        r = np.clip(r, -1.0, 1.0)
        return Correlations(n, r, (1 - r) * (1 + r))

    def columns(
        self, level: float, alternative: Alternative, widening: float | Floats = 1.0
    ) -> dict[str, NDArray[Any]]:
        """The columns of a table of them. Fewer than three pairs give NaN.

        ``widening`` multiplies the standard error of z.
        """
        enough = np.where(self.n >= FEWEST_PAIRS, 1.0, np.nan)
        found = Correlations(self.n * enough, self.r * enough, self.unexplained)
        z = fisher.fisher_z(found.r, found.unexplained)
        low, high = fisher.z_limits(z, widening * fisher.z_std_error(found.n), level, alternative)
        return {
            "n": self.n.astype(np.int64),
            "estimate": found.r,
            "conf_low": low,
            "conf_high": high,
            "p_value": found.p_values(alternative),
        }

    def p_values(self, alternative: Alternative) -> Floats:
        """The t tests' p-values. They are most of the work, so the cores share them."""
        statistics, dfs = t_statistic(self.r, self.unexplained, self.n), self.n - 2
        pieces = [slice(start, start + _PIECE) for start in range(0, len(dfs) + 1, _PIECE)]
        tails = in_threads(lambda at: t_p_value(statistics[at], dfs[at], alternative), pieces)
        return np.concatenate(list(tails))


def t_statistic(r: Values, unexplained: Values, n: Values) -> Values:
    """r√(n − 2)/√(1 − r²), which is also the t of the slope."""
    statistic: Values = ratio(r * (n - 2) ** 0.5, unexplained**0.5)
    return statistic


def t_test(association: Association, alternative: Alternative, method: str) -> Test:
    statistic = t_statistic(association.estimate, association.unexplained, association.n)
    return Test(
        statistic=statistic,
        distribution="t",
        df=association.n - 2,
        p_value=t_p_value(statistic, association.n - 2, alternative),
        null=0,
        alternative=alternative,
        method=method,
    )


def pair_figures(moments: Moments, solution: Solution) -> tuple[int, float, float, float]:
    """n, r, 1 − r² and the covariance of the one group."""
    n, r, unexplained = (figure.item() for figure in Correlations.of(moments, solution))
    return int(n), r, unexplained, moments.scp_xy.item() / (n - 1)


@dataclass(eq=False)
class Pearson(Association):
    method = "pearson"

    moments: Moments | None = None
    """The sums behind it, or None if there were only summary figures."""

    @staticmethod
    def of(moments: Moments, solution: Solution) -> "Pearson":
        return Pearson(*pair_figures(moments, solution), moments)

    @staticmethod
    def from_figures(r: float, n: int) -> "Pearson":
        require_finite("r", r)
        require_count("n", n, FEWEST_PAIRS)
        if n > _MOST_PAIRS:
            raise SlopewiseError(f"n is past the limit of {_MOST_PAIRS:,}. Check it for a slip.")
        if abs(r) > 1:
            raise SlopewiseError(f"r must lie between -1 and 1, not {r!r}.")
        # Figures are typed in decimals: 0.1 means a tenth, not the double nearest to it.
        return Pearson(int(n), float(r), float(1 - Fraction(str(float(r))) ** 2), math.nan)

    def z_std_error(self) -> tuple[float, str]:
        return float(fisher.z_std_error(self.n)), "Fisher's z"

    def test_of_zero(self, alternative: Alternative, method: TestMethod | None) -> Test:
        if method is not None:
            raise SlopewiseError(
                f"method={method!r} chooses among the tests of a rank correlation. "
                "Pearson's r has the one t test, so leave it out."
            )
        return t_test(self, alternative, "t test")
