"""Operations that are one machine instruction in a compiled kernel and spelled out here."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DOUBLE = struct.Struct("d")
_INTEGER = struct.Struct("q")
_SPLITTER = 2.0**27 + 1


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


def to_bits(value: float) -> int:
    """The 64 bits of a double, as a signed integer."""
    bits: int = _INTEGER.unpack(_DOUBLE.pack(value))[0]
    return bits


def from_bits(bits: int) -> float:
    value: float = _DOUBLE.unpack(_INTEGER.pack(bits))[0]
    return value


def prefetch(matrix: NDArray[Any], row: int | np.integer, column: int) -> None:
    """Ask for an element that will soon be needed, so that several cache misses overlap."""
