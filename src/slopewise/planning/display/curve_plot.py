"""The power curve."""

import itertools

import numpy as np

from slopewise.planning.display.study_summary import planned_test
from slopewise.planning.theory.noncentral_t import PowerCurves
from slopewise.show.numbers import number
from slopewise.show.plots.canvas import (
    FAINT,
    GREY,
    PALETTE,
    canvas,
    legend,
    name_axis,
    set_title,
)
from slopewise.typing import Alternative

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_DASHES = ("-", "--", "-.", ":")


def power_plot(
    curves: PowerCurves, alpha: float, alternative: Alternative, ax: Axes | None
) -> Figure:
    figure, ax = canvas(ax)
    ax.axhline(alpha, color=GREY, linewidth=0.8, linestyle=":")
    ax.grid(axis="y", color=FAINT)
    entries = {}
    styles = zip(itertools.cycle(PALETTE), itertools.cycle(_DASHES))
    for (name, powers), (colour, dashes) in zip(curves.powers.items(), styles, strict=False):
        (line,) = ax.plot(curves.values, powers, color=colour, linestyle=dashes)
        if curves.marked is not None:
            power = powers[np.searchsorted(curves.values, curves.marked)]
            ax.plot(curves.marked, power, "o", color=colour)
            name = f"{name or 'Power'}: {number(power, 3)} at {number(curves.marked)}"
        entries[name] = line
    if curves.marked is not None:
        ax.axvline(curves.marked, color=GREY, linewidth=0.8, zorder=1)
    ax.set_ylim(0, 1.03)
    name_axis(ax.xaxis, f"True {curves.parameter}")
    name_axis(ax.yaxis, "Power")
    set_title(ax, f"Power to detect a {curves.parameter}", planned_test(alpha, alternative))
    if any(entries):
        legend(ax, entries)
    return figure
