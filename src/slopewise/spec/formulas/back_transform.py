"""Undo the transformation of a response."""

from collections.abc import Callable

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats
from slopewise.spec.formulas.expressions import (
    ARITHMETIC,
    Expression,
    Operation,
    columns_in,
    evaluate,
)

_INVERSES: dict[str, Callable[[Floats], Floats]] = {
    "log": np.exp,
    "log10": lambda values: 10.0**values,
    "log2": np.exp2,
    "log1p": np.expm1,
    "exp": lambda values: np.log(np.maximum(values, 0.0)),
    "sqrt": lambda values: np.maximum(values, 0.0) ** 2,
}


def original_scale(response: Expression, values: Floats, *, is_positive: bool) -> Floats:
    """Solve response = values for its column. Values that it cannot take go to the nearest end.

    Powers and reciprocals have one inverse only if the column ``is_positive``.
    """
    refusal = SlopewiseError(
        "The response's transformation cannot be undone. back_transform handles one column "
        "under log, exp, sqrt and arithmetic with constants, and powers of a positive column."
    )
    if len(columns_in(response)) != 1:
        raise refusal
    with np.errstate(all="ignore"):
        while isinstance(response, Operation):
            name, arguments = response
            is_left = bool(columns_in(arguments[0]))
            response = arguments[not is_left]
            if name in _INVERSES:
                values = _INVERSES[name](values)
                continue
            constant = evaluate(arguments[is_left], {}, 1)[0] if name in ARITHMETIC else None
            has_one_root = is_positive and isinstance(response, str)
            match name, is_left:
                case _ if constant is None:
                    raise refusal
                case "+", _:
                    values = values - constant
                case "-", _:
                    values = values + constant if is_left else constant - values
                case "*", _:
                    values = values / constant
                case "/", True:
                    values = values * constant
                case "/", False if has_one_root or _is_root(response):
                    values = 1 / np.maximum(values / constant, 0.0)
                case "**", True if has_one_root or constant[0] % 1:
                    values = np.maximum(values, 0.0) ** (1 / constant)
                case _:
                    raise refusal
    return values


def _is_root(expression: Expression) -> bool:
    return isinstance(expression, Operation) and expression.name == "sqrt"
