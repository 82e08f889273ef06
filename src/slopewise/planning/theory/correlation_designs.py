"""Planning a study of Pearson's correlation, for a bivariate normal population."""

import math

import numpy as np

from slopewise.correlation.coefficients.fisher import z_limits, z_std_error
from slopewise.errors import require_correlation, require_count, require_positive
from slopewise.numerics.arrays import Floats
from slopewise.planning.theory.noncentral_t import (
    PowerCurves,
    curve_values,
    require_detectable,
    smallest_size,
    t_power,
)
from slopewise.typing import Alternative


def power_at(rho: float, n: int, alpha: float, alternative: Alternative) -> float:
    """The exact power of the t test of ρ = 0.

    Given x, it is the test of a slope, with δ = ρ/√(1 − ρ²) · √χ²(n − 1). This averages over χ².
    """
    require_correlation("rho", rho)
    require_count("n", n, 3)
    roots, weights = _chi_quadrature(n - 1)
    powers = t_power(rho / math.sqrt((1 - rho) * (1 + rho)) * roots, n - 2, alpha, alternative)
    return min(float(weights @ powers), 1.0)


def curves(rho: float, n: int, alpha: float, alternative: Alternative) -> PowerCurves:
    require_correlation("rho", rho)
    require_count("n", n, 3)
    reach = min(max(math.tanh(6 / math.sqrt(n - 2)), 1.1 * abs(rho)), 0.999)
    values = curve_values(0.0, reach, rho, alternative)
    powers = np.array([power_at(value, n, alpha, alternative) for value in values.tolist()])
    return PowerCurves("correlation", values, {"": powers}, rho)


def interval_width(rho: float, n: int, level: float) -> float:
    """The width of Fisher's interval in a sample whose r equals ρ."""
    low, high = z_limits(math.atanh(rho), z_std_error(float(n)), level, "two-sided")
    return float(high - low)


def size_for_power(power: float, rho: float, alpha: float, alternative: Alternative) -> int:
    require_correlation("rho", rho)
    require_detectable("rho", rho, 0, power, alternative)
    return smallest_size(lambda n: power_at(rho, n, alpha, alternative) >= power, 3)


def size_for_width(width: float, rho: float, level: float) -> int:
    require_correlation("rho", rho)
    require_positive("width", width)
    return smallest_size(lambda n: interval_width(rho, n, level) <= width, 4)


def _chi_quadrature(df: int) -> tuple[Floats, Floats]:
    """Values of √χ²(df) and their weights, by the trapezoidal rule in v = log(χ²/df).

    The density of v is smooth and dies away quickly, so the rule converges geometrically.
    """
    half = df / 2
    scale = 1 / math.sqrt(half)
    v = np.arange(-9 * scale - 36 / half, 9 * scale, min(0.45 * scale, 0.15))
    weights = np.exp(half * (v - np.expm1(v)))
    kept = weights > 1e-17
    return math.sqrt(df) * np.exp(v[kept] / 2), weights[kept] / weights[kept].sum()
