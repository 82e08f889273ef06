"""From a formula to its dataset."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.moments import Moments
from slopewise.sources.batch import Batch, Reducer
from slopewise.sources.labels import tidied, warn_of_case
from slopewise.sources.names import folded
from slopewise.sources.opening import open_source
from slopewise.sources.source import Source, Table
from slopewise.spec.dataset import Dataset, select_weighted
from slopewise.spec.formulas.expressions import (
    STATEFUL,
    Expression,
    Operation,
    columns_in,
    evaluate,
    parts,
)
from slopewise.spec.formulas.matrix import FormulaDesign, Learned, Term, known_values
from slopewise.spec.formulas.parse import Category, Factor, Formula, parse_formula
from slopewise.spec.specify import MAX_TERMS, require_term_count, require_weights_apply, specify

_Seen = tuple[Floats, list[pl.Series]]


def specify_formula(
    data: Any, text: str, *, weights: Any = None, intercept: bool = True, degree: int = 1
) -> Dataset:
    if not isinstance(text, str):
        raise SlopewiseError(
            "The second argument is a formula, such as 'y ~ x'. "
            "To fit values, name them: fit(x=..., y=...)."
        )
    if data is None:
        raise SlopewiseError("A formula names columns, so it needs data: fit(data, formula).")
    source = open_source(data)
    formula = parse_formula(text, source)
    formula = formula._replace(intercept=formula.intercept and intercept)
    response = formula.response.value
    assert not isinstance(response, Category)
    values = [factor.value for term in formula.terms for factor in term]
    expressions = [value for value in values if not isinstance(value, Category)]
    variables = list(dict.fromkeys(name for value in expressions for name in columns_in(value)))
    outcomes = [name for name in dict.fromkeys(columns_in(response)) if name not in variables]
    if {*map(folded, outcomes)} <= {*map(folded, variables)} and not _are_distinct(
        source, outcomes, variables
    ):
        raise SlopewiseError(
            f"The response {formula.response.label!r} is also among the terms. Remove it from them."
        )
    if len(values) == len(formula.terms) and all(isinstance(v, str) for v in [*values, response]):
        options = {"weights": weights, "intercept": formula.intercept, "degree": degree}
        return specify(source, y=response, x=variables, **options)
    if degree != 1:
        raise SlopewiseError("degree= cannot be added to this formula. Write I(x**2) in it.")

    columns = [*variables, *outcomes]
    categories = list(dict.fromkeys(v.column for v in values if isinstance(v, Category)))
    table, weights = select_weighted(source, columns, categories, weights)
    limits, levels = _limits_and_levels(table, len(columns))
    learned = Learned(levels, limits, _centres(table, columns, [*expressions, response]))
    terms = list(itertools.islice(_expand(formula, categories, levels), MAX_TERMS + 1))
    require_term_count(len(terms))
    label = table.numbers[-1 - isinstance(weights, int)] if isinstance(response, str) else None
    terms.append(Term(label or formula.response.label, (response,)))
    design = FormulaDesign(
        columns, table.numbers, len(variables), terms, learned, intercept=formula.intercept
    )
    design.formula = text
    dataset = Dataset(source, table, design, weights)
    require_weights_apply(dataset)
    return dataset


def _are_distinct(source: Source, outcomes: list[str], variables: list[str]) -> bool:
    """Whether names that differ only in case, such as y and Y, are different columns."""
    spelled = source.select([*outcomes, *variables]).numbers
    return not {*spelled[: len(outcomes)]} <= {*spelled[len(outcomes) :]}


def _limits_and_levels(table: Table, count: int) -> _Seen:
    """The range of the first ``count`` columns and the levels of each label, in the rows used."""

    def summarise(batch: Batch) -> _Seen:
        values = np.array([column.floats() for column in batch.numbers])
        labels = list(map(tidied, batch.labels))
        used = ~np.isnan(values).any(axis=0) & (values[count:] != 0).all(axis=0)
        for column in labels:
            used &= column.is_not_null().to_numpy()
        least = values[:count].min(axis=1, where=used, initial=math.inf)
        greatest = values[:count].max(axis=1, where=used, initial=-math.inf)
        return np.array([least, greatest]), [_distinct(column.filter(used)) for column in labels]

    def merge(left: _Seen, right: _Seen) -> _Seen:
        limits = [np.minimum(left[0][0], right[0][0]), np.maximum(left[0][1], right[0][1])]
        pairs = zip(left[1], right[1], strict=True)
        levels = [
            _distinct(pl.concat([a, b])) if len(a) and len(b) else max(a, b, key=len)
            for a, b in pairs
        ]
        return np.array(limits), levels

    limits, levels = table.reduce(Reducer(summarise, merge))
    levels = [column.sort().alias(name) for column, name in zip(levels, table.labels, strict=True)]
    for column in levels:
        warn_of_case(column)
        if len(column) < 2:
            raise SlopewiseError(
                f"{column.name!r} has {'one level' if len(column) else 'no level'} in the complete "
                "rows, so there is nothing to compare. Leave it out."
            )
    return limits, levels


def _distinct(labels: pl.Series) -> pl.Series:
    distinct = labels.unique()
    if len(distinct) > MAX_TERMS:
        raise SlopewiseError(
            f"{labels.name!r} has more than {MAX_TERMS:,} levels, the limit for a category. "
            "For a line in each group, use fit_groups or compare_lines."
        )
    return distinct


def _centres(
    table: Table, columns: list[str], expressions: list[Expression]
) -> dict[Expression, tuple[float, float]]:
    """The mean and divisor of each center() and scale(), over all of its values as in R."""
    centres: dict[Expression, tuple[float, float]] = {}
    for call in dict.fromkeys(part for whole in expressions for part in parts(whole)):
        if isinstance(call, Operation) and call.name in STATEFUL:

            def summarise(batch: Batch, argument: Expression = call.arguments[0]) -> Moments:
                values = evaluate(argument, known_values(columns, batch) | centres, batch.size)[0]
                return moments_of(values[None, np.isfinite(values)]) or Moments.empty(1)

            moments = table.reduce(Reducer(summarise, Moments.merge))
            sd = math.sqrt(moments.product(1, 1)[0] / max(moments.n[0] - 1, 1)) or 1.0
            centres[call] = float(moments.mean(1)[0]), sd if call.name == "scale" else 1.0
    return centres


def _expand(formula: Formula, categories: list[str], levels: list[pl.Series]) -> Iterator[Term]:
    """Code categories by R's rule: drop the reference level if the rest of the term is present."""
    present = {frozenset(term) for term in formula.terms}
    has_constant = formula.intercept
    for term in formula.terms:
        choices: list[list[Term]] = []
        for factor in term:
            if isinstance(factor.value, Category):
                rest = frozenset(term) - {factor}
                contrasts = rest in present if rest else has_constant
                has_constant = has_constant or not rest
                position = categories.index(factor.value.column)
                choices.append(_dummies(factor, position, levels[position], contrasts))
            else:
                choices.append([Term(factor.label, (factor.value,))])
        for reverse in itertools.product(*reversed(choices)):  # the first factor varies fastest
            labels, expressions, where = zip(*reversed(reverse), strict=True)
            yield Term(":".join(labels), sum(expressions, ()), sum(where, ()))


def _dummies(factor: Factor, position: int, levels: pl.Series, contrasts: bool) -> list[Term]:
    assert isinstance(factor.value, Category)
    names, reference = levels.to_list(), factor.value.reference
    if reference is not None and reference not in names:
        raise SlopewiseError(
            f"{levels.name!r} has no level {reference!r}. Its levels are {listed(names)}."
        )
    skipped = (0 if reference is None else names.index(reference)) if contrasts else None
    return [
        Term(f"{factor.label}[{'T.' * contrasts}{name}]", (), ((position, level),))
        for level, name in enumerate(names)
        if level != skipped
    ]
