"""One measure of the rows against another, as points or, for many rows, as counts on a grid.

Both are reduced batch by batch, so the rows may be in files larger than memory or on a cluster.
"""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.binning import MOST_POINTS, Range, cell_counts, widened
from slopewise.regression.model.influence import Influence, influence_of
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import Residuals, reduce_residuals

Measure = Literal["row", "x", "observed", "fitted", "residual", "studentized", "spread", "leverage"]
Pair = tuple[Measure, Measure]

PURPOSE = "a plot"


class Cloud(NamedTuple):
    """Rows whose measures are undefined, as at leverage 1, are left out."""

    rows: Integers
    """The rows given as points: all, or beside ``counts`` only those singled out."""

    x: Floats
    y: Floats
    weights: Floats
    x_range: Range
    y_range: Range
    counts: Integers | None = None


class Measures:
    """Those of one batch, each computed when it is first asked for."""

    def __init__(self, model: Model, rows: Residuals) -> None:
        self._model, self._rows = model, rows

    @functools.cached_property
    def _influence(self) -> Influence:
        return influence_of(self._model, self._rows)

    def __getitem__(self, measure: Measure) -> Floats:
        match measure:
            case "row":
                return self._rows.rows.astype(float)
            case "x":
                return self._rows.column(0)
            case "observed":
                return self._rows.observed
            case "fitted":
                return self._rows.fitted
            case "residual":
                return self._rows.weighted
            case "studentized":
                return self._influence.internal
            case "spread":
                return np.sqrt(np.abs(self._influence.internal))
            case "leverage":
                return self._influence.leverage


def clouds(model: Model, pairs: Sequence[Pair], singled_out: Sequence[int]) -> dict[Pair, Cloud]:
    """One pass for the points and the ranges, and for many rows a second for the counts."""
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    is_dense = model.n > MOST_POINTS

    def summarise(rows: Residuals) -> tuple[Floats, Floats]:
        measures = Measures(model, rows)
        columns = [*(measures[name] for name in names), rows.weights, measures["row"]]
        kept = np.flatnonzero(np.isin(rows.rows, singled_out)) if is_dense else slice(None)
        least = [np.fmin.reduce(column, initial=math.inf) for column in columns]
        greatest = [np.fmax.reduce(column, initial=-math.inf) for column in columns]
        return np.array([column[kept] for column in columns]), np.array([least, greatest])

    def merge(left: tuple[Floats, Floats], right: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        limits = [np.minimum(left[1][0], right[1][0]), np.maximum(left[1][1], right[1][1])]
        return np.hstack([left[0], right[0]]), np.array(limits)

    (*values, weights, rows), limits = reduce_residuals(model, PURPOSE, summarise, merge)
    ranges = {name: widened(*limits[:, j].tolist()) for j, name in enumerate(names)}
    counts = _counts(model, pairs, ranges) if is_dense else [None] * len(pairs)
    found = {}
    for pair, cells in zip(pairs, counts, strict=True):
        x, y = (values[names.index(name)] for name in pair)
        kept = ~np.isnan(x + y)
        points = rows[kept].astype(np.int64), x[kept], y[kept], weights[kept]
        found[pair] = Cloud(*points, ranges[pair[0]], ranges[pair[1]], cells)
    return found


def cooks_contour(model: Model, distance: float, leverages: Floats) -> Floats:
    """The studentized residual that gives this Cook's distance at each leverage."""
    return np.sqrt(distance * model.p * (1 - leverages) / leverages)


def _counts(model: Model, pairs: Sequence[Pair], ranges: dict[Measure, Range]) -> list[Integers]:
    def summarise(rows: Residuals) -> Integers:
        measures, grids = Measures(model, rows), []
        for across, up in pairs:
            x, y = measures[across], measures[up]
            if (undefined := np.isnan(y)).any():
                x, y = x[~undefined], y[~undefined]
            grids.append(cell_counts(x, y, ranges[across], ranges[up]))
        return np.array(grids)

    counts: Integers = reduce_residuals(model, PURPOSE, summarise, operator.add)
    return list(counts)
