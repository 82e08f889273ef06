"""Linear combinations of the coefficients, and ratios of two of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError, require_finite
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.records import Estimate, Interval, Record
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact import double_double as dd
from slopewise.regression.estimates.calibration.inverse import CentredLine, Variance, fieller
from slopewise.regression.estimates.hypotheses import images_of
from slopewise.regression.model.model import Model
from slopewise.spec.formulas.lookup import coefficient_named
from slopewise.typing import Alternative

Combination = str | Mapping[str, float]
"""A coefficient's name, or the multiple of each of several."""


@dataclass(frozen=True, slots=True)
class Ratio(Record):
    """A ratio of two linear combinations. Its standard error is the delta method's.

    Attributes
    ----------
    estimate, std_error
        The ratio, and its standard error.
    df
        The degrees of freedom of its interval.

    Examples
    --------
    >>> import slopewise as sw
    >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
    >>> round(fit.ratio({"Intercept": -1}, "speed").estimate, 2)
    4.47
    """

    estimate: float
    std_error: float
    df: float
    _variance: Variance = field(repr=False)
    """Of numerator − (estimate + u)·denominator, in units of the denominator."""

    def interval(self, *, level: float = 0.95) -> Interval:
        """Fieller's (1954) interval. It is infinite if the denominator could be 0.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        Interval
            The limits. If they are infinite, ``method`` names any values that are still ruled out.

        References
        ----------
        Fieller (1954). Some problems in interval estimation. *Journal of the Royal Statistical
        Society B* 16.
        """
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
    left = _less(above, below, estimate)
    directions = model.coordinates(np.concatenate([left, below], axis=-1)) / divisor
    (own, shared), (_, of_divisor) = model.covariance_along(directions).tolist()
    df = model.estimate_at(left).df
    return Ratio(estimate, math.sqrt(abs(own)), df, Variance(own, -shared, of_divisor))


def contrast_table(
    model: Model,
    above: Combination,
    below: Combination | None,
    null: float,
    alternative: Alternative,
    level: float,
) -> pl.DataFrame:
    """A ratio equals ``null`` if its numerator less so many denominators is 0, as Fieller saw."""
    require_finite("null", null)
    found: Estimate | Ratio
    if below is None:
        found = linear_combination(model, above)
        test = found.test(null, alternative=alternative)
        interval = found.interval(level=level, alternative=alternative)
    elif alternative != "two-sided":
        raise OptionError("A ratio's limits are two-sided. Leave out ", Option("alternative"), ".")
    else:
        found = ratio_of(model, above, below)
        gap = _less(_image(model, above), _image(model, below), null)
        test, interval = model.estimate_at(gap).test(), found.interval(level=level)
    figures = {**found.to_dict(), "statistic": test.statistic, "p_value": test.p_value}
    figures |= {"conf_low": interval.low, "conf_high": interval.high}
    columns = {name: np.array([value], float) for name, value in figures.items()}
    return result_table({**columns, "method": [interval.method]})


def _less(above: Floats, below: Floats, multiple: float) -> Floats:
    """In double-double, as the two may nearly cancel."""
    return np.array([dd.subtract((*above[0],), dd.multiply((*below[0],), (float(multiple), 0.0)))])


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
