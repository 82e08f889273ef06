"""Deming's line for errors in proportion to the level (Linnet, 1990), with the jackknife."""

import math

import numpy as np

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.inference.records import Estimate
from slopewise.lab.lines.deming import JackknifedLine, SlopeEquation
from slopewise.numerics.arrays import Floats

# Each fit of the jackknife reads every row, so among more rows than this it leaves out sets.
MOST_ROWS_LEFT_OUT, SETS = 2000, 100
_MOST_ROUNDS, _SETTLED = 500, 1e-13
_VALUES_AT_ONCE = 2**16


def weighted_deming(rows: Floats, sd_x: float, sd_y: float) -> JackknifedLine:
    """Each row is weighted by 1/level², where its level is estimated from the line itself."""
    p, q = ((sd / math.hypot(sd_x, sd_y)) ** 2 for sd in (sd_y, sd_x))
    n, unit = rows.shape[1], float(np.median(rows[0]))
    x, y = rows[:, np.lexsort(rows)] / unit  # sorted, so that the sets do not depend on the order
    count = n if n <= MOST_ROWS_LEFT_OUT else SETS
    sets = np.random.default_rng(0).permutation(n) % count
    with np.errstate(all="ignore"):
        line = _settled(x, y, np.ones((1, n)), p, q, np.array([[[0.0]], [[1.0]]]))
        pieces = np.array_split(np.arange(count), min(count * n // _VALUES_AT_ONCE + 1, count))
        others = np.hstack([_settled(x, y, sets != some[:, None], p, q, line) for some in pieces])
        covariance = (count - 1) * np.cov(others[..., 0], bias=True)
        errors = np.sqrt(np.diagonal(covariance))
        correlation = float(np.nan_to_num(covariance[0, 1] / errors.prod()))
    df = min(n - 2, count - 1)
    intercept = Estimate(line.item(0) * unit, errors.item(0) * unit, df)
    return JackknifedLine(intercept, Estimate(line.item(1), errors.item(1), df), correlation)


def _settled(x: Floats, y: Floats, used: Floats, p: float, q: float, line: Floats) -> Floats:
    """``[intercept or slope, fit, 0]``, for the fit of each row of ``used``, from this start."""
    for count in range(_MOST_ROUNDS):
        a, b = line
        miss = (y - a - b * x) / (p + q * b * b)
        weights = used / (p * (x + q * b * miss) + q * (y - p * miss)) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        mean_x, mean_y = (weights @ x)[:, None], (weights @ y)[:, None]
        dx, dy = x - mean_x, y - mean_y
        sums = [np.einsum("fn,fn,fn->f", weights, *pair) for pair in ((dx, dx), (dy, dy), (dx, dy))]
        slope = SlopeEquation(p, q, *sums).step(0.0, -p * sums[2])[:, None]
        change = np.array([mean_y - slope * mean_x, slope]) - line
        line = line + change * (1 if count < 20 else 0.5)  # Half steps calm a line that swings.
        if not (np.abs(change) > _SETTLED * np.abs(line).sum(axis=0)).any():
            return line
    raise SlopewiseError(
        "The weighted line does not settle, as happens where some values are near 0. Use ",
        Option("method", "passing-bablok"),
        ".",
    )
