"""The model of its old rows and some new ones, without reading the old ones."""

from collections import Counter
from fractions import Fraction

import numpy as np

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import Solution
from slopewise.regression.model.least_squares import require_resolved, residual_squares, solved
from slopewise.regression.model.model import Model
from slopewise.regression.model.small_rows import with_real_errors
from slopewise.sources.source import Source
from slopewise.spec.specify import specify_like


def updated(model: Model, source: Source) -> Model:
    _require_updatable(model)
    names = () if model.is_from_figures else model.spec.numbers
    known = {name: model.range_of(name) for name in names}
    dataset, spec = specify_like(model.spec, model.n, source.following(known))
    new, gaps = dataset.first_pass()
    moments = model.moments.merge(new)
    solution = solved(spec, moments)
    if solution.is_inexact.item():
        of_new_rows = residual_squares(dataset, moments, solution)
        solution.replace_sse(np.arange(1), _of_old_rows(model, moments, solution) + of_new_rows)
        if solution.looks_perfect.item() and (
            not model.is_perfect or with_real_errors(dataset, moments, solution, None).item()
        ):
            solution.deny_perfection(np.arange(1))
            require_resolved(spec, moments, solution)
    own = dict(zip(dataset.spec.used_columns, spec.used_columns, strict=True))
    gaps = Counter({own[name]: count for name, count in gaps.items()}) + Counter(model.gaps)
    return Model(spec, moments, solution, gaps=gaps, left_out=model.left_out)


def _require_updatable(model: Model) -> None:
    spec, remedy = model.spec, "Fit all the rows together."
    if model.std_errors != "classical":
        raise SlopewiseError(
            "A fit with ",
            model.error_option,
            f" cannot be updated, because new rows change the residuals of the old ones. {remedy}",
        )
    if spec.absorb is not None:
        raise SlopewiseError(
            "A fit with ",
            Option("absorb"),
            f" cannot be updated, because it keeps only the mean of each level. {remedy}",
        )
    if spec.is_stateful:
        raise SlopewiseError(
            "A fit with center() or scale() cannot be updated, because new rows would move the "
            f"mean. {remedy} Or write the centre as a number, as in I(x - 50)."
        )


def _of_old_rows(old: Model, moments: Moments, solution: Solution) -> float:
    """The old rows' Σwe² about the new fit: their own SSE, plus what the fit has moved by.

    Neither part can cancel the other, so this keeps its digits however small it is.
    """
    sums, columns = old.moments, range(1, moments.columns + 1)
    new = _residual_recipe(solution)
    step = [a - b for a, b in zip(new, _residual_recipe(old.solution), strict=True)]
    moved = sum(
        step[i - 1] * step[j - 1] * sums.exact_product(i, j) for i in columns for j in columns
    )
    if old.spec.intercept:  # each fit passes through the means of its own rows
        gap = sum(new[j - 1] * (sums.exact_mean(j) - moments.exact_mean(j)) for j in columns)
    else:
        gap = sum(step[j - 1] * sums.exact_mean(j) for j in columns)
    return old.sse + max(float(moved), 0.0) + sums.total_weight.item() * float(gap) ** 2


def _residual_recipe(solution: Solution) -> list[Fraction]:
    """How much of each column goes into a residual: −b for a predictor, and 1 for the response."""
    slopes = solution.coefficients[0, :, 1:].T
    return [*(-dd.to_fraction(slope) for slope in slopes), Fraction(1)]
