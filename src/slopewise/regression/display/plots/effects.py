"""Plots along one predictor: its effect, what it adds, and the residuals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.inference.multiplicity import multiplier
from slopewise.numerics.arrays import Floats
from slopewise.regression.model.model import Model
from slopewise.regression.pictures.predictors import Effect, Scale
from slopewise.show.numbers import in_a_list, number, percent
from slopewise.show.plots import canvas
from slopewise.show.plots.canvas import BLUE, MARKERS, PALETTE, legend, name_axis, set_title
from slopewise.show.plots.cloud import draw_cloud, mark_unusual, use_log_axes
from slopewise.sources.places import opening_words
from slopewise.spec.clouds import Cloud
from slopewise.spec.formulas.lookup import category_named, variable_named
from slopewise.spec.spec import Spec
from slopewise.typing import Limits

from matplotlib.axes import Axes

LIMIT_NAMES: dict[Limits, str] = {
    "confidence": "confidence limits",
    "band": "Working-Hotelling band",
    "prediction": "prediction limits",
}
_STYLES = {"band": ":", "prediction": "--"}
_MOST_NAMED = 3


def effect_of(model: Model, term: str | None, by: str | None) -> Effect:
    """By default along the first number, with a line for each level of the nearest category."""
    spec = model.spec
    if not (predictors := [*spec.variables, *spec.categories]):
        raise SlopewiseError("An effect plot needs a predictor, and this model has none.")
    name = predictors[0] if term is None else variable_named(spec, term)
    by = _category_for(spec, name) if by is None else category_named(spec, by)
    if by is not None and (by == name or len(spec.levels[by]) > len(PALETTE)):
        raise SlopewiseError(
            f"by must be a category of up to {len(PALETTE)} levels, and not the one along the axis."
        )
    if spec.absorb in (name, by) and spec.absorb is not None:
        model.require_one_intercept(f"A line for each level of {spec.absorb!r}")
    return Effect.of(model, name, by)


def off_the_fit(unusual: pl.DataFrame) -> list[int]:
    """The rows to mark. Leverage alone would mark every row of a small level."""
    return unusual.filter(unusual["reason"] != "high leverage")["row"].to_list()


def draw_effect(
    ax: Axes,
    model: Model,
    effect: Effect,
    rows: tuple[Cloud, Floats] | None,
    unusual: Sequence[int],
    level: float,
    limits: Sequence[Limits] | None,
) -> None:
    """``rows`` are the partial residuals with the line of each, if the fit has its rows."""
    limits = ["confidence"] if limits is None else limits
    spec, response = model.spec, Scale.of_response(model.spec)
    use_log_axes(ax, (effect.along.is_log, response.is_log))
    set_aside = [n for n in (*spec.variables, *spec.categories, spec.absorb) if n]
    set_aside = [n for n in set_aside if n not in (effect.along.name, effect.by and effect.by.name)]
    points = "Partial residuals" if set_aside else "Rows"
    entries: dict[str, Any] = {}
    if rows is not None and (effect.by is None or rows[0].counts is not None):
        entries[points] = draw_cloud(ax, rows[0], by_weight=model.is_weighted)
    names = ["Fitted mean"] if effect.by is None or effect.by.levels is None else effect.by.levels
    shown: dict[str, Any] = {}
    for line, name in enumerate(names):
        artists = [_line(ax, effect, line, response)]
        if rows is not None and points not in entries:
            x, y = (values[rows[1] == line] for values in (rows[0].x, rows[0].y))
            look = {"color": PALETTE[line], "marker": MARKERS[line], "alpha": 0.55, "zorder": 1.5}
            artists.append(canvas.scatter(ax, x, y, s=24 if model.n < 150 else 13, **look))
        entries[str(name)] = tuple(artists)
        shown = _limits(ax, model, effect, line, level, limits)
    name_scale(ax, spec, effect.along)
    name_axis(ax.yaxis, response.name, spec.y_clock)
    by = "" if effect.by is None else f", by {effect.by.name}"
    details = [f"{percent(level)} {in_a_list([*shown])}"] if shown and effect.by else []
    if set_aside:
        others = in_a_list(set_aside) if len(set_aside) <= _MOST_NAMED else "the other predictors"
        details.append(f"adjusted for {others}")
    title = f"{response.name} against {effect.along.name}{by}"
    set_title(ax, title, opening_words("; ".join(details)) if details else "")
    if effect.by is None:
        entries |= {f"{percent(level)} {name}": artist for name, artist in shown.items()}
    if rows is not None and (
        rings := mark_unusual(ax, rows[0], unusual, is_coloured=bool(effect.by))
    ):
        entries["Unusual (rows from 0)"] = rings
    legend(ax, entries, columns=4 if effect.by else 3)


def draw_added_variable(
    ax: Axes, model: Model, position: int, cloud: Cloud, unusual: Sequence[int]
) -> None:
    name, found = model.spec.coefficient_names[position], model.coefficient(position)
    draw_cloud(ax, cloud, by_weight=model.is_weighted)
    ax.plot(cloud.x_range, found.estimate * np.array(cloud.x_range), color=BLUE, linewidth=1.8)
    name_axis(ax.xaxis, f"{name}, given the others")
    name_axis(ax.yaxis, f"{model.spec.response}, given the others")
    figures = f"Slope {number(found.estimate, 4)}, standard error {number(found.std_error, 3)}"
    set_title(ax, f"What {name} adds", figures)
    mark_unusual(ax, cloud, unusual)


def name_scale(ax: Axes, spec: Spec, along: Scale) -> None:
    if along.levels is None:
        name_axis(ax.xaxis, along.name, spec.clocks.get(along.name))
    else:
        canvas.name_levels(ax, along.name, along.levels.to_list())


def _category_for(spec: Spec, name: str) -> str | None:
    """One that it interacts with; or for a number, any that has few enough levels."""
    few = [
        c
        for c in spec.categories
        if c not in (name, spec.absorb) and len(spec.levels[c]) <= len(PALETTE)
    ]
    partners = [c for c in few if any({c, name} <= term.names for term in spec.whole_terms)]
    return next(iter(partners or ([] if name in spec.levels else few)), None)


def _line(ax: Axes, effect: Effect, line: int, response: Scale) -> Any:
    look: dict[str, Any] = {"linewidth": 1.8}
    if effect.along.levels is not None:  # Levels are joined only to tell one line from another.
        look = {"marker": MARKERS[line], "markersize": 7, "markeredgecolor": "white"}
        look["linewidth"] = 0 if effect.by is None else 1
    heights = response.values(effect.estimates[line])
    return ax.plot(effect.x[line], heights, color=PALETTE[line], zorder=4, **look)[0]


def _limits(
    ax: Axes, model: Model, effect: Effect, line: int, level: float, kinds: Sequence[Limits]
) -> dict[str, Any]:
    """Draw those that the fit has, and give each one's name and artist."""
    x, errors, colour = effect.x[line], effect.errors[line], PALETTE[line]
    drawn: dict[str, Any] = {}
    for kind in () if model.is_perfect or np.isnan(errors).all() else kinds:
        if kind == "prediction" and (model.is_weighted or not model.has_prediction_limits):
            continue
        family: Any = "working-hotelling" if kind == "band" else None
        width = multiplier(level, model.df, "two-sided", family, model.p)
        margins = width * (np.hypot(errors, model.sigma) if kind == "prediction" else errors)
        ends = Scale.of_response(model.spec).values(effect.estimates[line] + [-margins, margins])
        if effect.along.levels is not None:
            style: Any = _STYLES.get(kind, "-")
            thickness = 2.2 if kind == "confidence" else 0.9
            artist: Any = ax.vlines(
                x, *ends, color=colour, linestyle=style, linewidth=thickness, zorder=3.5
            )
        elif kind == "confidence":
            artist = ax.fill_between(x, *ends, color=colour, alpha=0.2, linewidth=0, zorder=1)
        else:
            artist = ax.plot(x, ends.T, color=colour, linewidth=0.9, linestyle=_STYLES[kind])[0]
        drawn[LIMIT_NAMES[kind]] = artist
    return drawn
