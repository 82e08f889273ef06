"""The means of a category's levels, their differences, and a slope in each."""

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError, listed, require_choice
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
    def size(self) -> int:
        return max(map(len, self.keys), default=1)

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
    model: Model, levels: Combinations, by: Combinations, level: float, adjust: PairAdjustment
) -> pl.DataFrame:
    """Within each level of ``by``, limits hold together: by Tukey's method, or by Bonferroni's."""
    require_choice("adjust", adjust, PairAdjustment)
    if (count := levels.size) > MAX_COMPARED:
        raise SlopewiseError(
            f"There are {count:,} levels, and the limit for comparing every two is {MAX_COMPARED}. "
            "Use means(), or estimate() for the pairs that matter."
        )
    _require_category(levels)
    if both := {*levels.names} & {*by.names}:
        raise OptionError(
            f"{listed(sorted(both))} is compared, and so cannot also be ", Option("by"), "."
        )
    names, (first, second) = _names(levels), np.triu_indices(count, 1)
    tables = []
    for i in range(by.size):
        fixed = {name: np.full(count, codes[i]) for name, codes in by.codes.items()}
        images = _images_of_means(model, levels._replace(codes=levels.codes | fixed))
        found = _every_two(model, images, alpha_of(level), adjust)
        keys = [key.new_from_index(i, len(first)) for key in by.keys]
        tables.append(result_table({"first": names[first], "second": names[second], **found}, keys))
    return pl.concat(tables)


def _every_two(
    model: Model, means: Floats, alpha: float, adjust: PairAdjustment
) -> dict[str, Floats]:
    (high, low), count, parts = means[0], means.shape[-1], []
    for i in range(count - 1):
        later = high[:, i + 1 :], low[:, i + 1 :]
        images = np.array([dd.subtract((high[:, [i]], low[:, [i]]), later)])
        parts.append([*model.evaluate(images), model.dfs_along(model.coordinates(images))])
    estimates, errors, dfs = np.hstack(parts)
    df = float(dfs.min())
    if adjust == "tukey":
        ranges = StudentizedRange(count, df)
        found = t_inference(estimates, errors, df, ranges.multiplier(alpha))
        p_adjusted = np.array(list(map(ranges.p_value, found["statistic"].tolist())))
    else:
        found = t_inference(estimates, errors, df, t_multiplier(alpha / len(errors), df))
        p_adjusted = adjusted(found["p_value"], adjust)
    limits = {name: found.pop(name) for name in ("conf_low", "conf_high")}
    return {"estimate": estimates, "std_error": errors, **found, "p_adjusted": p_adjusted, **limits}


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


def _require_category(levels: Combinations) -> None:
    if not levels.keys:
        raise SlopewiseError("Name the category whose levels are wanted.")


def _images_of_means(model: Model, levels: Combinations) -> Floats:
    _require_category(levels)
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
