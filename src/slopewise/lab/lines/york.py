"""York's line, for rows whose errors in x and y are known (York et al., 2004).

It minimises χ² = ΣW·(y − a − b·x)², where 1/W is the variance of y − b·x in that row.
"""

import math
from typing import NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats

# χ² may have several minima, so the search starts from the best of so many directions.
_DIRECTIONS = 48
_ROWS_A_PIECE = 300  # to keep each piece of those directions in the cache


class KnownErrors(NamedTuple):
    x: Floats
    y: Floats
    sd_x: Floats
    sd_y: Floats
    rho: Floats

    def weights(self, b: Floats | float) -> Floats:
        """1 over the variance of y − b·x."""
        along = b * self.sd_x
        return 1 / ((self.sd_y - self.rho * along) ** 2 + (1 - self.rho**2) * along**2)

    def chi_squares(self, slopes: Floats) -> Floats:
        """Of the best line of each slope."""
        weights, heights = self.weights(slopes[:, None]), self.y - slopes[:, None] * self.x
        heights -= (np.vecdot(weights, heights) / weights.sum(axis=1))[:, None]
        found: Floats = np.vecdot(weights, heights * heights)
        return found


class YorkLine(NamedTuple):
    slope: float
    height: float
    """Of the line at ``centre``, where its error is independent of the slope's."""
    centre: float
    slope_error: float
    height_error: float
    chi_squared: float

    @property
    def intercept(self) -> float:
        return self.height - self.slope * self.centre

    def error_at(self, x: Floats | float) -> Floats:
        return np.hypot(self.height_error, (x - self.centre) * self.slope_error)


class _Trial(NamedTuple):
    """The best line of one slope."""

    weights: Floats
    mean_x: float
    mean_y: float
    misses: Floats
    adjusted: Floats
    """Each row's most likely true x, less the mean."""

    @staticmethod
    def of(rows: KnownErrors, b: float) -> "_Trial":
        (x, y, sd_x, sd_y, rho), weights = rows, rows.weights(b)
        mean_x, mean_y = (weights @ each / weights.sum() for each in (x, y))
        misses = (y - mean_y) - b * (x - mean_x)
        adjusted = x - mean_x + weights * misses * sd_x * (b * sd_x - rho * sd_y)
        return _Trial(weights, mean_x, mean_y, misses, adjusted)

    @property
    def descent(self) -> float:
        """−½ dχ²/db."""
        return float(self.weights @ (self.adjusted * self.misses))


def york_line(given: KnownErrors) -> YorkLine:
    # Moved to their medians, the rows lose no digits to an offset.
    left, bottom = float(np.median(given.x)), float(np.median(given.y))
    rows = given._replace(x=given.x - left, y=given.y - bottom)
    with np.errstate(all="ignore"):
        slope = _best_slope(rows)
        trial = _Trial.of(rows, slope)
        total = float(trial.weights.sum())
        shift = float(trial.weights @ trial.adjusted / total)
        information = float(trial.weights @ (trial.adjusted - shift) ** 2)
    if not 0 < information < math.inf:
        raise _no_line()
    height, centre = bottom + trial.mean_y + slope * shift, left + trial.mean_x + shift
    chi_squared = trial.weights @ trial.misses**2
    figures = slope, height, centre, information**-0.5, total**-0.5, chi_squared
    return YorkLine._make(map(float, figures))


def _best_slope(rows: KnownErrors) -> float:
    from scipy.optimize import brentq

    unit = float(rows.y.std() or rows.sd_y.max()) / float(rows.x.std())
    angles = np.pi * ((np.arange(_DIRECTIONS) + 0.5) / _DIRECTIONS - 0.5)
    usual = float(np.cov(rows.x, rows.y)[0, 1] / rows.x.var(ddof=1))
    starts = np.append(unit * np.tan(angles), usual)
    pieces = np.array_split(starts, min(len(rows.x) // _ROWS_A_PIECE + 1, len(starts)))
    misfits = np.concatenate([rows.chi_squares(piece) for piece in pieces])
    near = float(starts[np.argmin(np.nan_to_num(misfits, nan=np.inf))])

    def descent(slope: float) -> float:
        return _Trial.of(rows, slope).descent

    if (direction := np.sign(descent(near))) == 0:
        return near
    for step in unit * 2.0 ** np.arange(-12, 30, 2):
        if direction * descent(far := near + direction * step) <= 0:
            return float(brentq(descent, near, far, xtol=1e-17 * unit))
        near = far
    raise _no_line()


def _no_line() -> SlopewiseError:
    return SlopewiseError(
        "The rows differ in x by so little, for their errors, that the best line is vertical. "
        "Check sd_x and sd_y, or exchange x and y."
    )
