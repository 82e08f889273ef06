"""The power of a t test, and the search for the smallest study that is good enough."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from slopewise.errors import SlopewiseError, require_choice, require_probability
from slopewise.inference.distributions import t_multiplier
from slopewise.numerics.arrays import Floats
from slopewise.typing import Alternative

MAX_SAMPLE_SIZE = 10**12

# Beyond this SciPy's series loses digits, and averaging over the numerator of t does not.
_LARGE_NONCENTRALITY = 100.0

CURVE_POINTS = 161


class PowerCurves(NamedTuple):
    """The power of one or more designs, against the true value of a parameter."""

    parameter: str
    values: Floats
    powers: dict[str, Floats]
    marked: float | None
    """One of the values, which is of special interest."""


def curve_values(
    null: float, reach: float, marked: float | None, alternative: Alternative
) -> Floats:
    """Values within ``reach`` of the null, on the sides that are tested or marked."""
    extra = [null] if marked is None else [null, marked]
    below = alternative != "greater" or min(extra) < null
    above = alternative != "less" or max(extra) > null
    ends = null - reach if below else null, null + reach if above else null
    return np.union1d(np.linspace(*ends, CURVE_POINTS), extra)


def t_power(noncentrality: Floats, df: float, alpha: float, alternative: Alternative) -> Floats:
    """The chance that a t test rejects, when its statistic is noncentral t(df, δ).

    >>> t_power(np.array([0, 4, 1e300]), 8, 0.05, "two-sided").round(4)
    array([0.05  , 0.9367, 1.    ])
    """
    require_probability("alpha", alpha)
    critical = t_multiplier(alpha, float(df), alternative)
    power = np.zeros(noncentrality.shape)
    if alternative != "less":
        power += _upper_tail(critical, df, noncentrality)
    if alternative != "greater":
        power += _upper_tail(critical, df, -noncentrality)
    return np.clip(power, 0.0, 1.0)


def _upper_tail(t: float, df: float, noncentrality: Floats) -> Floats:
    """P((Z + δ)/S > t), where df·S² is χ²(df)."""
    if t < 0:
        return 1 - _upper_tail(-t, df, -noncentrality)
    moderate = np.where(np.abs(noncentrality) < _LARGE_NONCENTRALITY, noncentrality, np.nan)
    tail: Floats = special.nctdtr(df, -moderate, -t)
    if (far := np.isnan(tail)).any():  # SciPy also gives NaN far out in a tail
        z, weights = special.roots_hermitenorm(24)
        with np.errstate(all="ignore"):
            bounds = np.fmax((noncentrality[far, None] + z) / abs(t), 0.0)
            tail[far] = np.average(special.chdtr(df, df * bounds**2), 1, weights)
    return tail


def require_detectable(
    name: str, value: float, null: float, power: float, alternative: Alternative
) -> None:
    """Refuse to seek a power that no number of rows would give."""
    require_probability("power", power)
    require_choice("alternative", alternative, Alternative)
    if value == null:
        raise SlopewiseError(
            f"{name} is {value:g}, as the null hypothesis says, so there is nothing to detect. "
            f"Give the smallest {name} that would matter."
        )
    if alternative == ("less" if value > null else "greater"):
        raise SlopewiseError(
            f"alternative={alternative!r} cannot detect a {name} of {value:g}, which is on the "
            f"other side of {null:g}. Change the alternative."
        )


def smallest_size(suffices: Callable[[int], bool], least: int, step: int = 1) -> int:
    """The smallest multiple of ``step``, from ``least`` up, that suffices. All larger must."""
    enough = math.ceil(least / step)
    too_few = enough - 1
    while not suffices(enough * step):
        if enough * step >= MAX_SAMPLE_SIZE:
            raise SlopewiseError(
                f"That would take more than {MAX_SAMPLE_SIZE:,} rows. "
                "Aim at a larger effect or a wider interval."
            )
        too_few, enough = enough, min(4 * enough, math.ceil(MAX_SAMPLE_SIZE / step))
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if suffices(middle * step) else (middle, enough)
    return enough * step
