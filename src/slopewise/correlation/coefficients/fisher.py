"""Fisher's z = atanh(r), which is nearly normal with a variance that does not depend on ρ.

Each function takes one correlation or an array of them.
"""

import math

import numpy as np

from slopewise.inference.distributions import Values, alpha_of, t_multiplier
from slopewise.inference.records import limits, ratio
from slopewise.typing import Alternative

_JUST_BELOW_ONE = math.nextafter(1.0, 0.0)


def fisher_z(r: Values, unexplained: Values) -> Values:
    """atanh(r), given 1 − r² as well, which keeps its digits when r has rounded to 1."""
    z: Values = np.arcsinh(ratio(r, unexplained**0.5))
    return z


def z_std_error(n: Values) -> Values:
    """1/√(n − 3), for bivariate normal pairs. Three pairs leave it infinite."""
    with np.errstate(divide="ignore"):
        std_error: Values = 1 / np.sqrt(np.maximum(n - 3.0, 0.0))
    return std_error


def z_limits(
    z: Values, std_error: Values, level: float, alternative: Alternative
) -> tuple[Values, Values]:
    """tanh(z ± normal quantile·std_error), rounded outward so that it never closes on ±1."""
    margin = t_multiplier(alpha_of(level), math.inf, alternative) * std_error
    finite = np.minimum(np.maximum(z, -1e3), 1e3)  # so that an infinite margin prevails
    low, high = np.tanh(limits(finite, margin, alternative))
    return np.minimum(low, _JUST_BELOW_ONE), np.maximum(high, -_JUST_BELOW_ONE)
