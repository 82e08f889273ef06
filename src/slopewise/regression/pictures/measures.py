"""The measures of a fit's rows that its plots set against each other."""

import functools
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.regression.model.influence import Influence, influence_of
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.regression.pictures.predictors import Scale
from slopewise.spec.block import Block
from slopewise.spec.clouds import Cloud, clouds

Measure = Literal[
    "row", "x", "observed", "expected", "fitted", "residual", "studentized", "spread", "leverage"
]
MeasurePair = tuple[Measure, Measure]


def row_clouds(
    fitted: FittedRows, pairs: Sequence[MeasurePair], singled_out: Sequence[int] = ()
) -> dict[MeasurePair, Cloud]:
    model = fitted.model
    measures = functools.partial(_RowMeasures, model, fitted.residuals())
    found = clouds(
        fitted.dataset, model.n, measures, pairs, singled_out, model.moments, fitted.width
    )
    return dict(zip(pairs, found, strict=True))


def cooks_contour(model: Model, distance: float, leverages: Floats) -> Floats:
    """The studentized residual that gives this Cook's distance at each leverage."""
    return np.sqrt(distance * model.p * (1 - leverages) / leverages)


class _RowMeasures:
    """The measures of one block of rows, each computed when it is first asked for."""

    def __init__(self, model: Model, residuals: Callable[[Block], Residuals], block: Block) -> None:
        self._model, self._rows = model, residuals(block)

    @functools.cached_property
    def _influence(self) -> Influence:
        return influence_of(self._model, self._rows)

    def __call__(self, measure: str) -> Floats:
        spec = self._model.spec
        match measure:
            case "row":
                return self._rows.positions.astype(float)
            case "x":
                return Scale.of(spec, spec.variables[0]).places(self._rows)
            case "observed":
                return self._rows.observed * Scale.of_response(spec).natural
            case "expected":  # the fitted values, on the axis of the observed ones
                return self._rows.fitted * Scale.of_response(spec).natural
            case "fitted":
                return self._rows.fitted
            case "residual":
                return self._rows.weighted
            case "studentized":
                return self._influence.internal
            case "spread":
                return np.sqrt(np.abs(self._influence.internal))
            case _:
                return self._influence.leverage
