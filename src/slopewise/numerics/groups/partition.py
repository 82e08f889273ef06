"""The Moments of a few large groups, by first bringing each group's rows together."""

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact.accumulate import moments_of_runs
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.groups.codes import Codes
from slopewise.numerics.kernels.primitives import prefetch
from slopewise.numerics.kernels.runner import kernel

# With at least this many rows a group, it is faster than adding each row to its group's sums.
FEWEST_ROWS = 64


def moments_by_sorting(
    codes: Codes, high: Floats, low: Floats, weights: Floats
) -> tuple[Integers, Moments] | None:
    """The range of groups that the rows span, and their Moments.

    None if the groups are too small for this to pay, or if any row is not clean.
    """
    if not len(codes):
        return None
    first, last = int(codes.min()), int(codes.max())
    if len(codes) < FEWEST_ROWS * (last - first + 1):
        return None
    ends = np.zeros(last - first + 1, np.int64)
    in_order = np.empty(high.shape), np.empty(low.shape), np.empty(weights.shape)
    _counting_sort(codes, first, ends, high, low, weights, *in_order)
    moments = moments_of_runs(*in_order, ends)
    return None if moments is None else (np.arange(first, last + 1), moments)


@kernel(lambda codes, *_: 3 * len(codes))
def _counting_sort(
    codes: Codes,
    first: int,
    ends: Integers,
    high: Floats,
    low: Floats,
    weights: Floats,
    new_high: Floats,
    new_low: Floats,
    new_weights: Floats,
) -> None:
    for code in codes:
        ends[np.uint64(code - first)] += 1
    start = 0
    for g in range(len(ends)):
        ends[g], start = start, start + ends[g]
    for row in range(len(codes)):
        group = np.uint64(codes[row] - first)
        place = np.uint64(ends[group])
        ends[group] += 1
        prefetch(new_high, 0, int(place) + 8)
        prefetch(new_high, 1, int(place) + 8)
        new_high[0, place], new_high[1, place] = high[0, row], high[1, row]
        if low.size:
            new_low[0, place], new_low[1, place] = low[0, row], low[1, row]
        if weights.size:
            new_weights[place] = weights[row]
