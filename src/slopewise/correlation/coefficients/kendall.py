"""Kendall's tau-b: concordant less discordant pairs, over the pairs that are not tied."""

import math
from dataclasses import dataclass

import numpy as np

from slopewise.correlation.coefficients.association import z_test
from slopewise.correlation.coefficients.permutation import (
    LARGEST_UNTIED_KENDALL,
    Null,
    Ties,
    kendall_null,
)
from slopewise.correlation.coefficients.rank import RankCorrelation
from slopewise.inference.records import Test, ratio
from slopewise.numerics.arrays import Integers
from slopewise.numerics.ranks.inversions import inversions
from slopewise.numerics.ranks.ranking import Ranking, pairs_apart
from slopewise.typing import Alternative

UNTIED_EXACT_BY_DEFAULT = 50


@dataclass(eq=False)
class Kendall(RankCorrelation):
    method = "kendall"
    symbol = "tau"
    author = "Fieller, Hartley and Pearson"

    concordant: int
    discordant: int
    untied_in_x: int
    untied_in_y: int

    @staticmethod
    def of(x: Ranking, y: Ranking) -> "Kendall":
        n, in_x, in_y = len(x.codes), _untied(x), _untied(y)
        major, minor = _by_fineness(x, y)
        codes, cells = _in_order(major, minor)
        discordant = int(inversions(codes, len(minor.counts)).sum())
        in_either = pairs_apart(cells) if major.has_ties else math.comb(n, 2)
        concordant = in_x + in_y - in_either - discordant
        score, squared_scale = concordant - discordant, in_x * in_y
        tau = ratio(score, math.sqrt(squared_scale))
        unexplained = ratio(squared_scale - score**2, squared_scale)
        return Kendall(n, tau, unexplained, math.nan, x, y, concordant, discordant, in_x, in_y)

    @property
    def exact_limits(self) -> tuple[int, int]:
        if self.has_ties:
            return super().exact_limits
        return UNTIED_EXACT_BY_DEFAULT, LARGEST_UNTIED_KENDALL

    @property
    def scale(self) -> float:
        return math.sqrt(self.untied_in_x * self.untied_in_y)

    @property
    def null_variance(self) -> float:
        """The variance of concordant less discordant, given the ties. Nothing in it cancels."""
        n = self.n
        triples = _triples_apart(self.x) * _triples_apart(self.y) / (9 * n * (n - 1) * (n - 2))
        return triples + 2 * self.untied_in_x * self.untied_in_y / (n * (n - 1))

    def null(self, x: Ties, y: Ties) -> Null:
        return kendall_null(x, y)

    def approximate_test(self, alternative: Alternative) -> Test:
        statistic = ratio(self.concordant - self.discordant, math.sqrt(self.null_variance))
        return z_test(statistic, alternative, "normal approximation")

    def half_step(self, distinct: int) -> float:
        return 2 / (self.n * (distinct - 1))

    def untied_std_error(self) -> float:
        return math.sqrt(ratio(0.437, max(self.n - 4, 0)))

    def count_std_error(self) -> float:
        misplaced = math.comb(self.n, 2) / (1 + math.exp(2 * abs(self.z)))  # (1 − |τ|)/2 of pairs
        return max(super().count_std_error(), 0.5 / math.sqrt(misplaced))

    def squared_influence(self) -> float:
        major, minor = _by_fineness(self.x, self.y)
        codes, cells = _in_order(major, minor)
        distinct = len(minor.counts)
        # Each row's own counts: of the rows that it is discordant with, and that it differs from.
        discordant = inversions(codes, distinct)
        discordant += inversions(distinct - 1 - codes[::-1], distinct)[::-1]
        in_major, in_minor = (
            self.n - major.counts.repeat(major.counts),
            self.n - minor.counts[codes],
        )
        score = in_major + in_minor - (self.n - cells.repeat(cells)) - 2 * discordant
        of_scale = in_major / in_major.sum() + in_minor / in_minor.sum()
        return float(np.square(score / self.scale - self.estimate * of_scale).sum())


def _by_fineness(x: Ranking, y: Ranking) -> tuple[Ranking, Ranking]:
    """The one with more distinct values first, since few make inversions quick to count."""
    return (x, y) if len(x.counts) >= len(y.counts) else (y, x)


def _in_order(major: Ranking, minor: Ranking) -> tuple[Integers, Integers]:
    """The minor codes, sorted by major and then minor; and the sizes of runs that tie in both."""
    if not major.has_ties:
        codes = np.empty_like(minor.codes)
        codes[major.codes] = minor.codes
        return codes, major.counts
    bits = len(minor.counts).bit_length()
    # The narrower the integers, the quicker they sort.
    cells = major.codes.astype(np.int32 if len(major.counts) << bits < 2**31 else np.int64)
    np.left_shift(cells, bits, out=cells)
    np.bitwise_or(cells, minor.codes, out=cells, dtype=cells.dtype)
    cells.sort()
    ends = np.flatnonzero(np.concatenate(([True], cells[1:] != cells[:-1], [True])))
    return np.bitwise_and(cells, 2**bits - 1, dtype=np.int64), ends[1:] - ends[:-1]


def _untied(ranked: Ranking) -> int:
    n = len(ranked.codes)
    return pairs_apart(ranked.counts) if ranked.has_ties else math.comb(n, 2)


def _triples_apart(ranked: Ranking) -> float:
    """n(n − 1)(n − 2) − Σt(t − 1)(t − 2), over groups of t equal values."""
    n, t = len(ranked.codes), ranked.counts
    if not ranked.has_ties:
        return n * (n - 1) * (n - 2)
    return float((t * (n - t) * (n - 3.0 + t)).sum())
