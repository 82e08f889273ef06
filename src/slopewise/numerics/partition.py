"""The Moments of a few large groups, by first bringing each group's rows together."""

import numpy as np
from numpy.typing import NDArray

from slopewise.numerics.accumulate import moments_of_runs
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.codes import Codes
from slopewise.numerics.moments import Moments
from slopewise.numerics.runner import kernel

# With at least this many rows a group, it is twice as fast as adding each row to its group's sums.
FEWEST_ROWS = 128


def moments_by_sorting(
    codes: Codes, groups: int, high: Floats, low: Floats, weights: Floats
) -> Moments | None:
    """None if the groups are too small for this to pay, or if any row is not clean."""
    if len(codes) < FEWEST_ROWS * max(groups, 1):
        return None
    ends, order = np.zeros(groups, np.int64), np.empty(len(codes), np.uint32)
    _counting_sort(codes, ends, order)
    in_order = [np.empty(values.shape) for values in (high, low, weights)]
    for values, gathered in zip((high, low, weights), in_order, strict=True):
        _gather(values.reshape(-1, len(codes)), order, gathered.reshape(-1, len(codes)))
    return moments_of_runs(in_order[0], in_order[1], in_order[2], ends)


@kernel(lambda codes, *_: len(codes))
def _counting_sort(codes: Codes, ends: Integers, order: NDArray[np.uint32]) -> None:
    for code in codes:
        ends[np.uint32(code)] += 1
    start = 0
    for g in range(len(ends)):
        ends[g], start = start, start + ends[g]
    for row in range(len(codes)):
        code = np.uint32(codes[row])
        order[np.uint64(ends[code])] = row
        ends[code] += 1


@kernel(lambda values, *_: values.size / 4)
def _gather(values: Floats, order: NDArray[np.uint32], gathered: Floats) -> None:
    for j in range(len(values)):
        source, target = values[j], gathered[j]
        for row in range(len(order)):
            target[row] = source[order[row]]
