"""The means of a category's levels, their differences, and a slope in each."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed, require_choice
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.multiplicity import adjusted
from slopewise.inference.result_table import result_table
from slopewise.inference.studentized_range import StudentizedRange
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.regression.estimates.coefficients import t_inference
from slopewise.regression.estimates.terms.averaging import averaged_images
from slopewise.regression.model.model import Model
from slopewise.spec.formulas.expressions import (
    Expression,
    Operation,
    is_comparison,
    parts,
    substituted,
)
from slopewise.spec.formulas.lookup import category_named, find_term, variable_named
from slopewise.spec.spec import MAX_TERMS, Category, Spec
from slopewise.typing import PairAdjustment

MAX_COMPARED = 200


class Combinations(NamedTuple):
    """Every combination of the levels of some categories or comparisons, in sorted order."""

    codes: dict[Expression, Integers]
    keys: list[pl.Series]

    @staticmethod
    def of(spec: Spec, categories: str | Sequence[str]) -> "Combinations":
        given: Any = categories if isinstance(categories, list | tuple) else [categories]
        levels = dict(_levels(spec, name) for name in given)
        if math.prod(shape := list(map(len, levels.values()))) > MAX_TERMS:
            raise SlopewiseError(
                f"{listed(given)} have {math.prod(shape):,} combinations of levels, and the limit "
                f"is {MAX_TERMS:,}. Take fewer categories at a time."
            )
        codes = dict(zip(levels, map(np.ravel, np.indices(shape)), strict=True))
        return Combinations(codes, [levels[key].gather(codes[key]) for key in levels])

    @property
    def names(self) -> list[str]:
        return [key.name for key in self.keys]


def means_table(model: Model, levels: Combinations, level: float) -> pl.DataFrame:
    found = _inference(model, _images_of_means(model, levels), level)
    names = "estimate", "std_error", "conf_low", "conf_high"
    return result_table({name: found[name] for name in names}, levels.keys)


def slopes_table(
    model: Model, along: Expression, levels: Combinations, level: float
) -> pl.DataFrame:
    images = averaged_images(model, levels.codes, along=along)
    return result_table(_inference(model, images, level), levels.keys)


def differences_table(
    model: Model, levels: Combinations, level: float, adjust: PairAdjustment
) -> pl.DataFrame:
    """As in emmeans, limits hold together: by Tukey's method, or else by Bonferroni's."""
    require_choice("adjust", adjust, PairAdjustment)
    if (count := max(map(len, levels.keys), default=0)) > MAX_COMPARED:
        raise SlopewiseError(
            f"There are {count:,} levels, and the limit for comparing every two is {MAX_COMPARED}. "
            "Use means(), or estimate() for the pairs that matter."
        )
    (high, low), alpha = _images_of_means(model, levels)[0], alpha_of(level)
    pairs = (
        np.array([dd.subtract((high[:, [i]], low[:, [i]]), (high[:, i + 1 :], low[:, i + 1 :]))])
        for i in range(count - 1)
    )
    estimates, errors = np.hstack([model.evaluate(images) for images in pairs])
    df = float(model.df)
    if adjust == "tukey":
        ranges = StudentizedRange(count, df)
        found = t_inference(estimates, errors, df, ranges.multiplier(alpha))
        p_adjusted = np.array(list(map(ranges.p_value, found["statistic"].tolist())))
    else:
        found = t_inference(estimates, errors, df, t_multiplier(alpha / len(errors), df))
        p_adjusted = adjusted(found["p_value"], adjust)
    names, (first, second) = _names(levels), np.triu_indices(count, 1)
    limits = {name: found.pop(name) for name in ("conf_low", "conf_high")}
    columns = {"first": names[first], "second": names[second], "estimate": estimates}
    return result_table(
        {**columns, "std_error": errors, **found, "p_adjusted": p_adjusted, **limits}
    )


def slope_along(spec: Spec, name: str) -> Expression:
    """A column of numbers, or a term such as log(x) if the column is in the model only as that."""
    variable, term = variable_named(spec, name), find_term(spec, name)
    if variable in spec.levels:
        raise SlopewiseError(f"{variable!r} is a category, and has no slope. Use differences().")
    (along, *others) = [variable] if term is None else term.factors
    along = variable if others or isinstance(along, Category) else along
    tests = {part for part in _parts(spec) if is_comparison(part)}
    if is_comparison(along) or _is_only_within(spec, variable, tests):
        raise SlopewiseError(f"{name!r} makes a step, and has no slope. Use differences().")
    if not _is_only_within(spec, variable, {along}):
        raise SlopewiseError(
            f"{name!r} cannot change while the other terms of {variable!r} stay as they are. "
            f"Ask for the slopes of {variable!r}."
        )
    return along


def _levels(spec: Spec, name: str) -> tuple[Expression, pl.Series]:
    term = find_term(spec, name)
    if term is None or len(term.factors) > 1 or not is_comparison(test := next(iter(term.factors))):
        category = category_named(spec, name)
        return category, spec.levels[category]
    assert isinstance(test, Operation)
    if not all(_is_only_within(spec, column, {test}) for column in term.names):
        raise SlopewiseError(
            f"{term.label!r} cannot change while the other terms of {listed(sorted(term.names))} "
            "stay as they are. Use mean_response at values of your own."
        )
    return test, pl.Series(term.label, [False, True])


def _parts(spec: Spec, hidden: Collection[Expression] = ()) -> list[Expression]:
    """All the subexpressions of the terms, but for those within the hidden ones."""
    blanks = dict.fromkeys(hidden, "")
    expressions = (substituted(each, blanks) for term in spec.terms for each in term.expressions)
    return [part for each in expressions for part in parts(each)]


def _is_only_within(spec: Spec, column: str, wholes: Collection[Expression]) -> bool:
    return column not in _parts(spec, wholes)


def _images_of_means(model: Model, levels: Combinations) -> Floats:
    if not levels.keys:
        raise SlopewiseError("Name the category whose levels are wanted.")
    if (absorbed := model.spec.absorb) in levels.codes:
        model.require_one_intercept(f"A mean for each level of {absorbed!r}")
    return averaged_images(model, levels.codes)


def _inference(model: Model, images: Floats, level: float) -> dict[str, Floats]:
    (estimates, errors), dfs = model.evaluate(images), model.dfs_along(model.coordinates(images))
    found = t_inference(estimates, errors, dfs, t_multiplier(alpha_of(level), dfs.astype(float)))
    return {"estimate": estimates, "std_error": errors, **found}


def _names(levels: Combinations) -> pl.Series:
    if len(levels.keys) == 1:
        return levels.keys[0]
    return pl.Series([", ".join(map(str, cell)) for cell in zip(*levels.keys, strict=True)])
