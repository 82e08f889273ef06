"""The design that a formula describes."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Floats, Integers
from slopewise.sources.batch import Batch
from slopewise.sources.column import DOUBLE_PRECISION, stack
from slopewise.sources.labels import tidied
from slopewise.spec.formulas.back_transform import original_scale
from slopewise.spec.formulas.expressions import (
    Exact,
    Expression,
    columns_in,
    evaluate,
    is_exact,
    operate,
)
from slopewise.spec.spec import Design


class Term(NamedTuple):
    """One column of the model: a product of expressions, in the rows of some levels."""

    label: str
    expressions: tuple[Expression, ...]
    levels: tuple[tuple[int, int], ...] = ()
    """Pairs of a category's position and one of its levels'."""


class Learned(NamedTuple):
    """What a pass over the data settles, once for all batches and all new points."""

    levels: list[pl.Series]
    limits: Floats
    """Of the variables, and then of the response's columns."""

    centres: dict[Expression, tuple[float, float]]


class FormulaDesign(Design):
    def __init__(
        self,
        columns: Sequence[str],
        spelled: Sequence[str],
        variables: int,
        terms: Sequence[Term],
        learned: Learned,
        *,
        intercept: bool,
    ) -> None:
        """``columns`` are named as in the formula, and ``spelled`` as in the source.

        The first ``variables`` of them are predictors. The last of ``terms`` is the response.
        """
        super().__init__(spelled[:variables], terms[-1].label, intercept=intercept)
        self.terms = tuple(term.label for term in terms[:-1])
        self.categories = tuple(levels.name for levels in learned.levels)
        self.limits = learned.limits[:, :variables]
        self.is_transformed = not isinstance(terms[-1].expressions[0], str)
        self._columns, self._terms, self._learned = columns, terms, learned

    def matrix(self, batch: Batch) -> tuple[Floats, Floats]:
        return self._matrix(batch, len(self._columns), self._terms)

    def matrix_at(self, points: Batch) -> tuple[Floats, Floats]:
        terms = [*self._terms[:-1], Term("", (0.0,))]
        high, low = self._matrix(points, len(self.variables), terms)
        for term, point in np.argwhere(np.isinf(high))[:1]:
            raise SlopewiseError(
                f"{self.terms[term]!r} is undefined at the new point {point} (counting from 0). "
                "Give values in the data's own units."
            )
        for labels, levels in zip(points.labels, self._learned.levels, strict=True):
            for point in np.flatnonzero(
                (_codes(labels, levels) < 0) & ~labels.is_null().to_numpy()
            )[:1]:
                raise SlopewiseError(
                    f"{levels.name!r} had no level {labels[int(point)]!r} in the fit. "
                    f"Its levels are {listed(levels)}."
                )
        return high, low

    def precision(self, batch: Batch) -> list[float]:
        stored = {
            name: column.precision
            for name, column in zip(self._columns, batch.numbers, strict=False)
        }
        return [
            max(
                [stored[name] for part in term.expressions for name in columns_in(part)]
                + [DOUBLE_PRECISION * (not all(map(is_exact, term.expressions)))]
            )
            for term in self._terms
        ]

    def original_scale(self, values: Floats) -> Floats:
        is_positive = bool(self._learned.limits[0, -1] > 0)
        return original_scale(self._terms[-1].expressions[0], values, is_positive=is_positive)

    def _matrix(self, batch: Batch, count: int, terms: Sequence[Term]) -> tuple[Floats, Floats]:
        """NaN marks a missing value only. Infinity marks a term that is undefined for its row."""
        known = known_values(self._columns[:count], batch) | self._learned.centres
        codes = list(
            itertools.starmap(_codes, zip(batch.labels, self._learned.levels, strict=True))
        )
        value_of = functools.cache(lambda expression: evaluate(expression, known, batch.size))
        high, low = np.empty((2, len(terms), batch.size))
        for row, term in enumerate(terms):
            factors: list[Exact] = [value_of(part) for part in term.expressions or (1.0,)]
            high[row], low[row] = functools.reduce(functools.partial(operate, "*"), factors)
            for category, level in term.levels:
                elsewhere = codes[category] != level
                np.copyto(high[row], 0.0, where=elsewhere)
                np.copyto(low[row], 0.0, where=elsewhere)
        np.copyto(high, np.inf, where=np.isnan(high))
        for name in self._columns[:count]:
            np.copyto(high, np.nan, where=np.isnan(known[name][0]))
        for code in codes:
            np.copyto(high, np.nan, where=code < 0)
        return high, low


def known_values(columns: Sequence[str], batch: Batch) -> dict[Expression, Any]:
    known: dict[Expression, Any] = {}
    for name, column in zip(columns, batch.numbers, strict=False):
        high, low = stack([column])
        known[name] = (high[0], low[0] if low.size else np.zeros(batch.size))
    return known


def _codes(labels: pl.Series, levels: pl.Series) -> Integers:
    """The position of each label among the levels, or −1."""
    labels = tidied(labels)
    if labels.dtype != levels.dtype:  # new points may come as text, or as other numbers
        common = pl.Float64 if levels.dtype.is_numeric() else pl.String
        labels, levels = labels.cast(common, strict=False), levels.cast(common)
    positions = pl.Series(np.arange(len(levels)))
    return labels.replace_strict(levels, positions, default=-1, return_dtype=pl.Int64).to_numpy()
