"""From a formula to its dataset."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, listed
from slopewise.sources.arguments import named_columns, one_name
from slopewise.sources.names import folded
from slopewise.sources.opening import open_source
from slopewise.sources.source import Source
from slopewise.spec.dataset import Dataset
from slopewise.spec.formulas.expressions import Expression, columns_in, renamed
from slopewise.spec.formulas.parse import Factor, Labels, Product, parse_formula
from slopewise.spec.learning import coverage, require_comparable, with_centres
from slopewise.spec.selection import select_columns
from slopewise.spec.spec import Category, Spec, Term, require_term_count
from slopewise.spec.specify import require_weights_apply, specify


def specify_formula(
    data: Any,
    text: str,
    *,
    weights: Any = None,
    intercept: bool = True,
    degree: int = 1,
    cluster: Any = None,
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
    intercept = intercept and formula.intercept
    outcome = formula.response.value
    assert not isinstance(outcome, Labels)
    values = [factor.value for term in formula.terms for factor in term]
    expressions = [value for value in values if not isinstance(value, Labels)]
    variables = list(dict.fromkeys(name for value in expressions for name in columns_in(value)))
    outcomes = [name for name in dict.fromkeys(columns_in(outcome)) if name not in variables]
    if _are_all_among(outcomes, variables, source):
        raise SlopewiseError(
            f"The response {formula.response.label!r} is also among the terms. Remove it from them."
        )
    if len(values) == len(formula.terms) and all(isinstance(v, str) for v in [*values, outcome]):
        return specify(
            source,
            y=outcome,
            x=variables,
            weights=weights,
            intercept=intercept,
            degree=degree,
            cluster=cluster,
        )
    if degree != 1:
        raise SlopewiseError(
            Option("degree"), " cannot be added to this formula. Write I(x**2) in it."
        )
    categories = list(dict.fromkeys(v.column for v in values if isinstance(v, Labels)))
    numbers = [*variables, *outcomes]
    clusters = (
        []
        if cluster is None
        else [one_name("cluster", named_columns(source, cluster=cluster)[1]["cluster"])]
    )
    selection, table, weights = select_columns(source, numbers, [*categories, *clusters], weights)
    names = selection.spelling(table)
    ranges, levels = coverage(
        table, [names[n] for n in numbers], [names[c] for c in categories], weights
    )
    require_comparable(levels)
    centres: dict[Expression, Expression] = {}

    def learned(expression: Expression) -> Expression:
        return with_centres(table, renamed(expression, names), centres)

    spec = Spec(
        response=names[outcome] if isinstance(outcome, str) else formula.response.label,
        outcome=learned(outcome),
        terms=tuple(
            _terms(formula.terms, intercept, {c: levels[names[c]] for c in categories}, learned)
        ),
        intercept=intercept,
        weights=weights,
        clocks={name: clock for name, clock in table.clocks.items() if name in ranges},
        levels=levels,
        ranges=ranges,
        cluster=names[clusters[0]] if clusters else None,
    )
    require_weights_apply(spec)
    return Dataset(spec, table, selection)


def _are_all_among(outcomes: list[str], variables: list[str], source: Source) -> bool:
    """Names that differ only in case, such as y and Y, may or may not be different columns."""
    if not {*map(folded, outcomes)} <= {*map(folded, variables)}:
        return False
    spelled = source.select([*outcomes, *variables]).numbers
    return {*spelled[: len(outcomes)]} <= {*spelled[len(outcomes) :]}


def _terms(
    products: list[Product],
    intercept: bool,
    levels: Mapping[str, pl.Series],
    learned: Callable[[Expression], Expression],
) -> Iterator[Term]:
    """Code categories by R's rule for margins.

    A category loses its reference level if an earlier term spans the rest of its own. So in
    ``a:x + b:x`` every level of a has a slope, and then b's first has none.
    """
    earlier: list[frozenset[Factor]] = [frozenset()] if intercept else []
    count = 0
    for product in products:
        factors: list[Expression | Category] = []
        names: list[list[str]] = []
        for factor in product:
            if isinstance(factor.value, Labels):
                rest = frozenset(product) - {factor}
                has_reference = any(_spans(term, rest) for term in earlier)
                category, dummies = _coded(factor, levels[factor.value.column], has_reference)
                factors.append(category)
                names.append(dummies)
            else:
                factors.append(learned(factor.value))
                names.append([factor.label])
        require_term_count(count := count + math.prod(map(len, names)))
        columns = (":".join(cell[::-1]) for cell in itertools.product(*names[::-1]))
        yield Term(":".join(factor.label for factor in product), tuple(factors), tuple(columns))
        earlier.append(frozenset(product))


def _spans(term: frozenset[Factor], margin: frozenset[Factor]) -> bool:
    """A category's dummies add up to 1, so a term spans what is left of it without any of them."""
    return margin <= term and all(isinstance(factor.value, Labels) for factor in term - margin)


def _coded(factor: Factor, levels: pl.Series, has_reference: bool) -> tuple[Category, list[str]]:
    """The category, and the name of each of its dummies."""
    assert isinstance(factor.value, Labels)
    values, reference = levels.to_list(), factor.value.reference
    if reference is not None and levels.dtype == pl.Enum:  # whose levels are text, even if numbers
        reference = str(reference)
    if reference is not None and reference not in values:
        raise SlopewiseError(
            f"{levels.name!r} has no level {reference!r}. Its levels are {listed(values)}."
        )
    coded = list(range(len(values)))
    if has_reference:
        del coded[0 if reference is None else values.index(reference)]
    mark = "T." if has_reference else ""
    return Category(levels.name, tuple(coded)), [
        f"{factor.label}[{mark}{values[i]}]" for i in coded
    ]
