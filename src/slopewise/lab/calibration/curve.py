"""One analyte's curve: the choice of its weights, and its readings turned into amounts."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.numerics.arrays import Floats
from slopewise.regression.checks.assess import assess
from slopewise.regression.estimates.calibration.inverse import inverter
from slopewise.regression.estimates.calibration.measured import require_invertible
from slopewise.regression.model.residuals import FittedRows
from slopewise.sources.column import Column
from slopewise.spec.specify import specify
from slopewise.spec.weights import InverseX

Rule = InverseX | None
RULES: tuple[Rule, ...] = (None, InverseX(1), InverseX(2))


class Weighting(NamedTuple):
    """How well the standards above 0 are given back under one rule. Errors are in percent."""

    rule: Rule
    deviance: float
    sum_abs_error: float
    rse: float


class StandardCurve(NamedTuple):
    fitted: FittedRows
    invert: Callable[[Column, Any], tuple[Floats, Floats, Floats, Floats]]

    @staticmethod
    def of(
        names: tuple[str, str], x: Floats, y: Floats, rule: Rule, degree: int, level: float | None
    ) -> "StandardCurve":
        """Without a ``level``, it will not be asked for limits, which take a curve some time."""
        rows = dict(zip(names, (x, y), strict=True))
        fitted = FittedRows.of(specify(rows, x=names[0], y=names[1], weights=rule, degree=degree))
        require_invertible(model := fitted.model)
        t = 0.0 if level is None else t_multiplier(alpha_of(level), float(model.df))
        power = 0.0 if rule is None else rule.power
        return StandardCurve(
            fitted, inverter(model, power, t, "wald" if level is None else "inversion")
        )

    @property
    def rule(self) -> Rule:
        weights = self.fitted.model.spec.weights
        return weights if isinstance(weights, InverseX) else None

    def concerns(self) -> list[str]:
        """Standards are listed by amount, so there "independence" would only echo "linearity"."""
        return [name for name in assess(self.fitted).concerns if name != "independence"]

    def amounts(self, y: Floats, readings: Any = 1) -> tuple[Floats, Floats, Floats]:
        """The estimates and their limits, for means of so many readings."""
        with np.errstate(all="ignore"):
            estimates, _, low, high = self.invert(Column(y), 1 / readings)
        is_open = low > high  # Two rays rule out no low amount and no high one.
        return estimates, np.where(is_open, -np.inf, low), np.where(is_open, np.inf, high)


def weightings(
    names: tuple[str, str], x: Floats, y: Floats, degree: int, rules: tuple[Rule, ...]
) -> list[Weighting]:
    """Each rule's fit to the standards above 0. NaN where there is none."""
    x, y, found = x[x > 0], y[x > 0], []
    for rule in rules:
        try:
            curve = StandardCurve.of(names, x, y, rule, degree, None)
        except SlopewiseError:
            found.append(Weighting(rule, math.inf, math.nan, math.nan))
            continue
        model, errors = curve.fitted.model, 100 * (curve.amounts(y)[0] / x - 1)
        deviance = -math.inf if model.is_perfect else model.information_criterion(0.0)
        rse = math.sqrt(errors @ errors / model.df_error)
        found.append(Weighting(rule, deviance, float(np.abs(errors).sum()), rse))
    return found
