"""The intermediate figures of a calculation by hand, which the fit itself has no use for."""

from typing import Any, NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.regression.estimates.coefficients import sums
from slopewise.regression.estimates.prediction import mean_at, new_weights
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.spec.points import Points


class RawSums(NamedTuple):
    """Σw, ΣwX, ΣwY, ΣwX², ΣwY² and ΣwXY of a line. Without weights, each w is 1."""

    w: float
    x: float
    y: float
    xx: float
    yy: float
    xy: float


class SlopeWeights(NamedTuple):
    """Row by row, the terms of b₁ = ΣkᵢYᵢ."""

    rows: Floats
    w: Floats
    x: Floats
    y: Floats
    k: Floats
    ky: Floats


class Variances(NamedTuple):
    """At each point, the two parts of a prediction's variance, and the weight behind the second."""

    of_mean: Floats
    of_observation: Floats
    weights: Floats


def raw_sums(model: Model) -> RawSums:
    centred, w = sums(model), model.moments.total_weight.item()
    x, y = w * centred.mean_x, w * centred.mean_y
    return RawSums(
        w,
        x,
        y,
        centred.ss_x + x * centred.mean_x,
        centred.ss_y + y * centred.mean_y,
        centred.scp_xy + x * centred.mean_y,
    )


def slope_weights(fitted: FittedRows) -> SlopeWeights:
    """kᵢ = wᵢ(Xᵢ − X̄)/SS_X, or wᵢXᵢ/ΣwX² through the origin."""
    fitted.model.require_one_term("The form ΣkᵢYᵢ")
    inverse_root = fitted.model.solution.recipes[1, 1]  # 1/√SS_X

    def terms(rows: Residuals) -> Floats:
        w = rows.weights
        k = _without_noise(w * rows.coordinates[-1] * inverse_root, 1e-24)
        return np.array(
            [rows.positions, w, rows.block.high[0], rows.observed, k, k * rows.observed]
        )

    return SlopeWeights(*fitted.gather("the slope's weights", terms))


def deviations(fitted: FittedRows) -> Floats:
    """Each row's position, Y, Ŷ, Y − Ȳ, Ŷ − Ȳ and Y − Ŷ."""
    mean = fitted.model.moments.mean_y.item()

    def parts(rows: Residuals) -> Floats:
        y, total = rows.observed, rows.observed - mean
        explained = _without_noise(total - rows.raw, 2.0**-50, np.abs(y).max(initial=0))
        return np.array([rows.positions, y, rows.fitted, total, explained, rows.raw])

    return fitted.gather("each row's deviation", parts)


def _without_noise(values: Floats, precision: float, size: float | None = None) -> Floats:
    """A row at X̄ gives exactly 0 by hand."""
    size = np.abs(values).max(initial=0) if size is None else size
    return np.where(np.abs(values) <= precision * size, 0.0, values)


def prediction_variances(model: Model, points: Points, m: float, weights: Any) -> Variances:
    """s²{Ŷₕ}, and MSE/(m·w)."""
    errors = mean_at(model, points)[1]
    w = np.broadcast_to(new_weights(model, points, weights), errors.shape)
    return Variances(errors**2, model.mse / (m * w), w)
