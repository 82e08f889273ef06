"""Columns that a double cannot hold: 64-bit integers, times in days, powers and products."""

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.kernels.primitives import cost_of_each, each
from slopewise.numerics.kernels.runner import kernel

ADD, SUBTRACT, MULTIPLY, DIVIDE = range(4)


@kernel(lambda values, *_: 45 * cost_of_each(values.size), borrows="array")
def split_integers(
    values: Integers, offset: float, divisor: float, high: Floats, low: Floats
) -> None:
    """Write (values + offset) / divisor to ``high`` and ``low``."""
    for row in each(0, len(values)):
        whole = dd.add(dd.from_integer(values[row]), (offset, 0.0))
        high[row], low[row] = dd.divide(whole, (divisor, 0.0))


@kernel(lambda high, *_: 25 * len(high) * cost_of_each(high.shape[1]))
def raise_powers(
    high: Floats, low: Floats, degree: int, shift: float, scale: float, intercept: bool
) -> None:
    """Replace x, in row 0, by a basis of the polynomials in x, in the first ``degree`` rows.

    With u = (x − shift)·scale the basis is u, u², …, or x, xu, xu², … without an intercept.
    """
    u_high, u_low = high[0].copy(), low[0].copy()
    for row in each(0, len(u_high)):
        u = dd.subtract((u_high[row], u_low[row]), (shift, 0.0))
        u_high[row], u_low[row] = u[0] * scale, u[1] * scale
        if intercept:
            high[0, row], low[0, row] = u_high[row], u_low[row]
    for power in range(1, degree):
        last_high, last_low = high[power - 1], low[power - 1]
        next_high, next_low = high[power], low[power]
        for row in each(0, len(u_high)):
            last, u = (last_high[row], last_low[row]), (u_high[row], u_low[row])
            next_high[row], next_low[row] = dd.multiply(last, u)


@kernel(lambda operator, high, *_: 25 * cost_of_each(high.size))
def combine(
    operator: int,
    a_high: Floats,
    a_low: Floats,
    b_high: Floats,
    b_low: Floats,
    high: Floats,
    low: Floats,
) -> None:
    """Write a + b, a − b, a·b or a/b to ``high`` and ``low``."""
    for row in each(0, len(high)):
        a, b = (a_high[row], a_low[row]), (b_high[row], b_low[row])
        if operator == ADD:
            high[row], low[row] = dd.add(a, b)
        elif operator == SUBTRACT:
            high[row], low[row] = dd.subtract(a, b)
        elif operator == MULTIPLY:
            high[row], low[row] = dd.multiply(a, b)
        else:
            high[row], low[row] = dd.divide(a, b)
