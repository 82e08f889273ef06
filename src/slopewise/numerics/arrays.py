"""Names for the array types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]
Codes = NDArray[np.int32]
Columns = Floats | list[Floats]
"""A matrix with a row for each of the data's columns, or those columns where they lie."""

# Kernels take an empty array for an argument that is absent, so that each compiles only once.
NO_VECTOR: Floats = np.empty(0)
NO_MATRIX: Floats = np.empty((0, 0))
NO_PLACES: Codes = np.empty((0, 0), np.int32)


def first_true(flags: Any) -> int | None:
    """The position of the first true flag in an array or a series, if there is one.

    >>> first_true(np.array([False, True, True])), first_true(np.array([False]))
    (1, None)
    """
    if not flags.any():
        return None
    return int(flags.argmax() if isinstance(flags, np.ndarray) else flags.arg_true()[0])


def of_rows(values: NDArray[Any], rows: slice | Integers) -> NDArray[Any]:
    """Some of the data's rows, which are the last axis. An absent array stays absent."""
    if not values.size:
        return values
    # Clipping is the mode in which NumPy checks least.
    return values[..., rows] if isinstance(rows, slice) else values.take(rows, -1, mode="clip")
