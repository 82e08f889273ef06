"""Rows with their errors, and York's line."""

from typing import Any

import numpy as np

from slopewise.inference.distributions import t_multiplier
from slopewise.lab.display.line_summary import equation_of
from slopewise.lab.lines.york import KnownErrors, YorkLine
from slopewise.regression.model.model import Model
from slopewise.show.numbers import number
from slopewise.show.plots.canvas import BLUE, GREY, canvas, legend, name_axis, scatter, set_title

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

_MOST_ERRORS = 500


def york_plot(model: Model, rows: KnownErrors, line: YorkLine, ax: Axes | None) -> Figure:
    figure, ax = canvas(ax)
    entries: dict[str, Any] = {"Rows": scatter(ax, rows.x, rows.y, s=14)}
    if model.n <= _MOST_ERRORS:
        entries["Errors, 1σ"] = _errors(ax, rows)
    x = np.linspace(rows.x.min(), rows.x.max(), 101)
    heights = line.height + line.slope * (x - line.centre)
    margins = t_multiplier(0.05, np.inf) * line.error_at(x)
    (entries["York's line"],) = ax.plot(x, heights, color=BLUE, linewidth=1.8)
    entries["95% confidence limits"] = ax.fill_between(
        x, heights - margins, heights + margins, color=BLUE, alpha=0.2, linewidth=0
    )
    name_axis(ax.xaxis, model.spec.columns[0])
    name_axis(ax.yaxis, model.spec.response)
    figures = f"n = {model.n:,}    MSWD = {number(line.chi_squared / (model.n - 2), 3)}"
    set_title(ax, equation_of(model, line.intercept, line.slope), figures)
    legend(ax, entries, columns=4)
    return figure


def _errors(ax: Axes, rows: KnownErrors) -> Any:
    """Ellipses where errors are correlated, and otherwise bars."""
    x, y, sd_x, sd_y, rho = (each[:, None] for each in rows)
    if (rho * sd_x * sd_y).any():
        angles = np.linspace(0, 2 * np.pi, 61)
        shapes = [(x + sd_x * np.cos(angles), y + sd_y * np.cos(angles + np.arccos(rho)))]
    else:
        ends = np.array([-1, 1])
        shapes = [(x + sd_x * ends, y + 0 * ends), (x + 0 * ends, y + sd_y * ends)]
    lines = np.concatenate([np.stack(shape, axis=-1) for shape in shapes])
    return ax.add_collection(LineCollection(list(lines), color=GREY, linewidth=0.9))
