"""The little of Python's syntax that a formula may use, as expressions."""

import ast
import math
from collections.abc import Callable

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, listed
from slopewise.spec.formulas.expressions import FUNCTIONS, STATEFUL, Expression, Operation

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}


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
                "poly() is not supported. Use ",
                Option("degree"),
                ", or write x + I(x**2): the fit is the same, "
                "and it needs no orthogonal terms to be exact.",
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
