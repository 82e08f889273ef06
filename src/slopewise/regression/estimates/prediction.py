"""The mean response, and new observations, at given values of the predictors."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, require_choice, require_count
from slopewise.inference.multiplicity import multiplier
from slopewise.inference.records import limits
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.limits import LARGEST
from slopewise.numerics.exact.project import project
from slopewise.numerics.groups.sparse import Matrix
from slopewise.regression.model.influence import high_leverage
from slopewise.regression.model.model import Model
from slopewise.sources.batch import batch_rows
from slopewise.sources.cells.series import from_days
from slopewise.sources.engines.threads import in_threads
from slopewise.sources.frames.convert import to_column
from slopewise.sources.guards.times import require_near
from slopewise.spec.matrices import level_codes, matrix_at, require_known
from slopewise.spec.points import Points, read_points
from slopewise.spec.weights import InverseX, weights_by
from slopewise.typing import Alternative, MeanFamily, PredictionFamily

GRID_POINTS = 101


def points_at(model: Model, at: Any) -> Points:
    spec = model.spec
    absorbed = [] if spec.absorb in (None, *spec.categories) else [str(spec.absorb)]
    points = read_points(at, spec.variables, spec.clocks, [*spec.categories, *absorbed])
    for name in spec.clocks.keys() & spec.variables:
        require_near(name, points.batch.numbers[name], model.range_of(name))
    return points


def grid(model: Model) -> Points:
    """Evenly spaced points over the range of the one predictor."""
    spec = model.spec
    if len(spec.variables) != 1 or spec.categories or spec.absorb or np.isnan(model.limits).any():
        raise SlopewiseError(
            "A grid needs one predictor whose range is known. Give the points as ",
            Option("at"),
            ".",
        )
    values = np.linspace(model.limits[0, 0], model.limits[1, 0], GRID_POINTS)
    name = spec.variables[0]
    batch = read_points(values, [name], {}).batch
    return Points(batch, [from_days(name, values, model.spec.x_clock)])


class Heights(NamedTuple):
    estimates: Floats
    errors: Floats
    leverages: Floats
    """What each point would have, as a row of the mean weight."""


def mean_at(model: Model, points: Points) -> Heights:
    """Ŷₕ and its standard error. For a line that is √(MSE·[1/n + (Xₕ − X̄)²/SS_X])."""
    matrix = matrix_at(model.spec, points.batch)
    if (np.abs(matrix.high) > LARGEST).any():
        raise SlopewiseError(
            f"A new point puts a term beyond the limit of magnitude, {LARGEST:g}. Check its units."
        )
    weight = model.moments.total_weight.item() / model.n

    def heights(images: Floats) -> list[Floats]:
        with np.errstate(over="ignore"):
            coordinates = model.coordinates(images)
            return [
                *model.evaluate(images),
                weight * np.einsum("in,in->n", coordinates, coordinates),
            ]

    return Heights(*np.hstack(list(in_threads(heights, _images(model, matrix, points)))))


def _images(model: Model, matrix: Matrix, points: Points) -> Iterator[Floats]:
    """The projected points, a few at a time, since each has a value for every coefficient."""
    step, levels = batch_rows(len(model.estimates)), model.intercepts
    if levels is not None:
        labels = points.batch.labels[levels.keys.name]
        require_known(labels, levels.keys, levels.keys.name)
        codes = level_codes(labels, levels.keys)
        matrix.high[:, codes < 0] = np.nan
    for start in range(0, matrix.high.shape[1] or 1, step):
        rows = slice(start, start + step)
        if levels is None:
            yield project(model.solution, matrix.take(rows))
        else:
            yield levels.means.images(model.solution, codes[rows], matrix.take(rows))


def mean_response(
    model: Model,
    points: Points,
    *,
    level: float,
    alternative: Alternative = "two-sided",
    simultaneous: MeanFamily | None = None,
    back_transform: bool = False,
) -> pl.DataFrame:
    if simultaneous is not None:
        require_choice("For mean responses, simultaneous", simultaneous, MeanFamily)
    found = mean_at(model, points)
    size = model.p if simultaneous == "working-hotelling" else _statements(found.estimates)
    width = multiplier(level, model.df, alternative, simultaneous, size)
    return _table(model, points, found, width, alternative, back_transform)


def predict(
    model: Model,
    points: Points,
    *,
    level: float,
    alternative: Alternative = "two-sided",
    simultaneous: PredictionFamily | None = None,
    m: float = 1,
    weights: Any = None,
    at_std_error: Any = None,
    back_transform: bool = False,
) -> pl.DataFrame:
    """The variance of a prediction is that of the new mean, MSE/(m·w), plus that of Ŷₕ."""
    means = " For the predicted values alone, use ", Option("mean_response", is_method=True), "."
    model.require_constant_variance("A prediction interval", *means)
    if simultaneous is not None:
        require_choice("For predictions, simultaneous", simultaneous, PredictionFamily)
    require_replicates(m)
    estimates, errors, leverages = mean_at(model, points)
    errors = np.hypot(errors, model.sigma / np.sqrt(m * new_weights(model, points, weights)))
    if at_std_error is not None:
        errors = np.hypot(errors, _error_from_x(model, points, at_std_error))
    width = multiplier(level, model.df, alternative, simultaneous, _statements(estimates))
    found = Heights(estimates, errors, leverages)
    return _table(model, points, found, width, alternative, back_transform)


def require_replicates(m: Any) -> None:
    if m != math.inf:
        require_count("m", m)


def new_weights(model: Model, points: Points, weights: Any, of: str = "predict") -> Floats:
    """The weights of new observations: as given, else by the fit's rule, else 1 if it has none.

    ``of`` is the method that the weights were given to.
    """
    if weights is None and not isinstance(model.spec.weights, str):
        weights = model.spec.weights or 1.0
    if weights is None:
        raise SlopewiseError(
            "The fit is weighted, so the spread of a new observation depends on its weight. "
            "Give that as ",
            Option("weights", of=of),
            ", or fit with a rule such as ",
            Option("weights", InverseX(2)),
            ".",
        )
    if isinstance(weights, InverseX):
        if len(model.spec.variables) != 1:
            raise SlopewiseError(f"The rule {weights} needs one predictor. Give weights as values.")
        return weights_by(weights, points.batch, model.spec.variables[0], is_new=True)
    values = _for_each_point("weights", weights, points)
    if not values.all():
        raise SlopewiseError("A new observation cannot have weight 0. Give a positive weight.")
    return values


def _for_each_point(name: str, given: Any, points: Points) -> Floats:
    values = to_column([given] if np.ndim(given) == 0 else given, name).floats()
    if len(values) not in (1, points.batch.size) or not ((values >= 0) & (values < np.inf)).all():
        raise SlopewiseError(f"{name} must be one positive number, or one for each new point.")
    return values


def _error_from_x(model: Model, points: Points, at_std_error: Any) -> Floats:
    """An independent error in Xₕ adds s²{Xₕ}·(b₁² + s²{b₁}) to the variance (Feldstein, 1971)."""
    if not model.spec.is_line:
        raise SlopewiseError("at_std_error is for a straight line in one untransformed predictor.")
    slope = math.hypot(model.estimates[-1], model.errors[-1])
    return slope * _for_each_point("at_std_error", at_std_error, points)


def extrapolated(model: Model, values: Floats) -> pl.Series:
    """Whether any variable (a row of ``values``) is outside its range. Null where not known."""
    least, greatest = model.limits[:, :, None]
    outside = pl.Series(((values < least) | (values > greatest)).any(axis=0))
    return outside.scatter(np.flatnonzero(np.isnan(values + least).any(axis=0)), None)


def _statements(estimates: Floats) -> int:
    return max(int(np.count_nonzero(~np.isnan(estimates))), 1)


def _table(
    model: Model,
    points: Points,
    found: Heights,
    width: float,
    alternative: Alternative,
    back_transform: bool,
) -> pl.DataFrame:
    spec, (estimates, errors, leverages) = model.spec, found
    if back_transform and spec.is_transformed:
        # A transformation that decreases swaps the ends, and so the side of a one-sided bound.
        ends = limits(estimates, width * errors, "two-sided")
        low, high = np.sort([spec.original_scale(end) for end in ends], axis=0)
        estimates, errors = spec.original_scale(estimates), np.full(len(errors), np.nan)
        bounds = limits(estimates, np.zeros_like(estimates), alternative)
        low, high = (np.where(np.isinf(a), a, b) for a, b in zip(bounds, (low, high), strict=True))
    else:
        low, high = limits(estimates, width * errors, alternative)
    values = np.array([column.floats() for column in points.batch.numbers.values()])
    results = {
        "estimate": estimates,
        "std_error": errors,
        "multiplier": np.full(len(estimates), width),
        "conf_low": low,
        "conf_high": high,
    }
    outside = extrapolated(model, values.reshape(len(values), points.batch.size))
    if len(spec.variables) > 1:  # An unseen combination of values would be a row of high leverage.
        outside |= pl.Series(leverages > high_leverage(model))
    scale = pl.Series(["original (median)" if back_transform else spec.response])
    says_scale = {"scale": scale.new_from_index(0, len(estimates))} if spec.is_transformed else {}
    return result_table({**results, "extrapolated": outside, **says_scale}, points.shown)
