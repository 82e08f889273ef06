"""Formulas, written once as Python arithmetic on named quantities.

>>> mse, ss_x = Quantity("MSE", 2.2), Quantity("SS_X", 10)
>>> formula = sqrt(mse / ss_x)
>>> formula.written().text, formula.written(digits=6).text
('√(MSE / SS_X)', '√(2.2 / 10)')

A formula is evaluated only to find the digits that a calculator needs. Results are the library's.
"""

from __future__ import annotations

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from slopewise.show.numbers import DIGITS, number
from slopewise.show.worked.latex import latex

# How tightly a piece of a formula holds together.
SIGNED, SUM, PRODUCT, POWER, ATOM = range(5)

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "−": operator.sub,
    "×": operator.mul,
    "/": operator.truediv,
}
_FUNCTIONS: dict[str, tuple[Callable[[float], float], str, str]] = {
    "sqrt": (math.sqrt, "√({})", r"\sqrt{{{}}}"),
    "tanh": (math.tanh, "tanh({})", r"\tanh\left({}\right)"),
    "atanh": (math.atanh, "atanh({})", r"\mathrm{{atanh}}\left({}\right)"),
}


class Written(NamedTuple):
    text: str
    latex: str
    binding: int = ATOM

    @staticmethod
    def of(notation: str, binding: int = ATOM) -> Written:
        return Written(notation.replace('"', ""), latex(notation), binding)

    def within(self, binding: int) -> Written:
        """The same in brackets, unless it holds together at least this tightly."""
        if self.binding >= binding:
            return self
        return Written(f"({self.text})", rf"\left({self.latex}\right)")


class Formula(ABC):
    @abstractmethod
    def written(self, digits: int | None = None) -> Written:
        """The formula in symbols, or with numbers of so many digits put in."""

    @abstractmethod
    def calculated(self, digits: int) -> float:
        """What a calculator makes of those numbers."""

    def __add__(self, other: Formula | int) -> Formula:
        return _Arithmetic(self, "+", _formula(other))

    def __radd__(self, other: int) -> Formula:
        return _formula(other) + self

    def __sub__(self, other: Formula | int) -> Formula:
        return _Arithmetic(self, "−", _formula(other))

    def __rsub__(self, other: int) -> Formula:
        return _formula(other) - self

    def __mul__(self, other: Formula | int) -> Formula:
        return _Arithmetic(self, "×", _formula(other))

    def __rmul__(self, other: int) -> Formula:
        return _formula(other) * self

    def __truediv__(self, other: Formula | int) -> Formula:
        return _Arithmetic(self, "/", _formula(other))

    def __rtruediv__(self, other: int) -> Formula:
        return _formula(other) / self

    def __pow__(self, exponent: int) -> Formula:
        return _Power(self, exponent)


@dataclass(frozen=True)
class Quantity(Formula):
    """A number that the library computed, under a name in ``notation``. Never a user's name."""

    name: str
    value: float
    digits: int = DIGITS
    """The fewest significant digits to show it with."""

    def shown(self, digits: int = 0) -> str:
        if isinstance(self.value, int):
            return str(self.value).replace("-", "−")
        return number(self.value, max(digits, self.digits)).replace("-", "−").replace("inf", "∞")

    def written(self, digits: int | None = None) -> Written:
        if digits is None:
            is_compound = self.name.startswith("Σ") or self.name.endswith(("²", "*", "′"))
            return Written.of(self.name, POWER if is_compound else ATOM)
        shown = self.shown(digits)
        return Written.of(shown, SIGNED if shown[0] == "−" else SUM if "e" in shown else ATOM)

    def calculated(self, digits: int) -> float:
        if isinstance(self.value, int) or not math.isfinite(self.value):
            return self.value
        return float(number(self.value, max(digits, self.digits)))


def sqrt(argument: Formula) -> Formula:
    return _Function("sqrt", argument)


def function(name: str, argument: Formula) -> Formula:
    """``tanh`` or ``atanh`` of a formula."""
    return _Function(name, argument)


@dataclass(frozen=True)
class _Arithmetic(Formula):
    left: Formula
    sign: str
    right: Formula

    def written(self, digits: int | None = None) -> Written:
        left, right = self.left.written(digits), self.right.written(digits)
        if self.sign == "/":
            binding = POWER if " / " in left.text else PRODUCT
            text = f"{left.within(binding).text} / {right.within(POWER).text}"
            return Written(text, rf"\frac{{{left.latex}}}{{{right.latex}}}", PRODUCT)
        if self.sign == "×":
            sign, binding = "·" if digits is None else " × ", PRODUCT
            left, right = left.within(PRODUCT), right.within(PRODUCT)
        else:
            sign, binding, right = f" {self.sign} ", SUM, right.within(PRODUCT)
        return Written(
            left.text + sign + right.text, left.latex + latex(sign) + right.latex, binding
        )

    def calculated(self, digits: int) -> float:
        return _ARITHMETIC[self.sign](self.left.calculated(digits), self.right.calculated(digits))


@dataclass(frozen=True)
class _Power(Formula):
    base: Formula
    exponent: int

    def written(self, digits: int | None = None) -> Written:
        base, raised = self.base.written(digits).within(ATOM), {2: "²", 3: "³"}[self.exponent]
        return Written(base.text + raised, base.latex + latex(raised), POWER)

    def calculated(self, digits: int) -> float:
        return self.base.calculated(digits) ** self.exponent


@dataclass(frozen=True)
class _Function(Formula):
    name: str
    argument: Formula

    def written(self, digits: int | None = None) -> Written:
        argument, (_, text, typeset) = self.argument.written(digits), _FUNCTIONS[self.name]
        return Written(text.format(argument.text), typeset.format(argument.latex), POWER)

    def calculated(self, digits: int) -> float:
        return _FUNCTIONS[self.name][0](self.argument.calculated(digits))


def _formula(value: Formula | int) -> Formula:
    return value if isinstance(value, Formula) else Quantity(str(value), value)
