"""Several statements at once: multipliers for families of intervals, and adjusted p-values."""

import math

import numpy as np

from slopewise.advice import Option
from slopewise.errors import OptionError, require_choice
from slopewise.inference.distributions import alpha_of, f_critical, t_multiplier
from slopewise.numerics.arrays import Floats
from slopewise.typing import Adjustment, Alternative, Family


def multiplier(
    level: float, df: float, alternative: Alternative, family: Family | None, size: int
) -> float:
    """The standard errors on each side of an estimate, so that the family holds at ``level``.

    Bonferroni's is t(1 − α/2g; df) for g statements. Scheffé's and Working and Hotelling's are
    both √(size·F(1 − α; size, df)): of g predictions, and of all means of p coefficients.
    """
    alpha = alpha_of(level)
    if family is None or family == "bonferroni":
        return t_multiplier(alpha / size if family else alpha, df, alternative)
    if alternative != "two-sided":
        raise OptionError(
            f"{family!r} limits are two-sided. For one-sided bounds on a family, use ",
            Option("simultaneous", "bonferroni"),
            ".",
        )
    return math.sqrt(size * f_critical(alpha, size, df))


def adjusted(p_values: Floats, adjust: Adjustment) -> Floats:
    """Adjust p-values as R's ``p.adjust`` does. NaNs stay, and do not count as tests.

    >>> adjusted(np.array([0.01, 0.04, np.nan, 0.03]), "holm")
    array([0.03, 0.06,  nan, 0.06])
    """
    require_choice("adjust", adjust, Adjustment)
    tests = np.count_nonzero(~np.isnan(p_values))
    if adjust == "bonferroni":
        return np.minimum(p_values * tests, 1.0)
    order = np.argsort(p_values)[:tests]
    ranks = np.arange(1, tests + 1)
    if adjust == "holm":
        in_order = np.maximum.accumulate(p_values[order] * ranks[::-1])
    else:
        in_order = np.minimum.accumulate((p_values[order] * tests / ranks)[::-1])[::-1]
    result = np.full(len(p_values), np.nan)
    result[order] = np.minimum(in_order, 1.0)
    return result
