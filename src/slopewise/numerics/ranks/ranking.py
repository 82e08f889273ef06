"""Order and rank values exactly, in their own type: no 64-bit integer is rounded to a double."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slopewise.numerics.arrays import Booleans, Integers
from slopewise.numerics.groups.codes import Codebook

# Below this many values, NumPy's argsort is as quick as anything.
_MANY = 2**14
_SAMPLE = 4096


class Ranking(NamedTuple):
    """Where each value stands among the distinct values."""

    codes: Integers
    """For each value, how many distinct values are smaller."""

    counts: Integers
    """How often each distinct value occurs, from the smallest up."""

    @property
    def has_ties(self) -> bool:
        return len(self.counts) < len(self.codes)

    def take(self, rows: Booleans) -> "Ranking":
        """The ranking of some of the values among themselves, without sorting again."""
        codes = self.codes[rows]
        counts = np.bincount(codes, minlength=len(self.counts))
        present = counts > 0
        return Ranking((present.cumsum() - 1)[codes], counts[present])


def ranking(values: NDArray[Any]) -> Ranking:
    """Rank booleans, integers or floats, none of which is NaN.

    >>> ranking(np.array([2.5, -1.0, 2.5, 7.0]))
    Ranking(codes=array([1, 0, 1, 2]), counts=array([1, 2, 1]))
    """
    if _has_keys(values) and _are_few(values):
        return _ranking_of_few(values)
    order, is_new = _sort(values)
    codes = np.empty(len(values), np.int64)
    if is_new.all():
        codes[order] = np.arange(len(values))
        return Ranking(codes, np.ones(len(values), np.int64))
    in_order = is_new.cumsum() - 1
    codes[order] = in_order
    return Ranking(codes, np.bincount(in_order))


def scores(counts: Integers) -> Integers:
    """For each distinct value, how many values lie below it less how many lie above.

    That is twice its average rank less n + 1: a rank about its mean, kept a whole number.

    >>> scores(np.array([1, 2, 1]))
    array([-3,  0,  3])
    """
    below = counts.cumsum()
    total = below[-1]
    below *= 2
    below -= counts
    below -= total
    return below


def pairs_apart(counts: Integers) -> int:
    """The pairs of rows that lie in different groups of these sizes."""
    return (int(counts.sum()) ** 2 - int(counts @ counts)) // 2


def stable_order(values: NDArray[Any]) -> Integers:
    """``np.argsort(values, kind="stable")`` of values without NaN, several times as fast."""
    return _sort(values)[0] if _has_keys(values) else values.argsort(kind="stable")


def _has_keys(values: NDArray[Any]) -> bool:
    return len(values) >= _MANY and values.itemsize <= 8


def _keys(values: NDArray[Any]) -> Integers:
    """64-bit integers that sort and tie as the values do."""
    if values.dtype.kind == "f":
        # The sum turns -0 into 0.
        bits: Integers = np.add(values, 0.0, dtype=np.float64).view(np.int64)
        flips = bits >> 63
        flips &= 2**63 - 1
        bits ^= flips
        return bits
    if values.dtype.kind == "u" and values.itemsize == 8:
        return values.astype(np.int64) ^ -(2**63)
    return values.astype(np.int64, copy=False)


def _sort(values: NDArray[Any]) -> tuple[Integers, Booleans]:
    """The rows in order, and whether each holds another value than the one before it."""
    is_new = np.ones(len(values), np.bool_)
    if not _has_keys(values):
        order = values.argsort()
        in_order = values[order]
        is_new[1:] = in_order[1:] != in_order[:-1]
        return order, is_new

    order, alike = _sort_by_leading_bits(_keys(values))
    unsettled = np.flatnonzero(np.append(alike, False) | np.append(False, alike))
    rows = order[unsettled]
    close = values[rows]
    settled = close.argsort(kind="stable")
    order[unsettled], close = rows[settled], close[settled]
    is_new[unsettled[1:]] = close[1:] != close[:-1]
    return order, is_new


def _sort_by_leading_bits(keys: Integers) -> tuple[Integers, Booleans]:
    """The rows in rough order, and whether each is too like the next to be sure of.

    NumPy sorts numbers three times as fast as it sorts their positions, so each key gives up its
    last bits to carry its row through the sort.
    """
    row_bits, least = len(keys).bit_length(), int(keys.min())
    lost_bits = max((int(keys.max()) - least).bit_length() + row_bits - 62, 0)
    packed = keys >> lost_bits
    packed -= least >> lost_bits
    packed <<= row_bits
    order = np.arange(len(keys))
    packed |= order
    packed.sort()
    np.bitwise_and(packed, 2**row_bits - 1, out=order)
    packed -= order
    return order, packed[1:] == packed[:-1]


def _are_few(values: NDArray[Any]) -> bool:
    """Whether most values are likely to be repeats, judged by those that a sample sees once."""
    sample = values[:: len(values) // min(len(values) // 16, _SAMPLE)]
    counts = np.unique(sample, return_counts=True)[1]
    return bool(4 * np.count_nonzero(counts == 1) < len(sample))


def _ranking_of_few(values: NDArray[Any]) -> Ranking:
    """Rank by hashing, so that only the distinct values are sorted."""
    # A double's own bits serve as its key: 0 and -0 are found apart, and then ranked alike.
    keys = values.view(np.int64) if values.dtype == np.float64 else _keys(values)
    found, firsts = Codebook().encode(keys)
    codes = ranking(values[firsts]).codes.take(found)
    return Ranking(codes, np.bincount(codes))
