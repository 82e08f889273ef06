"""Sums for every pair of columns over the rows that both have.

These are in plain doubles, about an origin among each column's values, so an offset costs no
digits. ``Pairwise.centred`` says for which pairs that precision is not enough.
"""

from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Booleans, Floats, Integers
from slopewise.numerics.exact.gaps import close_gaps

# Centring may cancel all but this share of a sum of squares: under three digits of sixteen.
_LEAST_KEPT = 2.0**-8
# Sums of squares within these limits are far from underflow and overflow.
_SMALLEST, _LARGEST = 1e-200, 1e200
_SAMPLE = 16


class Pairwise(NamedTuple):
    """Entry [i, j] is about column i, less its origin, on the rows that also have column j.

    Where no value is missing, a matrix that does not vary with j has one column.
    """

    origins: Floats
    """NaN for a column that has no value yet."""

    counts: Floats
    sums: Floats
    squares: Floats
    products: Floats

    bulk: Floats
    """All the squares that went into ``squares``, whose rounding errors are relative to this."""

    def merge(self, other: "Pairwise") -> "Pairwise":
        origins = np.where(np.isnan(self.origins), other.origins, self.origins)
        with np.errstate(all="ignore"):
            shift = np.nan_to_num(other.origins - origins)[:, None]
            sums = other.sums + other.counts * shift
            products = self.products + other.products
            products += shift * sums.T
            products += other.sums * shift.T
            return Pairwise(
                origins,
                self.counts + other.counts,
                self.sums + sums,
                self.squares + other.squares + shift * (other.sums + sums),
                products,
                self.bulk + other.bulk + other.counts * shift**2,
            )

    def centred(self, i: Integers, j: Integers) -> tuple[Floats, Floats, Booleans]:
        """For the pairs (i, j): n, Pearson's r, and whether cancellation puts that r in doubt."""
        with np.errstate(all="ignore"):
            means = self.sums / self.counts
            squares = self.squares - means * self.sums
            roots = np.sqrt(squares)
            lost = (squares < _LEAST_KEPT * self.bulk) | ~(self.bulk < _LARGEST)
            r = (self.products - means * self.sums.T) / (roots * roots.T)
        return np.broadcast_to(self.counts, r.shape)[i, j], r[i, j], (lost | lost.T)[i, j]


def pairwise_of(high: Floats, low: Floats) -> Pairwise:
    """The sums of ``high + low``, whose rows are the data's columns. ``high`` is overwritten."""
    origins = _origins(high)
    with np.errstate(all="ignore"):
        high -= origins[:, None]
        if low.size:
            high += low
        sums = high.sum(axis=1, keepdims=True)
        by_pair = close_gaps(high) if np.isnan(sums).any() else None
        products = high @ high.T
    squares = products.diagonal()[:, None]
    counts, sums, own, bulk = by_pair or (
        np.full((1, 1), high.shape[1] + 0.0),
        sums,
        squares,
        squares.copy(),
    )
    bulk[[j for j in np.flatnonzero(squares < _SMALLEST) if high[j].any()]] = np.inf  # underflow
    return Pairwise(origins, counts, sums, own, products, bulk)


def _origins(high: Floats) -> Floats:
    """A value of each column, near its middle. A constant column thus becomes exactly 0."""
    columns, rows = high.shape
    if rows == 0:
        return np.full(columns, np.nan)
    sample = np.sort(high[:, :: max(rows // _SAMPLE, 1)])  # NaN comes last
    origins: Floats = sample[np.arange(columns), (~np.isnan(sample)).sum(axis=1) // 2]
    for j in np.flatnonzero(np.isnan(origins)):
        origins[j] = np.fmax.reduce(high[j])
    return origins
