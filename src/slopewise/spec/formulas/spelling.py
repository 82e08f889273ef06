"""From a Spec back to the text of a formula that gives it."""

import re

from slopewise.spec.formulas.expressions import COMPARISONS, Expression, Operation
from slopewise.spec.formulas.tokens import is_bare
from slopewise.spec.spec import Category, Spec, Term

_PRECEDENCE = {**dict.fromkeys(COMPARISONS, 1), "+": 2, "-": 2, "*": 3, "/": 3, "**": 4}


def formula_text(spec: Spec) -> str:
    whole = {term.label: term for term in spec.terms}.values()
    terms = [":".join(_factor(spec, term, f) for f in term.factors) for term in whole]
    terms = terms if spec.intercept else ["0", *terms]
    return f"{factor_text(spec.outcome)} ~ {' + '.join(terms) or 1}"


def factor_text(expression: Expression, *, quoted: bool = True) -> str:
    """A label is not ``quoted``: it has no backticks around names with spaces."""
    text = _text(expression, quoted)
    is_arithmetic = isinstance(expression, Operation) and expression.name in _PRECEDENCE
    return f"I({text})" if is_arithmetic else text


def _factor(spec: Spec, term: Term, factor: Expression | Category) -> str:
    if not isinstance(factor, Category):
        return factor_text(factor)
    name, levels = _name(factor.column), spec.levels[factor.column].to_list()
    if factor.coded[0] == 0 and len(factor.coded) < len(levels):
        (reference,) = set(range(len(levels))) - set(factor.coded)
        return f"C({name}, reference={levels[reference]!r})"
    called = re.search(
        rf"(?i:C|factor|as\.factor)(?=\((?i:{re.escape(factor.column)})\))", term.label
    )
    return f"{called[0]}({name})" if called else name


def _text(expression: Expression, quoted: bool, within: int = 0) -> str:
    """``within`` is the least precedence that needs no brackets here."""
    if isinstance(expression, str):
        return _name(expression) if quoted else expression
    if isinstance(expression, float):
        text = repr(expression).removesuffix(".0")
        return f"({text})" if expression < 0 and within else text
    name, (left, *others) = expression
    if name not in _PRECEDENCE:
        return f"{name}({_text(left, quoted)})"
    level = _PRECEDENCE[name]
    sides = _text(left, quoted, level + (level in (1, 4))), _text(others[0], quoted, level + 1)
    text = (f" {name} " if level <= 2 else name).join(sides)
    return f"({text})" if level < within else text


def _name(name: str) -> str:
    return name if is_bare(name) else f"`{name}`"
