"""Linear combinations of the coefficients, and ratios of two of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from slopewise.errors import SlopewiseError, require_finite
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.records import Estimate, Interval, Record
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact import double_double as dd
from slopewise.regression.estimates.calibration.inverse import CentredLine, Variance, fieller
from slopewise.regression.estimates.hypotheses import images_of
from slopewise.regression.model.model import Model
from slopewise.spec.formulas.lookup import coefficient_named

Combination = str | Mapping[str, float]
"""A coefficient's name, or the multiple of each of several."""


@dataclass(frozen=True, slots=True)
class Ratio(Record):
    """A ratio of two linear combinations. Its standard error is the delta method's."""

    estimate: float
    std_error: float
    df: float
    _variance: Variance = field(repr=False)
    """Of numerator − (estimate + u)·denominator, in units of the denominator."""

    def interval(self, *, level: float = 0.95) -> Interval:
        """Fieller's (1954) interval. It is infinite if the denominator could be 0."""
        t = t_multiplier(alpha_of(level), self.df)
        if self.std_error == 0:
            return Interval(self.estimate, self.estimate, level, "Fieller")
        line = CentredLine(self.estimate, 1.0, 1.0, 1.0)
        with np.errstate(all="ignore"):
            low, high = map(float, fieller(line, np.zeros(()), self._variance, t))
        if low > high:
            method = f"Fieller: any value but those from {high:.6g} to {low:.6g}"
            return Interval(-math.inf, math.inf, level, method)
        return Interval(low, high, level, "Fieller")


def linear_combination(model: Model, combination: Combination) -> Estimate:
    return model.estimate_at(_image(model, combination))


def ratio_of(model: Model, numerator: Combination, denominator: Combination) -> Ratio:
    above, below = _image(model, numerator), _image(model, denominator)
    if (divisor := model.estimate_at(below).estimate) == 0:
        raise SlopewiseError("The denominator is estimated as exactly 0, so there is no ratio.")
    estimate = model.estimate_at(above).estimate / divisor
    # What is left of the numerator is found in double-double, as the two may nearly cancel.
    left = np.array(dd.subtract((*above[0],), dd.multiply((*below[0],), (estimate, 0.0))))
    directions = model.coordinates(np.concatenate([left[None], below], axis=-1)) / divisor
    (own, shared), (_, of_divisor) = model.covariance_along(directions).tolist()
    df = model.estimate_at(left[None]).df
    return Ratio(estimate, math.sqrt(abs(own)), df, Variance(own, -shared, of_divisor))


def _image(model: Model, combination: Combination) -> Floats:
    names = model.spec.coefficient_names
    if isinstance(combination, str):
        combination = {combination: 1.0}
    if not (isinstance(combination, Mapping) and combination):
        raise SlopewiseError(
            f"Give a coefficient's name, or a dict of multiples such as {{{names[-1]!r}: 2}}."
        )
    multiples = np.zeros((1, len(names)))
    for name, multiple in combination.items():
        require_finite(f"The multiple of {name!r}", multiple)
        multiples[0, coefficient_named(model.spec, name)] += multiple
    return images_of(model, multiples, np.zeros(1))
