"""The summary of rows from which every least-squares result follows, and how two of them merge."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.kernels.runner import helper, kernel

# The columns of `Moments.tallies`.
ROWS, DROPPED, SQUARED_WEIGHTS, LOG_WEIGHTS = range(4)


class Moments(NamedTuple):
    """Counts, means, ranges and centred cross-products of k columns, for one group or many.

    The first axis of every field is the group. Data columns are numbered from 1, because
    number 0 is the constant: the layout is that of X'X once the constant has been swept out.
    """

    sums: Floats
    """Double-double ``[group, part, i, j]``. At (0, 0) is the total weight. For column j, (j, 0)
    is an origin near its values and (0, j) its mean less that origin, so that an offset costs no
    digits. At (i, j), for 0 < i ≤ j, is the weighted sum of products about the means."""

    limits: Floats
    """``[group, 0, j - 1]`` is column j's least value and ``[group, 1, j - 1]`` its greatest."""

    tallies: Floats
    """``[group, ROWS]`` and so on: rows used, rows dropped, Σw² and Σlog w."""

    @staticmethod
    def empty(columns: int, groups: int = 1) -> "Moments":
        return Moments(
            np.zeros((groups, 2, columns + 1, columns + 1)),
            np.zeros((groups, 2, columns)),
            np.zeros((groups, 4)),
        )

    @property
    def n(self) -> Floats:
        return self.tallies[:, ROWS]

    @property
    def n_dropped(self) -> Floats:
        return self.tallies[:, DROPPED]

    @property
    def total_weight(self) -> Floats:
        return self.sums[:, 0, 0, 0]

    @property
    def variance_divisor(self) -> Floats:
        """n − 1, or its weighted form Σw − Σw²/Σw, as in R's ``cov.wt``."""
        return self.total_weight - self.tallies[:, SQUARED_WEIGHTS] / self.total_weight

    def mean(self, j: int) -> Floats:
        origin, offset = self.sums[:, :, j, 0], self.sums[:, :, 0, j]
        return (origin[:, 0] + offset[:, 0]) + (origin[:, 1] + offset[:, 1])

    def product(self, i: int, j: int) -> Floats:
        """Σw(a − ā)(b − b̄) of columns i and j. It is exactly 0 where either is constant."""
        return self.sums[:, 0, min(i, j), max(i, j)]

    def select(self, columns: Sequence[int]) -> "Moments":
        """The Moments of some of the columns, given in increasing order."""
        kept = np.array([0, *columns])
        sums = self.sums.take(kept, axis=2).take(kept, axis=3)
        return Moments(sums, self.limits.take(kept[1:] - 1, axis=2), self.tallies)

    def take(self, groups: slice | Integers) -> "Moments":
        return Moments(self.sums[groups], self.limits[groups], self.tallies[groups])

    def regroup(self, targets: Integers, groups: int) -> "Moments":
        """New groups, of which ``targets[g]`` takes in group g."""
        total = Moments.empty(self.limits.shape[2], groups)
        total.take_in(self, targets)
        return total

    def take_in(self, part: "Moments", targets: Integers) -> None:
        """Add each group g of ``part`` to group ``targets[g]``, in place."""
        _merge_groups(self, targets, part)

    def merge(self, other: "Moments") -> "Moments":
        """The Moments of both sets of rows together, group by group."""
        merged = Moments(self.sums.copy(), self.limits.copy(), self.tallies.copy())
        merged.take_in(other, np.arange(len(self.sums)))
        return merged


@kernel(lambda total, targets, part: 10 * part.sums.size)
def _merge_groups(total: Moments, targets: Integers, part: Moments) -> None:
    for group in range(len(targets)):
        absorb(total, targets[group], part, group)


@helper
def absorb(total: Moments, g: int, part: Moments, h: int) -> None:
    """Add group h of ``part`` to group g of ``total`` (Chan, Golub and LeVeque, 1979)."""
    sums, extra, size = total.sums, part.sums, total.sums.shape[2]
    was_empty = total.tallies[g, ROWS] == 0
    for tally in range(total.tallies.shape[1]):
        total.tallies[g, tally] += part.tallies[h, tally]
    if part.tallies[h, ROWS] == 0:
        return
    for j in range(size - 1):
        least, greatest = part.limits[h, 0, j], part.limits[h, 1, j]
        if was_empty or least < total.limits[g, 0, j]:
            total.limits[g, 0, j] = least
        if was_empty or greatest > total.limits[g, 1, j]:
            total.limits[g, 1, j] = greatest
    if was_empty:
        for i in range(size):
            for j in range(size):
                dd.put(sums, g, i, j, dd.get(extra, h, i, j))
        return

    weight = dd.add(dd.get(sums, g, 0, 0), dd.get(extra, h, 0, 0))
    share = dd.divide(dd.get(extra, h, 0, 0), weight)
    harmonic = dd.multiply(dd.get(sums, g, 0, 0), share)
    dd.put(sums, g, 0, 0, weight)
    for i in range(1, size):
        gap = _gap(sums, g, extra, h, i)
        pull = dd.multiply(harmonic, gap)
        for j in range(i, size):
            within = dd.add(dd.get(sums, g, i, j), dd.get(extra, h, i, j))
            between = dd.multiply(pull, _gap(sums, g, extra, h, j))
            dd.put(sums, g, i, j, dd.add(within, between))
        dd.put(sums, g, 0, i, dd.add(dd.get(sums, g, 0, i), dd.multiply(share, gap)))


@helper
def _gap(left: Floats, g: int, right: Floats, h: int, j: int) -> dd.Pair:
    """How far the mean of column j on the right lies above that on the left."""
    origins = dd.subtract(dd.get(right, h, j, 0), dd.get(left, g, j, 0))
    return dd.add(origins, dd.subtract(dd.get(right, h, 0, j), dd.get(left, g, 0, j)))


@helper
def centre(sums: Floats, g: int) -> None:
    """Turn group g's sums and products about the origins into means and centred products."""
    size = sums.shape[2]
    for i in range(1, size):
        mean = dd.divide(dd.get(sums, g, 0, i), dd.get(sums, g, 0, 0))
        for j in range(i, size):
            correction = dd.multiply(mean, dd.get(sums, g, 0, j))
            dd.put(sums, g, i, j, dd.subtract(dd.get(sums, g, i, j), correction))
        dd.put(sums, g, 0, i, mean)
