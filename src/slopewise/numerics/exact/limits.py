"""Which rows can be summed, and which magnitudes the sums can hold.

Each rule uses only operators, so that it serves one value in a kernel and a whole array alike.
"""

import math
from typing import Any

from slopewise.numerics.kernels.runner import helper

# Squares of values within these limits stay inside the range of double-double, with room to spare.
LARGEST, SMALLEST = 1e120, 1e-120
LARGEST_WEIGHT, SMALLEST_WEIGHT = 1e100, 1e-100


@helper
def is_usable(values_are_finite: Any, weight: Any) -> Any:
    """Whether a row is summed. One that is not is dropped, unless it ``is_impossible``."""
    return values_are_finite & (weight > 0) & (weight < math.inf)


@helper
def is_impossible(has_infinite_value: Any, weight: Any) -> Any:
    """Whether a row is a mistake in the data, and not merely incomplete or of weight 0."""
    return has_infinite_value | (weight < 0) | (weight == math.inf)


def is_extreme_weight(mean_weight: Any) -> Any:
    return (mean_weight < SMALLEST_WEIGHT) | (mean_weight > LARGEST_WEIGHT)


def is_extreme(size: Any, mean_weight: Any = 1.0) -> Any:
    """Whether a column whose largest |value| is ``size`` is past the limits, also once weighted."""
    weighted = size * mean_weight**0.5
    is_tiny = (size > 0) & ((size < SMALLEST) | (weighted < SMALLEST))
    return is_tiny | (size > LARGEST) | (weighted > LARGEST)
