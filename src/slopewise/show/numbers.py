"""Numbers as people read them, at any magnitude."""

import math
from collections.abc import Iterable

DIGITS = 6
UNDEFINED = "undefined"


class Rounded(str):
    """A number as people read it. It keeps its ``value`` for a workbook."""

    value: float

    @staticmethod
    def of(text: str, value: float) -> "Rounded":
        rounded = Rounded(text)
        rounded.value = value
        return rounded


def number(value: float | None, digits: int = DIGITS) -> str:
    """Round to significant digits, keeping whole numbers out of exponent form while they are short.

    >>> number(0.18463214), number(1234567.8), number(2.5e-9), number(4.0)
    ('0.184632', '1234568', '2.5e-09', '4')
    """
    if value is None or math.isnan(value):
        return UNDEFINED
    is_whole = 10.0**digits <= abs(value) + 0.5 < 1e10
    return Rounded.of(f"{value:.0f}" if is_whole else f"{value + 0.0:.{digits}g}", value)


def aligned(values: Iterable[float | None], digits: int = DIGITS) -> list[str]:
    """Numbers for one column, with the same decimals if that keeps them short. None is blank.

    >>> aligned([7.677857, 0.1846321, None])
    ['7.677857', '0.184632', '']
    """
    values = list(values)
    sizes = [math.floor(math.log10(abs(v))) for v in values if v and math.isfinite(v)] or [0]
    decimals = max(digits - 1 - min(sizes), 0)
    if min(sizes) < -4 or max(sizes) >= 10 or max(sizes) - min(sizes) > 3:
        return ["" if value is None else number(value, digits) for value in values]
    while decimals and all(
        value is None or round(value, decimals) == round(value, decimals - 1) for value in values
    ):
        decimals -= 1
    return ["" if v is None else Rounded.of(f"{v + 0.0:.{decimals}f}", v) for v in values]


def digits_to_resolve(value: float | None, error: float | None) -> int:
    """Enough digits of ``value`` to show the first three of its error."""
    if not (value and error and math.isfinite(value) and math.isfinite(error)):
        return DIGITS
    return min(max(math.ceil(math.log10(abs(value)) - math.log10(abs(error))) + 3, DIGITS), 17)


def p_value(value: float | None) -> str:
    """
    >>> p_value(0.04321987), p_value(8.644e-19), p_value(0.0)
    ('0.04322', '8.644e-19', '< 1e-300')
    """
    is_tiny = value is not None and value < 1e-300
    return Rounded.of("< 1e-300", value or 0.0) if is_tiny else number(value, 4)


def p_equals(value: float | None) -> str:
    shown = p_value(value)
    return f"p {shown}" if shown.startswith("<") else f"p = {shown}"


def p_roughly(value: float) -> str:
    """The evidence for a check, which deserves only two digits.

    >>> p_roughly(0.04321987)
    'p = 0.043'
    """
    return p_equals(float(f"{value:.2g}"))


def percent(level: float) -> str:
    return f"{100 * level:.10g}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share(value: float) -> str:
    """R² or r, with the digits that it takes not to look like exactly 1."""
    return number(
        value, digits_to_resolve(value, 10 * (1 - abs(value))) if abs(value) > 0.999 else 4
    )


def in_a_list(words: list[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
