"""Any plot of a fit, by its kind."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from slopewise.errors import SlopewiseError, require_choice, require_probability
from slopewise.regression.display.plots import residual_plots as residuals
from slopewise.regression.display.plots.fitted import draw_fit, fit_pair
from slopewise.regression.display.plots.kinds import DIAGNOSTICS
from slopewise.regression.display.plots.parameters import draw_box_cox, draw_region
from slopewise.regression.model.influence import unusual_table
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.pictures.measures import MeasurePair, row_clouds
from slopewise.regression.pictures.probability_plot import probability_plot
from slopewise.show.plots.canvas import canvas, new_figure, quick_layout, styled
from slopewise.spec.clouds import Cloud
from slopewise.typing import PlotKind

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_PAIRS: dict[PlotKind, MeasurePair] = {
    "residuals": ("fitted", "residual"),
    "scale-location": ("fitted", "spread"),
    "leverage": ("leverage", "studentized"),
    "order": ("row", "residual"),
}
_PAINTERS = {
    "residuals": residuals.draw_residuals,
    "scale-location": residuals.draw_scale_location,
    "leverage": residuals.draw_leverage,
    "order": residuals.draw_order,
}


class RowPlots:
    """Some plots of one model's rows, which share their passes over the data."""

    def __init__(self, fitted: FittedRows, kinds: Sequence[PlotKind], level: float) -> None:
        for kind in kinds:
            if reason := why_not(fitted, kind):
                raise SlopewiseError(reason)
        self._fitted, self._model, self._level = fitted, fitted.model, level
        self._pairs: dict[PlotKind, MeasurePair] = {**_PAIRS, "fit": fit_pair(fitted.model)}
        self.unusual = unusual_table(fitted)
        self._marked: list[int] = self.unusual["row"].to_list()
        pairs = [self._pairs[kind] for kind in kinds if kind != "normal"]
        self._clouds = row_clouds(fitted, pairs, self._marked) if pairs else {}

    def cloud(self, kind: PlotKind) -> Cloud:
        return self._clouds[self._pairs[kind]]

    def draw(self, kind: PlotKind, ax: Axes) -> Cloud:
        """Draw one, and give the points that it shows."""
        if kind == "normal":
            plot = probability_plot(self._fitted, self._marked, self._level)
            residuals.draw_normal(ax, plot, self._marked, self._level)
            return plot.cloud
        cloud = self.cloud(kind)
        if kind == "fit":
            draw_fit(ax, self._model, cloud, self._marked, self._level)
        else:
            _PAINTERS[kind](ax, self._model, cloud, self._marked)
        return cloud


def why_not(fitted: FittedRows, kind: PlotKind) -> str | None:
    """Why a plot of the rows would mislead, if it would."""
    if kind in DIAGNOSTICS and fitted.model.is_perfect:
        return "The fit is perfect, to within rounding, so there are no residuals to plot."
    if kind == "order" and not fitted.dataset.table.is_ordered:
        return "This source does not keep its rows in order, so they cannot be plotted in order."
    return None


def plot_fit(
    model: Model, rows: Callable[[], FittedRows], kind: PlotKind, ax: Any, level: float
) -> Figure:
    """``rows`` gives the model's rows or refuses, and is called only if the plot needs them."""
    require_choice("kind", kind, PlotKind)
    require_probability("level", level)
    if kind == "diagnostics":
        figure = _diagnostics(rows(), ax, level)
    else:
        figure, axes = canvas(ax)
        if kind == "region":
            draw_region(axes, model, level)
        elif kind == "box-cox":
            draw_box_cox(axes, rows(), level)
        else:
            RowPlots(rows(), [kind], level).draw(kind, axes)
    if ax is None:
        figure.set_layout_engine(quick_layout())
    return figure


def _diagnostics(fitted: FittedRows, given: Any, level: float) -> Figure:
    if given is None:
        panels = new_figure((12, 7.2)).subplot_mosaic("abc;dee")
        axes = [styled(ax) for ax in panels.values()]
    else:
        axes = list(np.ravel(given))
    if len(axes) < len(DIAGNOSTICS):
        raise SlopewiseError(
            f"The diagnostics need {len(DIAGNOSTICS)} axes, and ax has {len(axes)}. "
            "Give a sequence of them, or ask for one plot, such as kind='residuals'."
        )
    kinds = [kind for kind in DIAGNOSTICS if kind != "order" or not why_not(fitted, kind)]
    plots = RowPlots(fitted, kinds, level)
    for kind, ax in zip(DIAGNOSTICS, axes, strict=False):
        figure, _ = canvas(ax)
        if kind in kinds:
            plots.draw(kind, ax)
        else:
            ax.set_axis_off()
    return figure
