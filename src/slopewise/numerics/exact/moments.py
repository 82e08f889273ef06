"""The summary of rows from which every least-squares result follows, and how two of them merge."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.kernels.primitives import choose, cost_of_each, each, one_at_a_time
from slopewise.numerics.kernels.runner import helper, kernel, uncompiled

# The columns of `Moments.tallies`.
ROWS, DROPPED, SQUARED_WEIGHTS, LOG_WEIGHTS = range(4)


class Moments(NamedTuple):
    """Counts, means, ranges and centred cross-products of k columns, for one group or many.

    The first axis of the three main fields is the group. Data columns are numbered from 1, because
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

    precision: Floats
    """``[j - 1]`` is the relative error that storing column j's values may have caused."""

    @staticmethod
    def empty(columns: int, groups: int = 1) -> "Moments":
        return Moments(
            np.zeros((groups, 2, columns + 1, columns + 1)),
            np.zeros((groups, 2, columns)),
            np.zeros((groups, 4)),
            np.zeros(columns),
        )

    @staticmethod
    def of_figures(n: int, means: Sequence[Fraction], products: Sequence[Fraction]) -> "Moments":
        """From the means of x and y, and SS_X, SCP_XY and SS_Y. The limits are unknown: NaN."""
        moments = Moments.empty(2)
        moments.tallies[0, [ROWS, SQUARED_WEIGHTS]] = n
        moments.limits[:] = np.nan
        places = (0, 0), (1, 0), (2, 0), (1, 1), (1, 2), (2, 2)
        for (i, j), figure in zip(places, (Fraction(n), *means, *products), strict=True):
            dd.put(moments.sums, 0, i, j, dd.from_fraction(figure))
        return moments

    @property
    def columns(self) -> int:
        return len(self.precision)

    @property
    def groups(self) -> int:
        return len(self.sums)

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
    def log_weights(self) -> Floats:
        """Σlog w."""
        return self.tallies[:, LOG_WEIGHTS]

    @property
    def least(self) -> Floats:
        """``[group, j - 1]`` is column j's least value."""
        return self.limits[:, 0]

    @property
    def greatest(self) -> Floats:
        return self.limits[:, 1]

    # Where the columns are a predictor and a response, these are the textbook's figures.

    @property
    def mean_x(self) -> Floats:
        return self.mean(1)

    @property
    def mean_y(self) -> Floats:
        return self.mean(self.columns)

    @property
    def ss_x(self) -> Floats:
        return self.product(1, 1)

    @property
    def ss_y(self) -> Floats:
        return self.product(self.columns, self.columns)

    @property
    def scp_xy(self) -> Floats:
        return self.product(1, self.columns)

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

    def mean_in_parts(self, j: int) -> dd.Pair:
        """The first group's mean of column j, in a high and a low part."""
        return dd.add(dd.get(self.sums, 0, j, 0), dd.get(self.sums, 0, 0, j))

    def exact_mean(self, j: int) -> Fraction:
        """The same mean with all the digits that are held, however large its origin."""
        return self.exact_product(0, j) + dd.to_fraction(dd.get(self.sums, 0, j, 0))

    def exact_product(self, i: int, j: int) -> Fraction:
        """The first group's ``product``, with all the digits that are held."""
        return dd.to_fraction(dd.get(self.sums, 0, min(i, j), max(i, j)))

    def agrees_with(self, other: "Moments") -> bool:
        """Whether two single groups could be the same rows, summed in any order."""
        products = self.sums[0, 0]
        spread = np.sqrt(np.diagonal(products))[1:]
        change = np.abs(other.sums[0, 0] - products)[1:, 1:]
        return bool(
            np.array_equal(self.n, other.n)
            and np.array_equal(self.limits, other.limits)
            and (change <= 2.0**-50 * np.outer(spread, spread)).all()
        )

    def count_dropped(self, rows: int) -> None:
        """Say how many rows of the first group were left out of the sums."""
        self.tallies[0, DROPPED] = rows

    def count_unsummed(self, dropped: Integers, impossible: Integers) -> None:
        """The same for each group. One that has an impossible row gets a total weight of NaN."""
        self.tallies[:, DROPPED] = dropped
        self.tallies[:, ROWS] += impossible
        self.sums[impossible > 0, 0, 0, 0] = np.nan

    def isolate(self, groups: Integers, columns: Integers) -> None:
        """Make one column of each of these groups unrelated to all others, so as to drop out."""
        self.sums[groups, :, columns] = self.sums[groups, :, :, columns] = 0.0
        self.sums[groups, 0, columns, columns] = 1.0

    def with_precision(self, precision: float | Sequence[float] | Floats) -> "Moments":
        return self._replace(precision=np.full(self.columns, precision))

    def within(self) -> "Moments":
        """All the groups as one, with their means at 0 and their products about their own means."""
        sums = self.sums.copy()
        sums[:, :, 0, 1:] = sums[:, :, 1:, 0] = 0.0
        return self._replace(sums=sums).pooled()

    def moved_to(self, other: "Moments") -> "Moments":
        """These products, about the means of the other."""
        sums = other.sums.copy()
        sums[:, :, 1:, 1:] = self.sums[:, :, 1:, 1:]
        return self._replace(sums=sums)

    def pooled(self) -> "Moments":
        """All the groups as one."""
        if self.groups < 2:
            return self.regroup(np.zeros(self.groups, np.int64), 1)
        total, count = self.take(np.arange((self.groups + 1) // 2)), self.groups
        later = self  # Halves are merged, so that each round's groups can be side by side.
        while count > 1:
            half, count = count // 2, (count + 1) // 2
            total.take_in(later.take(slice(count, count + half)), np.arange(half))
            later = total
        return total.take(np.arange(1))._replace(precision=self.precision.copy())

    def select(self, columns: Sequence[int]) -> "Moments":
        """The Moments of some of the columns, given in increasing order."""
        kept = np.array([0, *columns])
        sums = self.sums.take(kept, axis=2).take(kept, axis=3)
        places = kept[1:] - 1
        return Moments(sums, self.limits.take(places, axis=2), self.tallies, self.precision[places])

    def selections(self, columns: Integers) -> "Moments":
        """The first group's ``select`` of each row of ``columns``, as a group each."""
        kept = np.pad(columns, ((0, 0), (1, 0)))
        sums = self.sums[0][:, kept[:, :, None], kept[:, None]].swapaxes(0, 1)
        limits = self.limits[0][:, columns - 1].swapaxes(0, 1)
        tallies, precision = self.tallies[:1].repeat(len(kept), 0), self.precision[columns - 1]
        return Moments(sums.copy(), limits.copy(), tallies, precision.max(axis=0))

    def take(self, groups: slice | Integers) -> "Moments":
        return Moments(self.sums[groups], self.limits[groups], self.tallies[groups], self.precision)

    def abreast(self, groups: Integers) -> "Moments":
        """A copy of these groups as one, whose every figure has them side by side."""
        fields = (np.moveaxis(field[groups], 0, -1)[None].copy() for field in self[:3])
        return Moments._make([*fields, self.precision])

    def put(self, groups: Integers, abreast: "Moments") -> None:
        """The reverse of that."""
        for field, values in zip(self[:3], abreast, strict=False):
            field[groups] = np.moveaxis(values[0], -1, 0)

    def regroup(self, targets: Integers, groups: int) -> "Moments":
        """New groups, of which ``targets[g]`` takes in group g."""
        total = Moments.empty(self.columns, groups)
        total.take_in(self, targets)
        return total

    def take_in(self, part: "Moments", targets: Integers) -> None:
        """Add each group g of ``part`` to group ``targets[g]``, in place."""
        if (
            len(targets) > 1
            and not _merge_groups.is_worth_compiling(100 * part.columns**2 + part.sums.size / 20)
            and np.bincount(targets).max() == 1
        ):
            _merge_abreast(self, targets, part)
        else:
            _merge_groups(self, targets, part)
        # A column of whole numbers may turn to decimals in a later batch.
        np.maximum(self.precision, part.precision, out=self.precision)

    def merge(self, other: "Moments") -> "Moments":
        """The Moments of both sets of rows together, group by group."""
        merged = Moments(*(field.copy() for field in self))
        merged.take_in(other, np.arange(self.groups))
        return merged


@kernel(
    lambda total, targets, part: 300 * part.limits.size * cost_of_each(part.columns), compiling=1.5
)
def _merge_groups(total: Moments, targets: Integers, part: Moments) -> None:
    for group in range(len(targets)):
        absorb(total, targets[group], part, group)


def _merge_abreast(total: Moments, targets: Integers, part: Moments) -> None:
    """What ``absorb`` does, for groups that each have a target of their own."""
    was_empty, has_rows = total.n[targets] == 0, part.n > 0
    total.tallies[targets] += part.tallies
    new, both = np.flatnonzero(has_rows & was_empty), np.flatnonzero(has_rows & ~was_empty)
    total.sums[targets[new]], total.limits[targets[new]] = part.sums[new], part.limits[new]
    if both.size:
        merged = total.abreast(targets[both])
        with uncompiled():
            _combine(merged, 0, part.abreast(both), 0)
        total.put(targets[both], merged)


@helper
def absorb(total: Moments, g: int, part: Moments, h: int) -> None:
    """Add group h of ``part`` to group g of ``total`` (Chan, Golub and LeVeque, 1979)."""
    sums, extra, size = total.sums, part.sums, total.sums.shape[2]
    was_empty = total.tallies[g, ROWS] == 0
    for tally in range(total.tallies.shape[1]):
        total.tallies[g, tally] += part.tallies[h, tally]
    if part.tallies[h, ROWS] == 0:
        return
    if not was_empty:
        _combine(total, g, part, h)
        return
    for j in range(size - 1):
        total.limits[g, 0, j], total.limits[g, 1, j] = part.limits[h, 0, j], part.limits[h, 1, j]
    for i in range(size):
        for j in each(0, size):
            dd.put(sums, g, i, j, dd.get(extra, h, i, j))
            one_at_a_time()


@helper
def _combine(total: Moments, g: int, part: Moments, h: int) -> None:
    """The limits and the sums of two groups that both have rows."""
    sums, extra, size, limits = total.sums, part.sums, total.sums.shape[2], total.limits
    for j in range(size - 1):
        least, greatest = part.limits[h, 0, j], part.limits[h, 1, j]
        limits[g, 0, j] = choose(least < limits[g, 0, j], least, limits[g, 0, j])
        limits[g, 1, j] = choose(greatest > limits[g, 1, j], greatest, limits[g, 1, j])
    weight = dd.add(dd.get(sums, g, 0, 0), dd.get(extra, h, 0, 0))
    share = dd.divide(dd.get(extra, h, 0, 0), weight)
    harmonic = dd.multiply(dd.get(sums, g, 0, 0), share)
    dd.put(sums, g, 0, 0, weight)
    for i in range(1, size):
        gap = _gap(sums, g, extra, h, i)
        pull = dd.multiply(harmonic, gap)
        for j in each(i, size):
            within = dd.add(dd.get(sums, g, i, j), dd.get(extra, h, i, j))
            between = dd.multiply(pull, _gap(sums, g, extra, h, j))
            dd.put(sums, g, i, j, dd.add(within, between))
            one_at_a_time()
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
        for j in each(i, size):
            correction = dd.multiply(mean, dd.get(sums, g, 0, j))
            dd.put(sums, g, i, j, dd.subtract(dd.get(sums, g, i, j), correction))
            one_at_a_time()
        dd.put(sums, g, 0, i, mean)
