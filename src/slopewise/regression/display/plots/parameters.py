"""Plots of what the data allow the parameters to be: the joint region, and Box-Cox's profile."""

import math

import numpy as np

from slopewise.regression.checks.box_cox import box_cox
from slopewise.regression.estimates.coefficients import coefficient_table
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.pictures.joint_region import region_boundary
from slopewise.show.numbers import number, percent
from slopewise.show.plots.canvas import BLUE, GREY, INK, legend, name_axis, set_title

from matplotlib.axes import Axes


def draw_region(ax: Axes, model: Model, level: float) -> None:
    boundary = region_boundary(model, level)
    (left, right), (bottom, top) = (
        coefficient_table(model, level, "bonferroni").select("conf_low", "conf_high").rows()
    )
    (region,) = ax.fill(*boundary, facecolor=(BLUE, 0.2), edgecolor=BLUE, linewidth=1.5)
    corners = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
    (box,) = ax.plot(*corners, "--", color=GREY, linewidth=1)
    (estimate,) = ax.plot(*model.estimates, "o", color=INK, markersize=5)
    slopes = [f"Coefficient of {term}" for term in model.spec.columns]
    across, up = ("Intercept, β₀", f"{slopes[0]}, β₁") if model.spec.shows_intercept else slopes
    name_axis(ax.xaxis, across)
    name_axis(ax.yaxis, up)
    set_title(
        ax,
        f"{percent(level)} joint confidence region",
        "The pairs of values that the F test does not reject",
    )
    legend(ax, {"Estimates": estimate, "Joint region": region, "Bonferroni intervals": box})


def draw_box_cox(ax: Axes, fitted: FittedRows, level: float) -> None:
    found = box_cox(fitted)
    low, high = found.interval(level=level)
    best = found.estimate
    left, right = (
        best + (2 * (end - best) if math.isfinite(end) else math.copysign(3, end))
        for end in (low, high)
    )
    # λ = 1 is the response as it stands, which the reader will want to compare.
    powers = np.linspace(min(left, 0.9), max(right, 1.1), 81)
    powers = np.sort(np.append(powers, best))
    (curve,) = ax.plot(powers, found.profile(powers), color=BLUE, linewidth=1.8)
    span = ax.axvspan(max(low, left), min(high, right), color=BLUE, alpha=0.16, linewidth=0)
    ax.axhline(found.cutoff(level=level), color=GREY, linewidth=0.8)
    unchanged = ax.axvline(1, color=GREY, linewidth=1, linestyle="--")
    ax.plot(best, found.profile(best), "o", color=INK, markersize=5)
    name_axis(ax.xaxis, "Power λ (0 is the logarithm)")
    name_axis(ax.yaxis, "Log-likelihood")
    digits = max(3, 2 - math.floor(math.log10(min(high - low, 1))))
    interval = f"{percent(level)} interval"
    set_title(
        ax,
        f"Box-Cox profile for {fitted.model.spec.response}",
        f"λ = {number(best, digits)}, {interval} {number(low, digits)} to {number(high, digits)}",
    )
    legend(ax, {"Profile": curve, interval: span, "No transformation": unchanged})
