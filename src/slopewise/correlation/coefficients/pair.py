"""The correlation of two named columns."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from slopewise.correlation.coefficients.association import FEWEST_PAIRS, Association, require_pairs
from slopewise.correlation.coefficients.kendall import Kendall
from slopewise.correlation.coefficients.ordered import InOrder
from slopewise.correlation.coefficients.pearson import Pearson
from slopewise.correlation.coefficients.rank import RankCorrelation
from slopewise.correlation.coefficients.spearman import Spearman
from slopewise.correlation.coefficients.whole_columns import (
    present_in_both,
    rankings,
    whole_columns,
)
from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.solve import solve
from slopewise.numerics.ranks.ranking import Ranking
from slopewise.regression.model.least_squares import refine, require_magnitudes
from slopewise.sources.arguments import named_columns, one_name
from slopewise.sources.column import Clock
from slopewise.spec.block import Block
from slopewise.spec.clouds import Cloud, clouds
from slopewise.spec.dataset import Dataset
from slopewise.spec.specify import specify
from slopewise.typing import Alternative, Method

RANK_FIGURES = ("n", "estimate", "conf_low", "conf_high", "p_value")


class Pair(NamedTuple):
    association: Association
    dataset: Dataset | None = None
    """The rows, or None if there were only summary figures."""

    n_dropped: int = 0
    varies: tuple[bool, bool] = (True, True)
    """Whether x, and y, take more than one value."""

    given: tuple[str, ...] = ()
    """The columns that a partial correlation holds fixed."""

    @property
    def clocks(self) -> list[Clock | None]:
        clocks = {} if self.dataset is None else self.dataset.spec.clocks
        return [clocks.get(name) for name in self.names]

    @property
    def paths(self) -> tuple[Path, ...]:
        return () if self.dataset is None else self.dataset.paths

    @property
    def names(self) -> tuple[str, ...]:
        if self.dataset is None:
            return "x", "y"
        return self.dataset.spec.terms[-1].label, self.dataset.spec.response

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


def measure(dataset: Dataset, method: Method) -> Pair:
    return _pearson_pair(dataset) if method == "pearson" else _rank_pair(dataset, method)


def pair_dataset(data: Any, x: Any, y: Any, method: Method = "pearson", **labels: Any) -> Dataset:
    if x is None or y is None:
        raise SlopewiseError(
            "Give both variables, as x= and y=. For every pair of columns, use correlation_matrix."
        )
    if method != "pearson":
        source, labels = named_columns(data, x=x, y=y, **labels)
        data, x, y = InOrder(source), labels.pop("x"), labels.pop("y")
    dataset = specify(data, y=y, x=x, **labels)
    one_name("x", dataset.spec.columns)
    return dataset


def pair_cloud(dataset: Dataset, n: int) -> Cloud:
    """The rows as a picture needs them: the points, or their counts on a grid."""
    return clouds(dataset, n, _coordinates, [("x", "y")])[0]


def _coordinates(block: Block) -> Callable[[str], Floats]:
    return dict(zip("xy", block.high, strict=True)).__getitem__


def _pearson_pair(dataset: Dataset) -> Pair:
    """Unlike a fit, a pair may have a constant x, which leaves its correlation undefined."""
    moments = dataset.moments()
    dropped = int(moments.n_dropped.item())
    require_pairs(int(moments.n.item()), dropped)
    require_magnitudes(moments, dataset.table.numbers)
    solution = solve(moments)
    refine(dataset, moments, solution)
    varies = moments.ss_x.item() > 0, moments.ss_y.item() > 0
    return Pair(Pearson.of(moments, solution), dataset, dropped, varies)


def _rank_pair(dataset: Dataset, method: Method) -> Pair:
    x, y = whole_columns(dataset.table)
    rows = present_in_both(x, y)
    values = [column.values if rows is None else column.values[rows] for column in (x, y)]
    dropped = len(x.values) - len(values[0])
    require_pairs(len(values[0]), dropped)
    ranked_x, ranked_y = rankings(values)
    varies = len(ranked_x.counts) > 1, len(ranked_y.counts) > 1
    association = rank_correlation(method, ranked_x, ranked_y)
    return Pair(association, dataset, dropped, varies)


def rank_correlation(method: Method, x: Ranking, y: Ranking) -> RankCorrelation:
    return Spearman.of(x, y) if method == "spearman" else Kendall.of(x, y)


def rank_figures(
    method: Method, x: Ranking, y: Ranking, level: float, alternative: Alternative
) -> tuple[float, ...]:
    """The ``RANK_FIGURES`` of one row of a table."""
    if len(x.codes) < FEWEST_PAIRS:
        return len(x.codes), *[math.nan] * 4
    found = rank_correlation(method, x, y)
    p_value = found.test_of_zero(alternative, None).p_value
    return found.n, found.estimate, *found.interval(level, alternative), p_value
