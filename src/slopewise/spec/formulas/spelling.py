"""From a Spec back to the text of a formula that gives it."""

import keyword

from slopewise.spec.formulas.expressions import ARITHMETIC, Expression, Operation
from slopewise.spec.spec import Category, Spec, Term

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "**": 3}


def formula_text(spec: Spec) -> str:
    terms = [":".join(_factor(spec, term, f) for f in term.factors) for term in spec.terms]
    terms = terms if spec.intercept else ["0", *terms]
    return f"{factor_text(spec.outcome)} ~ {' + '.join(terms) or 1}"


def factor_text(expression: Expression, *, quoted: bool = True) -> str:
    """A label is not ``quoted``: it has no backticks around names with spaces."""
    text = _text(expression, quoted)
    is_arithmetic = isinstance(expression, Operation) and expression.name in ARITHMETIC
    return f"I({text})" if is_arithmetic else text


def _factor(spec: Spec, term: Term, factor: Expression | Category) -> str:
    if not isinstance(factor, Category):
        return factor_text(factor)
    name, levels = _name(factor.column), spec.levels[factor.column].to_list()
    if factor.coded[0] == 0 and len(factor.coded) < len(levels):
        (reference,) = set(range(len(levels))) - set(factor.coded)
        return f"C({name}, reference={levels[reference]!r})"
    return f"C({name})" if f"c({factor.column.casefold()})" in term.label.casefold() else name


def _text(expression: Expression, quoted: bool, within: int = 0) -> str:
    """``within`` is the least precedence that needs no brackets here."""
    if isinstance(expression, str):
        return _name(expression) if quoted else expression
    if isinstance(expression, float):
        text = repr(expression).removesuffix(".0")
        return f"({text})" if expression < 0 and within else text
    name, (left, *others) = expression
    if name not in ARITHMETIC:
        return f"{name}({_text(left, quoted)})"
    level = _PRECEDENCE[name]
    sides = _text(left, quoted, level + (name == "**")), _text(others[0], quoted, level + 1)
    text = (f" {name} " if level == 1 else name).join(sides)
    return f"({text})" if level < within else text


def _name(name: str) -> str:
    parts = name.split(".")
    is_plain = name.isascii() and all(p.isidentifier() and not keyword.iskeyword(p) for p in parts)
    return name if is_plain and name not in ("np.pi", "math.pi") else f"`{name}`"
