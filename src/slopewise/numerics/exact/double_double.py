"""Double-double arithmetic: a number is the unrounded sum of a high and a low double.

That gives about 32 digits. The algorithms are those of Dekker (1971) and Knuth. A stack of
double-double matrices is one array indexed by ``[group, part, row, column]``, part 0 being high.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.numerics.kernels.primitives import product_plus
from slopewise.numerics.kernels.runner import helper

Pair = tuple[Any, Any]
"""Of doubles, or of arrays of them."""

ZERO: Pair = (0.0, 0.0)
ONE: Pair = (1.0, 0.0)


@helper
def two_sum(a: float, b: float) -> Pair:
    """a + b, exactly."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


@helper
def two_product(a: float, b: float) -> Pair:
    """a·b, exactly."""
    product = a * b
    return product, product_plus(a, b, -product)


@helper
def _normalised(high: float, low: float) -> Pair:
    total = high + low
    return total, low - (total - high)


@helper
def add(a: Pair, b: Pair) -> Pair:
    high, low = two_sum(a[0], b[0])
    return two_sum(high, low + (a[1] + b[1]))


@helper
def subtract(a: Pair, b: Pair) -> Pair:
    return add(a, (-b[0], -b[1]))


@helper
def multiply(a: Pair, b: Pair) -> Pair:
    high, low = two_product(a[0], b[0])
    return _normalised(high, low + (a[0] * b[1] + a[1] * b[0]))


@helper
def scaled(a: Pair, power_of_two: float) -> Pair:
    return a[0] * power_of_two, a[1] * power_of_two


@helper
def divide(a: Pair, b: Pair) -> Pair:
    quotient = a[0] / b[0]
    remainder = (a[1] - product_plus(quotient, b[0], -a[0])) - quotient * b[1]
    return _normalised(quotient, remainder / b[0])


@helper
def square_root(a: Pair) -> Pair:
    """The root of a positive number."""
    root = np.sqrt(a[0])
    return _normalised(root, (a[1] - product_plus(root, root, -a[0])) / (2.0 * root))


@helper
def from_integer(value: int) -> Pair:
    """A 64-bit integer, exactly."""
    return two_sum((value >> 32) * 2.0**32, (value & 0xFFFFFFFF) * 1.0)


@helper
def get(matrices: Floats, group: int, row: int, column: int) -> Pair:
    return matrices[group, 0, row, column], matrices[group, 1, row, column]


@helper
def put(matrices: Floats, group: int, row: int, column: int, value: Pair) -> None:
    matrices[group, 0, row, column], matrices[group, 1, row, column] = value


def from_fraction(value: Fraction) -> Pair:
    high = float(value)
    return high, float(value - Fraction(high))


def to_fraction(value: Pair) -> Fraction:
    return Fraction(value[0]) + Fraction(value[1])
