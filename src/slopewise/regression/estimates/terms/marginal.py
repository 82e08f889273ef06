"""The means of a category's levels, their differences, and a slope in each."""

import math
from collections.abc import Sequence
from typing import NamedTuple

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
from slopewise.spec.formulas.expressions import Expression, is_comparison, parts
from slopewise.spec.formulas.lookup import category_named, find_term, variable_named
from slopewise.spec.spec import MAX_TERMS, Category, Spec
from slopewise.typing import PairAdjustment

MAX_COMPARED = 200


class Combinations(NamedTuple):
    """Every combination of the levels of some categories, in sorted order."""

    codes: dict[str, Integers]
    keys: list[pl.Series]

    @staticmethod
    def of(spec: Spec, categories: str | Sequence[str]) -> "Combinations":
        given = categories if isinstance(categories, list | tuple) else [categories]
        names = list(dict.fromkeys(category_named(spec, name) for name in given or [None]))
        shape = [len(spec.levels[name]) for name in names]
        if math.prod(shape) > MAX_TERMS:
            raise SlopewiseError(
                f"{listed(names)} have {math.prod(shape):,} combinations of levels, and the limit "
                f"is {MAX_TERMS:,}. Take fewer categories at a time."
            )
        codes = dict(zip(names, np.indices(shape).reshape(len(names), -1), strict=True))
        return Combinations(codes, [spec.levels[name].gather(codes[name]) for name in names])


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
    if (count := len(levels.keys[0])) > MAX_COMPARED:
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
    if variable not in spec.variables:
        raise SlopewiseError(f"{variable!r} is a category, and has no slope. Use differences().")
    (along, *others) = [variable] if term is None else term.factors
    if others or isinstance(along, Category) or is_comparison(along):
        return variable
    used = [part for term in spec.terms for each in term.expressions for part in parts(each)]
    if used.count(variable) != used.count(along) * [*parts(along)].count(variable):
        raise SlopewiseError(
            f"{name!r} cannot change while the other terms of {variable!r} stay as they are. "
            f"Ask for the slopes of {variable!r}."
        )
    return along


def _images_of_means(model: Model, levels: Combinations) -> Floats:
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
