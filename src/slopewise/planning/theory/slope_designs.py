"""Planning a study of a slope: its power, its size, and where to put the x levels."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, require_count, require_finite, require_positive
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.project import read_off
from slopewise.numerics.exact.solve import solve
from slopewise.planning.theory.noncentral_t import (
    PowerCurves,
    curve_values,
    require_detectable,
    smallest_size,
    t_power,
)
from slopewise.regression.model.least_squares import require_magnitudes
from slopewise.regression.model.model import Model
from slopewise.sources.column import Column, stack
from slopewise.sources.frames.convert import to_column
from slopewise.typing import Alternative


class Design(NamedTuple):
    """All that the precision of a slope owes to the x levels."""

    n: int
    ss_x: float
    coefficients: int = 2

    @property
    def df(self) -> int:
        return self.n - self.coefficients

    def std_error(self, sigma: float) -> float:
        """σ(b₁) = σ/√SS_X."""
        require_positive("sigma", sigma)
        return sigma / math.sqrt(self.ss_x)

    def grown(self, n: int) -> "Design":
        """The same levels in the same proportions, in n rows."""
        return Design(n, self.ss_x * (n / self.n), self.coefficients)


def read_levels(x: Any) -> Column:
    return to_column([x] if np.isscalar(x) else x, "x")


def design_of_levels(levels: Column) -> Design:
    moments = moments_of(*stack([levels]))
    if moments is None:
        raise SlopewiseError("x has a missing or infinite level. Give one number for each row.")
    if moments.ss_x.item() == 0 and moments.least.item() == moments.greatest.item():
        raise SlopewiseError("x needs at least two different levels to show a slope.")
    require_magnitudes(moments, ["x"])
    return Design(len(levels.values), moments.ss_x.item())


def design_of_figures(n: int, ss_x: float) -> Design:
    require_count("n", n, 3)
    require_positive("ss_x", ss_x)
    return Design(int(n), ss_x)


def design_of_model(model: Model) -> Design:
    """A fit's own design, with its weights, and about 0 if it has no intercept."""
    model.require_one_term("The power for a slope")
    model.require_constant_variance("The power for a slope")
    unit_error = read_off(model.solution, model.coefficient_images())[1].item(-1)
    return Design(model.n, unit_error**-2, model.p)


def noncentrality(design: Design, slopes: Floats, sigma: float, null: float) -> Floats:
    """δ = (β₁ − β₁₀)/σ(b₁)."""
    require_finite("null", null)
    require_positive("sigma", sigma)
    with np.errstate(over="ignore"):
        return (slopes - null) / sigma * math.sqrt(design.ss_x)


def power_curve(
    design: Design,
    slopes: Floats,
    sigma: float,
    null: float,
    alpha: float,
    alternative: Alternative,
) -> Floats:
    if design.df < 1:
        raise SlopewiseError(
            f"{design.n} rows leave no degrees of freedom for a test. "
            "List each level of x once for every row that will have it."
        )
    return t_power(noncentrality(design, slopes, sigma, null), design.df, alpha, alternative)


def power_at(
    design: Design, slope: float, sigma: float, null: float, alpha: float, alternative: Alternative
) -> float:
    require_finite("slope", slope)
    return power_curve(design, np.array([float(slope)]), sigma, null, alpha, alternative).item()


def curves(
    designs: Mapping[str, Design],
    slope: float | None,
    sigma: float,
    null: float,
    alpha: float,
    alternative: Alternative,
) -> PowerCurves:
    """Curves that reach far enough for the weakest design to be nearly sure of rejecting."""
    weakest = min(designs.values(), key=lambda design: design.ss_x)
    power_at(weakest, null if slope is None else slope, sigma, null, alpha, alternative)  # checks
    reach = (1.3 * t_multiplier(alpha, float(weakest.df)) + 3) * weakest.std_error(sigma)
    reach = reach if slope is None else max(reach, 1.1 * abs(slope - null))
    slopes = curve_values(null, reach, slope, alternative)
    powers = {
        name: power_curve(design, slopes, sigma, null, alpha, alternative)
        for name, design in designs.items()
    }
    return PowerCurves("slope", slopes, powers, slope)


def interval_width(design: Design, sigma: float, level: float) -> float:
    """2t·σ(b₁): the width of the slope's interval in a sample whose s equals σ."""
    return 2 * t_multiplier(alpha_of(level), float(design.df)) * design.std_error(sigma)


class Growth(NamedTuple):
    """How a design grows: in steps of so many rows, each of which adds the same to SS_X."""

    design: Design
    step: int = 1
    uncounted: int = 0
    """1 where the spread is a standard deviation, so that SS_X = (n − 1)·sd²."""

    @staticmethod
    def of_spread(sd_x: float) -> "Growth":
        require_positive("sd_x", sd_x)
        require_positive("The square of sd_x", sd_x * sd_x)
        return Growth(Design(1, sd_x * sd_x), uncounted=1)

    def at(self, n: int) -> Design:
        return self.design.grown(n - self.uncounted)._replace(n=n)

    def size_for_power(
        self,
        power: float,
        slope: float,
        sigma: float,
        null: float,
        alpha: float,
        alternative: Alternative,
    ) -> int:
        require_finite("slope", slope)
        require_finite("null", null)
        require_detectable("slope", slope, null, power, alternative)
        return smallest_size(
            lambda n: power_at(self.at(n), slope, sigma, null, alpha, alternative) >= power,
            self.design.coefficients + 1,
            self.step,
        )

    def size_for_width(self, width: float, sigma: float, level: float) -> int:
        require_positive("width", width)
        return smallest_size(
            lambda n: interval_width(self.at(n), sigma, level) <= width,
            self.design.coefficients + 1,
            self.step,
        )


def design_table(
    levels: Mapping[str, Column],
    slope: float,
    sigma: float,
    null: float,
    alpha: float,
    alternative: Alternative,
) -> pl.DataFrame:
    designs = [design_of_levels(x) for x in levels.values()]
    rows = np.array([design.n for design in designs])
    distinct = np.array([len(np.unique(x.values)) for x in levels.values()])
    curvature = sigma * np.array([_curvature_error(x) for x in levels.values()])
    return result_table(
        {
            "design": list(levels),
            "n": rows,
            "levels": distinct,
            "std_error": [design.std_error(sigma) for design in designs],
            "power": [
                power_at(design, slope, sigma, null, alpha, alternative) for design in designs
            ],
            "reveals_curvature": ~np.isnan(curvature) & (rows > 3),
            "curvature_std_error": curvature,
            "tests_lack_of_fit": (distinct > 2) & (rows > distinct),
        }
    )


def _curvature_error(levels: Column) -> float:
    """The standard error, in units of σ, of the coefficient of x². NaN if there can be none."""
    high, low = stack([levels])
    x = (high[0] - high[0, 0]) + (low[0] if low.size else 0.0)
    reach = float(np.abs(x).max())
    x /= reach
    moments = moments_of(np.array([x, x * x]))
    assert moments is not None
    solution = solve(moments)  # SSE is what a line leaves unexplained of x²
    if len(np.unique(x)) < 3 or solution.sse[0] == 0:
        return math.nan
    return 1 / (math.sqrt(solution.sse[0]) * reach * reach)
