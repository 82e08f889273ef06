"""Pictures of correlation: a scatter diagram, a bivariate normal and a heat map."""

from typing import Any

import numpy as np
import polars as pl

from slopewise.correlation.coefficients.normal import Normal
from slopewise.correlation.coefficients.pair import Pair, pair_cloud
from slopewise.correlation.display.matrix_summary import rounded
from slopewise.correlation.display.pair_summary import NAMES, from_and_to, pairs_used
from slopewise.correlation.matrices.pair_table import square
from slopewise.numerics.arrays import Floats
from slopewise.show.numbers import counted, p_equals, percent, share
from slopewise.show.plots.canvas import (
    BLUE,
    DIVERGING,
    GREEN,
    GREY,
    INK,
    VERMILION,
    canvas,
    legend,
    name_axis,
    name_ticks,
    set_title,
)
from slopewise.show.plots.cloud import draw_cloud
from slopewise.spec.dataset import Dataset

from matplotlib.axes import Axes
from matplotlib.figure import Figure

MOST_NAMED = 60
MOST_NUMBERED = 15

_ELLIPSES = {0.5: "dashed", 0.95: "solid"}
_NO_CORRELATION = "#b8bec5"


def plot_pair(pair: Pair, dataset: Dataset, ax: Axes | None) -> Figure:
    figure, ax = canvas(ax)
    association = pair.association
    cloud = pair_cloud(dataset, association.n)
    entries = {"Rows" if cloud.counts is None else "Rows (darker: more)": draw_cloud(ax, cloud)}
    if association.method == "pearson" and association.unexplained > 0:
        legend(ax, entries | _ellipses(ax, Normal.fitted(pair), "Normal model: {}"))
    _name_axes(ax, pair)
    if pair.constant:
        set_title(ax, f"{NAMES[association.method]} is undefined", "A variable is constant.")
        return figure
    interval = association.interval(0.95, "two-sided")
    p_value = association.test_of_zero("two-sided", None).p_value
    set_title(
        ax,
        f"{NAMES[association.method]} = {share(association.estimate)}",
        f"95% interval {from_and_to(interval)}, {p_equals(p_value)}, "
        f"{counted(association.n, 'pair')}",
    )
    return figure


def plot_normal(normal: Normal, pair: Pair | None, ax: Axes | None) -> Figure:
    figure, ax = canvas(ax)
    entries = _ellipses(ax, normal, "{} of the probability")
    x, y = ("x", "y") if pair is None else pair.names
    # Each line of means ends where the outer ellipse is farthest along the given variable.
    entries[f"Mean of {y} given {x}"] = ax.plot(*_means(normal), color=VERMILION)[0]
    (line,) = ax.plot(*_means(normal.swapped)[::-1], color=GREEN, linestyle="dashdot")
    entries[f"Mean of {x} given {y}"] = line
    _name_axes(ax, pair)
    fitted = "" if pair is None else f"Fitted: {pairs_used(pair)}"
    set_title(ax, f"Bivariate normal, ρ = {share(normal.rho)}", fitted)
    legend(ax, entries, columns=2)
    return figure


def plot_matrix(pairs: pl.DataFrame, ax: Axes | None) -> Figure:
    names, estimates = square(pairs, "estimate", 1.0)
    count = len(names)
    side = min(max(3.4 + 0.3 * count, 4.6), 10)
    figure, ax = canvas(ax, (side + 1, side))
    colours = DIVERGING.with_extremes(bad=_NO_CORRELATION)
    image = ax.imshow(estimates, cmap=colours, vmin=-1, vmax=1, interpolation="none")
    bar = ax.figure.colorbar(image, ax.inset_axes((1.04, 0, 0.04, 1)), ticks=np.linspace(-1, 1, 5))
    bar.ax.tick_params(color=GREY, labelsize="small")
    ax.spines[:].set_visible(False)
    if count <= MOST_NAMED:
        size = "small" if count <= 35 else "x-small"
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "va": "top"}
        if count > 25:
            slant |= {"rotation": 90, "va": "center"}
        name_ticks(ax.xaxis, names, fontsize=size, rotation_mode="anchor", **slant)
        name_ticks(ax.yaxis, names, fontsize=size)
        ax.tick_params(length=0)
    else:
        name_axis(ax.xaxis, "Column, counted from 0")
    if count <= MOST_NUMBERED:
        _write_cells(ax, estimates)
    set_title(ax, "Correlations", "Grey cells have none." if np.isnan(estimates).any() else "")
    return figure


def _write_cells(ax: Axes, estimates: Floats) -> None:
    for (row, column), value in np.ndenumerate(estimates):
        if not np.isnan(value):
            colour = "white" if value > 0.75 else INK
            text = rounded(value, 2).replace("-", "−")
            ax.text(column, row, text, ha="center", va="center", color=colour, fontsize="small")


def _ellipses(ax: Axes, normal: Normal, label: str) -> dict[str, Any]:
    return {
        label.format(percent(level)): ax.plot(
            *normal.ellipse(level).points(), color=BLUE, linestyle=style, linewidth=1.4
        )[0]
        for level, style in _ELLIPSES.items()
    }


def _means(normal: Normal) -> tuple[Floats, Floats]:
    radius = normal.ellipse(max(_ELLIPSES)).radius
    return normal.from_standard(np.array([-radius, radius]), np.zeros(2))


def _name_axes(ax: Axes, pair: Pair | None) -> None:
    names, clocks = ("xy", (None, None)) if pair is None else (pair.names, pair.clocks)
    for axis, name, clock in zip((ax.xaxis, ax.yaxis), names, clocks, strict=True):
        name_axis(axis, name, clock)
