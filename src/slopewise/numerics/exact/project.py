"""Carry rows and contrasts into a solved model's orthonormal basis.

There the model is perfectly conditioned: a leverage is a squared length and a covariance an inner
product, so plain doubles are enough for everything that follows.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from slopewise.numerics.arrays import NO_VECTOR, Codes, Floats
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.solve import NOISE_FLOOR, Solution
from slopewise.numerics.groups.sparse import Matrix
from slopewise.numerics.kernels.primitives import choose, cost_of_each, each
from slopewise.numerics.kernels.runner import helper, kernel

_PIECE = 4096
_Parts = tuple[Floats, Floats]  # high and low


def project(
    solution: Solution, matrix: Matrix, constant: Floats = NO_VECTOR, *, first: int = 0
) -> Floats:
    """Apply one model's transform to the vectors (constant, x₁, …, y) that are a matrix's columns.

    The constant is 1 unless given. The result is double-double ``[0, part, i, vector]``, from
    the ``first`` i to the last, which is the residual. With y = 0, that is the negated estimate.
    """
    size = solution.transform.shape[2]
    images = np.empty((1, 2, len(range(size)[first:]), matrix.high.shape[1]))
    _project(solution.transform, constant, *matrix, images)
    return images


def read_off(solution: Solution, images: Floats) -> tuple[Floats, Floats]:
    """The estimate at each projected vector, and its standard error in units of σ.

    The transform is its own image of the unit vectors, so passing it gives the coefficients.
    """
    shape = len(images), images.shape[3]
    estimates, unit_errors = np.empty(shape), np.zeros(shape)
    _read_off(images, solution.figures, estimates, unit_errors)
    return estimates, unit_errors


def _cost(
    transform: Floats, constant: Floats, high: Floats, low: Floats, places: Codes, images: Floats
) -> float:
    terms, pieces = (
        len(high) * images.shape[2] / (1 if places.size else 2),
        high.shape[1] // _PIECE + 1,
    )
    return float(36 * terms * pieces * cost_of_each(high.shape[1] / pieces))


@kernel(_cost, compiling=2.5)
def _project(
    transform: Floats, constant: Floats, high: Floats, low: Floats, places: Codes, images: Floats
) -> None:
    size, absent = transform.shape[2], constant[:0]
    first = size - images.shape[2]
    for start in range(0, high.shape[1], _PIECE):
        stop = min(start + _PIECE, high.shape[1])
        for i in range(first, size):
            out = images[0, 0, i - first, start:stop], images[0, 1, i - first, start:stop]
            offset = dd.get(transform, 0, i, 0)
            for row in each(0, stop - start):
                out[0][row], out[1][row] = dd.ZERO if constant.size else offset
            if constant.size:
                _add_multiple(offset, (constant[start:stop], absent), out)
            for j in range(len(high) if places.size else i):
                values = high[j, start:stop], low[j, start:stop] if low.size else absent
                if places.size:
                    multiples = transform[0, 0, i, 1:], transform[0, 1, i, 1:]
                    _add_placed(multiples, places[j, start:stop], values, out)
                else:
                    _add_multiple(dd.get(transform, 0, i, j + 1), values, out)


@helper
def _add_multiple(multiple: dd.Pair, values: _Parts, out: _Parts) -> None:
    for row in each(0, len(values[0])):
        _add_at(row, multiple, values, out)


@helper
def _add_placed(multiples: _Parts, places: Codes, values: _Parts, out: _Parts) -> None:
    for row in each(0, len(places)):
        place = np.uint32(places[row])
        _add_at(row, (multiples[0][place], multiples[1][place]), values, out)


@helper
def _add_at(row: int, multiple: dd.Pair, values: _Parts, out: _Parts) -> None:
    term = dd.multiply(multiple, (values[0][row], values[1][row] if len(values[1]) else 0.0))
    out[0][row], out[1][row] = dd.add((out[0][row], out[1][row]), term)


@kernel(lambda images, *_: 4 * len(images) * (images.shape[2] + 4) * cost_of_each(images.shape[3]))
def _read_off(images: Floats, figures: Floats, estimates: Floats, unit_errors: Floats) -> None:
    groups, _, size, vectors = images.shape
    for g in range(groups):
        for i in range(size - 1):
            for vector in each(0, vectors):
                unit_errors[g, vector] += images[g, 0, i, vector] * images[g, 0, i, vector]
        for vector in each(0, vectors):
            estimate, unit_error = -images[g, 0, size - 1, vector], np.sqrt(unit_errors[g, vector])
            noise = figures[g, NOISE_FLOOR] * unit_error
            estimates[g, vector] = choose(
                (abs(estimate) <= noise) & (noise < np.inf), 0.0, estimate
            )
            unit_errors[g, vector] = unit_error


def as_vectors(rows: Sequence[Sequence[Fraction]]) -> tuple[Matrix, Floats]:
    """Exact vectors (constant, x₁, …, y) as the matrix and the constant of ``project``."""
    pairs = np.array([[dd.from_fraction(value) for value in row] for row in rows]).T
    return Matrix(pairs[0, 1:], pairs[1, 1:]), pairs[0, 0]
