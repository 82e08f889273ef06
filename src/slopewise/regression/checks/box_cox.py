"""The power of the response that best suits the model (Box and Cox, 1964)."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.inference.distributions import alpha_of, chi_squared_critical
from slopewise.inference.records import Interval
from slopewise.numerics.arrays import Floats, first_true
from slopewise.numerics.groups.vectors import Vectors
from slopewise.regression.model.residuals import FittedRows, Residuals

_ROUND_POWERS = (1.0, 0.0, 0.5, -1.0, 2.0, -0.5, -2.0)


@dataclass(frozen=True, slots=True)
class PowerProfile:
    """The maximum-likelihood λ of (Y^λ − 1)/λ, which is log Y at λ = 0."""

    estimate: float
    _log_likelihood: Callable[[float], float]
    _reach: float

    def profile(self, lambdas: Any) -> Floats:
        """The log-likelihood at each λ, on the scale of ``MASS::boxcox``."""
        return np.array([self._log_likelihood(power) for power in np.atleast_1d(lambdas).tolist()])

    def cutoff(self, *, level: float = 0.95) -> float:
        """The log-likelihood at the ends of the interval: χ²(level; 1)/2 below its peak."""
        return self._log_likelihood(self.estimate) - chi_squared_critical(alpha_of(level), 1) / 2

    def interval(self, *, level: float = 0.95) -> Interval:
        """The profile likelihood interval. An end that the data do not fix is infinite."""
        from scipy.optimize import brentq

        cutoff = self.cutoff(level=level)

        def excess(power: float) -> float:
            return self._log_likelihood(power) - cutoff

        low, high = (
            float(brentq(excess, self.estimate, end)) if excess(end) < 0 else end * math.inf
            for end in (-self._reach, self._reach)
        )
        return Interval(low, high, level, "profile likelihood")

    @property
    def suggested(self) -> float:
        """The simplest power within the 95% interval, else the estimate. 1 means none is needed."""
        cutoff = self.cutoff()
        inside = (power for power in _ROUND_POWERS if self._log_likelihood(power) >= cutoff)
        return next(inside, self.estimate)


def box_cox(fitted: FittedRows) -> PowerProfile:
    from scipy.optimize import minimize_scalar

    model = fitted.model
    if not model.spec.intercept:
        raise SlopewiseError(
            "Box-Cox shifts the response, so it needs a model with an intercept. Fit with ",
            Option("intercept", True),
            ".",
        )

    def columns(rows: Residuals) -> tuple[Floats, Vectors]:
        if (i := first_true(rows.observed <= 0)) is not None:
            raise SlopewiseError(
                f"Box-Cox needs a positive response, and {model.spec.response!r} is "
                f"{rows.observed[i]:g} in {rows.block.batch.place(int(rows.positions[i]))}. "
                "Add a constant to it first."
            )
        roots = rows.scaled(np.ones(rows.size))
        return np.array([np.log(rows.observed), roots]), rows.whole_basis

    values, bases = zip(*fitted.map("Box-Cox", columns), strict=True)
    (logs, roots), basis = np.hstack(values), Vectors.joined(bases)
    if np.ptp(logs) == 0:
        raise SlopewiseError(f"{model.spec.response!r} is constant, so no power changes the fit.")
    logs -= logs.mean()
    log_likelihood = functools.partial(_log_likelihood, logs, roots, basis)
    # Powers that stretch the largest response by more than e^100 are of no use to anyone.
    reach = 100 / float(np.abs(logs).max())
    grid = reach * np.sinh(np.linspace(-6, 6, 15)) / math.sinh(6)
    best = int(np.argmax([log_likelihood(power) for power in grid]))
    if best in (0, len(grid) - 1):
        raise SlopewiseError("The Box-Cox likelihood has no peak: no power suits these data.")
    peak = minimize_scalar(
        lambda power: -log_likelihood(power),
        bounds=(grid[best - 1], grid[best + 1]),
        method="bounded",
        options={"xatol": 1e-9},
    )
    return PowerProfile(float(peak.x), log_likelihood, reach)


def _log_likelihood(logs: Floats, roots: Floats, basis: Vectors, power: float) -> float:
    """−(n/2)·log SSE of the response, divided by its geometric mean and then transformed."""
    values = roots * (np.expm1(power * logs) / power if power else logs)
    residuals = values - basis.fit_of(values)
    return -len(logs) / 2 * math.log(max(float(residuals @ residuals), 1e-300))
