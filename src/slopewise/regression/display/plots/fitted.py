"""The data with the fitted line and its limits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from rich.cells import cell_len

from slopewise.errors import SlopewiseError
from slopewise.regression.display.plots.effects import LIMIT_NAMES
from slopewise.regression.display.summary import equation
from slopewise.regression.estimates import prediction
from slopewise.regression.model.model import Model
from slopewise.regression.pictures.measures import MeasurePair
from slopewise.regression.pictures.predictors import Scale
from slopewise.show.escaping import printable
from slopewise.show.numbers import number, percent, share
from slopewise.show.plots.canvas import BLUE, INK, PALETTE, legend, name_axis, room_along, set_title
from slopewise.show.plots.cloud import draw_cloud, mark_unusual
from slopewise.spec.clouds import Cloud
from slopewise.spec.points import read_points
from slopewise.spec.selection import GIVEN_WEIGHTS
from slopewise.typing import Limits

from matplotlib.axes import Axes


def fit_pair(model: Model) -> MeasurePair:
    """Y against its one predictor; with none, in row order; with several, against Ŷ."""
    if not model.spec.columns:
        return "row", "observed"
    return "x" if _has_curve(model) else "expected", "observed"


def fit_scales(model: Model) -> tuple[Scale, Scale]:
    """The axes of that pair."""
    spec, across = model.spec, fit_pair(model)[0]
    response = Scale.of_response(spec)
    if across == "expected":
        return response._replace(name=f"Fitted {response.name}"), response
    return Scale.of(spec, spec.variables[0]) if across == "x" else Scale("Row"), response


def is_seen_by_level(model: Model) -> bool:
    """Whether its effect plot shows the whole model: one category, and at most one number."""
    spec = model.spec
    if len(spec.levels) != 1 or len(spec.variables) > 1 or spec.absorb is not None:
        return False
    if not spec.variables:
        return True
    ((category, levels),) = spec.levels.items()
    return len(levels) <= len(PALETTE) and category != spec.variables[0]


def draw_fit(
    ax: Axes,
    model: Model,
    cloud: Cloud,
    unusual: Sequence[int],
    level: float,
    limits: Sequence[Limits],
) -> None:
    spec, across, (x, y) = model.spec, fit_pair(model)[0], fit_scales(model)
    rows = "Rows, darker where denser" if cloud.counts is not None else "Rows"
    rows = "Rows, sized by weight" if model.is_weighted and cloud.counts is None else rows
    entries: dict[str, Any] = {rows: draw_cloud(ax, cloud, by_weight=model.is_weighted)}
    if across == "expected":
        (entries["Observed = fitted"],) = ax.plot(
            cloud.x_range, cloud.x_range, color=BLUE, zorder=2
        )
    else:
        entries |= _line_and_limits(ax, model, cloud, level, limits)
    name_axis(ax.xaxis, x.name, spec.y_clock if across == "expected" else spec.x_clock)
    name_axis(ax.yaxis, y.name, spec.y_clock)
    room = room_along(ax.xaxis)
    set_title(ax, _title(model, room), _figures(model, room))
    if rings := mark_unusual(ax, cloud, unusual):
        entries["Unusual (rows from 0)"] = rings
    legend(ax, entries)


def _has_curve(model: Model) -> bool:
    try:
        points = prediction.grid(model)
        prediction.mean_at(model, points)
        if model.has_prediction_limits:
            prediction.new_weights(model, points, None)
    except SlopewiseError:  # there are several predictors, or a pole such as that of 1/x at 0
        return False
    # The fit is exact for nanoseconds since 1970, but an axis of doubles cannot tell them apart.
    least, greatest = model.limits[:, 0]
    return bool(greatest - least > 1e-13 * max(-least, greatest))


def _line_and_limits(
    ax: Axes, model: Model, cloud: Cloud, level: float, limits: Sequence[Limits]
) -> dict[str, Any]:
    has_terms, (across, up) = bool(model.spec.columns), fit_scales(model)
    x = across.grid(model) if has_terms else np.array(cloud.x_range)
    points = read_points(x, model.spec.variables, {})

    def columns(table: pl.DataFrame, *names: str) -> Any:
        return np.broadcast_to(up.values(table.select(names).to_numpy()), (len(x), len(names)))

    mean = prediction.mean_response(model, points, level=level)
    (line,) = ax.plot(x, columns(mean, "estimate"), color=BLUE, linewidth=1.8, zorder=2.5)
    entries: dict[str, Any] = {"Fitted line" if has_terms else "Mean": line}
    if model.is_perfect or np.isnan(model.errors).any():
        return entries
    ends, drawn = ("conf_low", "conf_high"), dict[Limits, Any]()
    if "confidence" in limits:
        drawn["confidence"] = ax.fill_between(
            x, *columns(mean, *ends).T, color=BLUE, alpha=0.2, linewidth=0, zorder=1
        )
    if "band" in limits and model.p > 1:
        band = prediction.mean_response(
            model, points, level=level, simultaneous="working-hotelling"
        )
        drawn["band"] = ax.plot(x, columns(band, *ends), color=BLUE, linewidth=0.9, linestyle=":")[
            0
        ]
    if "prediction" in limits and model.has_prediction_limits:
        new = columns(prediction.predict(model, points, level=level), *ends)
        drawn["prediction"] = ax.plot(x, new, color=INK, linewidth=0.8, linestyle="--")[0]
    return entries | {f"{percent(level)} {LIMIT_NAMES[kind]}": drawn[kind] for kind in drawn}


def _title(model: Model, room: int) -> str:
    """The equation; if that is too long, a line's in x and y; and failing that, no equation."""
    spec, text = model.spec, equation(model)
    titles = [text]
    if spec.is_line:
        titles.append(f"y{text.removeprefix(spec.response).removesuffix(spec.columns[0])}x")
    fitting = (title for title in titles if cell_len(printable(title)) <= room)
    return next(fitting, f"{spec.response}, observed and fitted")


def _figures(model: Model, room: int) -> str:
    """Where room is short, what is needed to read the plot outlasts n and s."""
    figures = [f"n = {model.n:,}", f"s = {number(model.sigma, 4)}"]
    if model.spec.columns and model.spec.intercept:
        figures.append(f"R² = {share(model.r_squared)}")
    if (weights := model.spec.weights) is not None:
        figures.append("weighted" if weights == GIVEN_WEIGHTS else f"weighted by {weights}")
    if any(clock.is_calendar for clock in model.spec.clocks.values()):
        figures.append("time in days since 1970")
    if model.std_errors != "classical":
        figures.append(f"{model.errors_name} standard errors")
    lines = ("    ".join(figures[first:]) for first in range(len(figures)))
    return next((line for line in lines if len(line) <= room), figures[-1])
