"""The distribution of a weighted sum of independent χ²(1) variables."""

import numpy as np

from slopewise.numerics.arrays import Floats

_STEP = 1 / 16


def probability_negative(weights: Floats) -> float:
    """P(Σ wᵢZᵢ² < 0), to nearly full relative accuracy however small it is.

    The moment generating function M is inverted along the vertical line through the saddle point
    of M(s)/s. There the integrand hardly oscillates, so nothing cancels, and after the change
    t = sinh u the trapezoid rule converges geometrically.
    """
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.min() < 0)
    pole = 1 / (2 * weights.min())
    left, right = pole, 0.0
    for _ in range(30):
        saddle = (left + right) / 2
        rising = (weights / (1 - 2 * saddle * weights)).sum() > 1 / saddle
        left, right = (left, saddle) if rising else (saddle, right)
    scale = min(-saddle, saddle - pole)
    u = np.arange(0, 8 + 80 / len(weights), _STEP)
    s = saddle + 1j * scale * np.sinh(u)
    heights = (np.exp(-0.5 * np.log(1 - 2 * np.outer(s, weights)).sum(axis=1)) / -s).real
    return min(float(np.trapezoid(heights * scale * np.cosh(u), dx=_STEP) / np.pi), 1.0)
