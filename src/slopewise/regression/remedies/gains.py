"""One scale for all remedies: the fall in BIC, for the response in its own units.

These fits only rank the candidates, so they are in plain doubles and on a sample.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from slopewise.numerics.arrays import Codes, Floats
from slopewise.regression.checks.sample import Sample
from slopewise.regression.model.absorbed import Widest
from slopewise.regression.model.model import Model
from slopewise.regression.remedies.candidates import Change
from slopewise.spec.changes.transforming import Transformation
from slopewise.spec.spec import Spec

_FUNCTIONS: dict[Transformation, Callable[[Floats], Floats]] = {
    "log": np.log,
    "sqrt": np.sqrt,
    "reciprocal": np.reciprocal,
}
_POWERS = {"log": 0.0, "sqrt": 0.5, "reciprocal": -1.0}

# The price of a change, in BIC, is higher the harder its results are to interpret.
_PRICES = {None: 0.0, "log": 2.0, "sqrt": 6.0, "reciprocal": 8.0}
_PRICE_OF_WEIGHTS = _PRICE_OF_A_POWER = 2.0


def gain_of(change: Change, spec: Spec, sample: Sample, plain: float) -> float:
    """How far the change lowers BIC from ``plain``, the deviance of the model as it is."""
    added = len(change.powers) + change.adds_intercept
    price = added * math.log(sample.size) + _PRICE_OF_A_POWER * len(change.powers)
    if change.powers.stop > 3:  # Few rows give a cube much by chance: this is AICc's correction.
        price *= sample.size / max(sample.size - len(sample.matrix) - added, 1)
    price += max(_PRICES[how] for how in (change.response, *(how for _, how in change.variables)))
    price += len(change.variables) * bool(change.response) + _PRICE_OF_WEIGHTS * bool(
        change.weights
    )
    gain = plain - deviance(change, spec, sample) - price
    return -math.inf if math.isnan(gain) else gain


def deviance(change: Change, spec: Spec, sample: Sample) -> float:
    """−2 log L of the changed model, but for a constant. NaN if it leaves no error to speak of."""
    columns, response, weights = _columns(change, spec, sample), sample.matrix[-1], sample.weights
    if change.weights:
        weights = sample.variables[0] ** -change.weights.power
    log_slopes = 0.0
    if how := change.response:
        # A count of 0 stands for all that rounds to it, and its root has no infinite slope.
        floor = response[response > 0].min(initial=1.0) / 2
        log_slopes = (_POWERS[how] - 1) * np.log(np.maximum(response, floor)).sum()
        log_slopes += sample.size * math.log(abs(_POWERS[how]) or 1)
        response = _FUNCTIONS[how](response)
    if spec.intercept or change.adds_intercept or sample.levels.any():
        centred = _centred(np.vstack([columns, response]), sample.levels, weights)
        columns, response = centred[:-1], centred[-1]
    columns, response = columns * np.sqrt(weights), response * np.sqrt(weights)
    if (
        sample.size - len(columns) - len(np.unique(sample.levels)) < 3
        or not np.isfinite(columns).all()
    ):
        return math.nan
    columns /= np.maximum(np.abs(columns).max(axis=1, keepdims=True), 1e-300)
    unit = max(np.abs(response).max(), 1e-300)
    residuals = response / unit - np.linalg.lstsq(columns.T, response / unit)[0] @ columns
    log_sse = math.log(max(residuals @ residuals, 1e-28)) + 2 * math.log(unit)
    return float(sample.size * log_sse - np.log(weights).sum() - 2 * log_slopes)


def gain_without(model: Model, trimmed: Model) -> float:
    """The k rows get a variance of their own, and the choice of them costs 2·log C(n, k)."""
    n, k = model.n, model.n - trimmed.n
    if trimmed.is_perfect:
        return math.inf
    variance = trimmed.sse / trimmed.n
    theirs = max((model.sse - trimmed.sse) / k, variance)
    log_choices = -math.log1p(n) - special.betaln(n - k + 1, k + 1)
    fall = n * math.log(model.sse / n) - trimmed.n * math.log(variance) - k * math.log(theirs)
    return float(fall - 2 * log_choices - math.log(n))


def _centred(rows: Floats, levels: Codes, weights: Floats) -> Floats:
    totals = np.bincount(levels, weights)[levels]
    return np.array([row - np.bincount(levels, weights * row)[levels] / totals for row in rows])


def _columns(change: Change, spec: Spec, sample: Sample) -> Floats:
    columns = sample.matrix[:-1].copy()
    owners = [term for term in spec.terms for _ in term.columns]
    if (widest := Widest.of(spec)) is not None:
        del owners[widest.span.start : widest.span.stop]
    for name, how in change.variables:
        values = sample.variables[spec.variables.index(name)]
        factor = _FUNCTIONS[how](values) / np.where(values > 0, values, 1.0)
        columns[[name in term.factors for term in owners]] *= factor
    if change.base is None:
        return columns
    base = columns[[term.factors for term in owners].index((change.base,))]
    base = base - base.mean() * spec.intercept
    base /= max(np.abs(base).max(), 1e-300)
    return np.vstack([columns, *(base**power for power in change.powers)])
