"""The fitted mean where some predictors are set, and the rest are averaged over.

Numbers that are not set are at their means, and each level of a category counts equally.
"""

import functools
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.project import project
from slopewise.numerics.groups.sparse import Matrix
from slopewise.regression.estimates.hypotheses import images_of
from slopewise.regression.model.model import Model
from slopewise.sources.batch import Batch
from slopewise.sources.column import Column
from slopewise.spec.formulas.derivative import derivative
from slopewise.spec.formulas.expressions import (
    Expression,
    Operation,
    evaluate,
    exact_values,
    is_comparison,
    substituted,
)
from slopewise.spec.matrices import matrix_at
from slopewise.spec.spec import Spec, Term


def averaged_images(
    model: Model,
    codes: Mapping[Any, Integers],
    values: Mapping[str, Floats] | None = None,
    along: Expression | None = None,
) -> Floats:
    """The projected points at which categories have these ``codes``, and numbers these ``values``.

    A comparison may stand among the categories. With ``along``, the points give the slope of the
    mean along that, in place of the mean.
    """
    spec, values = model.spec, values or {}
    size = len(next(iter([*codes.values(), *values.values()]), [0]))
    at_means = {name: np.full(size, model.means[name]) for name in spec.variables}
    for name in spec.levels.keys() & spec.variables:
        if name not in codes:
            raise SlopewiseError(
                f"{name!r} is both a category and a number here, so it cannot be averaged over. "
                "Ask for each of its levels too."
            )
        at_means[name] = spec.levels[name].cast(pl.Float64).to_numpy()[codes[name]]
    columns = {name: Column(column) for name, column in (at_means | {**values}).items()}
    if spec.powers is None:
        matrix = _averaged_matrix(spec, columns, codes, size, along)
    elif along is None:
        matrix = matrix_at(spec, Batch(columns, {}, size))
    else:
        x, powers = (
            model.means[spec.variables[0]],
            range(not spec.shows_intercept, len(spec.terms) + 1),
        )
        slopes = [[k * Fraction(x) ** max(k - 1, 0) for k in powers]]
        return images_of(model, np.array(slopes), np.zeros(1))
    if along is not None:
        return project(model.solution, matrix, np.zeros(size))
    if model.intercepts is None:
        return project(model.solution, matrix)
    means = model.intercepts.means.averaged()
    return means.images(model.solution, np.zeros(size, np.int32), matrix)


def _averaged_matrix(
    spec: Spec,
    columns: Mapping[str, Column],
    codes: Mapping[Any, Integers],
    size: int,
    along: Expression | None,
) -> Matrix:
    set_as = {test: repr(test) for test in codes if is_comparison(test)}
    values = exact_values({**columns, **{set_as[t]: Column(1.0 * codes[t]) for t in set_as}})
    rows = []
    for term in spec.terms:
        factors = [substituted(each, set_as) for each in term.expressions] or [1.0]
        product = functools.reduce(lambda a, b: Operation("*", (a, b)), factors)
        number = evaluate(product if along is None else derivative(product, along), values, size)
        if not np.isfinite(number[0]).all():
            raise SlopewiseError(
                f"{term.label!r} is undefined at the means of its variables. "
                "Use mean_response at values of your own."
            )
        rows.append(np.array(dd.multiply(number, (_shares(spec, term, codes, size), 0.0))))
    return Matrix(*np.concatenate([*rows, np.zeros((2, 1, size))], axis=1))


def _shares(spec: Spec, term: Term, codes: Mapping[str, Integers], size: int) -> Floats:
    """``[column, point]``: the share of each point that lies in each of the term's cells."""
    shares = np.ones((1, size))
    for name, coded in term.categories:
        if name in codes:
            own = np.equal.outer(coded, codes[name]).astype(float)
        else:
            own = np.full((len(coded), size), 1 / len(spec.levels[name]))
        shares = (own[:, None] * shares).reshape(-1, size)
    return shares
