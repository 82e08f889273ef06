"""The least x that a calibration can tell from 0, detect reliably, and measure."""

import contextlib
import math
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from slopewise.advice import Option, Words
from slopewise.errors import (
    OptionError,
    SlopewiseError,
    listed,
    require_choice,
    require_count,
    require_positive,
    require_probability,
)
from slopewise.inference.distributions import t_multiplier
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats
from slopewise.regression.estimates.calibration.inverse import CentredLine, Variance, fieller
from slopewise.regression.model.least_squares import least_squares
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.spec.specify import specify
from slopewise.spec.weights import InverseX
from slopewise.typing import DetectionMethod

NAMES = {
    "din": "DIN 32645",
    "iso": "ISO 11843-2",
    "band": "prediction band",
    "ich": "ICH Q2, residual s",
}
_NEED = "A detection limit needs constant variance near the blank"
_USUAL = {"alpha": 0.05, "beta": 0.05, "k": 3, "m": 1}
_BEND_ALPHA = 0.001
# The fall in deviance at which weights are clearly better. Even scatter gives it about 1% of the
# time.
_CLEAR_GAIN = 7.0
# How many times too large s must be for a refusal. Published examples have unequal spread up to 4.
_UNEVEN, _BENT = 5.0, 2.0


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
    if method == "ich" and [alpha, beta, k, m] != list(_USUAL.values()):
        raise OptionError(f"ICH's limits are 3.3 and 10 s/b₁, and take none of {listed(_USUAL)}.")
    if (fault := _fault(model, rows)) is not None:
        raise SlopewiseError(fault, *_remedy(rows))
    _require_slope(model)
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
    x = np.array([decision, detection, quantitation])
    limits = "decision", "detection", "quantitation"
    return result_table(
        {"limit": limits, "x": x, "y": intercept + slope * x, "method": [NAMES[method]] * 3}
    )


def lowest_standards(rows: FittedRows, up_to: float) -> FittedRows:
    """The unweighted line of the standards up to this amount."""
    require_positive("up_to", up_to)
    _require_plain_columns(rows.model)
    spec = rows.model.spec
    x, y = rows.gather(
        "a detection limit", lambda each: np.array([*map(each.column, spec.numbers)])
    )
    columns = dict(zip(spec.numbers, (x[x <= up_to], y[x <= up_to]), strict=True))
    return FittedRows.of(specify(columns, x=spec.variables[0], y=spec.response))


def _require_plain_columns(model: Model) -> None:
    spec = model.spec
    is_plain = spec.is_line or (spec.powers is not None and spec.absorb is None)
    if not (is_plain and spec.intercept) or spec.is_transformed or spec.clocks:
        raise SlopewiseError(
            "A detection limit needs a straight line with an intercept, of the readings as they "
            "are on the amount. Fit that to the lowest standards alone."
        )


def _require_slope(model: Model) -> None:
    model.require_error("a detection limit")
    if model.coefficient(1).test().p_value > 0.05:
        raise SlopewiseError(
            f"The slope could be 0, so no amount of {model.spec.columns[0]!r} is detected. "
            "Add standards, or spread them more widely."
        )


def _fault(model: Model, rows: FittedRows | None) -> str | None:
    """Why this fit's s is not the scatter of a reading near the blank, if it is not."""
    _require_plain_columns(model)
    if model.is_weighted or model.std_errors != "classical":
        return (
            f"{_NEED}, and this fit {'is weighted' if model.is_weighted else 'has robust errors'}."
        )
    if not model.spec.is_line:
        return "A detection limit needs a straight line, and this fit is a curve."
    if rows is None or not rows.dataset.table.is_local or model.is_perfect:
        return None
    x, y = rows.dataset.gathered().high
    if _is_uneven(x[x > 0], y[x > 0]):
        return f"{_NEED}, and the low standards scatter far less than the high ones."
    if _is_bent(x, y, model.sigma):
        return (
            "A detection limit needs a straight line, and these standards bend, which inflates s."
        )
    return None


def _is_uneven(x: Floats, y: Floats) -> bool:
    """Whether the weights 1/x or 1/x² suit the standards far better than none."""
    try:
        plain, *weighted = (_fit(x, y, weights=InverseX(power)) for power in range(3))
    except SlopewiseError:  # There are too few.
        return False
    power, best = min(enumerate(weighted, 1), key=lambda each: each[1].information_criterion(0.0))
    gain = plain.information_criterion(0.0) - best.information_criterion(0.0)
    return bool(gain > _CLEAR_GAIN and plain.sigma > _UNEVEN * best.sigma * x.min() ** (power / 2))


def _is_bent(x: Floats, y: Floats, sigma: float) -> bool:
    try:
        parabola = _fit(x, y, degree=2)
    except SlopewiseError:
        return False
    return parabola.coefficient(2).test().p_value <= _BEND_ALPHA and sigma > _BENT * parabola.sigma


def _fit(x: Floats, y: Floats, **options: Any) -> Model:
    return least_squares(specify(None, x=x, y=y, **options))


def _remedy(rows: FittedRows | None) -> Words:
    """The most standards, from the lowest up, that have no such fault."""
    usual = " Fit an unweighted line to the lowest standards alone"
    if rows is None or not rows.dataset.table.is_local:
        return (f"{usual}, up to about ten times the limit.",)
    name = rows.model.spec.variables[0]
    levels = np.unique(rows.gather("a detection limit", lambda each: each.column(name)))
    # No more than about 20 are tried, however many there are.
    for top in levels[2:][:: -max(len(levels) // 20, 1)].tolist():
        with contextlib.suppress(SlopewiseError):
            low = lowest_standards(rows, top)
            if _fault(low.model, low) is None and low.model.df_error > 1:
                return f"{usual}, with ", Option("up_to", top), "."
    return (" Measure more standards near the blank, up to about ten times the limit.",)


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
