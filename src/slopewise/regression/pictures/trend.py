"""A smooth curve through a cloud, to guide the eye: Cleveland's robust local lines (1979)."""

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.numerics.binning import occupied_cells
from slopewise.spec.clouds import Cloud

_SPAN = 2 / 3
_KNOTS = 30
_FEWEST_VALUES = 10


def trend(cloud: Cloud) -> tuple[Floats, Floats] | None:
    """Its x and y. None where x takes too few values for a curve to mean anything."""
    x, y, counts = _unit_square(cloud)
    if len(np.unique(x.round(6))) < _FEWEST_VALUES:
        return None
    knots = np.linspace(_quantile(x, counts, 0.002), _quantile(x, counts, 0.998), _KNOTS)
    distances = np.abs(x - knots[:, None])
    reach = np.array([[max(_quantile(row, counts, _SPAN), 0.05)] for row in distances])
    nearness = counts * np.maximum(1 - (distances / reach) ** 3, 0) ** 3
    heights = _local_lines(x, y, knots, nearness)
    for _ in range(2):
        misses = np.abs(y - np.interp(x, knots, heights))
        limit = max(6 * _quantile(misses, counts, 0.5), 1e-3)
        trust = np.maximum(1 - (misses / limit) ** 2, 1e-4) ** 2
        heights = _local_lines(x, y, knots, nearness * trust)
    (left, right), (bottom, top) = cloud.x_range, cloud.y_range
    return left + knots * (right - left), bottom + np.clip(heights, 0, 1) * (top - bottom)


def _unit_square(cloud: Cloud) -> tuple[Floats, Floats, Floats]:
    """The points, or the centres of the occupied cells, and how many rows each stands for."""
    if cloud.counts is None:
        (left, right), (bottom, top) = cloud.x_range, cloud.y_range
        x, y = (cloud.x - left) / (right - left), (cloud.y - bottom) / (top - bottom)
        return x, y, np.ones(len(x))
    x, y, counts = occupied_cells(cloud.counts, (0, 1), (0, 1))
    return x, y, counts


def _quantile(values: Floats, counts: Floats, share: float) -> float:
    order = np.argsort(values)
    up_to = np.cumsum(counts[order])
    return float(values[order[np.searchsorted(up_to, share * up_to[-1])]])


def _local_lines(x: Floats, y: Floats, knots: Floats, weights: Floats) -> Floats:
    """At each knot, the height of the line fitted with that knot's row of weights."""
    weights = weights + 1e-30  # a knot in a gap may have no near neighbour
    weights /= weights.sum(axis=1, keepdims=True)
    mean_x, mean_y = weights @ x, weights @ y
    gaps = x - mean_x[:, None]
    slopes = (weights * gaps) @ y / ((weights * gaps**2).sum(axis=1) + 1e-6)
    heights: Floats = mean_y + slopes * (knots - mean_x)
    return heights
