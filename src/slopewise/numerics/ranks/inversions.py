"""Count the pairs of a sequence that are out of order, in O(n log n)."""

import numpy as np

from slopewise.numerics.arrays import Integers
from slopewise.numerics.kernels.runner import kernel


def inversions(codes: Integers, distinct: int) -> Integers:
    """For each code, how many before it are greater. Codes run from 0 to ``distinct`` − 1.

    Two codes are told apart by the first digit, in base 4, at which they differ. A pass for each
    digit has no branch to mispredict and no step that waits for another, as a Fenwick tree has.

    >>> inversions(np.array([2, 0, 2, 1]), 3)
    array([0, 1, 0, 2])
    """
    greater = np.zeros(len(codes), np.int64)
    for shift in range(0, (distinct - 1).bit_length(), 2):
        _count_digit(codes, shift, np.zeros((distinct >> shift) + 4, np.int64), greater)
    return greater


@kernel(lambda codes, *_: len(codes), compiling=0.5)
def _count_digit(codes: Integers, shift: int, seen: Integers, greater: Integers) -> None:
    """``seen[prefix]`` counts the earlier codes whose prefix is greater in its last digit only."""
    for row in range(len(codes)):
        prefix = (codes[row] >> shift) & (2**62 - 1)  # the compiler now knows it is not negative
        digit, first = prefix & 3, prefix & ~3
        greater[row] += seen[prefix]
        seen[first] += digit > 0
        seen[first | 1] += digit > 1
        seen[first | 2] += digit > 2
