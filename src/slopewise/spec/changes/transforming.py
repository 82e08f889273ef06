"""A Spec with a variable transformed or a power added, as its formula would have given it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from slopewise.numerics.binning import Range
from slopewise.spec.formulas.expressions import Expression, Operation
from slopewise.spec.formulas.spelling import factor_text
from slopewise.spec.spec import Spec, Term

Transformation = Literal["log", "sqrt", "reciprocal"]


def transformed(name: str, how: Transformation) -> Expression:
    return Operation("/", (1.0, name)) if how == "reciprocal" else Operation(how, (name,))


def as_formula(spec: Spec, ranges: Mapping[str, Range], means: Mapping[str, float]) -> Spec:
    """The same model in the form that formulas give, which knows the range of every column."""
    terms = spec.terms
    if spec.powers is not None:
        terms = tuple(_term(term.expressions[0]) for term in terms)
    return replace(spec, terms=terms, ranges=ranges, means=means, powers=None)


def with_response(spec: Spec, how: Transformation) -> Spec:
    assert isinstance(spec.outcome, str)
    outcome = transformed(spec.outcome, how)
    return replace(spec, outcome=outcome, response=factor_text(outcome, quoted=False))


def with_variable(spec: Spec, name: str, how: Transformation) -> Spec:
    """Transform a variable wherever it stands as it is, in interactions too."""
    new = transformed(name, how)
    label = factor_text(new, quoted=False)

    def renamed(text: str) -> str:
        return re.sub(rf"(?<![^:]){re.escape(name)}(?![^:])", lambda _: label, text, count=1)

    def changed(term: Term) -> Term:
        factors = tuple(new if factor == name else factor for factor in term.factors)
        return Term(renamed(term.label), factors, tuple(map(renamed, term.columns)))

    terms = tuple(changed(term) if name in term.factors else term for term in spec.terms)
    return replace(spec, terms=terms)


def with_powers(spec: Spec, base: Expression, powers: range) -> Spec:
    """Add powers of an expression. As in a formula, they come before any interaction."""
    added = [_term(Operation("**", (base, float(power)))) for power in powers]
    terms = sorted([*spec.terms, *added], key=lambda term: len(term.factors))
    return replace(spec, terms=tuple(terms))


def _term(expression: Expression) -> Term:
    label = factor_text(expression, quoted=False)
    return Term(label, (expression,), (label,))
