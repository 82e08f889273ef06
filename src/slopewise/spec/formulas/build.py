"""From a formula to its dataset."""

from collections.abc import Mapping
from typing import Any

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.sources.arguments import names_of
from slopewise.sources.names import folded
from slopewise.sources.opening import open_source
from slopewise.sources.source import Source
from slopewise.spec.dataset import Dataset
from slopewise.spec.formulas.coding import coded_terms
from slopewise.spec.formulas.expressions import Expression, columns_in, substituted
from slopewise.spec.formulas.parse import ParsedFormula, parse_formula
from slopewise.spec.formulas.syntax import Factor, Labels
from slopewise.spec.learning import coverage, require_comparable, with_centres
from slopewise.spec.selection import select_columns
from slopewise.spec.spec import Spec
from slopewise.spec.specify import require_weights_apply, specify, with_roles


def specify_formula(
    data: Any, text: str, *, weights: Any, intercept: bool, degree: int, **labels: Any
) -> Dataset:
    """The options are those of ``specify``."""
    if not isinstance(text, str):
        raise SlopewiseError(
            "The second argument is a formula, such as 'y ~ x'. "
            "To fit values, name them: fit(x=..., y=...)."
        )
    if data is None:
        raise SlopewiseError("A formula names columns, so it needs data: fit(data, formula).")
    source, roles = open_source(data), {role: names_of(role, labels[role]) for role in labels}
    formula = parse_formula(text, source, [name for names in roles.values() for name in names])
    formula = formula._replace(intercept=intercept and formula.intercept)
    outcome, variables = formula.response.value, _variables(formula)
    assert not isinstance(outcome, Labels)
    if _is_among(set(columns_in(outcome)), variables, source):
        raise SlopewiseError(
            f"The response {formula.response.label!r} is also among the terms. Remove it from them."
        )
    values = [factor.value for term in formula.terms for factor in term]
    if len(values) == len(formula.terms) and all(isinstance(v, str) for v in [*values, outcome]):
        options = {"weights": weights, "intercept": formula.intercept, "degree": degree, **labels}
        return specify(source, y=outcome, x=variables, **options)
    if degree != 1:
        raise SlopewiseError(
            Option("degree"), " cannot be added to this formula. Write I(x**2) in it."
        )
    return dataset_of(source, formula, weights, roles)


def dataset_of(
    source: Source, formula: ParsedFormula, weights: Any, roles: Mapping[str, list[str]]
) -> Dataset:
    """Read what the formula's terms need to know of the rows, and code them."""
    outcome, intercept = formula.response.value, formula.intercept or "absorb" in roles
    assert not isinstance(outcome, Labels)
    values = (factor.value for term in formula.terms for factor in term)
    categories = list(dict.fromkeys(v.column for v in values if isinstance(v, Labels)))
    numbers = list(dict.fromkeys([*_variables(formula), *columns_in(outcome)]))
    labels = [*categories, *(name for names in roles.values() for name in names)]
    selection, table, weights = select_columns(source, numbers, labels, weights)
    names = selection.spelling(table)
    needed = [names[name] for role in roles.keys() - {"by"} for name in roles[role]]
    seen = coverage(
        table, [names[n] for n in numbers], [names[c] for c in categories], weights, needed
    )
    require_comparable(seen.levels)
    centres: dict[Expression, Expression] = {}

    def learned(expression: Expression) -> Expression:
        return with_centres(table, substituted(expression, names), centres)

    def spelled(factor: Factor) -> Factor:
        is_bare = factor.value in (factor.label, Labels(factor.label))
        return factor._replace(label=names[factor.label]) if is_bare else factor

    terms = [tuple(map(spelled, term)) for term in formula.terms]
    levels = {name: seen.levels[names[name]] for name in categories}
    spec = Spec(
        response=names[outcome] if isinstance(outcome, str) else formula.response.label,
        outcome=learned(outcome),
        terms=tuple(coded_terms(terms, intercept, levels, learned)),
        intercept=intercept,
        weights=weights,
        clocks={name: clock for name, clock in table.clocks.items() if name in seen.ranges},
        levels=seen.levels,
        ranges=seen.ranges,
        means=seen.means,
    )
    require_weights_apply(spec)
    return Dataset(with_roles(spec, roles, names), table, selection)


def _variables(formula: ParsedFormula) -> list[str]:
    values = (factor.value for term in formula.terms for factor in term)
    expressions = (value for value in values if not isinstance(value, Labels))
    return list(dict.fromkeys(name for each in expressions for name in columns_in(each)))


def _is_among(outcomes: set[str], variables: list[str], source: Source) -> bool:
    """Whether the response's only column is a variable too. y and Y may or may not be the same."""
    if len(outcomes) > 1 or not {*map(folded, outcomes)} <= {*map(folded, variables)}:
        return False
    outcome, *others = source.select([*outcomes, *variables]).numbers
    return outcome in others
