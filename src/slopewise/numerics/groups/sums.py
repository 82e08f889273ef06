"""The Moments of each group of rows, by first bringing each group's rows together."""

from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Codes, Floats, Integers, of_rows
from slopewise.numerics.exact.accumulate import moments_of_runs
from slopewise.numerics.exact.limits import is_impossible, is_usable
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.kernels.runner import kernel


class CodedRows(NamedTuple):
    """Rows as ``moments_of`` takes them, and the group of each. They are the last axis of all."""

    codes: Codes
    high: Floats
    low: Floats
    weights: Floats

    def take(self, rows: slice | Integers) -> "CodedRows":
        return CodedRows._make(of_rows(field, rows) for field in self)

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
    order, ends = in_groups(rows.codes, groups)
    high, low, weights = (of_rows(field, order) for field in rows[1:])
    if (moments := moments_of_runs(high, low, weights, ends)) is not None:
        return moments
    weight = rows.weights if weights.size else 1.0
    usable = is_usable(np.isfinite(rows.high).all(axis=0), weight)
    impossible = is_impossible(np.isinf(rows.high).any(axis=0), weight)
    moments = moments_by_group(rows.take(np.flatnonzero(usable)), groups)
    moments.count_unsummed(
        *(
            np.bincount(rows.codes[chosen] - groups.start, minlength=len(groups))
            for chosen in (~(usable | impossible), impossible)
        )
    )
    return moments


def in_groups(codes: Codes, groups: range) -> tuple[slice | Integers, Integers]:
    """The stable order of the codes, and where in it each of these groups ends."""
    if (codes[1:] >= codes[:-1]).all():
        return slice(None), codes.searchsorted(np.arange(groups.start, groups.stop), "right")
    if not _counting_sort.is_worth_compiling(0.05 * len(codes)):
        counts = np.bincount(codes - groups.start, minlength=len(groups))
        return codes.argsort(kind="stable"), counts.cumsum()
    order, ends = np.empty(len(codes), np.int64), np.zeros(len(groups), np.int64)
    _counting_sort(codes, groups.start, order, ends)
    return order, ends


@kernel(lambda codes, *_: len(codes), compiling=0.5)
def _counting_sort(codes: Codes, first: int, order: Integers, ends: Integers) -> None:
    for code in codes:
        ends[np.uint64(code - first)] += 1
    start = 0
    for g in range(len(ends)):
        ends[g], start = start, start + ends[g]
    for row in range(len(codes)):
        group = np.uint64(codes[row] - first)
        order[np.uint64(ends[group])] = row
        ends[group] += 1
