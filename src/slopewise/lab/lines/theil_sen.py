"""Theil and Sen's line: the median of the slopes between all pairs of rows, with rank intervals."""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Interval
from slopewise.lab.lines.median_slopes import (
    USUAL_LEVEL,
    normal_quantile,
    one_or_two_sided,
    require_finite_slopes,
)
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.ranks.slopes import PairSlopes
from slopewise.spec.dataset import Dataset
from slopewise.typing import Alternative

MAX_ROWS = 5 * 10**7


class MedianLine:
    """The line and its intervals. It keeps the rows, since each level needs slopes of its own."""

    def __init__(self, high: Floats, low: Floats) -> None:
        """The usual limits are found along with the median, which is cheaper than later."""
        self.pairs = PairSlopes(high, low)
        require_finite_slopes(self.pairs.high)
        count = self.pairs.count
        wanted = [
            (count - 1) // 2,
            count // 2,
            *self._ranks(normal_quantile(USUAL_LEVEL, "two-sided")),
        ]
        lower, upper, *_ = self._slopes(wanted)
        self.slope = (lower + upper) / 2
        self._heights = np.sort(self.pairs.heights(self.slope)[0])
        self.intercept = self._height((self.pairs.n - 1) / 2)

    def slope_interval(self, level: float, alternative: Alternative) -> Interval:
        """The slopes that Kendall's test of x against y − slope·x does not reject (Sen, 1968)."""
        ranks = self._ranks(normal_quantile(level, alternative))
        if ranks[0] <= 0:
            # No limits are wider than the extreme slopes, which few rows leave short of the level.
            sides = 2 if alternative == "two-sided" else 1
            level = min(level, 1 - sides * self._chance_of_perfect_order)
        low, high = self._slopes(ranks)
        plain = one_or_two_sided(low, high, level, alternative, "Sen")
        return (
            _spanning(plain, self.unrounded.slope_interval, alternative)
            if self.unrounded
            else plain
        )

    def intercept_interval(self, level: float, alternative: Alternative) -> Interval:
        """Combine the sign test's limits for the median of y − b₁x with those of the slope.

        The intercept's error is that of a median less X̄ times that of the slope, and in large
        samples the two are independent, so their margins add in squares (Zou and Donner, 2008).
        """
        n, z = self.pairs.n, normal_quantile(level, alternative)
        reach = z * math.sqrt(n) / 2
        medians = [self._height((n - 1) / 2 + side * reach) - self.intercept for side in (-1, 1)]
        mean_x = float(self.pairs.high[0].mean())
        tilts = sorted((self.slope - end) * mean_x for end in self._slopes(self._ranks(z)))
        down, up = (math.copysign(margin, z) for margin in map(math.hypot, medians, tilts))
        level = self.slope_interval(level, alternative).level
        plain = one_or_two_sided(
            self.intercept - down, self.intercept + up, level, alternative, "rank"
        )
        return (
            _spanning(plain, self.unrounded.intercept_interval, alternative)
            if self.unrounded
            else plain
        )

    @functools.cached_property
    def unrounded(self) -> "MedianLine | None":
        """The line of y spread evenly over the steps that it was rounded to, if those are coarse.

        Pairs that tie in y all have the slope 0, whatever the true one. Where they are many, they
        pull Sen's limits towards 0 or close them altogether.
        """
        pairs = self.pairs
        if len(pairs.y_ties) in (1, pairs.n):
            return None
        (x, y), same_points = pairs.high, pairs.point_ties
        flat = (int(pairs.y_ties @ pairs.y_ties) - int(same_points @ same_points)) // 2
        lower, upper = ranks = self._ranks(normal_quantile(USUAL_LEVEL, "two-sided"))
        is_closed = np.ptp(self._slopes(ranks)) == 0
        if flat <= (upper - lower) * (0.25 if is_closed else 2):
            return None
        spread = np.diff(np.unique(y)).min() * (np.random.default_rng(0).random(pairs.n) - 0.5)
        return MedianLine(np.array([x, y + spread]), pairs.low)

    def _ranks(self, z: float) -> list[int]:
        count, margin = self.pairs.count, z * math.sqrt(self._variance)
        return [round((count - margin) / 2) - 1, round((count + margin) / 2)]

    def _slopes(self, ranks: Sequence[int]) -> list[float]:
        ranks = [min(max(rank, 0), self.pairs.count - 1) for rank in ranks]
        found = self.pairs.select(ranks)
        return [found[rank] for rank in ranks]

    def _height(self, place: float) -> float:
        """An order statistic of y − b₁x, interpolated."""
        place = min(max(place, 0), self.pairs.n - 1)
        lower, upper = (float(self._heights[whole(place)]) for whole in (math.floor, math.ceil))
        return (1 - place % 1) * lower + place % 1 * upper if lower < upper else lower

    @functools.cached_property
    def _variance(self) -> float:
        """The variance of Kendall's S. Ties in y count too, unless that would make it negative."""
        pairs = self.pairs
        given_x = _spread(np.array([pairs.n])) - _spread(pairs.x_ties)
        given_both = given_x - _spread(pairs.y_ties)
        return (given_both if given_both >= 0 else given_x) / 18

    @property
    def _chance_of_perfect_order(self) -> float:
        arrangements = special.gammaln(self.pairs.x_ties + 1).sum() - math.lgamma(self.pairs.n + 1)
        return math.exp(arrangements)


def all_rows(dataset: Dataset, n: int) -> tuple[Floats, Floats]:
    """The n complete rows, as a high and a low matrix."""
    if n > MAX_ROWS:
        raise SlopewiseError(
            f"Theil-Sen holds every row in memory. There are {n:,}, and the limit is {MAX_ROWS:,}. "
            "Fit a sample of them."
        )
    block = dataset.gathered()
    return block.high, block.low


def _spread(ties: Integers) -> int:
    """Σt(t − 1)(2t + 5), in integers that cannot overflow."""
    return sum(t * (t - 1) * (2 * t + 5) for t in ties[ties > 1].tolist())


def _spanning(
    plain: Interval, other: Callable[[float, Alternative], Interval], alternative: Alternative
) -> Interval:
    low, high = other(plain.level, alternative)
    method = f"{plain.method}, widened for the rounding of y"
    return Interval(min(plain.low, low), max(plain.high, high), plain.level, method)
