"""Passing and Bablok's (1983) line: the median of all pairs' slopes, shifted past those below −1.

Ties decide its limits, and 0.3 − 0.1 is not 0.2 in doubles. So values that were typed as decimals
are first made whole numbers.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from slopewise.inference.records import Interval, Test
from slopewise.lab.lines.median_slopes import (
    USUAL_LEVEL,
    normal_quantile,
    one_or_two_sided,
    require_finite_slopes,
)
from slopewise.numerics.arrays import NO_MATRIX, Floats
from slopewise.numerics.ranks.ranking import pairs_apart
from slopewise.numerics.ranks.slopes import PairSlopes
from slopewise.typing import Alternative

# A run of the bootstrap draws at most so many rows, and its spread is scaled to all of them.
MOST_DRAWN, USUAL_RUNS = 1000, 999
_MOST_DIGITS = 15


def as_typed(rows: Floats, precision: float = 0.0) -> tuple[Floats, float]:
    """The rows times the least power of 10 that makes them whole, if one does; and that power.

    ``precision`` is the relative error of the type that they were stored in.
    """
    size, precision = np.abs(rows).max(), max(precision, 2.0**-50)
    for decimals in range(23):
        scaled = rows * 10.0**decimals
        if size * 10.0**decimals > min(10.0**_MOST_DIGITS, 0.25 / precision):
            break
        if (np.abs(scaled - np.rint(scaled)) <= precision * np.abs(scaled)).all():
            return np.rint(scaled), 10.0**decimals
    return rows, 1.0


class ShiftedMedian:
    """The line through ``rows`` / ``scale``, whose row 0 is x and row 1 is y."""

    def __init__(self, rows: Floats, scale: float, level: float | None = USUAL_LEVEL) -> None:
        """The limits at ``level`` are found along with the median, which is cheaper than later."""
        self._pairs, self._scale = PairSlopes(rows, NO_MATRIX), scale
        pairs = self._pairs
        require_finite_slopes(pairs.high)
        self._below, self._dropped = pairs.count_at(-1.0)
        # Pairs of one x have an infinite slope. Those of one point, or of slope −1, have none.
        self.count = pairs_apart(pairs.point_ties) - self._dropped
        limits = [] if level is None else self._ranks(normal_quantile(level, "two-sided"))
        lower, upper, *_ = self._slopes([(self.count - 1) // 2, self.count // 2, *limits])
        self.slope = (lower + upper) / 2
        self.intercept = self._intercept(self.slope)

    def slope_interval(self, level: float, alternative: Alternative) -> Interval:
        low, high = self._slopes(self._ranks(normal_quantile(level, alternative)))
        return one_or_two_sided(low, high, level, alternative, "Passing-Bablok")

    def intercept_interval(self, level: float, alternative: Alternative) -> Interval:
        """The intercepts of the slope's two limits.

        Where x has both signs those may even coincide, so the limits are then a bootstrap's.
        """
        slopes = self._slopes(self._ranks(z := normal_quantile(level, alternative)))
        low, high = sorted(map(self._intercept, slopes))
        x = self._pairs.high[0]
        if x.min() < 0 < x.max() and math.isfinite(high - low):
            low, high = np.quantile(self._resampled_intercepts, special.ndtr([-z, z])).tolist()
            return one_or_two_sided(low, high, level, alternative, "bootstrap percentiles")
        return one_or_two_sided(low, high, level, alternative, "Passing-Bablok")

    def cusum_test(self) -> Test:
        """Along the line, do the rows above it and those below mix? It is a Smirnov test."""
        (x, y), signs = self._pairs.high, np.sign(self._misses(self.slope, self.intercept))
        above, below = int((signs > 0).sum()), int((signs < 0).sum())
        statistic = 0.0
        if above and below:
            scores = np.where(signs > 0, (below / above) ** 0.5, (above / below) ** 0.5) * signs
            along = np.unique(x + self.slope * y, return_inverse=True)[1]
            statistic = float(np.abs(np.bincount(along, scores).cumsum()).max())
        unit = math.sqrt(max(above + below, 1))
        return Test(
            statistic=statistic,
            distribution="cusum",
            p_value=float(special.kolmogorov(statistic / unit)),
            alternative="greater",
            method="cusum test of linearity",
            _critical=functools.partial(_critical_cusum, unit),
        )

    def resampled_heights(self, at: Floats, runs: int, seed: int) -> Floats:
        """``[run, point]``: the heights of the lines of resampled rows."""
        random, n = np.random.default_rng(seed), self._pairs.n
        drawn, lines = min(n, MOST_DRAWN), []
        for _ in range(runs):
            line = ShiftedMedian(
                self._pairs.high[:, random.integers(0, n, drawn)], self._scale, None
            )
            lines.append((line.intercept, line.slope))
        own = np.array([self.intercept, self.slope])
        scaled = own + (np.array(lines) - own) * math.sqrt(drawn / n)
        with np.errstate(invalid="ignore"):
            heights: Floats = scaled[:, :1] + scaled[:, 1:] * at
        return heights[np.isfinite(heights).all(axis=1)]

    @functools.cached_property
    def _resampled_intercepts(self) -> Floats:
        return self.resampled_heights(np.zeros(1), USUAL_RUNS, 0)

    def _ranks(self, z: float) -> list[int]:
        n = self._pairs.n
        first = round((self.count - z * math.sqrt(n * (n - 1) * (2 * n + 5) / 18)) / 2)
        return [first - 1, self.count - first]

    def _slopes(self, ranks: Sequence[int]) -> list[float]:
        """Ranks count from 0 at the first slope above −1. Beyond the finite ones is infinity."""
        places = [rank + self._below + self._dropped for rank in ranks]
        finite = self._pairs.select(
            p for p, rank in zip(places, ranks, strict=True) if rank >= 0 and p < self._pairs.count
        )
        return [
            finite.get(place, math.inf) if rank >= 0 else -math.inf
            for place, rank in zip(places, ranks, strict=True)
        ]

    def _intercept(self, slope: float) -> float:
        if not math.isfinite(slope):
            return -slope
        return float(np.median(self._misses(slope, 0.0))) / self._scale

    def _misses(self, slope: float, intercept: float) -> Floats:
        """y less the line. What only the rounding of the slope leaves is 0."""
        (x, y), misses = self._pairs.high, self._pairs.heights(slope)[0] - intercept * self._scale
        rounding = 2.0**-50 * (np.abs(y) + np.abs(slope * x) + abs(intercept * self._scale))
        return np.where(
            np.abs(misses) <= rounding + 2.0**-50 * abs(slope * np.median(x)), 0.0, misses
        )


def _critical_cusum(unit: float, alpha: float) -> float:
    return float(unit * special.kolmogi(alpha))
