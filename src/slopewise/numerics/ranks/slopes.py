"""Order statistics of the slopes between all pairs of points, in O(n log n) expected time.

Sort the points by y − t·x. As t rises past the slope of a pair, the two change places, so the
slopes between two values of t are the inversions between two orders. Those can be counted, sampled
or listed without looking at any other pair. A sample shows where to cut next, and a few cuts leave
few enough slopes to list (Matoušek, 1991; Dillencourt, Mount and Netanyahu, 1992).
"""

import functools
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import NO_MATRIX, Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.kernels.runner import helper, kernel
from slopewise.numerics.ranks.inversions import inversions
from slopewise.numerics.ranks.ranking import Ranking, pairs_apart, ranking, stable_order

# A slope computed in doubles is within this of the true one, relatively.
_ROUNDING = 2.0**-51
_LISTED_PER_POINT = 8
_LEAST_SAMPLE = 1024
# Standard deviations by which a cut is put to the side of where a sample places a rank.
_MARGIN = 3.0


class Cut(NamedTuple):
    """A value of t, each point's place in the order there, and the number of slopes below it."""

    slope: float
    places: Integers
    below: int


class PairSlopes:
    """The slopes of all pairs with different x. Row 0 of ``high + low`` is x, and row 1 is y."""

    def __init__(self, high: Floats, low: Floats) -> None:
        x, y = (_ranking(high[j], low[j] if low.size else None) for j in range(2))
        self.x_ties, self.y_ties = x.counts, y.counts
        self.n = n = len(x.codes)
        self.count = pairs_apart(x.counts)
        order = stable_order(x.codes * len(y.counts) + y.codes)
        self.high = high.take(order, axis=1)
        self.low = low.take(order, axis=1) if low.size else NO_MATRIX
        self._known: dict[int, float] = {}
        self._ends = (
            Cut(-math.inf, np.arange(n), 0),
            Cut(math.inf, _inverse(stable_order(-x.codes[order])), self.count),
        )

    def select(self, ranks: Iterable[int]) -> dict[int, float]:
        """The slope of each rank, from 0. Chance affects only how long that takes."""
        wanted = set(ranks)
        if unknown := sorted(wanted - self._known.keys()):
            self._known |= self._between(*self._ends, unknown, np.random.default_rng(0))
        return {rank: self._known[rank] for rank in wanted}

    def count_at(self, slope: float) -> tuple[int, int]:
        """How many slopes are below this one, which is not positive, and how many equal it."""
        level = _ranking(*self.heights(slope)).counts
        return self._cut(slope).below, pairs_apart(self.point_ties) - pairs_apart(level)

    @functools.cached_property
    def point_ties(self) -> Integers:
        """How often each distinct point occurs."""
        is_new = (np.diff(self.high) != 0).any(axis=0)
        return np.diff(np.flatnonzero(np.append(True, is_new)), append=self.n)

    def heights(self, slope: float) -> Floats:
        """y − slope·x of each point, as a high and a low row."""
        heights = np.empty((2, self.n))
        _heights(self.high, self.low, slope, heights)
        return heights

    def _between(
        self, start: Cut, stop: Cut, ranks: Sequence[int], random: np.random.Generator
    ) -> dict[int, float]:
        count, size = stop.below - start.below, max(self.n, _LEAST_SAMPLE)
        if count <= _LISTED_PER_POINT * size:
            slopes = self._slopes(start, stop, np.arange(count))
            places = [min(rank - start.below, len(slopes) - 1) for rank in ranks]
            return dict(zip(ranks, slopes[places].tolist(), strict=True))

        # One pair from each of `size` equal stretches of them.
        picks = (np.arange(size) + random.random(size)) * (count / size)
        sample = self._slopes(start, stop, picks.astype(np.int64))
        places = [(rank - start.below) * len(sample) // count for rank in ranks]
        values = [t for t in _where_to_cut(sample, places) if start.slope < t < stop.slope]
        if not values or _are_alike(start.slope, stop.slope):
            return dict(zip(ranks, sample[places].tolist(), strict=True))
        found: dict[int, float] = {}
        for left, right in pairwise([start, *map(self._cut, values), stop]):
            if inside := [rank for rank in ranks if left.below <= rank < right.below]:
                found |= self._between(left, right, inside, random)
        return found

    def _cut(self, slope: float) -> Cut:
        high, low = self.heights(slope)
        ranked = _ranking(high, low)
        if ranked.has_ties:
            # They fall as at the nearer end, which is right even if slope·x is too small to show.
            ranked = ranking(ranked.codes * self.n + self._ends[slope > 0].places)
        return Cut(slope, ranked.codes, int(inversions(ranked.codes, self.n).sum()))

    def _slopes(self, start: Cut, stop: Cut, picks: Integers) -> Floats:
        """The slopes between two cuts whose numbers, in some fixed order, are ``picks``; sorted."""
        order = _inverse(start.places)
        high = self.high.take(order, axis=1)
        low = self.low.take(order, axis=1) if self.low.size else self.low
        points, slopes = _inverse(stop.places[order]), np.empty(len(picks))
        slopes = slopes[: _inverted_slopes(points, high, low, picks, slopes)]
        slopes.sort()
        return slopes


def _where_to_cut(sample: Floats, places: Sequence[int]) -> list[float]:
    """Values that very likely enclose each place closely, and that isolate any repeated slope."""
    reach, last = math.ceil(_MARGIN / 2 * math.sqrt(len(sample))), len(sample) - 1
    pivots = [(places[0] - reach, -1), (places[-1] + reach, 1)]
    for place, following in pairwise(places):
        if following - place > 4 * reach:
            pivots += [(place + reach, 1), (following - reach, -1)]
    values = set()
    for place, side in pivots:
        place = min(max(place, 0), last)
        slope = sample.item(place)
        values.add(_beside(slope, side))
        if _are_alike(slope, sample.item(place - side * (reach // 2))):
            values.add(_beside(slope, -side))
    return sorted(values)


def _beside(slope: float, side: int) -> float:
    return slope + side * max(abs(slope) * _ROUNDING, math.ulp(0))


def _are_alike(a: float, b: float) -> bool:
    return abs(a - b) <= 4 * max(min(abs(a), abs(b)) * _ROUNDING, math.ulp(0)) < math.inf


def _ranking(high: Floats, low: Floats | None) -> Ranking:
    coarse = ranking(high)
    if low is None or not coarse.has_ties:
        return coarse
    return ranking(coarse.codes * len(high) + ranking(low).codes)


def _inverse(permutation: Integers) -> Integers:
    inverse = np.empty_like(permutation)
    inverse[permutation] = np.arange(len(permutation))
    return inverse


@kernel(lambda high, *_: 3 * high.size)
def _heights(high: Floats, low: Floats, slope: float, heights: Floats) -> None:
    for row in range(high.shape[1]):
        x = (high[0, row], low[0, row] if low.size else 0.0)
        y = (high[1, row], low[1, row] if low.size else 0.0)
        heights[0, row], heights[1, row] = dd.subtract(y, dd.multiply(x, (slope, 0.0)))


@kernel(lambda points, high, low, picks, _: len(points) * len(points).bit_length() + 2 * len(picks))
def _inverted_slopes(
    points: Integers, high: Floats, low: Floats, picks: Integers, slopes: Floats
) -> int:
    """Merge-sort ``points``, numbering the inversions as they are undone. Count those picked.

    A point taken from the right half passes all that remain in the left.
    """
    n, merged = len(points), np.empty_like(points)
    width, passed, found = 1, 0, 0
    while width < n and found < len(picks):
        for start in range(0, n, 2 * width):
            middle, stop = min(start + width, n), min(start + 2 * width, n)
            left, right, out = start, middle, start
            while left < middle and right < stop:
                a, b = points[left], points[right]
                passes = int(b < a)
                before, passed = passed, passed + passes * (middle - left)
                while found < len(picks) and picks[found] < passed:
                    slopes[found] = _slope(high, low, points[left + picks[found] - before], b)
                    found += 1
                merged[out] = min(a, b)
                left, right, out = left + 1 - passes, right + passes, out + 1
            rest = left if left < middle else right
            for offset in range(stop - out):
                merged[out + offset] = points[rest + offset]
        points, merged, width = merged, points, 2 * width
    return found


@helper
def _slope(high: Floats, low: Floats, i: int, j: int) -> float:
    run, rise = high[0, i] - high[0, j], high[1, i] - high[1, j]
    if low.size:
        run, rise = run + (low[0, i] - low[0, j]), rise + (low[1, i] - low[1, j])
    slope: float = rise / run + 0.0
    return slope
