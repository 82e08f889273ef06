"""Carry rows and contrasts into a solved model's orthonormal basis.

There the model is perfectly conditioned: a leverage is a squared length and a covariance an inner
product, so plain doubles are enough for everything that follows.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from slopewise.numerics.arrays import NO_VECTOR, Floats
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.solve import NOISE_FLOOR, Solution
from slopewise.numerics.kernels.primitives import choose, cost_of_each, each
from slopewise.numerics.kernels.runner import helper, kernel

_PIECE = 4096


def project(solution: Solution, high: Floats, low: Floats, constant: Floats = NO_VECTOR) -> Floats:
    """Apply one model's transform to the vectors (constant, x₁, …, y) in ``high + low``.

    The constant is 1 unless given. The result is double-double ``[0, part, i, vector]``, where the
    last i is the residual. With y = 0, that is the negated estimate at the vector.
    """
    images = np.empty((1, 2, len(high) + 1, high.shape[1]))
    _project(solution.transform, constant, high, low, images)
    return images


def read_off(solution: Solution, images: Floats) -> tuple[Floats, Floats]:
    """The estimate at each projected vector, and its standard error in units of σ.

    The transform is its own image of the unit vectors, so passing it gives the coefficients.
    """
    shape = len(images), images.shape[3]
    estimates, unit_errors = np.empty(shape), np.empty(shape)
    _read_off(images, solution.figures, estimates, unit_errors)
    return estimates, unit_errors


def _cost(transform: Floats, constant: Floats, high: Floats, *_: Floats) -> float:
    columns, pieces = len(high), high.shape[1] // _PIECE + 1
    return 18 * columns * (columns + 1) * pieces * cost_of_each(high.shape[1] / pieces)


@kernel(_cost, compiling=2.0)
def _project(
    transform: Floats, constant: Floats, high: Floats, low: Floats, images: Floats
) -> None:
    for start in range(0, high.shape[1], _PIECE):
        stop = min(start + _PIECE, high.shape[1])
        absent = constant[:0]
        for i in range(len(high) + 1):
            out_high, out_low = images[0, 0, i, start:stop], images[0, 1, i, start:stop]
            offset = dd.get(transform, 0, i, 0)
            for row in each(0, stop - start):
                out_high[row], out_low[row] = dd.ZERO if constant.size else offset
            if constant.size:
                _add_multiple(offset, constant[start:stop], absent, out_high, out_low)
            for j in range(i):
                lows = low[j, start:stop] if low.size else absent
                multiple = dd.get(transform, 0, i, j + 1)
                _add_multiple(multiple, high[j, start:stop], lows, out_high, out_low)


@helper
def _add_multiple(
    multiple: dd.Pair, high: Floats, low: Floats, out_high: Floats, out_low: Floats
) -> None:
    has_low = len(low) > 0
    for row in each(0, len(high)):
        term = dd.multiply(multiple, (high[row], low[row] if has_low else 0.0))
        out_high[row], out_low[row] = dd.add((out_high[row], out_low[row]), term)


@kernel(lambda images, *_: 4 * len(images) * (images.shape[2] + 4) * cost_of_each(images.shape[3]))
def _read_off(images: Floats, figures: Floats, estimates: Floats, unit_errors: Floats) -> None:
    groups, _, size, vectors = images.shape
    for g in range(groups):
        for vector in each(0, vectors):
            squares = 0.0
            for i in range(size - 1):
                squares += images[g, 0, i, vector] * images[g, 0, i, vector]
            estimate, unit_error = -images[g, 0, size - 1, vector], np.sqrt(squares)
            noise = figures[g, NOISE_FLOOR] * unit_error
            estimates[g, vector] = choose(
                (abs(estimate) <= noise) & (noise < np.inf), 0.0, estimate
            )
            unit_errors[g, vector] = unit_error


def as_vectors(rows: Sequence[Sequence[Fraction]]) -> tuple[Floats, Floats, Floats]:
    """Exact vectors (constant, x₁, …, y) as the high, low and constant arguments of ``project``."""
    pairs = np.array([[dd.from_fraction(value) for value in row] for row in rows]).T
    return pairs[0, 1:], pairs[1, 1:], pairs[0, 0]
