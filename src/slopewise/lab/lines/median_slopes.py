"""What the lines that take a median of all pairs' slopes have in common."""

import math

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.records import Interval
from slopewise.numerics.arrays import Floats
from slopewise.typing import Alternative

USUAL_LEVEL = 0.95
_STEEPEST = 1e290


def require_finite_slopes(in_order: Floats) -> None:
    x, y = in_order
    gaps = x[1:] - x[:-1]
    nearest = float(gaps.min(where=gaps > 0, initial=math.inf))
    if float(np.ptp(y)) * max(-x.item(0), x.item(-1), 1.0) > _STEEPEST * nearest:
        raise SlopewiseError(
            f"Two values of x differ by only {nearest:g}, so that slopes would overflow. Round x."
        )


def normal_quantile(level: float, alternative: Alternative) -> float:
    return t_multiplier(alpha_of(level), math.inf, alternative)


def one_or_two_sided(
    low: float, high: float, level: float, alternative: Alternative, method: str
) -> Interval:
    return Interval(
        -math.inf if alternative == "less" else low,
        math.inf if alternative == "greater" else high,
        level,
        method,
    )
