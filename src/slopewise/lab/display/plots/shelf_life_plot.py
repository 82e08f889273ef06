"""A stability study's results, lines and bounds, against its specification."""

import math
from typing import Any

import numpy as np

from slopewise.lab.display.shelf_life_summary import StudyNames, bound_in_words, headline
from slopewise.lab.stability import Stability
from slopewise.show.plots.canvas import (
    GREY,
    INK,
    MARKERS,
    PALETTE,
    canvas,
    legend,
    name_axis,
    scatter,
    set_title,
)

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_FURTHEST = 6  # times the period studied


def shelf_life_plot(study: Stability, names: StudyNames, ax: Axes | None) -> Figure:
    figure, ax = canvas(ax)
    crossings, last = study.crossings(), study.rows["time"].to_numpy().max()
    life, limiting = min(crossings)[0], crossings.index(min(crossings))
    times = np.linspace(0, min(1.12 * max(life, last), _FURTHEST * last), 101)
    is_pooled, is_few = study.pooling == "one line", len(study.lines) <= len(PALETTE)
    entries: dict[str, Any] = {}
    for batch, line in enumerate(study.lines):
        look: dict[str, Any] = {"color": GREY}
        if is_few:
            look = {"color": PALETTE[batch], "marker": MARKERS[batch]}
        artists = [scatter(ax, *study.rows.filter(batch=batch)["time", "y"].to_numpy().T, **look)]
        if not is_pooled:
            artists += ax.plot(times, line.bound(times, 0), color=look["color"], linewidth=1.4)
        entries[names.batches[batch] if names.batches and is_few else "Results"] = tuple(artists)
    line, colour = study.lines[limiting], INK if is_pooled or not is_few else PALETTE[limiting]
    if is_pooled:
        (entries["Line"],) = ax.plot(times, line.bound(times, 0), color=INK, linewidth=1.4)
    for side, limit in study.limits.items():
        bound = line.bound(times, study.multiplier(side))
        (entries["Bound"],) = ax.plot(times, bound, color=colour, linestyle="--", linewidth=1.2)
        entries["Specification"] = ax.axhline(limit, color=GREY, linewidth=2.4, alpha=0.7)
    if life <= times[-1]:
        entries["Shelf life"] = ax.axvline(life, color=INK, linestyle=":", linewidth=1.2)
    name_axis(ax.xaxis, names.x)
    name_axis(ax.yaxis, names.y)
    whose = "" if is_pooled or math.isinf(life) else f" of batch {names.batches[limiting]}"
    set_title(
        ax, headline(study, names), f"{study.pooling.capitalize()}; {bound_in_words(study)}{whose}"
    )
    legend(ax, entries, columns=4)
    return figure
