"""Everything that the checks need from a model's residuals, in one pass."""

import functools
from typing import Any, NamedTuple

import numpy as np

from slopewise.numerics.arrays import Booleans
from slopewise.numerics.exact.moments import Moments
from slopewise.regression.checks.independence import (
    Neighbours,
    is_panel,
    neighbours,
    vectors_of,
    within_levels,
)
from slopewise.regression.checks.normality import Shape
from slopewise.regression.checks.outliers import Extremes
from slopewise.regression.checks.replicates import Replicates
from slopewise.regression.checks.sample import Sample
from slopewise.regression.checks.spread import Spread
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.spec.block import Block

# Lack of fit is tested at any number of rows, so long as they have no more distinct points.
MOST_POINTS = 5000


class Evidence(NamedTuple):
    spread: Moments
    """Of the terms, for a line also its square, and then the squared residuals."""
    shape: Shape
    neighbours: Neighbours
    extremes: Extremes
    replicates: Replicates | None
    sample: Sample
    ways: Booleans
    """Whether the response ever rises from a row to the next, and whether it ever falls."""
    together: int
    """How many rows are in the same cluster as the row before them."""

    @staticmethod
    def of(model: Model, rows: Residuals) -> "Evidence":
        steps = np.diff(rows.observed)
        return Evidence(
            Spread.summarise(model, rows, squared=model.df_regression == 1),
            Shape.of(model, rows),
            Neighbours.of(model, vectors_of(model, rows)),
            Extremes.of(model, rows),
            Replicates.of(rows, MOST_POINTS),
            Sample.of(model, rows),
            np.array([(steps > 0).any(), (steps < 0).any()]),
            _together(model, rows.block),
        )

    def merge(self, later: "Evidence") -> "Evidence":
        return Evidence(
            self.spread.merge(later.spread),
            self.shape.merge(later.shape),
            self.neighbours.merge(later.neighbours),
            self.extremes.merge(later.extremes),
            Replicates.merge(self.replicates, later.replicates, MOST_POINTS),
            self.sample.merge(later.sample),
            self.ways | later.ways,
            self.together + later.together,
        )


def gather_evidence(fitted: FittedRows, order_by: Any = None) -> Evidence:
    seen = fitted.reduce(functools.partial(Evidence.of, fitted.model), Evidence.merge)
    if order_by is None:
        return _of_panel(fitted, seen) if is_panel(fitted) else seen
    return seen._replace(neighbours=neighbours(fitted, order_by), ways=np.ones(2, bool), together=0)


def _of_panel(fitted: FittedRows, seen: Evidence) -> Evidence:
    found, order = within_levels(fitted)
    together = _together(fitted.model, fitted.dataset.gathered().take(order))
    return seen._replace(neighbours=found, ways=np.ones(2, bool), together=together)


def _together(model: Model, block: Block) -> int:
    if model.spec.cluster is None:
        return 0
    clusters = block.labels(model.spec.cluster)
    return int((clusters[1:] == clusters[:-1]).sum())
