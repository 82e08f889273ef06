"""A model seen along one predictor: where its rows lie, and what the fit does there."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.numerics.arrays import Codes, Floats
from slopewise.regression.estimates.terms.averaging import averaged_images
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.spec.block import Block
from slopewise.spec.clouds import Cloud, clouds
from slopewise.spec.formulas.expressions import LOG_BASES, Operation, parts
from slopewise.spec.matrices import level_codes
from slopewise.spec.spec import Spec

_GRID_POINTS = 201
# Of the room between two levels, so much is shared out among the lines, and so much to their rows.
_DODGE, _JITTER = 0.6, 0.36
_GOLDEN = (math.sqrt(5) - 1) / 2


class Scale(NamedTuple):
    """An axis. A place on it is a value, or its natural logarithm, or the position of a level."""

    name: str
    is_log: bool = False
    levels: pl.Series | None = None
    natural: float = 1.0
    """What takes a logged response to its natural logarithm."""

    @staticmethod
    def of(spec: Spec, name: str) -> "Scale":
        used = {part for term in spec.terms for each in term.expressions for part in parts(each)}
        is_log = any(Operation(function, (name,)) in used for function in LOG_BASES)
        return Scale(name, is_log and name not in spec.levels, spec.levels.get(name))

    @staticmethod
    def of_response(spec: Spec) -> "Scale":
        match spec.outcome:
            case Operation(function, (str(name),)) if function in LOG_BASES:
                return Scale(name, is_log=True, natural=math.log(LOG_BASES[function]))
        return Scale(spec.response)

    def codes(self, rows: Residuals) -> Codes:
        assert self.levels is not None
        return level_codes(rows.block.labels(self.name), self.levels)

    def places(self, rows: Residuals, spread: float = _JITTER) -> Floats:
        """A level's rows are spread evenly about it, so as not to hide each other."""
        if self.levels is not None:
            return self.codes(rows) + spread * (rows.positions * _GOLDEN % 1 - 0.5)
        return np.log(rows.column(self.name)) if self.is_log else rows.column(self.name)

    def values(self, modelled: Floats) -> Floats:
        """What the axis shows for these values of the response."""
        return np.exp(np.minimum(self.natural * modelled, 700)) if self.is_log else modelled

    def grid(self, model: Model) -> Floats:
        """Values that lie evenly along it."""
        spaced = np.geomspace if self.is_log else np.linspace
        return spaced(*model.range_of(self.name), _GRID_POINTS)


class Effect(NamedTuple):
    """The fitted mean along a predictor, for each level of ``by``. Arrays are ``[line, point]``."""

    along: Scale
    by: Scale | None
    x: Floats
    estimates: Floats
    errors: Floats

    @staticmethod
    def of(model: Model, name: str, by: str | None) -> "Effect":
        spec = model.spec
        along, lines = Scale.of(spec, name), 1 if by is None else len(spec.levels[by])
        x: NDArray[Any] = (
            along.grid(model) if along.levels is None else np.arange(len(along.levels))
        )
        found = []
        for line in range(lines):
            codes = {} if by is None else {by: np.full(len(x), line)}
            if along.levels is None:
                found.append(model.evaluate(averaged_images(model, codes, {name: x})))
            else:
                found.append(model.evaluate(averaged_images(model, codes | {name: x})))
        shifts = _dodges(lines) if along.levels is not None else np.zeros(lines)
        scale = None if by is None else Scale.of(spec, by)
        return Effect(along, scale, x + shifts[:, None], *np.array(found).swapaxes(0, 1))

    def partial_residuals(
        self, fitted: FittedRows, singled_out: Sequence[int]
    ) -> tuple[Cloud, Floats]:
        """Each row's residual added to its line, and the line of each row that is a point."""
        response = Scale.of_response(fitted.model.spec)
        measure = functools.partial(_partial_residuals, self, response.natural)
        cloud, lines = _clouds(fitted, measure, [("x", "y"), ("x", "line")], singled_out)
        return cloud.exponentiated((self.along.is_log, response.is_log)), lines.y


def residuals_along(fitted: FittedRows, along: Scale, singled_out: Sequence[int]) -> Cloud:
    """x is still a place on the Scale."""

    def measure(rows: Residuals) -> dict[str, Floats]:
        return {"x": along.places(rows), "y": rows.weighted}

    return _clouds(fitted, measure, [("x", "y")], singled_out)[0]


def added_variables(
    fitted: FittedRows, positions: Sequence[int], singled_out: Sequence[int]
) -> list[Cloud]:
    """For each coefficient, what the other columns leave of the response and of its own column.

    The line of the one on the other has that coefficient as its slope, and the model's residuals.
    """
    model = fitted.model
    axes = fitted.axes.T @ model.coordinates(model.coefficient_images(positions))
    lengths, slopes = np.linalg.norm(axes, axis=0), model.estimates[positions]
    recipes = axes / lengths / lengths

    def measure(rows: Residuals) -> dict[str, Floats]:
        left = rows.vectors.along(recipes)
        return {f"x{j}": x for j, x in enumerate(left)} | {
            f"y{j}": rows.raw + slopes[j] * x for j, x in enumerate(left)
        }

    return _clouds(fitted, measure, [(f"x{j}", f"y{j}") for j in range(len(slopes))], singled_out)


def _dodges(lines: int) -> Floats:
    return _DODGE * ((np.arange(lines) + 0.5) / lines - 0.5)


def _partial_residuals(effect: Effect, factor: float, rows: Residuals) -> dict[str, Floats]:
    along, count = effect.along, len(effect.x)
    lines = np.zeros(rows.size, np.int64) if effect.by is None else effect.by.codes(rows)
    if along.levels is not None:
        x = along.places(rows, _JITTER / count) + _dodges(count)[lines]
        heights = effect.estimates[lines, along.codes(rows)]
    else:
        x, heights = along.places(rows), np.empty(rows.size)
        grid = np.log(effect.x[0]) if along.is_log else effect.x[0]
        for line, curve in enumerate(effect.estimates):
            heights[lines == line] = np.interp(x[lines == line], grid, curve)
    return {"x": x, "y": factor * (heights + rows.raw), "line": lines.astype(float)}


def _clouds(
    fitted: FittedRows,
    measure: Callable[[Residuals], dict[str, Floats]],
    pairs: list[tuple[str, str]],
    singled_out: Sequence[int],
) -> list[Cloud]:
    model, residuals = fitted.model, fitted.residuals()

    def measures(block: Block) -> Callable[[str], Floats]:
        return measure(residuals(block)).__getitem__

    return clouds(
        fitted.dataset, model.n, measures, pairs, singled_out, model.moments, fitted.width
    )
