"""Two methods against each other, and their differences against their means."""

from typing import Any

import numpy as np

from slopewise.lab.agreement import Differences
from slopewise.lab.display.line_summary import line_equation
from slopewise.lab.lines.line import OtherLine
from slopewise.numerics.arrays import Floats
from slopewise.show.numbers import number
from slopewise.show.plots.canvas import (
    BLUE,
    GREY,
    VERMILION,
    legend,
    name_axis,
    panels,
    scatter,
    set_title,
)

from matplotlib.axes import Axes
from matplotlib.figure import Figure


def comparison_plot(line: OtherLine, rows: Floats, differences: Differences, given: Any) -> Figure:
    figure, (left, right) = panels(given, "ab", (10.4, 4.9))
    x, y = line.least_squares.spec.columns[0], line.least_squares.spec.response
    entries: dict[str, Any] = {"Samples": scatter(left, *rows)}
    (entries[line.method],) = left.plot(*line.ends()[:2], color=BLUE, linewidth=1.8, zorder=4)
    ends = np.array([rows.min(), rows.max()])
    (entries["Identity"],) = left.plot(ends, ends, color=GREY, linestyle="--", linewidth=1)
    name_axis(left.xaxis, x)
    name_axis(left.yaxis, y)
    set_title(left, f"{line.method} line", line_equation(line))
    legend(left, entries)
    _draw_differences(right, differences)
    name_axis(right.xaxis, f"Mean of {x} and {y}")
    name_axis(
        right.yaxis, f"{y} − {x}{', % of the mean' if differences.scale == 'percent' else ''}"
    )
    return figure


def _draw_differences(ax: Axes, differences: Differences) -> None:
    table = differences.table(0.95)
    scatter(ax, differences.means, differences.values)
    ax.axhline(0, color=GREY, linestyle="--", linewidth=1)
    entries = {}
    for (_, estimate, low, high), colour in zip(
        table.rows(), (BLUE, VERMILION, VERMILION), strict=True
    ):
        name = "Bias" if colour == BLUE else "Limits of agreement"
        shade = ax.axhspan(low, high, color=colour, alpha=0.14, linewidth=0)
        entries[name] = shade, ax.axhline(estimate, color=colour, linewidth=1.5)
    bias, lower, upper = (number(value, 3) for value in table["estimate"])
    set_title(
        ax, "Differences", f"Bias {bias}; limits {lower} to {upper}; shaded, their 95% intervals"
    )
    ax.use_sticky_edges = False
    legend(ax, entries)
