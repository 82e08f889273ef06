"""The studentized range, by which Tukey's method compares every two of k means.

Its upper tail is a double integral of positive terms, so a small p-value keeps its digits. Both
integrands are smooth and die away, which makes the trapezoid rule converge geometrically.
"""

import functools
import math

import numpy as np
from scipy import special

from slopewise.inference.distributions import t_multiplier, t_p_value
from slopewise.numerics.arrays import Floats

_BLOCK = 32
_GREATEST = np.linspace(-9, 9, 241)  # about half the range


class StudentizedRange:
    """Of the range of ``means`` standard normals, over an independent s on ``df`` degrees."""

    def __init__(self, means: int, df: float) -> None:
        self._means, self._df = means, df
        self._step = min(0.025, 0.3 / math.sqrt(df))
        self._right = min(7 / math.sqrt(df), 3.0)
        self._left = self._right + 40 / df
        self._total = self._density(np.arange(-self._left, self._right, self._step)).sum()
        # The logarithms of all ranges lie on one grid, so that many tails share its values.
        self._block = functools.cache(self._tails_of_ranges)

    def p_value(self, t: float) -> float:
        """The chance that the largest of the pairs' |t| statistics exceeds this one."""
        alone = t_p_value(t, self._df, "two-sided")
        if self._means == 2 or not 0 < alone < 1:
            return alone
        log_range = math.log(math.sqrt(2) * abs(t))
        peak = -math.log(math.hypot(1, t / math.sqrt(self._df)))
        first, last = (
            math.floor((log_range + end) / self._step / _BLOCK)
            for end in (peak - self._left, self._right)
        )
        tails = np.concatenate([self._block(block) for block in range(first, last + 1)])
        log_s = np.arange(first * _BLOCK, (last + 1) * _BLOCK) * self._step - log_range
        return min(max(float(tails @ self._density(log_s) / self._total), alone), 1.0)

    def multiplier(self, alpha: float) -> float:
        """The |t| at which that chance is α. It lies between one pair's and Bonferroni's."""
        from scipy.optimize import brentq

        low, high = (t_multiplier(alpha / n, self._df) for n in (1, math.comb(self._means, 2)))
        if self._means == 2:
            return low
        return float(brentq(lambda t: self.p_value(t) - alpha, low, 1.001 * high, xtol=1e-13))

    def _density(self, log_s: Floats) -> Floats:
        """Of log s, but for a constant."""
        return np.exp(self._df * (log_s - np.expm1(2 * log_s) / 2))

    def _tails_of_ranges(self, block: int) -> Floats:
        """Given that the greatest value is z, some other must lie below z less the range."""
        ranges = np.exp((block * _BLOCK + np.arange(_BLOCK)) * self._step).clip(max=100)[:, None]
        z, others = ranges / 2 + _GREATEST, self._means - 1
        below = special.ndtr(z)
        with np.errstate(divide="ignore"):
            some = -np.expm1(others * np.log1p(-np.minimum(special.ndtr(z - ranges) / below, 1)))
        density = self._means * np.exp(-z * z / 2) / math.sqrt(2 * math.pi) * below**others
        tails: Floats = np.trapezoid(density * some, _GREATEST)
        return tails
