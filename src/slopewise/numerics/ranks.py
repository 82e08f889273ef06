"""Order and rank values exactly, in their own type: no 64-bit integer is rounded to a double."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slopewise.numerics.arrays import Booleans, Integers
from slopewise.numerics.runner import kernel

# Below this many values, NumPy's argsort is as quick as anything.
_MANY = 2**14

_SLOT_BITS = 15
_FEW_DISTINCT = 2**_SLOT_BITS // 4
_LONGEST_PROBE = 64
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64  # Fibonacci hashing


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
    if (few := _ranking_of_few(values)) is not None:
        return few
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


def stable_order(values: NDArray[Any]) -> Integers:
    """``np.argsort(values, kind="stable")`` of values without NaN, several times as fast."""
    return _sort(values)[0] if _has_keys(values) else values.argsort(kind="stable")


def _has_keys(values: NDArray[Any]) -> bool:
    return len(values) >= _MANY and values.itemsize <= 8


def _keys(values: NDArray[Any]) -> Integers:
    """64-bit integers that sort and tie as the values do."""
    if values.dtype.kind == "f":
        bits: Integers = np.add(values, 0.0, dtype=np.float64).view(
            np.int64
        )  # the sum turns -0 into 0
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


def _ranking_of_few(values: NDArray[Any]) -> Ranking | None:
    """Rank by hashing, which needs only the distinct values sorted. None if they are many."""
    if not _has_keys(values):
        return None
    plain = values.astype(np.float64 if values.dtype.kind == "f" else values.dtype, copy=False)
    bits = plain.view(np.int64) if plain.itemsize == 8 else plain.astype(np.int64)
    slots = np.empty(len(values), np.int64)
    first_rows, counts = np.zeros((2, 2**_SLOT_BITS), np.int64)
    if not _hash(bits, slots, first_rows, counts):
        return None
    used = np.flatnonzero(counts)
    distinct = ranking(values[first_rows[used]])  # 0 and -0 have two slots and one rank
    codes = np.zeros(len(counts), np.int64)
    codes[used] = distinct.codes
    totals = np.bincount(distinct.codes, counts[used]).astype(np.int64)
    return Ranking(codes.take(slots, out=slots, mode="clip"), totals)


@kernel(lambda bits, *_: len(bits))
def _hash(bits: Integers, slots: Integers, first_rows: Integers, counts: Integers) -> bool:
    held, distinct, mask = np.zeros(len(counts), np.int64), 0, len(counts) - 1
    for row in range(len(bits)):
        key, probes = bits[row], 0
        slot = (((key ^ (key >> 32)) * _GOLDEN) >> (64 - _SLOT_BITS)) & mask
        while held[slot] != key and counts[slot] > 0:
            slot, probes = (slot + 1) & mask, probes + 1
        if counts[slot] == 0:
            held[slot], first_rows[slot] = key, row
            distinct += 1
            if distinct > _FEW_DISTINCT or probes > _LONGEST_PROBE:
                return False
        counts[slot] += 1
        slots[row] = slot
    return True
