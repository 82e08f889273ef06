"""Spearman's correlation of pairs of coded columns, each ranked anew on the rows that both have."""

import math
from typing import Any

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.kernels.primitives import (
    add_at,
    choose,
    cost_of_each,
    each,
    last,
    running,
    total,
)
from slopewise.numerics.kernels.runner import helper, kernel

# Up to this many rows, the sums are whole numbers that doubles hold exactly.
EXACT_ROWS = 2**18

# The columns of the result.
PAIRS, ESTIMATE, SQUARED_INFLUENCE, LOG_SWAPS = range(4)
# What is kept for each distinct value.
_COUNT, _SCORE, _PULL = range(3)


def rank_sums(codes: Integers, distinct: Integers, i: Integers, j: Integers) -> Floats:
    """A row for each pair (i, j) of the rows of ``codes``, in which -1 is missing.

    SQUARED_INFLUENCE is the sum of the squared derivatives of the estimate by each row's weight.
    LOG_SWAPS is log Πt! over groups of t ties, on the side where that is greater. Both are left 0
    where nothing ties.
    """
    found = np.zeros((len(i), 4))
    # A missing value's code, −1, finds a spare last place.
    _rank_sums(codes, distinct, i, j, np.zeros((2, 3, distinct.max() + 1)), found)
    return found


def _cost(codes: Integers, distinct: Integers, i: Integers, *_: Any) -> float:
    return float(len(i) * (200 * cost_of_each(codes.shape[1]) + 0.3 * distinct.mean()))


@kernel(_cost, compiling=2.0)
def _rank_sums(
    codes: Integers, distinct: Integers, i: Integers, j: Integers, work: Floats, found: Floats
) -> None:
    of_x, of_y = work[0], work[1]
    for pair in range(len(i)):
        x, y, size_x, size_y = codes[i[pair]], codes[j[pair]], distinct[i[pair]], distinct[j[pair]]
        of_x[_COUNT, :size_x] = of_y[_COUNT, :size_y] = 0.0
        n = _count(x, y, of_x[_COUNT], of_y[_COUNT])
        aa, swaps_x = _score(of_x, size_x, n)
        bb, swaps_y = _score(of_y, size_y, n)
        ab = _cross(x, y, of_x, of_y)
        scale = np.sqrt(aa * bb)
        found[pair, PAIRS], found[pair, ESTIMATE] = n, ab / scale
        if swaps_x > 0 or swaps_y > 0:
            _pull(of_x, size_x, np.divide(ab, 2 * aa))
            _pull(of_y, size_y, np.divide(ab, 2 * bb))
            found[pair, SQUARED_INFLUENCE] = _squared_influence(x, y, of_x, of_y) / (scale * scale)
            found[pair, LOG_SWAPS] = max(swaps_x, swaps_y)


@helper
def _count(x: Integers, y: Integers, counts_x: Floats, counts_y: Floats) -> int:
    n = 0
    for row in each(0, len(x)):
        has_both = (x[row] | y[row]) >= 0
        add_at(counts_x, x[row], 1.0 * has_both)
        add_at(counts_y, y[row], 1.0 * has_both)
        n += total(has_both, row)
    return n


@helper
def _score(kept: Floats, size: int, n: int) -> tuple[float, float]:
    """Give each value the rows below it less those above. Return their squares, and log Πt!."""
    below = squares = swaps = 0.0
    for code in each(0, size):
        count = kept[_COUNT, code]
        up_to = running(below, count)
        score = 2 * up_to - count - n
        kept[_SCORE, code], kept[_PULL, code] = score, 0.0
        below, squares = last(up_to), last(running(squares, count * score * score))
    for count in kept[_COUNT, :size]:
        if count > 1:
            swaps += math.lgamma(count + 1)
    return squares, swaps


@helper
def _cross(x: Integers, y: Integers, of_x: Floats, of_y: Floats) -> float:
    """Σab of the scores. Each value is left with the sum of the other side's scores on its rows."""
    products = 0.0
    for row in each(0, len(x)):
        u, v = x[row], y[row]
        a, b = (
            choose((u | v) >= 0, of_x[_SCORE, u], 0.0),
            choose((u | v) >= 0, of_y[_SCORE, v], 0.0),
        )
        add_at(of_x[_PULL], u, b)
        add_at(of_y[_PULL], v, a)
        products = last(running(products, a * b))
    return products


@helper
def _pull(kept: Floats, size: int, share: float) -> None:
    """What a row adds to Σab − share·Σa², apart from its own ab.

    It raises the score of every row above it and lowers that of every row below.
    """
    below = 0.0
    for code in each(0, size):
        score = kept[_SCORE, code]
        here = kept[_PULL, code] - 2 * share * kept[_COUNT, code] * score
        up_to = running(below, here)
        kept[_PULL, code] = here - 2 * up_to - share * score * score  # `here` sums to 0 in all
        below = last(up_to)


@helper
def _squared_influence(x: Integers, y: Integers, of_x: Floats, of_y: Floats) -> float:
    squares = 0.0
    for row in each(0, len(x)):
        u, v = x[row], y[row]
        influence = of_x[_SCORE, u] * of_y[_SCORE, v] + of_x[_PULL, u] + of_y[_PULL, v]
        squares = last(running(squares, choose((u | v) >= 0, influence * influence, 0.0)))
    return squares
