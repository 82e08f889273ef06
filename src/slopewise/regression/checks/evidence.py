"""Everything that the checks need from a model's residuals, in one pass."""

from typing import Any, NamedTuple

from slopewise.numerics.exact.moments import Moments
from slopewise.regression.checks.independence import Neighbours, neighbours, vectors_of
from slopewise.regression.checks.normality import Shape
from slopewise.regression.checks.outliers import Extremes
from slopewise.regression.checks.spread import Spread
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals

_Parts = tuple[Moments, Shape, Neighbours, Extremes]


class Evidence(NamedTuple):
    fitted: FittedRows
    spreads: list[Spread]
    """The regression of the squared residuals on the terms, and for a line also on its square."""

    shape: Shape
    neighbours: Neighbours
    extremes: Extremes

    @property
    def model(self) -> Model:
        return self.fitted.model


def gather_evidence(fitted: FittedRows, order_by: Any, terms: int) -> Evidence:
    """``terms`` is how many of the model's terms the variance is tested against."""

    model = fitted.model

    def summarise(rows: Residuals) -> _Parts:
        return (
            Spread.summarise(model, rows, terms, squared=terms == 1),
            Shape.of(model, rows),
            Neighbours.of(model, vectors_of(model, rows)),
            Extremes.of(model, rows),
        )

    def merge(a: _Parts, b: _Parts) -> _Parts:
        return a[0].merge(b[0]), a[1].merge(b[1]), a[2].merge(b[2]), a[3].merge(b[3])

    spread, shape, in_order, extremes = fitted.reduce(summarise, merge)
    if order_by is not None:
        in_order = neighbours(fitted, order_by)
    spreads = [spread.select([1, 3]), spread] if terms == 1 else [spread]
    return Evidence(fitted, list(map(Spread.of, spreads)), shape, in_order, extremes)
