"""Any plot of a fit, by its kind."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from slopewise.advice import Option, joined
from slopewise.errors import (
    OptionError,
    SlopewiseError,
    require_choice,
    require_probability,
)
from slopewise.regression.display.plots import residual_plots as residuals
from slopewise.regression.display.plots.effects import (
    draw_added_variable,
    draw_effect,
    effect_of,
    off_the_fit,
)
from slopewise.regression.display.plots.kinds import DIAGNOSTICS
from slopewise.regression.display.plots.parameters import draw_box_cox, draw_region
from slopewise.regression.display.plots.row_plots import RowPlots, why_not
from slopewise.regression.model.influence import unusual_table
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.pictures.predictors import Scale, added_variables, residuals_along
from slopewise.show.plots.canvas import (
    SIZE,
    canvas,
    lettered_rows,
    panels,
    quick_layout,
)
from slopewise.spec.formulas.lookup import coefficient_named, find_term, variable_named
from slopewise.typing import Limits, PlotKind

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_TAKERS = {
    "term": ("residuals", "added-variable", "effect"),
    "by": ("effect",),
    "limits": ("fit", "effect"),
}
_MOST_PANELS = 12


class PlotRequest(NamedTuple):
    kind: PlotKind
    level: float
    term: str | None
    by: str | None
    limits: Any

    def checked(self) -> "PlotRequest":
        """With ``limits`` as a sequence, or None."""
        require_choice("kind", self.kind, PlotKind)
        require_probability("level", self.level)
        for name, kinds in _TAKERS.items():
            if getattr(self, name) is not None and self.kind not in kinds:
                raise OptionError(
                    Option(name),
                    " goes with ",
                    *joined((Option("kind", kind) for kind in kinds), " or "),
                    ".",
                )
        if self.limits is None:
            return self
        given = [*self.limits] if isinstance(self.limits, list | tuple | set) else [self.limits]
        for each in given:
            require_choice("limits", each, Literal[Limits, "none"])
        return self._replace(limits=[each for each in given if each != "none"])


def plot_fit(
    model: Model, rows: Callable[[], FittedRows], has_rows: bool, request: PlotRequest, ax: Any
) -> Figure:
    """``rows`` gives the model's rows or refuses, and is called only if the plot needs them."""
    kind, level, term, _, limits = request = request.checked()
    if kind == "diagnostics":
        figure = _diagnostics(rows(), ax, level)
    elif kind == "added-variable":
        figure = _added_variables(rows(), term, ax)
    else:
        figure, axes = canvas(ax)
        if kind == "region":
            draw_region(axes, model, level)
        elif kind == "box-cox":
            draw_box_cox(axes, rows(), level)
        elif kind == "effect":
            _effect(axes, model, rows() if has_rows else None, request)
        elif term is not None:
            _residuals_along(axes, rows(), term)
        else:
            RowPlots(rows(), [kind], level, limits).draw(kind, axes)
    if ax is None:
        figure.set_layout_engine(quick_layout())
    return figure


def _marked(fitted: FittedRows) -> list[int]:
    return off_the_fit(unusual_table(fitted))


def _effect(ax: Axes, model: Model, fitted: FittedRows | None, request: PlotRequest) -> None:
    effect, marked = (
        effect_of(model, request.term, request.by),
        [] if fitted is None else _marked(fitted),
    )
    rows = None if fitted is None else effect.partial_residuals(fitted, marked)
    draw_effect(ax, model, effect, rows, marked, request.level, request.limits)


def _residuals_along(ax: Axes, fitted: FittedRows, term: str) -> None:
    if reason := why_not(fitted, "residuals"):
        raise SlopewiseError(reason)
    spec, marked = fitted.model.spec, _marked(fitted)
    along = Scale.of(spec, variable_named(spec, term))
    residuals.draw_residuals_along(
        ax, fitted.model, along, residuals_along(fitted, along, marked), marked
    )


def _added_variables(fitted: FittedRows, term: str | None, given: Any) -> Figure:
    """A panel for each slope, or for those of one term."""
    model, spec = fitted.model, fitted.model.spec
    positions = list(range(spec.shows_intercept, len(model.estimates)))
    if term is not None and (whole := find_term(spec, term)) is not None:
        positions = [positions[j] for j in whole.positions]
    elif term is not None:
        positions = [coefficient_named(spec, term)]
    if not 0 < len(positions) <= _MOST_PANELS:
        raise SlopewiseError(
            f"There are {len(positions):,} slopes, and room for 1 to {_MOST_PANELS}. Name a term "
            "or a coefficient with ",
            Option("term"),
            ".",
        )
    down = math.ceil(len(positions) / 3)
    across = math.ceil(len(positions) / down)
    size = SIZE if len(positions) == 1 else (4 * across, 3.5 * down)
    figure, axes = panels(given, ";".join(lettered_rows(len(positions), across)), size)
    marked = _marked(fitted)
    for ax, position, cloud in zip(
        axes, positions, added_variables(fitted, positions, marked), strict=True
    ):
        draw_added_variable(ax, model, position, cloud, marked)
    return figure


def _diagnostics(fitted: FittedRows, given: Any, level: float) -> Figure:
    figure, axes = panels(given, "abc;dee", (12, 7.2))
    kinds = [kind for kind in DIAGNOSTICS if kind != "order" or not why_not(fitted, kind)]
    plots = RowPlots(fitted, kinds, level)
    for kind, ax in zip(DIAGNOSTICS, axes, strict=True):
        if kind in kinds:
            plots.draw(kind, ax)
        else:
            ax.set_axis_off()
    return figure
