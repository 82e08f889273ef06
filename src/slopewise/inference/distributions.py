"""Tail areas and quantiles, for one statistic or an array of them.

Every tail is computed directly, never as 1 − cdf, so a small p-value keeps its digits.
"""

from typing import Any, TypeVar, cast

from scipy import special

from slopewise.errors import require_choice, require_probability
from slopewise.numerics.arrays import Floats, Integers
from slopewise.typing import Alternative

Values = TypeVar("Values", float, Floats)


def t_p_value(statistic: Values, df: float | Floats, alternative: Alternative) -> Values:
    """The p-value of a t statistic; with infinite ``df``, of a normal one."""
    require_choice("alternative", alternative, Alternative)
    p_value: Any
    if alternative == "two-sided":
        p_value = 2 * special.stdtr(df, -abs(statistic))
    else:
        p_value = special.stdtr(df, statistic if alternative == "less" else -statistic)
    return _like(statistic, p_value)


def t_multiplier(alpha: float, df: Values, alternative: Alternative = "two-sided") -> Values:
    """t(1 − α/2; df), or t(1 − α; df) for one side."""
    require_choice("alternative", alternative, Alternative)
    return _like(df, -special.stdtrit(df, alpha / 2 if alternative == "two-sided" else alpha))


def f_p_value(statistic: Values, df_numerator: float, df: float) -> Values:
    return _like(statistic, special.fdtrc(df_numerator, df, statistic))


def f_critical(alpha: float, df_numerator: float, df: float) -> float:
    """F(1 − α; df_numerator, df), from the lower tail of its reciprocal."""
    return float(1 / special.fdtri(df, df_numerator, alpha))


def chi_squared_p_value(statistic: float, df: float) -> float:
    return float(special.chdtrc(df, statistic))


def chi_squared_critical(alpha: float, df: float) -> float:
    """χ²(1 − α; df)."""
    return float(special.chdtri(df, alpha))


def normal_scores(ranks: Integers, n: int) -> Floats:
    """Blom's approximation to the expected order statistics of n standard normals."""
    return special.ndtri((ranks - 3 / 8) / (n + 1 / 4))


def alpha_of(level: float) -> float:
    require_probability("level", level)
    return 1 - level


def _like(model: Values, result: Any) -> Values:
    """Give a Python float where SciPy gives a NumPy scalar."""
    return cast(Values, result if result.ndim else float(result))
