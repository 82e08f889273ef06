"""Where a figure has drawn each row, so that a page can name the one that is pointed at."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from slopewise.numerics.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ROWS = "_slopewise_rows"


def note_rows(ax: "Axes", rows: Any, x: Any, y: Any) -> None:
    setattr(ax, _ROWS, (np.asarray(rows), x, y))


def rows_drawn(
    figure: "Figure", x: "Floats | Sequence[float]" = (), y: "Floats | Sequence[float]" = ()
) -> list[list[int]]:
    """Where a figure has drawn each row, so that a page can name the one that is pointed at.

    Parameters
    ----------
    figure
        A figure from any ``plot``, once it has been saved.
    x, y
        The columns that its first axes show. The plot of a fit needs none, since it knows its rows.

    Returns
    -------
    list[list[int]]
        For each row, its number, and its place in thousandths of the figure from the left and from
        the top.

    Examples
    --------
    >>> import slopewise as sw
    >>> len(sw.rows_drawn(sw.fit(sw.example("cars"), y="dist", x="speed").plot()))
    50
    """
    ax = figure.axes[0]
    rows, x, y = getattr(ax, _ROWS, (np.arange(len(x)), x, y))
    with np.errstate(all="ignore"):
        places = (ax.transData - figure.transFigure).transform(np.column_stack([x, y]))
    left, bottom, right, top = ax.get_position().extents
    is_seen = (rows >= 0) & ((places >= (left, bottom)) & (places <= (right, top))).all(axis=1)
    thousandths = np.rint(1000 * (places[is_seen] * (1, -1) + (0, 1))).astype(np.int64)
    found: list[list[int]] = np.column_stack([rows[is_seen], thousandths]).tolist()
    return found
