"""The arithmetic inside a formula, as a tree of known operations that is evaluated exactly."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.expand import ADD, DIVIDE, MULTIPLY, SUBTRACT, combine
from slopewise.sources.column import Column, stack

Exact = tuple[Floats, Floats]
"""Values in a high and a low part."""

ARITHMETIC = ("+", "-", "*", "/", "**")

COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}

FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    name: getattr(np, name)
    for name in ("log", "log10", "log2", "log1p", "exp", "sqrt", "abs", "sin", "cos", "tan")
}
LOG_BASES = {"log": math.e, "log10": 10.0, "log2": 2.0}
# These take the mean and the divisor that were learned from the data as two further arguments.
STATEFUL = ("center", "scale")
_EXACT_OPERATORS = {"+": ADD, "-": SUBTRACT, "*": MULTIPLY, "/": DIVIDE}
_LARGEST_EXACT_POWER = 32


class Operation(NamedTuple):
    name: str
    arguments: "tuple[Expression, ...]"


Expression = str | float | Operation  # a column's name, a constant, or an operation


def parts(expression: Expression) -> Iterator[Expression]:
    """All the subexpressions, innermost first."""
    if isinstance(expression, Operation):
        for argument in expression.arguments:
            yield from parts(argument)
    yield expression


def columns_in(expression: Expression) -> list[str]:
    return [part for part in parts(expression) if isinstance(part, str)]


def substituted(expression: Expression, names: Mapping[Any, str]) -> Expression:
    """The same arithmetic, with a column of that name in place of each of these parts."""
    if expression in names:
        return names[expression]
    if isinstance(expression, Operation):
        return Operation(
            expression.name, tuple(substituted(a, names) for a in expression.arguments)
        )
    return expression


def is_comparison(expression: object) -> bool:
    return isinstance(expression, Operation) and expression.name in COMPARISONS


def is_exact(expression: Expression) -> bool:
    """Whether evaluating it rounds no more than double-double does."""
    return all(
        part.is_integer() if isinstance(part, float) else part.name in ARITHMETIC
        for part in parts(expression)
        if not isinstance(part, str)
    )


def evaluate(expression: Expression, columns: Mapping[str, Exact], size: int) -> Exact:
    if isinstance(expression, str):
        return columns[expression]
    if isinstance(expression, float):
        return np.full(size, expression), np.zeros(size)
    name, arguments = expression
    left, *right = (evaluate(argument, columns, size) for argument in arguments)
    if name in STATEFUL:
        mean, divisor = right
        return operate("/", operate("-", left, mean), divisor)
    if name in _EXACT_OPERATORS:
        return operate(name, left, right[0])
    if name in COMPARISONS:
        gap = operate("-", left, right[0])[0]
        return np.where(np.isnan(gap), np.nan, COMPARISONS[name](gap, 0.0)), np.zeros(size)
    power = arguments[-1]
    if name == "**" and isinstance(power, float) and power in range(1, _LARGEST_EXACT_POWER + 1):
        product = left
        for _ in range(int(power) - 1):
            product = operate("*", product, left)
        return product
    with np.errstate(all="ignore"):
        return left[0] ** right[0][0] if right else FUNCTIONS[name](left[0]), np.zeros(size)


def exact_values(columns: Mapping[str, Column]) -> dict[str, Exact]:
    """The columns as ``evaluate`` takes them."""
    values = {}
    for name, column in columns.items():
        high, low = stack([column])
        values[name] = high[0], low[0] if low.size else np.zeros(high.shape[1])
    return values


def operate(operator: str, left: Exact, right: Exact) -> Exact:
    high, low = np.empty((2, len(left[0])))
    combine(_EXACT_OPERATORS[operator], *left, *right, high, low)
    return high, low
