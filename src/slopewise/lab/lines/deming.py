"""Deming's line, for errors in both variables, with the jackknife in one more pass over the rows.

With the error variances in the ratio p (of y) to q (of x), the slope is the root of

    f(b) = q·SCP_XY·b² − (q·SS_Y − p·SS_X)·b − p·SCP_XY = −Σ r·(p·dx + q·b·dy)

at which f rises. Here dx and dy are deviations from the means, and r = dy − b·dx.
Slopes are found as steps from nearby ones, so that small steps keep their digits.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError, require_finite
from slopewise.inference.records import Estimate
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.moments import Moments
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals

# A row that leaves less than this of a sum of squares cannot be taken out by subtraction.
_LEAST_REMAINDER = 2.0**-10
_PIECE = 2**14


class SlopeEquation(NamedTuple):
    """The terms of f. Any of the sums may be an array, with an element for each row left out."""

    p: float
    q: float
    ss_x: Any
    ss_y: Any
    scp_xy: Any

    def step(self, slope: float, value: Any) -> Floats:
        """The way from ``slope``, where f has this value, to the root."""
        square, linear = self.q * self.scp_xy, self.q * self.ss_y - self.p * self.ss_x
        root = np.sqrt(linear * linear + 4 * self.p * square * self.scp_xy)
        rate = 2 * square * slope - linear
        steps: Floats = np.where(rate > 0, -2 * value / (root + rate), (root - rate) / (2 * square))
        return steps


class ScaledLine(NamedTuple):
    """Deming's line, in units that make SS_X and SS_Y both 1."""

    equation: SlopeEquation
    n: int
    x_unit: float
    y_unit: float
    mean_x: float
    slope: float
    step: float
    """The slope less that of least squares."""

    intercept: float
    """The intercept, in the data's own units."""


class Jackknife(NamedTuple):
    """How the slope (0) and the intercept (1) change when each row is left out."""

    sums: Floats
    """The sums of the changes, and then of their products with the slope's and the intercept's."""

    dominant: list[tuple[float, float]]
    """The dx and r of each row whose changes are not in the sums."""

    def merge(self, other: "Jackknife") -> "Jackknife":
        return Jackknife(self.sums + other.sums, self.dominant + other.dominant)


class JackknifedLine(NamedTuple):
    intercept: Estimate
    slope: Estimate
    correlation: float

    def errors_at(self, x: Floats) -> Floats:
        """The standard errors of the line's heights."""
        level, tilt = self.intercept.std_error, x * self.slope.std_error
        return np.hypot(
            level * self.correlation + tilt, level * math.sqrt(max(1 - self.correlation**2, 0))
        )


def deming(fitted: FittedRows, sd_x: float, sd_y: float) -> JackknifedLine:
    """The line, given that of least squares through the same rows."""
    model = fitted.model
    with np.errstate(all="ignore"):
        line = _line(model, sd_x, sd_y)
        sums, dominant = fitted.reduce(functools.partial(_jackknife, line), Jackknife.merge)
        for row in dominant:
            sums = sums + _sums(*_changes_without(fitted, line, row))
        covariance = (line.n - 1) / line.n * (sums[1:] - np.outer(sums[0], sums[0]) / line.n)
        errors = np.sqrt(np.maximum(np.diagonal(covariance), 0.0))
        correlation = float(np.nan_to_num(covariance[0, 1] / errors.prod()))
    per_x = line.y_unit / line.x_unit
    return JackknifedLine(
        Estimate(line.intercept, errors.item(1) * line.y_unit, model.df_error),
        Estimate(
            model.estimates.item(1) + line.step * per_x, errors.item(0) * per_x, model.df_error
        ),
        correlation,
    )


def require_error_sizes(sd_x: float, sd_y: float) -> None:
    require_finite("sd_x", sd_x)
    require_finite("sd_y", sd_y)
    if min(sd_x, sd_y) < 0 or max(sd_x, sd_y) == 0:
        raise SlopewiseError(
            "sd_x and sd_y are the standard deviations of the errors of measurement, so neither "
            "can be negative and one must be greater than 0."
        )


def _line(model: Model, sd_x: float, sd_y: float) -> ScaledLine:
    x_unit, y_unit = math.sqrt(model.moments.ss_x.item()), math.sqrt(model.ssto) or 1.0
    largest = max(sd_x, sd_y)
    noise = sd_y / largest / y_unit, sd_x / largest / x_unit
    p, q = ((part / math.hypot(*noise)) ** 2 for part in noise)
    r = model.estimates.item(1) * x_unit / y_unit
    equation = SlopeEquation(p, q, np.float64(1), float(model.ssto > 0), r)
    step = float(equation.step(r, -q * r * (model.sse / y_unit**2))) if model.ssto else 0.0
    if not math.isfinite(step):
        x, y = model.spec.columns[0], model.spec.response
        raise SlopewiseError(
            f"{x!r} and {y!r} are uncorrelated, and {y!r} varies at least as much for its error, "
            "so the line is vertical or has no direction. Check sd_x and sd_y."
        )
    mean_x = model.moments.mean_x.item() / x_unit
    intercept = model.estimates.item(0) - step * mean_x * y_unit
    return ScaledLine(equation, model.n, x_unit, y_unit, mean_x, r + step, step, intercept)


def _deviations(
    line: ScaledLine, rows: Residuals, part: slice = slice(None)
) -> tuple[Floats, Floats]:
    dx = rows.coordinates[1, part]
    return dx, rows.raw[part] / line.y_unit - line.step * dx


def _jackknife(line: ScaledLine, rows: Residuals) -> Jackknife:
    """Work in pieces that stay in the cache."""
    pieces = (slice(start, start + _PIECE) for start in range(0, rows.size or 1, _PIECE))
    with np.errstate(all="ignore"):
        parts = [_leave_each_out(line, *_deviations(line, rows, piece)) for piece in pieces]
    return functools.reduce(Jackknife.merge, parts)


def _leave_each_out(line: ScaledLine, dx: Floats, r: Floats) -> Jackknife:
    p, q, ss_x, ss_y, scp_xy = line.equation
    dy, share = r + line.slope * dx, line.n / (line.n - 1)
    rest = SlopeEquation(
        p, q, ss_x - share * dx * dx, ss_y - share * dy * dy, scp_xy - share * dx * dy
    )
    steps = rest.step(line.slope, share * r * (p * dx + q * line.slope * dy)) if ss_y else 0 * dx
    dominant = (rest.ss_x < _LEAST_REMAINDER) | (rest.ss_y < _LEAST_REMAINDER * ss_y)
    shifts = (steps * dx - r) / (line.n - 1) - steps * line.mean_x
    steps[dominant] = shifts[dominant] = 0.0
    apart = list(zip(dx[dominant].tolist(), r[dominant].tolist(), strict=True))
    return Jackknife(_sums(steps, shifts), apart)


def _sums(steps: Floats, shifts: Floats) -> Floats:
    changes = np.array([steps, shifts])
    return np.vstack([changes.sum(axis=1), np.einsum("in,jn->ij", changes, changes)])


def _changes_without(
    fitted: FittedRows, line: ScaledLine, row: tuple[float, float]
) -> tuple[Floats, Floats]:
    """Leave out a dominant row by summing the others afresh. There can be only a few such."""
    summarise = functools.partial(_moments_without, line, row)
    moments = fitted.reduce(summarise, Moments.merge)
    x, y = line.x_unit, line.y_unit
    sums = moments.ss_x / (x * x), moments.ss_y / (y * y), moments.scp_xy / (x * y)
    rest = SlopeEquation(*line.equation[:2], *sums)
    slope = rest.step(0.0, -rest.p * rest.scp_xy)
    intercept = moments.mean_y - slope * moments.mean_x / line.x_unit * line.y_unit
    return slope - line.slope, (intercept - line.intercept) / line.y_unit


def _moments_without(line: ScaledLine, row: tuple[float, float], rows: Residuals) -> Moments:
    dx, r = _deviations(line, rows)
    others = (dx != row[0]) | (r != row[1])
    moments = moments_of(*rows.block.matrix.take(np.flatnonzero(others))[:2])
    assert moments is not None
    return moments
