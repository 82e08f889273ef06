"""Where a figure has drawn each row, so that a page can name the one that is pointed at."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ROWS = "_slopewise_rows"


def note_rows(ax: "Axes", rows: Any, x: Any, y: Any) -> None:
    setattr(ax, _ROWS, (np.asarray(rows), x, y))


def rows_drawn(figure: "Figure", x: Any = (), y: Any = ()) -> list[list[int]]:
    """Each row's number, and its place in thousandths of a saved figure, from the left and the top.

    The plot of a fit knows its rows. For another, give the columns that its first axes show.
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
