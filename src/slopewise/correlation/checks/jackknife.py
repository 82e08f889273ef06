"""An interval for Pearson's r that does not assume normal pairs."""

import functools
import math
import operator

import numpy as np

from slopewise.correlation.coefficients.association import Association
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.records import Interval, limits
from slopewise.numerics.arrays import Floats
from slopewise.regression.model.influence import leverages
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.typing import Alternative


def jackknife_interval(
    fitted: FittedRows, association: Association, level: float, alternative: Alternative
) -> Interval:
    """tanh(z ± t·se), where se is the jackknife's standard error of Fisher's z."""
    std_error = jackknife_std_error(fitted, association.z)
    margin = t_multiplier(alpha_of(level), association.n - 1.0, alternative) * std_error
    if not math.isfinite(margin):
        return Interval(-1.0, 1.0, level, "jackknife of Fisher's z")
    low, high = np.tanh(limits(association.z, margin, alternative)).tolist()
    return Interval(low, high, level, "jackknife of Fisher's z")


def jackknife_std_error(fitted: FittedRows, z: float) -> float:
    """Infinite or NaN if leaving out some row leaves a constant column or an exact line."""
    n = fitted.model.n
    if fitted.model.sse == 0:
        return 0.0
    total, squares = fitted.reduce(
        functools.partial(_sums_of_shifts, fitted.model, z), operator.add
    )
    return math.sqrt(max((squares - total * total / n) * (n - 1) / n, 0.0)) if n > 3 else math.inf


def shifts_of_z(model: Model, z: float, rows: Residuals) -> Floats:
    """How far z moves without each row. As asinh(b·√(SS_X/SSE)), it keeps its digits near r = 1."""
    _, _, slack = leverages(model, rows)
    along, errors, n = rows.coordinates[1], rows.raw, model.n
    explained = math.copysign(math.sqrt(model.ssr), z) - along * errors / slack
    with np.errstate(all="ignore"):
        shrinkage = np.sqrt(slack * n / (n - 1) / (model.sse - errors * errors / slack))
        shifts: Floats = np.arcsinh(explained * shrinkage) - z
    return shifts


def _sums_of_shifts(model: Model, z: float, rows: Residuals) -> Floats:
    shifts = shifts_of_z(model, z, rows)
    with np.errstate(all="ignore"):
        return np.array([shifts.sum(), shifts @ shifts])
