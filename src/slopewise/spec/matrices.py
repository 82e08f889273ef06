"""How the columns of a batch become the columns of a model, and then its response."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Floats, Integers, first_true
from slopewise.numerics.exact.expand import raise_powers
from slopewise.sources.batch import Batch
from slopewise.sources.column import DOUBLE_PRECISION, Column, stack
from slopewise.sources.labels import tidied
from slopewise.spec.formulas.expressions import (
    Expression,
    columns_in,
    evaluate,
    exact_values,
    is_exact,
    operate,
)
from slopewise.spec.spec import Spec


def model_matrix(spec: Spec, batch: Batch) -> tuple[Floats, Floats]:
    """A row for each column of the model and one for the response, in a high and a low part.

    NaN marks a missing value only. Infinity marks a term that is undefined for its row.
    """
    if isinstance(spec.outcome, str) and (spec.powers or spec.plain_terms is not None):
        return _stacked(spec, batch, batch.numbers[spec.outcome])
    return _computed(spec, batch, spec.numbers, spec.outcome)


def matrix_at(spec: Spec, points: Batch) -> tuple[Floats, Floats]:
    """The same for new points, with 0 for the response."""
    if spec.powers or spec.plain_terms is not None:
        return _stacked(spec, points, Column(np.zeros(points.size)))
    high, low = _computed(spec, points, spec.variables, 0.0)
    if np.isinf(high).any():
        column, point = np.argwhere(np.isinf(high))[0]
        raise SlopewiseError(
            f"{spec.columns[column]!r} is undefined at the new point {point} (counting from 0). "
            "Give values in the data's own units."
        )
    for name, levels in spec.levels.items():
        require_known(points.labels[name], levels, name)
    return high, low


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
    is_new = (_codes(labels, levels) < 0) & tidied(labels).is_not_null().to_numpy()
    if (row := first_true(is_new)) is not None:
        raise SlopewiseError(
            f"{name!r} had no level {labels[row]!r} in the fit. "
            f"Its levels are {listed(levels)}. {remedy}".rstrip()
        )


def _stacked(spec: Spec, batch: Batch, response: Column) -> tuple[Floats, Floats]:
    """Plain columns and polynomials, which need no arithmetic but the powers."""
    if spec.powers is None:
        return stack([*map(batch.numbers.__getitem__, spec.plain_terms or ()), response])
    degree = len(spec.terms)
    high, low = stack([batch.numbers[spec.variables[0]], response], spare=degree - 1)
    raise_powers(high, low, degree, *spec.powers, spec.intercept)
    return high, low


def _computed(
    spec: Spec, batch: Batch, names: Sequence[str], outcome: Expression
) -> tuple[Floats, Floats]:
    values = exact_values({name: batch.numbers[name] for name in names})
    codes = {name: _codes(batch.labels[name], levels) for name, levels in spec.levels.items()}
    value_of = functools.cache(lambda expression: evaluate(expression, values, batch.size))
    high, low = np.empty((2, len(spec.columns) + 1, batch.size))
    row = 0
    for term in spec.terms:
        factors = map(value_of, term.expressions or [1.0])
        product = functools.reduce(functools.partial(operate, "*"), factors)
        for cell in term.cells():
            high[row], low[row] = product
            for name, level in cell.items():
                elsewhere = codes[name] != level
                np.copyto(high[row], 0.0, where=elsewhere)
                np.copyto(low[row], 0.0, where=elsewhere)
            row += 1
    high[row], low[row] = value_of(outcome)
    np.copyto(high, np.inf, where=np.isnan(high))
    for column, _ in values.values():
        np.copyto(high, np.nan, where=np.isnan(column))
    for code in codes.values():
        np.copyto(high, np.nan, where=code < 0)
    return high, low


def _codes(labels: pl.Series, levels: pl.Series) -> Integers:
    """The position of each label among the levels, or −1."""
    labels = tidied(labels)
    if labels.dtype != levels.dtype:  # new rows may come as text, or as other numbers
        common: type[pl.DataType] = pl.Float64 if levels.dtype.is_numeric() else pl.String
        if levels.dtype.is_integer() and labels.dtype.is_integer():
            common = pl.Int128  # Doubles would confuse long identifiers.
        labels, levels = labels.cast(common, strict=False), levels.cast(common)
    positions = pl.Series(np.arange(len(levels)))
    return labels.replace_strict(levels, positions, default=-1, return_dtype=pl.Int64).to_numpy()
