"""The plots of a fit's rows that a report holds, which share their passes over the data."""

from collections.abc import Sequence
from typing import get_args

from slopewise.errors import SlopewiseError
from slopewise.regression.display.plots import residual_plots as residuals
from slopewise.regression.display.plots.effects import draw_effect, effect_of, off_the_fit
from slopewise.regression.display.plots.fitted import (
    draw_fit,
    fit_pair,
    fit_scales,
    is_seen_by_level,
)
from slopewise.regression.display.plots.kinds import DIAGNOSTICS
from slopewise.regression.model.influence import unusual_table
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.pictures.measures import MeasurePair, row_clouds
from slopewise.regression.pictures.probability_plot import probability_plot
from slopewise.show.plots.points import note_rows
from slopewise.spec.clouds import Cloud
from slopewise.typing import Limits, PlotKind

from matplotlib.axes import Axes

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
    def __init__(
        self,
        fitted: FittedRows,
        kinds: Sequence[PlotKind],
        level: float,
        limits: Sequence[Limits] | None = None,
    ) -> None:
        for kind in kinds:
            if reason := why_not(fitted, kind):
                raise SlopewiseError(reason)
        self._fitted, self._model, self._level, self._limits = fitted, fitted.model, level, limits
        self._pairs: dict[PlotKind, MeasurePair] = {**_PAIRS, "fit": fit_pair(fitted.model)}
        self.unusual = unusual_table(fitted)
        self._marked: list[int] = self.unusual["row"].to_list()
        self.effect = None
        if "fit" in kinds and is_seen_by_level(self._model):
            self.effect = effect_of(self._model, None, None)
            self._by_level = self.effect.partial_residuals(fitted, self._marked)
        apart = ("normal",) if self.effect is None else ("normal", "fit")
        pairs = [self._pairs[kind] for kind in kinds if kind not in apart]
        self._clouds = row_clouds(fitted, pairs, self._marked) if pairs else {}

    def cloud(self, kind: PlotKind) -> Cloud:
        if kind != "fit":
            return self._clouds[self._pairs[kind]]
        if self.effect is not None:
            return self._by_level[0]
        x, y = fit_scales(self._model)
        return self._clouds[self._pairs[kind]].exponentiated((x.is_log, y.is_log))

    def draw(self, kind: PlotKind, ax: Axes) -> None:
        cloud = self._drawn(kind, ax)
        note_rows(ax, cloud.rows, cloud.x, cloud.y)

    def _drawn(self, kind: PlotKind, ax: Axes) -> Cloud:
        if kind == "normal":
            plot = probability_plot(self._fitted, self._marked, self._level)
            residuals.draw_normal(ax, plot, self._marked, self._level)
            return plot.cloud
        cloud = self.cloud(kind)
        level, limits = self._level, self._limits
        if kind == "fit" and self.effect is not None:
            draw_effect(
                ax,
                self._model,
                self.effect,
                self._by_level,
                off_the_fit(self.unusual),
                level,
                limits,
            )
        elif kind == "fit":
            draw_fit(
                ax,
                self._model,
                cloud,
                self._marked,
                level,
                get_args(Limits) if limits is None else limits,
            )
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
