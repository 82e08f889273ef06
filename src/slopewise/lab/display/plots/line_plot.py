"""A Deming or a Theil-Sen line, beside that of least squares."""

from slopewise.lab.display.line_summary import line_equation
from slopewise.lab.lines.line import OtherLine
from slopewise.regression.pictures.measures import row_clouds
from slopewise.show.plots.canvas import BLUE, VERMILION, canvas, legend, name_axis, set_title
from slopewise.show.plots.cloud import draw_cloud

from matplotlib.axes import Axes
from matplotlib.figure import Figure


def other_line_plot(line: OtherLine, ax: Axes | None) -> Figure:
    model = line.least_squares
    (cloud,) = row_clouds(line.rows, [("x", "observed")]).values()
    figure, ax = canvas(ax)
    rows = draw_cloud(ax, cloud)
    ends, ours, usual = line.ends()
    (fitted,) = ax.plot(ends, ours, color=BLUE, linewidth=2, zorder=4)
    (compared,) = ax.plot(ends, usual, color=VERMILION, linestyle="--", zorder=4)
    name_axis(ax.xaxis, model.spec.columns[0], model.spec.x_clock)
    name_axis(ax.yaxis, model.spec.response, model.spec.y_clock)
    set_title(ax, f"{line.method} line", line_equation(line))
    legend(ax, {"Rows": rows, line.method: fitted, "Least squares": compared})
    return figure
