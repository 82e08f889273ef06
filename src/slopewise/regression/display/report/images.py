"""Plots as the page embeds them, each with the places of its points for hovering."""

from typing import NamedTuple

from slopewise.regression.display.plots.row_plots import RowPlots
from slopewise.show.plots.canvas import canvas, own_style, quick_layout
from slopewise.show.plots.points import rows_drawn
from slopewise.show.report.contents import Illustration
from slopewise.show.report.shell import Drawing
from slopewise.typing import PlotKind


class Image(NamedTuple):
    source: str
    description: str
    size: tuple[float, float]
    points: list[list[int]]
    """Each point's row, and its place in thousandths from the left and from the top."""


def image(plots: RowPlots, kind: PlotKind, size: tuple[float, float]) -> Image:
    with own_style():
        return _image(plots, kind, size)


def _image(plots: RowPlots, kind: PlotKind, size: tuple[float, float]) -> Image:
    figure, ax = canvas(size=size)
    plots.draw(kind, ax)
    # Laid out here and then fixed, the figure is drawn once in saving it and not twice.
    figure.set_layout_engine(layout := quick_layout())
    for _ in range(2 if ax.get_legend() else 1):  # a key moves with its axes, and may stick out
        layout.execute(figure)
    figure.set_layout_engine(None)
    drawing = Drawing.of(Illustration(figure))
    return Image(
        drawing.source,
        f"{ax.get_title('left')}: {ax.get_ylabel()} against {ax.get_xlabel()}",
        size,
        rows_drawn(figure),
    )
