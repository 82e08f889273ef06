"""Simulated sampling distributions under the curves of theory."""

import numpy as np

from slopewise.planning.display.simulation_summary import (
    STATISTIC_NAMES,
    samples_drawn,
    share_of_runs,
    true_line,
)
from slopewise.planning.theory.densities import shapes
from slopewise.planning.theory.sampling import Experiment, Tally
from slopewise.show.numbers import percent
from slopewise.show.plots.canvas import BLUE, INK, SKY, VERMILION, name_axis, new_figure, styled

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_INTERVALS_SHOWN = 50


def simulation_plot(truth: Experiment, outcome: Tally, runs: int) -> Figure:
    figure = new_figure((11.6, 6.0))
    grid = figure.add_gridspec(2, 4)
    places = [*(grid[row, column] for row in range(2) for column in range(3)), grid[:, 3]]
    *panels, last = (styled(figure.add_subplot(place)) for place in places)
    for ax, (name, shape) in zip(panels, shapes(truth, outcome).items(), strict=True):
        bars = ax.stairs(shape.heights, shape.edges, fill=True, color=SKY)
        (curve,) = ax.plot(shape.grid, shape.density, color=INK, linewidth=1.3)
        ax.set_ylim(0, 1.1 * max(shape.heights.max(), np.quantile(shape.density, 0.98)))
        ax.set_yticks([])
        ax.spines["left"].set_visible(False)
        ax.locator_params("x", nbins=4)
        name_axis(ax.xaxis, STATISTIC_NAMES[name])
    _intervals(last, truth, outcome)
    figure.suptitle(f"{true_line(truth)}\n{samples_drawn(truth, runs)}")
    names = ["Simulated", "Theory for independent normal errors"]
    figure.legend([bars, curve], names, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _intervals(ax: Axes, truth: Experiment, outcome: Tally) -> None:
    low, high = outcome.draws[:_INTERVALS_SHOWN].select("conf_low", "conf_high").to_numpy().T
    held = (low <= truth.slope) & (truth.slope <= high)
    colours = [BLUE if holds else VERMILION for holds in held]
    ax.hlines(np.arange(len(low)) + 1, low, high, colours, linewidths=np.where(held, 0.8, 1.8))
    ax.axvline(truth.slope, color=INK, linewidth=1)
    ax.locator_params("x", nbins=4)
    coverage = share_of_runs(outcome.coverage.filter(interval="slope")["coverage"].item())
    name_axis(ax.xaxis, f"{percent(truth.level)} slope intervals:\n{coverage} hold β₁")
    name_axis(ax.yaxis, "Sample")
