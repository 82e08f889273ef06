"""Spearman's r_s: Pearson's r of the ranks, with tied values sharing their average rank."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slopewise.correlation.coefficients import fisher
from slopewise.correlation.coefficients.pearson import pair_figures, t_test
from slopewise.correlation.coefficients.permutation import Null, Ties, spearman_null
from slopewise.correlation.coefficients.rank import RankCorrelation
from slopewise.inference.distributions import Values
from slopewise.inference.records import Test
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import solve
from slopewise.numerics.ranks.rank_sums import SQUARED_INFLUENCE, rank_sums
from slopewise.numerics.ranks.ranking import Ranking
from slopewise.typing import Alternative


@dataclass(eq=False)
class Spearman(RankCorrelation):
    method = "spearman"
    symbol = "r_s"
    author = "Bonett and Wright"

    moments: Moments
    """The Moments of the ranks."""

    @staticmethod
    def of(x: Ranking, y: Ranking) -> "Spearman":
        moments = moments_of(average_ranks([x, y]))
        assert moments is not None
        return Spearman(*pair_figures(moments, solve(moments)), x, y, moments)

    @property
    def ranks(self) -> Floats:
        return average_ranks([self.x, self.y])

    @property
    def scale(self) -> float:
        return 4 * math.sqrt(self.moments.product(1, 1).item() * self.moments.product(2, 2).item())

    def null(self, x: Ties, y: Ties) -> Null:
        return spearman_null(x, y)

    def approximate_test(self, alternative: Alternative) -> Test:
        return t_test(self, alternative, "t approximation")

    def half_step(self, distinct: int) -> float:
        return 6 / (self.n * (distinct**2 - 1))

    def untied_std_error(self) -> float:
        return float(bonett_wright(self.estimate, self.n))

    def squared_influence(self) -> float:
        codes = np.stack([self.x.codes, self.y.codes])
        distinct = np.array([len(self.x.counts), len(self.y.counts)])
        return rank_sums(codes, distinct, np.array([0]), np.array([1])).item(SQUARED_INFLUENCE)


def bonett_wright(r: Values, n: Values) -> Values:
    """√((1 + r²/2)/(n − 3)), the standard error of z for continuous data."""
    std_error: Values = (1 + r * r / 2) ** 0.5 * fisher.z_std_error(n)
    return std_error


def average_ranks(columns: Sequence[Ranking]) -> Floats:
    """A row of ranks, from 1 to n, for each column."""
    ranks = np.empty((len(columns), len(columns[0].codes)))
    for ranked, row in zip(columns, ranks, strict=True):
        if ranked.has_ties:
            shared = ranked.counts.cumsum() - (ranked.counts - 1) / 2
            shared.take(ranked.codes, out=row, mode="clip")
        else:
            np.add(ranked.codes, 1.0, out=row)
    return ranks
