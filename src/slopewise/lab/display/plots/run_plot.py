"""Each curve of a run, above the errors with which it gives back its standards and controls."""

from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.lab.calibration.run import Run
from slopewise.lab.display.run_summary import curve_names
from slopewise.regression.display.summary import equation
from slopewise.regression.estimates.prediction import mean_at
from slopewise.show.plots.canvas import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    legend,
    lettered_rows,
    name_axis,
    panels,
    scatter,
    set_title,
)
from slopewise.show.plots.cloud import use_log_axes
from slopewise.spec.points import read_points

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_MOST_CURVES, _ACROSS = 12, 3
_DECADES = 50  # The standards span decades if the highest is so many times the lowest.
_LOOKS: dict[str, dict[str, Any]] = {
    "standard": {},
    "control": {"color": ORANGE, "marker": "D", "s": 22},
}


def run_plot(run: Run, given: Any) -> Figure:
    """Two axes for each curve."""
    curves = [i for i, analyte in enumerate(run.analytes) if analyte.curve is not None]
    if not 0 < len(curves) <= _MOST_CURVES:
        raise SlopewiseError(
            f"This run has {len(curves):,} curves, and a plot has room for 1 to {_MOST_CURVES}. "
            "Choose one, or write a report."
        )
    across = min(len(curves), _ACROSS)
    rows = lettered_rows(len(curves), across)
    mosaic = ";".join(f"{row};{row.upper()}" for row in rows)
    size = (6.4, 6.0) if len(curves) == 1 else (4.4 * across, 5.2 * len(rows))
    figure, axes = panels(given, mosaic, size, height_ratios=[2, 1] * len(rows))
    order = [letter for letter in mosaic if letter.isalpha()]
    for letter, curve in zip("".join(rows), curves, strict=False):
        _draw(axes[order.index(letter)], axes[order.index(letter.upper())], run.take(curve))
    return figure


def _draw(top: Axes, bottom: Axes, run: Run) -> None:
    curve, settings = run.analytes[0].curve, run.settings
    assert curve is not None
    model, (lowest, highest) = curve.fitted.model, run.rows["lowest", "highest"].row(0)
    is_log, first = highest >= _DECADES * lowest, model.limits.item(0)
    x = np.geomspace(lowest, highest, 101) if is_log else np.linspace(first, highest, 101)
    heights = mean_at(model, read_points(x, model.spec.variables, {}))[0]
    rows = run.rows.with_columns(pl.col("x") / pl.col("dilution")).filter(
        (pl.col("x") > 0) | (not is_log)
    )
    is_log_y = (
        is_log
        and heights.min() > 0
        and (rows.filter(pl.col("role").is_in([*_LOOKS]))["y"] > 0).all()
    )
    use_log_axes(top, (is_log, bool(is_log_y)))
    use_log_axes(bottom, (is_log, False))
    entries: dict[str, Any] = {}
    for role, look in _LOOKS.items():
        if not (own := rows.filter(role=role).drop_nulls(["x", "y"])).is_empty():
            entries[f"{role.capitalize()}s"] = scatter(top, *own["x", "y"].to_numpy().T, **look)
            errors = own.filter(pl.col("x") > 0).select(
                "x", 100 * (pl.col("amount") / pl.col("x") - 1)
            )
            scatter(bottom, *errors.drop_nulls().to_numpy().T, **look)
    (entries["Curve"],) = top.plot(x, heights, color=BLUE, linewidth=1.6)
    allowed = np.array([settings.lowest_tolerance, settings.tolerance, settings.tolerance])
    levels = run.rows.filter(pl.col("x") > 0, role="standard")["x"].unique().sort()
    step = np.sqrt(lowest * levels[min(1, len(levels) - 1)])
    entries["Tolerance"] = bottom.fill_between(
        [lowest, step, highest],
        -allowed,
        allowed,
        step="post",
        color=GREEN,
        alpha=0.14,
        linewidth=0,
    )
    bottom.axhline(0, color=GREY, linewidth=0.8)
    bottom.set_xlim(top.get_xlim())
    name_axis(top.yaxis, settings.names[1])
    name_axis(bottom.xaxis, settings.names[0])
    name_axis(bottom.yaxis, "Error, %")
    weighted = "unweighted" if curve.rule is None else f"weighted by {curve.rule}"
    set_title(
        top, "".join(curve_names(run)) or "Calibration curve", f"{equation(model, 4)}, {weighted}"
    )
    legend(bottom, entries, columns=4)
