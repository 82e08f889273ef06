"""Tests and intervals in a sentence: for a notebook, and in the APA's style for a paper."""

import html
import math
from typing import Protocol

from slopewise.typing import Alternative

_SIDES = {"two-sided": "differs from", "less": "is less than", "greater": "is greater than"}


class _Tested(Protocol):
    @property
    def statistic(self) -> float: ...
    @property
    def distribution(self) -> str: ...
    @property
    def df(self) -> float | None: ...
    @property
    def df_numerator(self) -> float | None: ...
    @property
    def p_value(self) -> float: ...


def symbol_and_dfs(test: _Tested) -> tuple[str, str]:
    """Such as ``("F", "1, 29")``, or ``("z", "")``."""
    symbol = {"normal": "z", "chi-squared": "χ²"}.get(test.distribution, test.distribution)
    dfs = ", ".join(f"{df:.12g}" for df in (test.df_numerator, test.df) if df is not None)
    return symbol, dfs


def as_paragraph(sentence: str) -> str:
    return f"<p>{html.escape(sentence)}</p>"


def limits_in_words(low: float, high: float, level: float) -> str:
    """
    >>> limits_in_words(0.166192, 0.203072, 0.95), limits_in_words(3, math.inf, 0.9)
    ('95% interval 0.1662 to 0.2031', '90% lower bound 3')
    """
    size, width = max(abs(low), abs(high)), high - low
    digits = max(math.ceil(math.log10(size / width)) + 2, 4) if 0 < width < math.inf else 4
    first, last = (f"{end:.{min(digits, 17)}g}" for end in (low, high))
    if math.isnan(low) or math.isnan(high):
        limits = "interval undefined"
    elif math.isinf(low) != math.isinf(high):
        limits = f"upper bound {last}" if math.isinf(low) else f"lower bound {first}"
    else:
        limits = f"interval {first} to {last}"
    return f"{100 * level:.10g}% {limits}"


def decision_in_words(test: _Tested, null: float | None, alternative: Alternative) -> str:
    if math.isnan(test.p_value):
        return "the test is undefined."
    p = "< 1e-300" if test.p_value < 1e-300 else f"= {test.p_value:.3g}"
    rejects = test.p_value <= 0.05
    verdict = f"the null hypothesis is {'' if rejects else 'not '}rejected"
    if null is not None:
        claim = f"the true value {_SIDES[alternative]} {null:.15g}"
        verdict += f": {claim}" if rejects else f": the data do not show that {claim}"
    return f"{_name(test)} = {test.statistic:.4g}, p {p}. At the 5% level {verdict}."


def apa_test(test: _Tested) -> str:
    return f"{_name(test)} = {_fixed(test.statistic, 2)}, {apa_p(test.p_value)}"


def apa_p(p: float) -> str:
    shown = "< .001" if p < 0.001 else "> .999" if p >= 0.9995 else f"= {bounded(p, 3)}"
    return f"p {shown}"


def apa_estimate(symbol: str, value: float, low: float, high: float, level: float) -> str:
    """With two decimals, or as many more as it takes to tell the limits apart."""
    width = high - low
    decimals = max(-math.floor(math.log10(width / 3)), 2) if 0 < width < math.inf else 2
    written = _fixed if symbol in ("b", "M") else bounded
    middle, first, last = (written(each, decimals) for each in (value, low, high))
    return f"{symbol} = {middle}, {100 * level:.10g}% CI [{first}, {last}]"


def bounded(value: float, decimals: int) -> str:
    """What cannot exceed 1 has no 0 before its point."""
    return _fixed(value, decimals).replace("0.", ".", 1)


def _fixed(value: float, decimals: int) -> str:
    return "undefined" if math.isnan(value) else f"{value:z.{decimals}f}".replace("inf", "∞")


def _name(test: _Tested) -> str:
    symbol, dfs = symbol_and_dfs(test)
    return f"{symbol}({dfs})" if dfs else symbol
