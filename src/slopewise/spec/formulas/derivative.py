"""The derivative of an expression, as another expression."""

import math
from collections.abc import Callable

from slopewise.spec.formulas.expressions import COMPARISONS, Expression, Operation, parts


def _of(name: str, *arguments: Expression) -> Operation:
    return Operation(name, arguments)


_OF_FUNCTIONS: dict[str, Callable[[Expression], Expression]] = {
    "log": lambda u: _of("/", 1.0, u),
    "log10": lambda u: _of("/", 1 / math.log(10), u),
    "log2": lambda u: _of("/", 1 / math.log(2), u),
    "log1p": lambda u: _of("/", 1.0, _of("+", 1.0, u)),
    "exp": lambda u: _of("exp", u),
    "sqrt": lambda u: _of("/", 0.5, _of("sqrt", u)),
    "abs": lambda u: _of("/", u, _of("abs", u)),
    "sin": lambda u: _of("cos", u),
    "cos": lambda u: _of("*", -1.0, _of("sin", u)),
    "tan": lambda u: _of("**", _of("cos", u), -2.0),
}


def derivative(expression: Expression, by: Expression) -> Expression:
    """``by`` is a column, or a part such as log(x). A comparison is flat but for its step."""
    if expression == by:
        return 1.0
    if not isinstance(expression, Operation) or expression.name in COMPARISONS:
        return 0.0
    if by not in parts(expression):
        return 0.0
    name, (u, *others) = expression
    du = derivative(u, by)
    if not others:
        return _of("*", _OF_FUNCTIONS[name](u), du)
    v, dv = others[-1], derivative(others[-1], by)
    match name:
        case "+" | "-":
            return _of(name, du, dv)
        case "*":
            return _of("+", _of("*", du, v), _of("*", u, dv))
        case "**":
            lower = v - 1 if isinstance(v, float) else _of("-", v, 1.0)
            of_base = _of("*", _of("*", v, _of("**", u, lower)), du)
            of_power = _of("*", _of("*", expression, _of("log", u)), dv)
            return of_base if dv == 0 else _of("+", of_base, of_power)
        case "/":
            return _of("/", _of("-", du, _of("*", expression, dv)), v)
        case _:  # center() and scale(), whose last argument is their divisor
            return _of("/", du, v)
