"""The lines of several groups."""

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats
from slopewise.numerics.binning import MOST_POINTS
from slopewise.regression.model.group_lines import OK, line_figures, solve_groups
from slopewise.show.plots import canvas
from slopewise.spec.dataset import Dataset
from slopewise.spec.groups.by_key import Groups, group_of_rows

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

MOST_LINES = 2000


def lines_plot(dataset: Dataset, ax: Axes | None) -> Figure:
    """A few groups get colours, names and their rows. Many are drawn alike, as lines only."""
    groups, solution = solve_groups(dataset)
    moments = groups.moments
    lines = line_figures(moments, solution)
    fitted = np.flatnonzero(lines.status == OK)
    if not fitted.size:
        raise SlopewiseError("No group has a line to draw. fit_groups says why, for each.")
    ends = np.column_stack([moments.least[:, 0], moments.greatest[:, 0]])
    heights = moments.mean_y[:, None] + lines.slope[:, None] * (ends - moments.mean_x[:, None])
    figure, ax = canvas.canvas(ax)
    count = len(groups.keys)
    unfitted = count - len(fitted)
    detail = f"{unfitted:,} of {count:,} groups have no line. " if unfitted else ""
    if count <= len(canvas.PALETTE):
        entries = {}
        points = _points(dataset, groups)
        for g, key in enumerate(groups.keys.rows()):
            colour, marker = canvas.PALETTE[g], canvas.MARKERS[g]
            artists: list[Artist] = [
                *ax.plot(ends[g], heights[g], color=colour, linewidth=2, zorder=4)
            ]
            if points is not None:
                x, y = points[:2, points[2] == g]
                artists = [*artists, canvas.scatter(ax, x, y, color=colour, marker=marker)]
            entries[", ".join("(missing)" if v is None else str(v) for v in key)] = tuple(artists)
        canvas.legend(ax, entries, columns=4 if max(map(len, entries)) < 14 else 2)
    else:
        drawn = np.random.default_rng(0).permutation(fitted)[:MOST_LINES]
        segments = np.stack([ends[drawn], heights[drawn]], axis=-1)
        faint = min(0.8, max(0.04, 20 / len(drawn)))
        ax.add_collection(LineCollection(list(segments), color=canvas.BLUE, alpha=faint))
        ax.autoscale_view()
        if len(drawn) < len(fitted):
            detail += f"{len(drawn):,} of {len(fitted):,} lines, chosen at random."
    spec = dataset.spec
    canvas.name_axis(ax.xaxis, spec.columns[0], spec.x_clock)
    canvas.name_axis(ax.yaxis, spec.response, spec.y_clock)
    canvas.set_title(ax, f"A line for each {' and '.join(groups.keys.columns)}", detail)
    return figure


def _points(dataset: Dataset, groups: Groups) -> Floats | None:
    """x, y and the group of each complete row, if they are few enough to draw."""
    if not dataset.table.is_small or groups.moments.n.sum() > MOST_POINTS:
        return None
    block = dataset.gathered()
    return np.vstack([block.high, block.of_rows(group_of_rows(groups.keys, block.batch))])
