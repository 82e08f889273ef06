"""Variance inflation: how much less is known of a term because other terms resemble it."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.orthogonalise import orthonormalise
from slopewise.numerics.exact.solve import Solution, solve
from slopewise.regression.model.model import Model

LEAST_INFLATION = 10.0


class Inflation(NamedTuple):
    labels: list[str]
    """The terms of one predictor, such as x and its square."""
    factor: float
    """Their generalised VIF to the power 1/df, which compares with a plain one."""


def variance_inflation(model: Model, positions: Sequence[int]) -> float:
    """The generalised VIF (Fox and Monette, 1992) of these columns. Of one it is 1/(1 − R²)."""
    spec = model.spec
    if spec.powers is None:
        return _exp(_log_inflation(model, model.moments, model.solution, positions))
    coordinates = model.coordinates(model.coefficient_images([model.leading + positions[0]]))
    length = math.sqrt(column_squares(model, positions[0], is_centred=spec.intercept))
    return float(np.square(length * coordinates).sum())


def inflated(model: Model) -> list[Inflation]:
    """The predictors whose variances are inflated enough to matter, worst first."""
    if model.is_perfect:
        return []
    found = (each for each in _of_predictors(model) if each.factor > LEAST_INFLATION)
    return sorted(found, key=lambda each: -each.factor)


def _of_predictors(model: Model) -> list[Inflation]:
    """How far each predictor resembles the others, apart from any interactions.

    A variable resembles its own square and products by construction, and that does no harm.
    """
    spec, groups = model.spec, dict[frozenset[str], list[int]]()
    names = [frozenset(term.names) for term in spec.whole_terms]
    singles = frozenset().union(*(own for own in names if len(own) == 1))
    for i, own in enumerate(names):
        if len(own) == 1 or not own & singles:
            groups.setdefault(own, []).append(i)
    if len(groups) < 2 or len(groups) > len(frozenset().union(*groups)):
        return []
    terms = [[spec.whole_terms[i] for i in group] for group in groups.values()]
    spans = [[j for term in group for j in term.positions] for group in terms]
    moments, solution, kept = model.moments, model.solution, sorted(itertools.chain(*spans))
    if len(kept) < len(spec.columns):
        columns = [*(j + 1 for j in kept), moments.columns]
        solved = moments if model.intercepts is None else model.intercepts.within
        moments = moments.select(columns)
        solution = solve(solved.select(columns), intercept=spec.intercept)
    logs = (
        _log_inflation(model, moments, solution, np.searchsorted(kept, s).tolist()) for s in spans
    )
    return [
        Inflation([term.label for term in group], _exp(log / len(span)))
        for group, span, log in zip(terms, spans, logs, strict=True)
    ]


def column_squares(model: Model, position: int, *, is_centred: bool = True) -> float:
    """The weighted sum of squares of one of the model's columns, about its mean or about 0."""
    moments, powers = model.moments, model.spec.powers
    recipe = {position + 1: Fraction(1)}
    if powers is not None:  # The Moments are of other polynomials, from which x^k is rebuilt.
        centre, scale = Fraction(powers.centre), Fraction(powers.scale)
        k, first = position + model.spec.intercept, int(not model.spec.intercept)
        recipe = {first + i: math.comb(k, i) * centre ** (k - i) / scale**i for i in range(k + 1)}
        recipe.pop(0, None)
    pairs = itertools.product(recipe.items(), repeat=2)
    squares = float(sum(a * b * moments.exact_product(i, j) for (i, a), (j, b) in pairs))
    if is_centred:
        return squares
    mean = float(sum(a * moments.exact_mean(i) for i, a in recipe.items()))
    return squares + moments.total_weight.item() * mean * mean


def _log_inflation(
    model: Model, moments: Moments, solution: Solution, positions: Sequence[int]
) -> float:
    """The volume of the coefficients' confidence region, over what it would be for them alone."""
    if model.intercepts is None and 2 * len(positions) >= moments.columns:
        positions = sorted({*range(moments.columns - 1)} - {*positions})  # They have the same.
    if not positions:
        return 0.0
    columns = [j + 1 for j in sorted(positions)]
    among_all = orthonormalise(solution.transform.take(columns, axis=-1))
    alone = solve(moments.select([*columns, moments.columns]), intercept=model.spec.intercept)
    return max(2 * float(np.log(among_all / np.diagonal(alone.recipes)[1:-1]).sum()), 0.0)


def _exp(log: float) -> float:
    return math.exp(log) if log < 700 else math.inf
