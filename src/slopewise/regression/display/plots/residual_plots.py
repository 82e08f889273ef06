"""The five plots of residuals. Each subtitle says what to look for."""

from collections.abc import Sequence

import numpy as np

from slopewise.regression.display.plots.effects import name_scale
from slopewise.regression.model.model import Model
from slopewise.regression.pictures.measures import cooks_contour
from slopewise.regression.pictures.predictors import Scale
from slopewise.regression.pictures.probability_plot import ProbabilityPlot
from slopewise.regression.pictures.trend import trend
from slopewise.show.numbers import counted, percent
from slopewise.show.plots.canvas import BLUE, GREY, VERMILION, name_axis, scatter, set_title
from slopewise.show.plots.cloud import draw_cloud, mark_unusual
from slopewise.spec.clouds import Cloud

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

_MOST_JOINED = 200


def draw_residuals(ax: Axes, model: Model, cloud: Cloud, unusual: Sequence[int]) -> None:
    _zero_line(ax)
    draw_cloud(ax, cloud)
    _trend(ax, cloud)
    name_axis(ax.xaxis, f"Fitted {model.spec.response}", model.spec.y_clock)
    name_axis(ax.yaxis, _residual(model))
    set_title(ax, "Residuals against fitted values", "Look for a curve, or a fan")
    mark_unusual(ax, cloud, unusual)


def draw_residuals_along(
    ax: Axes, model: Model, along: Scale, cloud: Cloud, unusual: Sequence[int]
) -> None:
    _zero_line(ax)
    shown = cloud.exponentiated((along.is_log, False))
    draw_cloud(ax, shown)
    if along.levels is None and (curve := trend(cloud)) is not None:
        ax.plot(np.exp(curve[0]) if along.is_log else curve[0], curve[1], color=BLUE, linewidth=1.5)
    name_scale(ax, model.spec, along)
    name_axis(ax.yaxis, _residual(model))
    look = "a curve, or a fan" if along.levels is None else "levels of unequal spread"
    set_title(ax, f"Residuals against {along.name}", f"Look for {look}")
    mark_unusual(ax, shown, unusual)


def draw_normal(ax: Axes, plot: ProbabilityPlot, unusual: Sequence[int], level: float) -> None:
    ax.fill_between(plot.scores, plot.low, plot.high, color=BLUE, alpha=0.16, linewidth=0)
    ax.plot(plot.scores[[0, -1]], plot.scores[[0, -1]], color=BLUE, linewidth=1.2)
    is_selection = (plot.cloud.rows < 0).any()
    scatter(ax, plot.cloud.x, plot.cloud.y)
    name_axis(ax.xaxis, "Normal score, at selected ranks" if is_selection else "Normal score")
    name_axis(ax.yaxis, "Studentized residual")
    set_title(
        ax, "Normal probability plot", f"Look for points outside the {percent(level)} envelope"
    )
    mark_unusual(ax, plot.cloud, unusual)


def draw_scale_location(ax: Axes, model: Model, cloud: Cloud, unusual: Sequence[int]) -> None:
    draw_cloud(ax, cloud)
    _trend(ax, cloud)
    ax.update_datalim([(end, 0) for end in cloud.x_range])
    name_axis(ax.xaxis, f"Fitted {model.spec.response}", model.spec.y_clock)
    name_axis(ax.yaxis, "√|studentized residual|")
    set_title(ax, "Scale and location", "Look for spread that rises or falls")
    ax.autoscale_view()
    mark_unusual(ax, cloud, unusual)


def draw_leverage(ax: Axes, model: Model, cloud: Cloud, unusual: Sequence[int]) -> None:
    _zero_line(ax)
    draw_cloud(ax, cloud)
    shown = len(cloud.rows) if cloud.counts is None else int(cloud.counts.sum())
    # Rows of leverage 1 have no studentized residual, and would otherwise go unseen.
    pinned = model.n - shown
    greatest = 1.0 if pinned else min(cloud.x_range[1], 1.0)
    reach = 1.15 * max(2.0, *map(abs, cloud.y_range))
    ax.set(xlim=(-0.02 * greatest, 1.12 * greatest), ylim=(-reach, reach))
    contours = _cooks_contours(ax, model, min(1.12 * greatest, 1.0), reach)
    if pinned:
        ax.axvline(1, color=VERMILION, linewidth=1.3)
        note = f"{counted(pinned, 'row')} of leverage 1"
        ax.text(
            1.02,
            0,
            note,
            color=VERMILION,
            rotation=90,
            va="center",
            fontsize=8.5,
            bbox={"color": "white", "pad": 1},
        )
    name_axis(ax.xaxis, "Leverage")
    name_axis(ax.yaxis, "Studentized residual")
    set_title(ax, "Residuals against leverage", contours)
    mark_unusual(ax, cloud, unusual)


def draw_order(ax: Axes, model: Model, cloud: Cloud, unusual: Sequence[int]) -> None:
    _zero_line(ax)
    if cloud.counts is None and len(cloud.x) <= _MOST_JOINED:
        ax.plot(cloud.x, cloud.y, color=GREY, linewidth=0.6)
    draw_cloud(ax, cloud)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    name_axis(ax.xaxis, "Row")
    name_axis(ax.yaxis, _residual(model))
    set_title(ax, "Residuals in row order", "Look for runs, waves or a drift")
    mark_unusual(ax, cloud, unusual)


def _cooks_contours(ax: Axes, model: Model, greatest: float, reach: float) -> str:
    """Draw those that come within view, and give words that name them."""
    leverages = np.geomspace(greatest / 1000, greatest, 200)
    drawn = []
    for distance, style in (0.5, "dashed"), (1, "dotted"):
        heights = cooks_contour(model, distance, leverages)
        if heights[-1] < reach:
            both = np.column_stack([heights, -heights])
            ax.plot(leverages, both, linestyle=style, color=GREY, linewidth=1)
            drawn.append(f"{distance} ({style})")
    if not drawn:
        return "Every Cook's distance is below 0.5"
    return f"Cook's distance {' and '.join(drawn)}"


def _zero_line(ax: Axes) -> None:
    ax.axhline(0, color=GREY, linewidth=0.8, zorder=1)


def _trend(ax: Axes, cloud: Cloud) -> None:
    if (curve := trend(cloud)) is not None:
        ax.plot(*curve, color=BLUE, linewidth=1.5)


def _residual(model: Model) -> str:
    return "Weighted residual" if model.is_weighted else "Residual"
