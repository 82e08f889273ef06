"""The exact distributions of the rank statistics, when every pairing of x with y is as likely.

They depend only on the ties: how often each distinct value of x, and of y, occurs.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.ranks.ranking import scores
from slopewise.numerics.ranks.subsets import Partials, extended
from slopewise.typing import Alternative

Ties = tuple[int, ...]

# The work doubles with each row.
LARGEST_ENUMERATION = 16
# n! is still a double.
LARGEST_UNTIED_KENDALL = 170


class Null(NamedTuple):
    """A statistic's values, which are whole numbers, and in how many ways each comes about."""

    values: Integers
    ways: Floats

    def p_value(self, observed: int, alternative: Alternative) -> float:
        """The chance of a value as extreme. Two-sided, that is one as far from 0."""
        beyond = _extremity(self.values, alternative) >= _extremity(np.array(observed), alternative)
        return min(float(self.ways[beyond].sum() / self.ways.sum()), 1.0)

    def critical_value(self, alternative: Alternative, scale: float, alpha: float) -> float:
        """The mildest value whose p-value is at most α, over ``scale``. Infinite if none is."""
        possible = self.ways > 0
        # Negated, so that the most extreme come first.
        levels, level = np.unique(
            -_extremity(self.values[possible], alternative), return_inverse=True
        )
        tails = np.bincount(level, self.ways[possible]).cumsum() / self.ways.sum()
        mildest = -float(levels[tails <= alpha].astype(float).max(initial=-math.inf))
        return (-mildest if alternative == "less" else mildest) / scale


def _extremity(values: Integers, alternative: Alternative) -> Integers:
    return (
        abs(values) if alternative == "two-sided" else -values if alternative == "less" else values
    )


@functools.lru_cache(1024)
def spearman_null(x: Ties, y: Ties) -> Null:
    """The null distribution of Σab, where a and b are the ``scores`` of x and y."""
    a, b = scores(np.array(x)), scores(np.array(y))
    # Counting in the largest common steps, from the least score, keeps the tables narrow.
    a_step, b_step = np.gcd.reduce(a - a[0]), np.gcd.reduce(b - b[0])
    a_steps, b_steps = (a - a[0]) // a_step, np.repeat((b - b[0]) // b_step, y)
    steps, ways = _enumerate(x, lambda group, _, taken: a_steps[group] * (taken @ b_steps))
    return Null(steps * a_step * b_step - sum(x) * a[0] * b[0], ways)


@functools.lru_cache(1024)
def kendall_null(x: Ties, y: Ties) -> Null:
    """The null distribution of the concordant pairs less the discordant ones."""
    n = sum(x)
    if len(x) == len(y) == n:
        # The k-th row is discordant with 0 to k − 1 of those before it, each as often.
        ways = functools.reduce(np.convolve, map(np.ones, range(1, n + 1)))
        return Null(math.comb(n, 2) - 2 * np.arange(len(ways)), ways)
    codes = np.repeat(np.arange(len(y)), y)
    signs = np.sign(codes - codes[:, None])
    return _enumerate(x, lambda _, before, taken: before @ signs @ taken.T)


def _enumerate(x: Ties, gain: Callable[[int, Integers, Integers], Integers]) -> Null:
    """Deal the rows of y to the groups of equal x, from the least x up, in every possible way.

    What a group adds to the statistic depends on which rows it takes and which went before, but
    not on how those were dealt. So 2ⁿ subsets stand for all n! orders. ``gain`` gets the group's
    number and the subsets, as rows of 0 and 1, and gives that addition for each (before, taken).
    """
    n = sum(x)
    sizes = np.bitwise_count(np.arange(2**n))
    partials, dealt = Partials.start(), 0
    for group, size in enumerate(x):
        before, taken, after = (np.flatnonzero(sizes == k) for k in (dealt, size, dealt + size))
        disjoint = (before[:, None] & taken) == 0
        gains = gain(group, *((sets[:, None] >> np.arange(n)) & 1 for sets in (before, taken)))
        source, choice = disjoint.nonzero()
        target = after.searchsorted(before[source] | taken[choice])
        gains = np.broadcast_to(gains, disjoint.shape)[source, choice]
        partials, dealt = extended(partials, source, target, gains), dealt + size
    return Null(partials.least[0] + np.arange(partials.widths[0]), partials.ways[0])
