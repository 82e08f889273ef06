"""The ordered studentized residuals against their normal scores, with an envelope."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from slopewise.inference.distributions import alpha_of, normal_scores
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.binning import MOST_POINTS, range_of
from slopewise.regression.model.influence import influence_of
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.regression.pictures.measures import row_clouds
from slopewise.spec.clouds import Cloud

_BINS = 2**16
_QUANTILES = 400


class ProbabilityPlot(NamedTuple):
    cloud: Cloud
    """Where the rows are many, it holds those singled out, and then some quantiles as row −1."""

    scores: Floats
    low: Floats
    high: Floats


def probability_plot(
    fitted: FittedRows, singled_out: Sequence[int], level: float
) -> ProbabilityPlot:
    """Scores are Φ⁻¹((i − 3/8)/(n + 1/4)), for the i-th smallest of n.

    The envelope holds that one with probability ``level`` in a standard normal sample, where Φ of
    it follows Beta(i, n + 1 − i). Residuals are centred and scaled, and so stray less often.
    """
    order_statistics = _all if fitted.model.n <= MOST_POINTS else _some
    n, rows, ranks, residuals = order_statistics(fitted, singled_out)
    x = normal_scores(ranks, n)
    cloud = Cloud(rows, x, residuals, np.ones(len(x)), range_of(x), range_of(residuals))
    ranks = _spaced_ranks(n)
    low, high = _lower_limits(ranks, n, level), -_lower_limits(n + 1 - ranks, n, level)
    return ProbabilityPlot(cloud, normal_scores(ranks, n), low, high)


def _lower_limits(ranks: Integers, n: int, level: float) -> Floats:
    areas = special.betaincinv(ranks, n + 1 - ranks, alpha_of(level) / 2)
    return special.ndtri(np.asarray(areas, np.float64))


def _spaced_ranks(n: int) -> Integers:
    """Ranks whose scores are evenly spaced. That takes in every rank in the far tails."""
    reach = -special.ndtri(0.5 / n)
    ranks = np.ceil(n * special.ndtr(np.linspace(-reach, reach, _QUANTILES)))
    return np.unique(ranks.astype(np.int64))


def _all(fitted: FittedRows, singled_out: Sequence[int]) -> tuple[int, Integers, Integers, Floats]:
    (cloud,) = row_clouds(fitted, [("row", "studentized")], singled_out).values()
    order = np.argsort(cloud.y, kind="stable")
    return len(order), cloud.rows[order], np.arange(1, len(order) + 1), cloud.y[order]


def _some(fitted: FittedRows, singled_out: Sequence[int]) -> tuple[int, Integers, Integers, Floats]:
    """Order statistics read off a histogram of asinh(residual), to better than 1 part in 1000."""
    reach = 1.001 * math.asinh(
        math.sqrt(fitted.model.df_error)
    )  # no studentized residual is beyond it
    width = 2 * reach / _BINS

    def bins(residuals: Floats) -> Integers:
        return ((np.arcsinh(residuals) + reach) / width).astype(np.int64)

    def summarise(rows: Residuals) -> tuple[Integers, Floats]:
        residuals = influence_of(fitted.model, rows).internal
        is_defined = ~np.isnan(residuals)
        kept = np.isin(rows.positions, singled_out) & is_defined
        counts = np.bincount(bins(residuals[is_defined]), minlength=_BINS)
        return counts, np.array([rows.positions[kept], residuals[kept]])

    counts, (rows, residuals) = fitted.reduce(
        summarise, lambda a, b: (a[0] + b[0], np.hstack([a[1], b[1]]))
    )
    up_to = np.cumsum(counts)
    ranks = _spaced_ranks(int(up_to[-1]))
    quantiles = np.sinh((np.searchsorted(up_to, ranks) + 0.5) * width - reach)
    own_ranks = up_to[bins(residuals)] - counts[bins(residuals)] // 2
    return (
        int(up_to[-1]),
        np.concatenate([rows.astype(np.int64), np.full(len(ranks), -1)]),
        np.concatenate([own_ranks, ranks]),
        np.concatenate([residuals, quantiles]),
    )
