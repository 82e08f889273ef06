"""The Moments of each group of rows, by first bringing each group's rows together."""

from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Codes, Columns, Floats, Integers, of_rows
from slopewise.numerics.exact.accumulate import moments_of_runs
from slopewise.numerics.exact.limits import is_impossible, is_usable
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.kernels.primitives import column
from slopewise.numerics.kernels.runner import kernel

_GLANCE = 64  # rows that show most codes to be out of order
_TILE = 2048


class CodedRows(NamedTuple):
    """Rows as ``moments_of`` takes them, and the group of each."""

    codes: Codes
    high: Columns
    low: Floats
    weights: Floats

    def take(self, rows: slice | Integers) -> "CodedRows":
        return CodedRows._make(of_rows(np.asarray(field), rows) for field in self)

    @staticmethod
    def joined(parts: "list[CodedRows]") -> "CodedRows":
        if any(part.low.size for part in parts):  # Only some batches may have needed a low part.
            parts = [p if p.low.size else p._replace(low=np.zeros_like(p.high)) for p in parts]
        return CodedRows._make(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))


def moments_by_group(rows: CodedRows, groups: range) -> Moments:
    """The Moments of each of these groups, among which all the codes are.

    An incomplete row counts as dropped. A group with an infinite value or a negative weight has a
    total weight of NaN.
    """
    (_, high, low, weights), ends = in_groups(rows, groups)
    if (moments := moments_of_runs(high, low, weights, ends)) is not None:
        return moments
    codes = np.repeat(np.arange(len(groups), dtype=np.int32), np.diff(ends, prepend=0))
    weight = weights if weights.size else 1.0
    usable = is_usable(np.isfinite(high).all(axis=0), weight)
    impossible = is_impossible(np.isinf(high).any(axis=0), weight)
    complete = CodedRows(codes, high, low, weights).take(np.flatnonzero(usable))
    moments = moments_by_group(complete, range(len(groups)))
    dropped, refused = (
        np.bincount(codes[chosen], minlength=len(groups))
        for chosen in (~(usable | impossible), impossible)
    )
    moments.count_unsummed(dropped, refused)
    return moments


def in_groups(rows: CodedRows, groups: range, bits: int = 0) -> tuple[CodedRows, Integers]:
    """The rows in the stable order of their groups, and where each of these groups ends.

    A row's group is its code without so many last ``bits``. With none, its code is not moved.
    """
    codes, high, low, weights = rows
    if all((some[1:] >= some[:-1]).all() for some in (codes[:_GLANCE], codes)):
        last = (np.arange(groups.start + 1, groups.stop + 1, dtype=codes.dtype) << bits) - 1
        return rows, codes.searchsorted(last, "right")
    if not _counting_sort.is_worth_compiling(0.06 * len(codes)):
        group = (codes >> bits) - groups.start
        return rows.take(group.argsort(kind="stable")), np.bincount(
            group, None, len(groups)
        ).cumsum()
    columns = [*high, *low, *([weights] if weights.size else [])]
    ends, moved = np.zeros(len(groups), np.int64), np.empty((len(columns), len(codes)))
    moved_codes = np.empty(len(codes) if bits else 0, np.int32)
    _counting_sort(columns, codes, bits, groups.start, ends, moved, moved_codes)
    high, rest = moved[: len(high)], moved[len(high) :]
    low = rest[: len(low)] if low.size else low
    return CodedRows(moved_codes, high, low, rest[-1] if weights.size else weights), ends


@kernel(lambda columns, codes, *_: len(columns) * len(codes), borrows="columns")
def _counting_sort(
    columns: Columns,
    codes: Codes,
    bits: int,
    first: int,
    ends: Integers,
    moved: Floats,
    moved_codes: Codes,
) -> None:
    for row in range(len(codes)):
        ends[np.uint32((codes[row] >> bits) - first)] += 1
    start = 0
    for g in range(len(ends)):
        ends[g], start = start, start + ends[g]
    places = np.empty(_TILE, np.uint32)
    for start in range(0, len(codes), _TILE):
        tile = codes[start : start + _TILE]
        for row in range(len(tile)):
            group = np.uint32((tile[row] >> bits) - first)
            places[row] = ends[group]
            ends[group] += 1
            if bits:
                moved_codes[places[row]] = tile[row]
        for j in range(len(columns)):
            values = column(columns, j, start)
            for row in range(len(tile)):
                moved[j, places[row]] = values[row]
