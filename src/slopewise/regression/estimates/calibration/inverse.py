"""Inverse prediction: the x at which a line gives a measured y."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import OptionError, SlopewiseError, require_choice
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats
from slopewise.regression.estimates.calibration.curves import Parabola
from slopewise.regression.estimates.calibration.measured import (
    averaged,
    on_model_scale,
    read_measured,
    require_invertible,
)
from slopewise.regression.estimates.prediction import extrapolated, new_weights, require_replicates
from slopewise.regression.model.model import Model
from slopewise.sources.cells.series import CALENDAR, from_days
from slopewise.sources.column import Clock, Column
from slopewise.sources.engines.threads import in_threads
from slopewise.sources.frames.convert import to_column
from slopewise.spec.points import Points
from slopewise.spec.weights import InverseX
from slopewise.typing import Alternative, InverseMethod

INTERVAL_KINDS = ("bounded", "two rays", "whole line", "one ray")
BOUNDED, TWO_RAYS, WHOLE_LINE, ONE_RAY = INTERVAL_KINDS

# Powers of x that keep the variance a quadratic. For others, each refinement triples the digits.
_QUADRATIC_RULES, _REFINEMENTS = (0, 1, 2), 4

# Unknowns inverted at a time, to stay in the cache.
_PIECE = 2**15
_FARTHEST = 1e100


class Variance(NamedTuple):
    """The variance of y − Ŷ at x = X̄ + u·√SS_X, as the quadratic k₀ + 2k₁u + k₂u²."""

    k0: Any
    k1: Any
    k2: Any

    def at(self, u: Floats) -> Floats:
        variance: Floats = self.k0 + u * (2 * self.k1 + self.k2 * u)
        return variance


class CentredLine(NamedTuple):
    """A fitted line about its centre, which is the origin if it has no intercept."""

    centre: float
    x_unit: float
    y_unit: float
    """√SS_X and √SSTO. In these units no square overflows."""

    slope: float

    @property
    def tilt(self) -> float:
        """The slope in those units."""
        return self.slope * self.x_unit / self.y_unit


def inverse_predict_samples(
    model: Model, data: Any, column: str | None, sample: str, *, m: Any, **options: Any
) -> pl.DataFrame:
    """A row for each name in the column ``sample``, from the mean of its readings."""
    require_invertible(model)
    require_replicates(m)
    names, y, counts = averaged(model, data, column, sample)
    found = inverse_predict(model, y, m=m * counts.clip(1).to_numpy().astype(float), **options)
    return result_table({"readings": counts} | found.to_dict(), [names])


def inverse_predict(
    model: Model,
    y: Any,
    column: str | None = None,
    *,
    level: float,
    m: Any,
    weights: Any,
    method: InverseMethod,
    alternative: Alternative = "two-sided",
) -> pl.DataFrame:
    require_choice("method", method, InverseMethod)
    require_invertible(model)
    t = t_multiplier(alpha_of(level), float(model.df), alternative)
    if t <= 0:
        raise OptionError("A one-sided bound needs a level above 0.5.")
    readings = read_measured(model, y, column)
    (measured,) = readings.batch.numbers.values()
    factors, power = _new_variance(model, readings, m, weights)
    invert = inverter(model, power, t, method)
    found, step = np.empty((4, readings.batch.size)), _PIECE if model.spec.is_line else _PIECE // 32

    def invert_piece(start: int) -> None:
        piece = slice(start, start + step)
        factor = factors if np.size(factors) == 1 else factors[piece]
        with np.errstate(all="ignore"):
            np.stack(invert(measured.take(piece), factor), out=found[:, piece])

    list(in_threads(invert_piece, range(0, readings.batch.size, step)))
    estimate, error, low, high = found
    if alternative != "two-sided":  # Two rays leave either side open.
        is_open = low > high
        low, high = (
            np.where(is_open | (alternative == side), end + 0 * estimate, limit)
            for limit, side, end in ((low, "less", -np.inf), (high, "greater", np.inf))
        )
    clock, (shown,) = model.spec.x_clock, readings.shown
    results: dict[str, Any] = {
        "y": shown.to_numpy() if shown.dtype == pl.Float64 else shown,
        "estimate": _as_x(estimate, clock),
        "std_error": error,
        "conf_low": _as_x(low, clock),
        "conf_high": _as_x(high, clock),
        "interval_kind": _kinds(low, high),
        "extrapolated": extrapolated(model, estimate[None]),
    }
    return result_table(results)


def inverter(
    model: Model, power: float, t: float, method: InverseMethod
) -> Callable[[Column, Any], tuple[Floats, Floats, Floats, Floats]]:
    """From readings, and their variances over σ²·x^power, to estimates, errors and limits."""
    if model.spec.is_line:
        return functools.partial(_invert, model, _line(model), power, t, method)
    curve = Parabola.of(model)
    return lambda y, factor: curve.invert(
        on_model_scale(model, y)[0], model.mse * factor, power, t, method
    )


def _invert(
    model: Model,
    line: CentredLine,
    power: float,
    t: float,
    method: InverseMethod,
    y: Column,
    factor: Any,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The estimates, their standard errors and their limits."""
    above_intercept, above_centre = _heights(model, y)
    estimate, rise = above_intercept / (line.slope or math.nan), above_centre / line.y_unit
    if (np.abs(rise) > _FARTHEST).any():
        raise SlopewiseError(
            f"A y is infinite, or beyond {_FARTHEST:g} times the spread of the standards. "
            "Correct it, or make it missing."
        )
    variance_near = functools.partial(_variance, model, line, factor, power)
    variance = variance_near(estimate)
    error = np.sqrt(variance.at(rise / line.tilt)) * (line.x_unit / np.abs(line.tilt))
    if method == "wald" or model.sse == 0:
        return estimate, error, estimate - t * error, estimate + t * error
    low, high = fieller(line, rise, variance, t)
    for _ in range(0 if power in _QUADRATIC_RULES else _REFINEMENTS):
        low = _if_finite(fieller(line, rise, variance_near(low), t)[0], low)
        high = _if_finite(fieller(line, rise, variance_near(high), t)[1], high)
    if power % 2 and np.any(low < 0):  # The rule would give a reading there a negative variance.
        alone = fieller(line, rise, _variance(model, line, 0.0, 0.0, estimate), t)[0]
        low = np.where((low < 0) & (low < high) & (alone < 0), alone, low)
    return estimate, error, low, high


def fieller(line: CentredLine, rise: Floats, variance: Variance, t: float) -> tuple[Floats, Floats]:
    """The limits of the x with (rise − tilt·u)² ≤ t²·variance(u), where ``rise`` is y − Ȳ.

    Where the set is two rays, x ≥ low or x ≤ high, the low limit exceeds the high one.
    """
    k0, k1, k2 = (t * t * k for k in variance)
    a, b, c = line.tilt**2 - k2, line.tilt * rise + k1, rise * rise - k0
    # b² − ac, with the terms that cancel taken out.
    discriminant = rise * (k2 * rise + 2 * line.tilt * k1) + (k1 * k1 + a * k0)
    far = b + np.copysign(np.sqrt(discriminant), b)
    roots = line.centre + far * (line.x_unit / a), line.centre + c / far * line.x_unit
    least, greatest = np.fmin(*roots), np.fmax(*roots)
    if np.all(a > 0):
        return least, greatest
    everything = (a <= 0) & (discriminant <= 0)
    return (
        np.where(everything, -np.inf, np.where(a < 0, greatest, least)),
        np.where(everything, np.inf, np.where(a < 0, least, greatest)),
    )


def _line(model: Model) -> CentredLine:
    centre = model.moments.mean_x.item() if model.spec.intercept else 0.0
    x_unit = 1 / model.solution.recipes.item(1, 1)
    return CentredLine(centre, x_unit, math.sqrt(model.ssto), model.estimates.item(-1))


def _heights(model: Model, y: Column) -> tuple[Floats, Floats]:
    """y − b₀ and y − Ȳ, with the digits that an offset in either would cost."""
    high, low = on_model_scale(model, y)
    if not model.spec.intercept:
        return high, high
    intercept, mean = model.solution.coefficients[0, :, 0], model.moments.mean_in_parts(2)
    return (high - intercept[0]) + (low - intercept[1]), (high - mean[0]) + (low - mean[1])


def _new_variance(model: Model, readings: Points, m: Any, weights: Any) -> tuple[Any, float]:
    """The variance of each y in units of σ², as the factor and the power of c·xᵖ."""
    if np.ndim(m):
        m = to_column(m, "m").floats()
        if len(m) != readings.batch.size or not ((m >= 1) & (m == np.floor(m))).all():
            raise SlopewiseError("m must be one whole number of at least 1, or one for each y.")
    else:
        require_replicates(m)
    if np.all(m == math.inf):
        return 0.0, 0.0
    model.require_constant_variance("Inverse prediction from a measured y")
    rule = model.spec.weights if weights is None else weights
    if isinstance(rule, InverseX):
        return 1 / m, rule.power
    return 1 / (m * new_weights(model, readings, weights, "inverse_predict")), 0.0


def _variance(model: Model, line: CentredLine, factor: Any, power: float, near: Floats) -> Variance:
    """The variance of the line plus that of y, in the line's units."""
    mse = model.mse / model.ssto
    covariance = model.covariance_along(np.eye(model.p)) / model.ssto
    constant = model.solution.recipes.item(0, 0)  # 1/√n, or 0 without an intercept
    k0, k1, k2 = _power_of_x(power, line, near)
    return Variance(
        covariance[0, 0] * constant**2 + mse * factor * k0,
        covariance[0, -1] * constant + (mse * factor * k1 if power else 0.0),
        covariance[-1, -1] + (mse * factor * k2 if power else 0.0),
    )


def _power_of_x(power: float, line: CentredLine, near: Floats) -> Variance:
    """xᵖ as a quadratic in u: exact for the usual rules, else its Taylor series at ``near``."""
    centre, unit = line.centre, line.x_unit
    if power == 0:
        return Variance(1.0, 0.0, 0.0)
    if power == 2:
        return Variance(centre * centre, centre * unit, unit * unit)
    x = np.where(near > 0, near, np.nan)
    if power == 1:
        return Variance(centre + 0 * x, unit / 2, 0.0)
    u, value = (x - centre) / unit, x**power
    first = value * power * unit / x
    second = first * (power - 1) / 2 * unit / x
    return Variance(value - u * (first - second * u), first / 2 - second * u, second)


def _if_finite(refined: Floats, limit: Floats) -> Floats:
    return np.where(np.isfinite(refined), refined, limit)


def _kinds(low: Floats, high: Floats) -> pl.Series:
    if (np.isfinite(low) & np.isfinite(high) & (low <= high)).all():
        return pl.Series([BOUNDED]).new_from_index(0, len(low))
    codes = (low > high).astype(np.uint32)
    codes[np.isinf(low) | np.isinf(high)] = 3
    codes[np.isinf(low) & np.isinf(high)] = 2
    positions = pl.Series(codes).scatter(np.flatnonzero(np.isnan(low)), None)
    return pl.Series(INTERVAL_KINDS).gather(positions)


def _as_x(values: Floats, clock: Clock | None) -> Floats | pl.Series:
    """Dates as dates. One that no calendar holds, such as an infinite limit, is null."""
    if clock is None:
        return values
    known = (values >= CALENDAR[0]) & (values <= CALENDAR[1])
    return from_days("x", np.where(known, values, np.nan), clock)
