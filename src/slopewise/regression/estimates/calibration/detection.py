"""The least x that a calibration can tell from 0, detect reliably, and measure."""

import math

import numpy as np
import polars as pl
from scipy import special

from slopewise.errors import (
    OptionError,
    SlopewiseError,
    require_choice,
    require_count,
    require_positive,
    require_probability,
)
from slopewise.inference.distributions import t_multiplier
from slopewise.inference.result_table import result_table
from slopewise.regression.estimates.calibration.inverse import CentredLine, Variance, fieller
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.typing import DetectionMethod

NAMES = {
    "din": "DIN 32645",
    "iso": "ISO 11843-2",
    "band": "prediction band",
    "ich": "ICH Q2, residual s",
}
_NEED = "A detection limit needs constant variance near the blank"
_REMEDY = "Fit an unweighted line to the lowest standards alone, up to about ten times the limit."


def detection_limits(
    model: Model,
    rows: FittedRows | None,
    method: DetectionMethod,
    alpha: float,
    beta: float,
    k: float,
    m: int,
) -> pl.DataFrame:
    require_choice("method", method, DetectionMethod)
    for name, rate in ("alpha", alpha), ("beta", beta):
        require_probability(name, rate)
        if rate > 0.5:
            raise OptionError(f"{name} is a rate of errors, and cannot be above 0.5.")
    require_positive("k", k)
    require_count("m", m)
    _require_plain_line(model)
    intercept, slope = model.estimates.tolist()
    unit, df = model.sigma / abs(slope), float(model.df_error)
    mean_x, ss_x = model.moments.mean_x.item(), model.moments.ss_x.item()
    # The variance of an estimate at x, as a quadratic in x.
    at_zero = unit**2 * (1 / m + 1 / model.n + mean_x**2 / ss_x)
    variance = Variance(at_zero, -(unit**2) * mean_x / ss_x, unit**2 / ss_x)
    t_alpha, t_beta = (t_multiplier(rate, df, "greater") for rate in (alpha, beta))
    decision = t_alpha * math.sqrt(at_zero)
    quantitation = _least_beyond(0.0, k * t_multiplier(alpha, df), variance)
    match method:
        case "din":
            detection = (t_alpha + t_beta) * math.sqrt(at_zero)
        case "iso":
            detection = _noncentrality(t_alpha, df, beta) * math.sqrt(at_zero)
        case "band":
            detection = _least_beyond(decision, t_beta, variance)
        case "ich":
            decision, detection, quantitation = math.nan, 3.3 * unit, 10 * unit
    if rows is not None and rows.dataset.table.is_local:
        _require_even_spread(rows, detection)
    x = np.array([decision, detection, quantitation])
    limits = "decision", "detection", "quantitation"
    return result_table(
        {"limit": limits, "x": x, "y": intercept + slope * x, "method": [NAMES[method]] * 3}
    )


def _require_plain_line(model: Model) -> None:
    spec = model.spec
    if model.is_weighted or model.std_errors != "classical":
        has = "is weighted" if model.is_weighted else "has robust errors"
        raise SlopewiseError(f"{_NEED}, and this fit {has}. {_REMEDY}")
    if not (spec.is_line and spec.intercept) or spec.is_transformed or spec.clocks:
        raise SlopewiseError(
            "A detection limit needs a straight line with an intercept, of the readings as they "
            "are on the amount. Fit that to the lowest standards alone."
        )
    model.require_error("a detection limit")
    if model.coefficient(1).test().p_value > 0.05:
        raise SlopewiseError(
            f"The slope could be 0, so no amount of {spec.columns[0]!r} is detected. "
            "Add standards, or spread them more widely."
        )


def _require_even_spread(rows: FittedRows, limit: float) -> None:
    """The limit is false if standards below it lie far closer to their own line than s."""
    model, name = rows.model, rows.model.spec.columns[0]
    block = rows.gather("a detection limit", lambda each: np.array([each.column(name), each.raw]))
    x, errors = block[:, block[0] < limit]
    if len(np.unique(x)) < 3:
        return
    df, near = len(x) - 2, x - x.mean()
    own = errors - errors.mean() - near * (near @ errors) / (near @ near)
    if special.fdtr(df, model.df_error, own @ own / df / model.mse) < 1e-4:
        raise SlopewiseError(
            f"{_NEED}. But the {len(x)} standards below {name} = {limit:.3g}, which would be the "
            f"limit, scatter far less than the others. {_REMEDY}"
        )


def _least_beyond(start: float, t: float, variance: Variance) -> float:
    """The least x that lies t of its own standard errors above ``start``. NaN if none does."""
    if t == 0:
        return start
    with np.errstate(all="ignore"):
        ends = fieller(CentredLine(0.0, 1.0, 1.0, 1.0), np.array(start), variance, t)
    return min((float(end) for end in ends if start < end < math.inf), default=math.nan)


def _noncentrality(t: float, df: float, beta: float) -> float:
    """The δ at which a noncentral t stays below ``t`` with probability β."""
    from scipy.optimize import brentq

    def excess(delta: float) -> float:
        return float(np.nan_to_num(special.nctdtr(df, delta, t)) - beta)

    far = 1.0
    while excess(far) > 0:
        far *= 2
    return float(brentq(excess, -1e-9, far, xtol=1e-13))
