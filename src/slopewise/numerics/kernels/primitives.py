"""What a kernel needs to serve one value when compiled, and a whole slice of them when not.

``compiler`` gives each of these its compiled form, which is a machine instruction or two.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SPLITTER = 2.0**27 + 1
# Fewer values than this are quicker to take one at a time than to hand to NumPy.
_FEWEST_IN_A_SLICE = 8


def each(start: int, stop: int) -> Iterable[Any]:
    """``range``, for a loop whose turns are independent. Uncompiled, it is one turn and a slice.

    The loop's body must not branch on what it indexes, and gathers its results with the
    functions below.
    """
    return range(start, stop) if stop - start < _FEWEST_IN_A_SLICE else (slice(start, stop),)


def cost_of_each(values: float) -> float:
    """The uncompiled microseconds of one arithmetic operation in a loop over ``each``."""
    return min(0.08 * values, 0.6 + 0.0004 * values)


def total(values: Any) -> Any:
    """The sum of one turn's integers. It wraps around, so their order cannot matter."""
    return np.add.reduce(values) if values.ndim else values


def running(start: float, values: Any) -> Any:
    """``start`` plus one turn's doubles, added in order: the sum after each of them."""
    return np.append(start, values).cumsum()[1:] if np.ndim(values) else start + values


def last(values: Any) -> Any:
    return values[-1] if np.ndim(values) else values


def add_at(totals: NDArray[Any], positions: Any, values: Any) -> None:
    """``totals[positions] += values``, where a position may come up more than once."""
    np.add.at(totals, positions, values)


def lowest(values: Any) -> Any:
    return np.minimum.reduce(values) if values.ndim else values


def highest(values: Any) -> Any:
    return np.maximum.reduce(values) if values.ndim else values


def column(columns: Any, position: int, start: int) -> Any:
    """A borrowed column from this row on, to index only. Compiled, it is a bare pointer."""
    return columns[position][start:]


def choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    return np.where(condition, if_true, if_false)


def product_plus(a: float, b: float, c: float) -> float:
    """a·b + c with one rounding, given that c cancels the leading bits of the product.

    Compiled, this is a fused multiply-add. Here it is Dekker's product (1971).
    """
    a_top = a * _SPLITTER
    a_top -= a_top - a
    b_top = b * _SPLITTER
    b_top -= b_top - b
    a_rest, b_rest, product = a - a_top, b - b_top, a * b
    error = ((a_top * b_top - product) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest
    return (product + c) + error


def to_bits(value: float) -> Any:
    """The 64 bits of a double, as a signed integer."""
    return np.float64(value).view(np.int64)


def from_bits(bits: Any) -> float:
    return np.int64(bits).view(np.float64)


def one_at_a_time() -> None:
    """Keep the compiler from vectorising a loop. Setting that up costs more than a short loop."""


def prefetch(matrix: NDArray[Any], row: int | np.integer, column: int) -> None:
    """Ask for an element that will soon be needed, so that several cache misses overlap."""
