"""The correlation of two named columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slopewise.correlation.coefficients.association import Association, Method, require_pairs
from slopewise.correlation.coefficients.kendall import Kendall
from slopewise.correlation.coefficients.pearson import Pearson
from slopewise.correlation.coefficients.rank import RankCorrelation
from slopewise.correlation.coefficients.spearman import Spearman
from slopewise.correlation.coefficients.whole_columns import (
    present_in_both,
    rankings,
    whole_columns,
)
from slopewise.errors import SlopewiseError
from slopewise.numerics.exact.solve import Solution
from slopewise.numerics.ranks.ranking import Ranking
from slopewise.sources.column import Clock
from slopewise.spec.dataset import Dataset, Summary


class Pair(NamedTuple):
    association: Association
    dataset: Dataset | None = None
    """None from summary figures."""

    n_dropped: int = 0
    varies: tuple[bool, bool] = (True, True)
    """Whether x, and y, take more than one value."""

    clocks: Sequence[Clock | None] = (None, None)

    @property
    def names(self) -> tuple[str, ...]:
        return ("x", "y") if self.dataset is None else self.dataset.table.numbers

    @property
    def constant(self) -> list[str]:
        return [name for name, varies in zip(self.names, self.varies, strict=True) if not varies]

    def require_same(self, again: "Pair") -> None:
        """Refuse a second reading of the rows that does not give the same correlation."""
        first, second = ([p.association.n, p.association.estimate] for p in (self, again))
        if not np.allclose(first, second, rtol=0, atol=1e-14, equal_nan=True):
            raise SlopewiseError(
                "The data has changed since the correlation was computed. Compute it again."
            )


def pearson_pair(dataset: Dataset, summary: Summary, solution: Solution) -> Pair:
    moments = summary.moments
    varies = moments.product(1, 1).item() > 0, moments.product(2, 2).item() > 0
    dropped = int(moments.n_dropped.item())
    return Pair(Pearson.of(moments, solution), dataset, dropped, varies, summary.clocks)


def rank_pair(dataset: Dataset, method: Method) -> Pair:
    x, y = whole_columns(dataset.table)
    rows = present_in_both(x, y)
    values = [column.values if rows is None else column.values[rows] for column in (x, y)]
    dropped = len(x.values) - len(values[0])
    require_pairs(len(values[0]), dropped)
    ranked_x, ranked_y = rankings(values)
    varies = len(ranked_x.counts) > 1, len(ranked_y.counts) > 1
    association = rank_correlation(method, ranked_x, ranked_y)
    return Pair(association, dataset, dropped, varies, (x.clock, y.clock))


def rank_correlation(method: Method, x: Ranking, y: Ranking) -> RankCorrelation:
    return Spearman.of(x, y) if method == "spearman" else Kendall.of(x, y)
