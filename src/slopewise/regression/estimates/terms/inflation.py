"""Variance inflation: how much less is known of a term because other terms resemble it."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.orthogonalise import orthonormalise
from slopewise.numerics.exact.solve import Solution, solve
from slopewise.regression.model.model import Model
from slopewise.spec.formulas.expressions import Operation
from slopewise.spec.spec import WholeTerm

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
    spec, groups = model.spec, defaultdict[frozenset[str], list[WholeTerm]](list)
    singles = {name for term in spec.whole_terms if len(term.names) == 1 for name in term.names}
    for term in spec.whole_terms:
        if not (len(term.names) > 1 and term.names & singles and _is_product(term)):
            groups[frozenset(term.names)].append(term)
    if len(groups) < 2:
        return []
    # Without an intercept, a category's first level stands in for one.
    owners = [term for term in spec.terms for _ in term.columns]
    dummies = (j for j, term in enumerate(owners) if term.categories and len(term.factors) == 1)
    stand_in = None if spec.intercept else next(dummies, None)
    intercept = spec.intercept or stand_in is not None
    spans = [[j for t in terms for j in t.positions if j != stand_in] for terms in groups.values()]
    moments, solution, kept = model.moments, model.solution, sorted(itertools.chain(*spans))
    if len(kept) < len(spec.columns):
        columns = [*(j + 1 for j in kept), moments.columns]
        solved = moments if model.intercepts is None else model.intercepts.within
        moments, solution = (
            moments.select(columns),
            solve(solved.select(columns), intercept=intercept),
        )
    places = (np.searchsorted(kept, span).tolist() for span in spans)
    logs = (_log_inflation(model, moments, solution, each) / len(each) for each in places)
    return [
        Inflation([term.label for term in terms], _exp(log))
        for terms, log in zip(groups.values(), logs, strict=True)
    ]


def _is_product(term: WholeTerm) -> bool:
    first, *others = term.factors
    return bool(others) or not (isinstance(first, Operation) and first.name in ("+", "-"))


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
    alone = solve(
        moments.select([*columns, moments.columns]), intercept=bool(solution.recipes[0, 0])
    )
    return max(2 * float(np.log(among_all / np.diagonal(alone.recipes)[1:-1]).sum()), 0.0)


def _exp(log: float) -> float:
    return math.exp(log) if log < 700 else math.inf
