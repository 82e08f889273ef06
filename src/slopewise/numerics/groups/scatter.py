"""The Moments of two columns in each of many groups, from rows in any order."""

import math

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.limits import is_impossible, is_usable
from slopewise.numerics.exact.moments import DROPPED, ROWS, SQUARED_WEIGHTS, Moments, absorb, centre
from slopewise.numerics.groups.codes import Codes
from slopewise.numerics.kernels.primitives import prefetch
from slopewise.numerics.kernels.runner import helper, kernel

# A group's running record. What plain rows touch comes first, to share two cache lines.
# The sums are double-double pairs, of the values less an origin: those of one of its rows.
_N, _X0, _Y0, _LEAST, _GREATEST, _X, _Y, _XX, _XY, _YY = 0, 1, 2, 3, 4, 5, 7, 9, 11, 13
_Y_SIZE, _W, _X0_LOW, _Y0_LOW, _WW, _DROPPED, _IMPOSSIBLE = 15, 16, 18, 19, 20, 21, 22
_W0 = 23  # the weight of the row whose values are the origin
_RECORD = 24
_PIECE = 4096
_AHEAD = 12
_LINE = 8  # doubles in a cache line


class GroupSums:
    """Running sums for a shard of the groups: those whose last ``bits`` bits are ``shard``.

    Shards can run at once, and each group still sees its rows in order however many there are.
    """

    def __init__(self, shard: int = 0, bits: int = 0) -> None:
        self._shard, self._bits = shard, bits
        self._records = np.zeros((0, _RECORD))
        self._weighted = False

    def add(self, codes: Codes, groups: int, high: Floats, low: Floats, weights: Floats) -> None:
        """Add this shard's rows. ``groups`` exceeds every code."""
        self._reserve((groups >> self._bits) + 1)
        self._weighted |= weights.size > 0
        _scatter(codes, high, low, weights, self._shard, self._bits, self._records)

    def finish(self, targets: Integers, total: Moments, wanted: range) -> None:
        """Add each group g to group ``targets[g]`` of ``total``, if that is in the wanted range.

        They bring no Σlog w, and the limits of y are ± its largest size. Where there was an
        infinite value or a negative weight, the total weight is NaN.
        """
        own = targets[self._shard :: 1 << self._bits][: len(self._records)]
        records = np.flatnonzero((own >= wanted.start) & (own < wanted.stop))
        _finish(self._records, records, own[records], self._weighted, Moments.empty(2), total)

    def _reserve(self, count: int) -> None:
        if count > len(self._records):
            size = max(count, 4 * len(self._records)) * _RECORD
            memory = np.zeros(size + _LINE)
            start = -memory.ctypes.data // memory.itemsize % _LINE
            records = memory[start : start + size].reshape(-1, _RECORD)
            records[: len(self._records)] = self._records
            self._records = records


@kernel(lambda codes, *_: 20 * len(codes))
def _scatter(
    codes: Codes,
    high: Floats,
    low: Floats,
    weights: Floats,
    shard: int,
    bits: int,
    records: Floats,
) -> None:
    has_low, weighted = low.size > 0, weights.size > 0
    mine = np.empty(_PIECE, np.uint64)
    for start in range(0, len(codes), _PIECE):
        count = 0
        for position in range(start, min(start + _PIECE, len(codes))):
            mine[count] = position
            count += codes[position] & ((1 << bits) - 1) == shard
        for i in range(count):
            if i + _AHEAD < count:
                _fetch(records, codes[mine[i + _AHEAD]] >> bits, has_low or weighted)
            row = mine[i]
            g, x, y = np.uint32(codes[row] >> bits), high[0, row], high[1, row]
            weight = weights[row] if weighted else 1.0
            if not is_usable(math.isfinite(x) and math.isfinite(y), weight):
                impossible = is_impossible(math.isinf(x) or math.isinf(y), weight)
                records[g, _IMPOSSIBLE if impossible else _DROPPED] += 1
                continue
            is_first = records[g, _N] == 0
            if is_first:
                records[g, _LEAST] = records[g, _GREATEST] = x
            # About a light row, the sums of a far heavier one would cancel.
            if is_first or (weighted and weight > 16 * records[g, _W0]):
                if not is_first:
                    lows = (low[0, row], low[1, row]) if has_low else dd.ZERO
                    _move_origin(records, g, (x, lows[0]), (y, lows[1]))
                records[g, _X0], records[g, _Y0] = x, y
                if weighted:
                    records[g, _W0] = weight
                if has_low:
                    records[g, _X0_LOW], records[g, _Y0_LOW] = low[0, row], low[1, row]
            records[g, _N] += 1
            records[g, _LEAST] = min(records[g, _LEAST], x)
            records[g, _GREATEST] = max(records[g, _GREATEST], x)
            records[g, _Y_SIZE] = max(records[g, _Y_SIZE], abs(y))
            u, v = dd.two_sum(x, -records[g, _X0]), dd.two_sum(y, -records[g, _Y0])
            if has_low:
                u = dd.add(u, dd.two_sum(low[0, row], -records[g, _X0_LOW]))
                v = dd.add(v, dd.two_sum(low[1, row], -records[g, _Y0_LOW]))
            wu, wv = u, v
            if weighted:
                wu, wv = dd.multiply(u, (weight, 0.0)), dd.multiply(v, (weight, 0.0))
                _increase(records, g, _W, (weight, 0.0))
                records[g, _WW] += weight * weight
            _increase(records, g, _X, wu)
            _increase(records, g, _Y, wv)
            _increase(records, g, _XX, _product(wu, u))
            _increase(records, g, _XY, _product(wu, v))
            _increase(records, g, _YY, _product(wv, v))


@helper
def _move_origin(records: Floats, g: np.uint32, x: dd.Pair, y: dd.Pair) -> None:
    """Make a group's sums those about (x, y): each value less the origin grows by u, or by v."""
    u = dd.subtract((records[g, _X0], records[g, _X0_LOW]), x)
    v = dd.subtract((records[g, _Y0], records[g, _Y0_LOW]), y)
    weight, sum_x, sum_y = _total(records, g, _W), _total(records, g, _X), _total(records, g, _Y)
    _increase(records, g, _X, dd.multiply(weight, u))
    _increase(records, g, _Y, dd.multiply(weight, v))
    new_x, new_y = _total(records, g, _X), _total(records, g, _Y)
    _increase(records, g, _XX, dd.multiply(u, dd.add(sum_x, new_x)))
    _increase(records, g, _XY, dd.add(dd.multiply(u, sum_y), dd.multiply(v, new_x)))
    _increase(records, g, _YY, dd.multiply(v, dd.add(sum_y, new_y)))


@helper
def _total(records: Floats, g: np.uint32, field: int) -> dd.Pair:
    return dd.two_sum(records[g, field], records[g, field + 1])


@helper
def _fetch(records: Floats, g: int, whole: bool) -> None:
    prefetch(records, g, 0)
    prefetch(records, g, _LINE)
    if whole:
        prefetch(records, g, 2 * _LINE)


@helper
def _product(a: dd.Pair, b: dd.Pair) -> dd.Pair:
    """Not normalised, since a running sum does not need it to be."""
    high, low = dd.two_product(a[0], b[0])
    return high, low + (a[0] * b[1] + a[1] * b[0])


@helper
def _increase(records: Floats, g: np.uint32, field: int, value: dd.Pair) -> None:
    high, low = dd.two_sum(records[g, field], value[0])
    records[g, field] = high
    records[g, field + 1] += low + value[1]


@kernel(lambda records, targets, *_: 100 * len(targets))
def _finish(
    records: Floats,
    groups: Integers,
    targets: Integers,
    weighted: bool,
    one: Moments,
    total: Moments,
) -> None:
    sums, tallies = one.sums, one.tallies
    for place, g in enumerate(groups):
        if place + _AHEAD < len(groups):
            _fetch(records, groups[place + _AHEAD], True)
        n = records[g, _N]
        tallies[0, ROWS] = n + records[g, _IMPOSSIBLE]
        tallies[0, DROPPED] = records[g, _DROPPED]
        tallies[0, SQUARED_WEIGHTS] = records[g, _WW] if weighted else n
        one.limits[0, 0, 0], one.limits[0, 1, 0] = records[g, _LEAST], records[g, _GREATEST]
        one.limits[0, 0, 1], one.limits[0, 1, 1] = -records[g, _Y_SIZE], records[g, _Y_SIZE]
        for i, j, field in (
            (0, 0, _W),
            (0, 1, _X),
            (0, 2, _Y),
            (1, 1, _XX),
            (1, 2, _XY),
            (2, 2, _YY),
        ):
            dd.put(sums, 0, i, j, _total(records, g, field))
        if records[g, _IMPOSSIBLE] or not weighted:
            dd.put(sums, 0, 0, 0, (math.nan if records[g, _IMPOSSIBLE] else n, 0.0))
        dd.put(sums, 0, 1, 0, (records[g, _X0], records[g, _X0_LOW]))
        dd.put(sums, 0, 2, 0, (records[g, _Y0], records[g, _Y0_LOW]))
        centre(sums, 0)
        absorb(total, targets[place], one, 0)
