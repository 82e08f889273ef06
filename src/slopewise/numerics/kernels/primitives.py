"""What a kernel needs to serve one value when compiled, and a whole slice of them when not.

``compiler`` gives each of these its compiled form, which is a machine instruction or two.

Uncompiled, a helper that branches on no value can also take many groups side by side: each array
has them as a further, last axis, which every operation carries along.
"""

from collections.abc import Iterable
from typing import Any, cast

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


def total(values: Any, turn: Any) -> Any:
    """The sum of one turn's integers. It wraps around, so their order cannot matter."""
    return np.add.reduce(values) if type(turn) is slice else values


def running(start: float, values: Any) -> Any:
    """``start`` plus one turn's doubles, added in order: the sum after each of them."""
    return np.append(start, values).cumsum()[1:] if np.ndim(values) else start + values


def last(values: Any) -> Any:
    return values[-1] if np.ndim(values) else values


def add_at(totals: NDArray[Any], positions: Any, values: Any) -> None:
    """``totals[positions] += values``, where a position may come up more than once."""
    np.add.at(totals, positions, values)


def lowest(least: Any, values: Any, turn: Any) -> Any:
    """The least so far, after one more turn's values."""
    values = np.minimum.reduce(values) if type(turn) is slice else values
    return np.minimum(least, values) if type(values) is np.ndarray else min(least, values)


def highest(greatest: Any, values: Any, turn: Any) -> Any:
    return greater(greatest, np.maximum.reduce(values) if type(turn) is slice else values)


def greater(a: Any, b: Any) -> Any:
    return np.maximum(a, b) if type(a) is np.ndarray or type(b) is np.ndarray else max(a, b)


def everywhere(condition: Any) -> bool:
    """Whether it holds in all the groups that are side by side."""
    return bool(condition.all() if type(condition) is np.ndarray else condition)


def column(columns: Any, position: int, start: int) -> Any:
    """A borrowed column from this row on, to index only. Compiled, it is a bare pointer."""
    return columns[position][start:]


def choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    if type(condition) is np.ndarray:
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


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
    return np.asarray(value, np.float64).view(np.int64)[()]


def from_bits(bits: Any) -> float:
    return cast(float, np.asarray(bits, np.int64).view(np.float64)[()])


def one_at_a_time() -> None:
    """Keep the compiler from vectorising a loop. Setting that up costs more than a short loop."""


def prefetch(matrix: NDArray[Any], row: int | np.integer, column: int) -> None:
    """Ask for an element that will soon be needed, so that several cache misses overlap."""
