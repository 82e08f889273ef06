"""A cloud of rows on axes, with the unusual ones ringed and numbered."""

from collections.abc import Sequence

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.show.plots.canvas import INK, MOST_IN_INK, VERMILION, density, scatter
from slopewise.show.plots.ticks import mark_logarithms
from slopewise.spec.clouds import Cloud

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

MOST_NUMBERED = 5

_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_DIGIT = np.array([5.4, 8.0])  # its width and height, in points


def draw_cloud(ax: Axes, cloud: Cloud, *, by_weight: bool = False) -> Artist:
    use_log_axes(ax, cloud.logs)
    if cloud.counts is not None:
        return density(ax, cloud)
    if not by_weight:
        return scatter(ax, cloud.x, cloud.y)
    largest = 52 if len(cloud.x) <= 100 else 26
    sizes = largest * (0.16 + 0.84 * np.sqrt(cloud.weights / cloud.weights.max()))
    return scatter(ax, cloud.x, cloud.y, s=sizes)


def use_log_axes(ax: Axes, logs: tuple[bool, bool]) -> None:
    for axis, set_scale, is_log in zip(
        (ax.xaxis, ax.yaxis), (ax.set_xscale, ax.set_yscale), logs, strict=True
    ):
        if is_log:
            set_scale("log")
            mark_logarithms(axis)


def mark_unusual(
    ax: Axes, cloud: Cloud, unusual: Sequence[int], *, is_coloured: bool = False
) -> Artist | None:
    """``unusual`` is worst first. Call this last, since it places numbers by the axes' limits.

    Where the points' colours mean something, the marks are black.
    """
    colour = INK if is_coloured else VERMILION
    marked = [i for row in unusual for i in np.flatnonzero(cloud.rows == row).tolist()]
    if not marked:
        return None
    x, y = cloud.x[marked], cloud.y[marked]
    rings = ax.scatter(x, y, s=95, facecolors="none", edgecolors=colour, linewidths=1.3, zorder=4)
    if cloud.counts is not None or (len(cloud.x) > MOST_IN_INK and not is_coloured):
        ax.scatter(x, y, s=14, color=colour, linewidths=0, zorder=4)

    ax.autoscale_view()
    size = 0.9 * np.array(ax.bbox.size) * 72 / ax.figure.dpi  # the layout will take some of it
    points = (ax.transScale + ax.transLimits).transform(np.column_stack([cloud.x, cloud.y])) * size
    taken = np.vstack([points, _dark_cells(ax, cloud) * size])
    lines = _along_lines(ax) * size
    for i in marked[:MOST_NUMBERED]:
        text = str(cloud.rows[i])
        half = _DIGIT * (len(text), 1) / 2
        offset = _clearest(points[i], half, taken, lines, size)
        if offset is not None:
            ax.annotate(
                text,
                (cloud.x[i], cloud.y[i]),
                tuple(offset),
                textcoords="offset points",
                ha="center",
                va="center_baseline",
                fontsize=8.5,
                color=colour,
                zorder=5,
                path_effects=[withStroke(linewidth=2, foreground="white")],
            )
            outline = half * [(across, up) for across in np.linspace(-1, 1, 7) for up in (-1, 1)]
            taken = np.vstack([taken, points[i] + offset + outline])
    return rings


def _dark_cells(ax: Axes, cloud: Cloud) -> Floats:
    """The centres of the darker cells, as fractions of the axes."""
    if cloud.counts is None:
        return np.empty((0, 2))
    x, y, counts = cloud.cells()
    return (ax.transScale + ax.transLimits).transform(np.column_stack([x, y])[counts > 20])


def _along_lines(ax: Axes) -> Floats:
    """Points on every line drawn so far, as fractions of the axes."""
    pieces = [np.empty((0, 2))]
    for line in ax.lines:
        path = line.get_path().transformed(line.get_transform() - ax.transAxes)
        pieces.append(np.asarray(path.interpolated(max(300 // len(path), 4)).vertices))
    points = np.vstack(pieces)
    return points[np.isfinite(points).all(axis=1)]


def _clearest(
    point: Floats, half: Floats, taken: Floats, lines: Floats, size: Floats
) -> Floats | None:
    """The offset at which a label is within the axes and clear of the rest. None if none is."""
    offsets = _DIRECTIONS * (half + 7.5 / np.hypot(*_DIRECTIONS.T)[:, None])
    centres = point + offsets

    def clearance(others: Floats, enough: float) -> Floats:
        gaps = (np.abs(others - centres[:, None]) - half).max(axis=2)
        least: Floats = gaps.min(axis=1, initial=enough)
        return least

    room = clearance(taken, 4.5)
    room[((centres < half) | (centres > size - half + 8)).any(axis=1)] = -np.inf
    # A line through a number is better than a number on a point.
    best: Floats = offsets[np.where(room > 1, room + clearance(lines, 2).clip(0), -np.inf).argmax()]
    return best if room.max() > 1 else None
