"""How the columns of a batch become the columns of a model, and then its response."""

import functools
import itertools
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import NO_MATRIX, NO_PLACES, Codes, first_true
from slopewise.numerics.exact.expand import raise_powers
from slopewise.numerics.groups.sparse import Matrix
from slopewise.sources.batch import Batch
from slopewise.sources.column import DOUBLE_PRECISION, Column, stack
from slopewise.sources.labels import GroupIndex, are_blank, tidied
from slopewise.spec.formulas.expressions import (
    Expression,
    columns_in,
    evaluate,
    exact_values,
    is_exact,
    operate,
)
from slopewise.spec.spec import Spec, Term


def model_matrix(spec: Spec, batch: Batch) -> Matrix:
    """A row for each term of the model, and one for the response.

    NaN marks a missing value only. Infinity marks a term that is undefined for its row.
    """
    if isinstance(spec.outcome, str) and (spec.powers or spec.plain_terms is not None):
        return _stacked(spec, batch, batch.numbers[spec.outcome])
    return _computed(spec, batch, spec.numbers, spec.outcome)


def matrix_at(spec: Spec, points: Batch) -> Matrix:
    """The same for new points, with 0 for the response."""
    if spec.powers or spec.plain_terms is not None:
        return _stacked(spec, points, Column(np.zeros(points.size)))
    matrix = _computed(spec, points, spec.variables, 0.0)
    if np.isinf(matrix.high).any():
        term, point = np.argwhere(np.isinf(matrix.high))[0]
        raise SlopewiseError(
            f"{spec.terms[term].label!r} is undefined at the new point {point} (counting from 0). "
            "Give values in the data's own units."
        )
    for name, levels in spec.levels.items():
        require_known(points.labels[name], levels, name)
    return matrix


def stored_precision(spec: Spec, batch: Batch) -> list[float]:
    """The relative rounding error in each row of the matrix."""
    columns = batch.numbers
    if spec.plain_terms is not None and isinstance(spec.outcome, str):
        return [columns[name].precision for name in (*spec.plain_terms, spec.outcome)]

    def of_product(factors: list[Expression]) -> float:
        stored = [columns[name].precision for each in factors for name in columns_in(each)]
        return max([*stored, 0.0 if all(map(is_exact, factors)) else DOUBLE_PRECISION])

    of_terms = [[of_product(term.expressions)] * len(term.columns) for term in spec.terms]
    return [*itertools.chain(*of_terms), of_product([spec.outcome])]


def require_known(labels: pl.Series, levels: pl.Series, name: str, remedy: str = "") -> None:
    """Refuse a label that is none of a category's levels."""
    is_new = (level_codes(labels, levels) < 0) & ~are_blank(labels)
    if (row := first_true(is_new)) is not None:
        raise SlopewiseError(
            f"{name!r} had no level {labels[row]!r} in the fit. "
            f"Its levels are {listed(levels)}. {remedy}".rstrip()
        )


def _stacked(spec: Spec, batch: Batch, response: Column) -> Matrix:
    """Plain columns and polynomials, which need no arithmetic but the powers."""
    if spec.powers is None:
        return Matrix(*stack([*map(batch.numbers.__getitem__, spec.plain_terms or ()), response]))
    degree = len(spec.terms)
    high, low = stack([batch.numbers[spec.variables[0]], response], spare=degree - 1)
    raise_powers(high, low, degree, *spec.powers, spec.intercept)
    return Matrix(high, low)


def _computed(spec: Spec, batch: Batch, names: Sequence[str], outcome: Expression) -> Matrix:
    values = exact_values({name: batch.numbers[name] for name in names})
    codes = {name: level_codes(batch.labels[name], levels) for name, levels in spec.levels.items()}
    value_of = functools.cache(lambda expression: evaluate(expression, values, batch.size))
    high, low = np.empty((2, len(spec.terms) + 1, batch.size))
    places = np.empty(high.shape, np.int32) if len(spec.columns) > len(spec.terms) else NO_PLACES
    first = 0
    for row, term in enumerate(spec.terms):
        factors = map(value_of, term.expressions or [1.0])
        high[row], low[row] = functools.reduce(functools.partial(operate, "*"), factors)
        column = _column_in(term, spec, codes)
        if term.categories:
            elsewhere = np.flatnonzero(column < 0)
            high[row, elsewhere] = low[row, elsewhere] = 0.0
        if places.size:
            places[row] = first + np.maximum(column, 0)
        first += len(term.columns)
    high[-1], low[-1], places[-1:] = *value_of(outcome), first
    np.copyto(high, np.inf, where=np.isnan(high))
    gaps = [*(np.isnan(column) for column, _ in values.values()), *(c < 0 for c in codes.values())]
    for is_missing in gaps:
        high[:, np.flatnonzero(is_missing)] = np.nan
    return Matrix(high, low if low.any() else NO_MATRIX, places)


def _column_in(term: Term, spec: Spec, codes: Mapping[str, Codes]) -> Codes:
    """Which of the term's columns each row's levels have. Negative at a reference level."""
    column, stride = np.zeros(1, np.int32), 1
    for name, coded in term.categories:
        steps = np.full(len(spec.levels[name]), -len(term.columns), np.int32)
        steps[list(coded)] = stride * np.arange(len(coded))
        column, stride = column + steps.take(codes[name], mode="clip"), stride * len(coded)
    return column


def level_codes(labels: pl.Series, levels: pl.Series) -> Codes:
    """The position of each label among the levels, or −1."""
    index = GroupIndex(1)
    codes = index.encode([labels])
    distinct = tidied(index.labels()[0])
    if distinct.dtype != levels.dtype:  # new rows may come as text, or as other numbers
        common: type[pl.DataType] = pl.Float64 if levels.dtype.is_numeric() else pl.String
        if levels.dtype.is_integer() and distinct.dtype.is_integer():
            common = pl.Int128  # Doubles would confuse long identifiers.
        distinct, levels = distinct.cast(common, strict=False), levels.cast(common)
    positions = pl.Series(np.arange(len(levels)))
    found = distinct.replace_strict(levels, positions, default=-1, return_dtype=pl.Int32)
    return found.to_numpy().take(codes, mode="clip")
