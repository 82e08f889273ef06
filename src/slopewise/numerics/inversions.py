"""Count the pairs of a sequence that are out of order, in O(n log n)."""

import numpy as np

from slopewise.numerics.arrays import Integers
from slopewise.numerics.runner import kernel


def inversions(codes: Integers, distinct: int) -> Integers:
    """For each code, how many before it are greater. Codes run from 0 to ``distinct`` − 1.

    >>> inversions(np.array([2, 0, 2, 1]), 3)
    array([0, 1, 0, 2])
    """
    greater = np.empty(len(codes), np.int64)
    _count(codes, np.zeros(2 ** (distinct - 1).bit_length(), np.int64), greater)
    return greater


@kernel(lambda codes, tree, _: 0.4 * len(codes) * len(tree).bit_length())
def _count(codes: Integers, tree: Integers, greater: Integers) -> None:
    """Each node of a binary tree over the codes counts those that have gone to its right.

    One climb both reads and updates it and, unlike a Fenwick tree's, has no branch to mispredict.
    """
    for row in range(len(codes)):
        node, total = codes[row] + len(tree), 0
        while node > 1:
            from_right = node & 1
            node >>= 1
            passed = tree[node]
            total += passed & (from_right - 1)
            tree[node] = passed + from_right
        greater[row] = total
