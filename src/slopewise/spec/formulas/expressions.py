"""The arithmetic inside a formula, as a tree of known operations that is evaluated exactly."""

import ast
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.expand import ADD, DIVIDE, MULTIPLY, SUBTRACT, combine

Exact = tuple[Floats, Floats]  # high and low

FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    name: getattr(np, name)
    for name in ("log", "log10", "log2", "log1p", "exp", "sqrt", "abs", "sin", "cos", "tan")
}
STATEFUL = ("center", "scale")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_EXACT_OPERATORS = {"+": ADD, "-": SUBTRACT, "*": MULTIPLY, "/": DIVIDE}
_LARGEST_EXACT_POWER = 32


class Operation(NamedTuple):
    name: str
    arguments: "tuple[Expression, ...]"


Expression = str | float | Operation  # a column's name, a constant, or an operation


def from_syntax(node: ast.expr, column: Callable[[str], str]) -> Expression:
    """Translate the little of Python that a formula may use. ``column`` resolves names."""
    match node:
        case ast.Constant(value=int() | float() as value) if abs(value) < 1e300:
            return float(value)
        case ast.Name() | ast.Attribute() if (name := dotted(node)) is not None:
            return math.pi if name in ("np.pi", "math.pi") else column(name)
        case ast.UnaryOp(op=ast.UAdd() | ast.USub() as sign, operand=operand):
            inner, factor = (
                from_syntax(operand, column),
                -1.0 if isinstance(sign, ast.USub) else 1.0,
            )
            return factor * inner if isinstance(inner, float) else Operation("*", (factor, inner))
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
            sides = (from_syntax(left, column), from_syntax(right, column))
            return Operation(_OPERATORS[type(operator)], sides)
        case ast.Call(func=function, args=[argument], keywords=[]):
            name = (dotted(function) or "").removeprefix("np.")
            if name == "I":
                return from_syntax(argument, column)
            if name in FUNCTIONS or name in STATEFUL:
                return Operation(name, (from_syntax(argument, column),))
        case ast.Call(func=ast.Name(id="poly")):
            raise SlopewiseError(
                "poly() is not supported. Use degree=, or write x + I(x**2): the fit is the same, "
                "and it needs no orthogonal terms to be exact."
            )
    raise SlopewiseError(
        f"A formula cannot use {ast.unparse(node)[:60]!r}. It may use columns, numbers, "
        f"+ - * / ** inside I(), C() for categories, and {listed([*FUNCTIONS, *STATEFUL])}."
    )


def dotted(node: ast.expr) -> str | None:
    """A name such as ``Sepal.Length``, which is one column's and not an attribute."""
    if isinstance(node, ast.Attribute):
        owner = dotted(node.value)
        return None if owner is None else f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def parts(expression: Expression) -> Iterator[Expression]:
    """All the subexpressions, innermost first."""
    if isinstance(expression, Operation):
        for argument in expression.arguments:
            yield from parts(argument)
    yield expression


def columns_in(expression: Expression) -> list[str]:
    return [part for part in parts(expression) if isinstance(part, str)]


def is_exact(expression: Expression) -> bool:
    """Whether evaluating it rounds no more than double-double does."""
    return all(
        part.is_integer() if isinstance(part, float) else part.name in (*_EXACT_OPERATORS, "**")
        for part in parts(expression)
        if not isinstance(part, str)
    )


def evaluate(expression: Expression, known: Mapping[Expression, Any], size: int) -> Exact:
    """``known`` has the values of each column, and the mean and divisor of center() and scale()."""
    if isinstance(expression, str):
        values: Exact = known[expression]
        return values
    if isinstance(expression, float):
        return np.full(size, expression), np.zeros(size)
    name, arguments = expression
    left, *right = (evaluate(argument, known, size) for argument in arguments)
    if name in STATEFUL:
        mean, divisor = (evaluate(figure, known, size) for figure in known[expression])
        return operate("/", operate("-", left, mean), divisor)
    if name in _EXACT_OPERATORS:
        return operate(name, left, right[0])
    power = arguments[-1]
    if name == "**" and isinstance(power, float) and power in range(1, _LARGEST_EXACT_POWER + 1):
        product = left
        for _ in range(int(power) - 1):
            product = operate("*", product, left)
        return product
    with np.errstate(all="ignore"):
        return left[0] ** right[0][0] if right else FUNCTIONS[name](left[0]), np.zeros(size)


def operate(operator: str, left: Exact, right: Exact) -> Exact:
    high, low = np.empty((2, len(left[0])))
    combine(_EXACT_OPERATORS[operator], *left, *right, high, low)
    return high, low
