"""What every picture is drawn with. Nothing here uses pyplot or changes Matplotlib's settings.

::

    figure, ax = canvas(ax)                       # the caller's axes, or a new figure
    rows = scatter(ax, x, y)                      # points, or their density if there are many
    (line,) = ax.plot(grid, estimates, color=BLUE)
    name_axis(ax.xaxis, x_name, clock)            # dates, if the clock says so
    name_axis(ax.yaxis, y_name)
    set_title(ax, title, subtitle)
    legend(ax, {"Rows": rows, "Line": line})

    drawn(draw, ax, path, dataset.paths)          # runs a function such as that, and saves

These take users' text as it is. For any other, use ``ax.text(x, y, "").set(**plain(name))`` or
``name_ticks``. Times are plotted as the models measure them, in days since 1970-01-01.
"""

import io
import math
import string
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from rich.cells import cell_len

from slopewise.errors import OptionError, SlopewiseError
from slopewise.numerics.arrays import NO_VECTOR, Floats
from slopewise.numerics.binning import MOST_POINTS, cell_counts, range_of
from slopewise.show.atomic import replacing
from slopewise.show.escaping import printable
from slopewise.show.plots.lettering import plain
from slopewise.show.plots.ticks import FullNumbers, length_in_points, mark_times
from slopewise.sources.column import Clock
from slopewise.spec.clouds import Cloud
from slopewise.typing import PathLike

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.patches import Patch
from matplotlib.ticker import ScalarFormatter
from matplotlib.transforms import ScaledTranslation

# Okabe and Ito's colours, which stay distinct in every common kind of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PURPLE, SKY, YELLOW = "#cc79a7", "#56b4e9", "#f0e442"
INK, GREY, FAINT = "#22272e", "#6a737d", "#e8ebee"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK, YELLOW)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<")
DIVERGING = LinearSegmentedColormap.from_list("diverging", [VERMILION, "white", BLUE])
# The lightest shade is dark enough for a cell with one row to be seen.
_DENSITY = LinearSegmentedColormap.from_list("density", ["#ccd1d7", "#5c6670"])

SIZE = (6.4, 4.6)
DPI = 200
MOST_IN_INK = 150
FORMATS = (".png", ".svg", ".pdf")
_SMALLEST_TYPE = 7
_MOST_DOTS = 800
_MOST_LEVELS_NAMED = 36


class Picture(Figure):
    """A figure that a notebook displays although pyplot does not know of it."""

    # Ticks and backgrounds are made while drawing, from the settings of that moment.
    def draw(self, renderer: Any) -> None:
        with own_style():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with own_style():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=DPI)
        return image.getvalue(), {"width": round(100 * self.get_figwidth())}


def own_style(ax: Any = None) -> AbstractContextManager[None]:
    """Matplotlib's defaults for a while, since a dark style or TeX would spoil our own figures.

    Axes that the caller gives keep their owner's style.
    """
    return style.context("default") if ax is None else nullcontext()


def new_figure(size: tuple[float, float] = SIZE) -> Figure:
    """An empty figure, of a size in inches, that keeps its parts from overlapping."""
    return Picture(figsize=size, layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.08))


def quick_layout() -> TightLayoutEngine:
    """A layout that takes half the time, for a figure with no colour bar or key of its own."""
    return TightLayoutEngine(pad=0.6, h_pad=1.6, w_pad=1.6)


def canvas(ax: Axes | None = None, size: tuple[float, float] = SIZE) -> tuple[Figure, Axes]:
    """The given axes, in their owner's style, or new ones in ours; and their figure."""
    if ax is None:
        ax = styled(new_figure(size).add_subplot())
    if not isinstance(ax, Axes):
        raise SlopewiseError(f"ax must be one Matplotlib Axes, not a {type(ax).__name__}.")
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure, ax


def panels(
    given: Any, mosaic: str, size: tuple[float, float], **layout: Any
) -> tuple[Figure, list[Axes]]:
    """The given sequence of axes, or new ones as ``subplot_mosaic`` has them; and the figure."""
    count = len(set(mosaic) - {*";."})
    if given is None:
        given = list(map(styled, new_figure(size).subplot_mosaic(mosaic, **layout).values()))
    if len(axes := list(np.ravel(given))) < count:
        raise SlopewiseError(
            f"These plots need {count} axes, and ax has {len(axes)}. Give a sequence of them."
        )
    figures = [canvas(ax)[0] for ax in axes[:count]]
    return figures[0], axes[:count]


def lettered_rows(count: int, across: int) -> list[str]:
    """The rows of a mosaic of so many panels.

    >>> lettered_rows(5, 3)
    ['abc', 'de.']
    """
    return [row.ljust(across, ".") for row in textwrap.wrap(string.ascii_lowercase[:count], across)]


def styled(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize="small")
    ax.locator_params(nbins=9, steps=[1, 2, 5, 10])
    ax.margins(0.05, 0.06)
    return ax


def name_axis(axis: Axis, name: str, clock: Clock | None = None) -> None:
    """Label ``ax.xaxis`` or ``ax.yaxis``, and mark it with dates or times if it measures those."""
    if clock is not None and not mark_times(axis, clock):
        name += " (days)"
    if isinstance(axis.get_major_formatter(), ScalarFormatter) and axis.get_scale() == "linear":
        axis.set_major_formatter(FullNumbers())
    axis.set_label_text("").set(**_fitted(axis, name, largest=axis.label.get_fontsize()))


def name_ticks(axis: Axis, names: Sequence[str], step: int = 1, **look: Any) -> None:
    """Put the names at 0, 1, 2 and so on, or every ``step``-th of them."""
    texts = [plain(name, 24) for name in names[::step]]
    axis.set_ticks(range(0, len(names), step), [text["text"] for text in texts])
    for label, text in zip(axis.get_ticklabels(), texts, strict=True):
        label.set(**text, **look)


def name_levels(ax: Axes, name: str, levels: Sequence[object]) -> None:
    """Mark the x axis with a category's levels: upright if crowded, and only some if very many."""
    step, names = math.ceil(len(levels) / _MOST_LEVELS_NAMED), list(map(str, levels))
    is_crowded = (max(map(cell_len, names)) + 1) * len(names) > 0.75 * room_along(ax.xaxis)
    name_ticks(ax.xaxis, names, step=step, rotation=90 if is_crowded else 0)
    ax.set_xlim(-0.6, len(names) - 0.4)
    name_axis(ax.xaxis, name)


def set_title(ax: Axes, title: str, subtitle: str = "") -> None:
    """A title on the left, and a line of detail under it. Long ones are set smaller."""
    heading = ax.set_title("", loc="left", y=1, pad=20 if subtitle else 8)
    heading.set(**_fitted(ax.xaxis, title, largest=12))
    if subtitle:
        detail = ax.annotate("", (0, 1), (0, 7), "axes fraction", "offset points")
        detail.set(**_fitted(ax.xaxis, subtitle, largest=8.5), color=GREY)


def room_along(axis: Axis) -> int:
    """About how many characters of the smallest type fit along an axis."""
    return int(length_in_points(axis) / (0.56 * _SMALLEST_TYPE))


def legend(ax: Axes, entries: Mapping[str, Any], *, columns: int = 3) -> None:
    """A key under the axes, where it hides no data. The values are artists, or tuples of them."""
    labels = (tick.label1 for tick in ax.xaxis.majorTicks if tick.label1.get_rotation())
    upright = max((5.5 * cell_len(label.get_text()) for label in labels), default=0)
    below = ax.transAxes + _lowered(ax, points=34 + upright)
    key = ax.legend(
        list(entries.values()),
        [" "] * len(entries),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        ncols=columns if length_in_points(ax.xaxis) > 300 else min(columns, 2),
        frameon=False,
        fontsize="small",
        columnspacing=1.4,
        handletextpad=0.5,
    )
    for text, name in zip(key.get_texts(), entries, strict=True):
        text.set(**plain(name, 36))


def scatter(ax: Axes, x: Floats, y: Floats, **look: Any) -> Artist:
    """Finite points, or their density if there are many. The result is for a legend."""
    if len(x) > MOST_POINTS:
        ranges = range_of(x), range_of(y)
        points = np.empty(0, np.int64), NO_VECTOR, NO_VECTOR, NO_VECTOR
        return density(ax, Cloud(*points, *ranges, cell_counts(x, y, *ranges)))
    usual: dict[str, Any] = {"s": 26, "alpha": 0.85, "color": INK, "linewidths": 0, "zorder": 3}
    if len(x) > MOST_IN_INK:  # so many would hide a line, and go under it
        usual |= {"s": 14, "alpha": 0.6, "color": GREY, "zorder": 1.5}
    if len(x) > 1000:  # as an image, they keep an SVG or a PDF small
        usual |= {"s": 8, "alpha": 0.45, "rasterized": True}
    return ax.scatter(x, y, **(usual | look))


def density(ax: Axes, cloud: Cloud) -> Artist:
    """Draw a cloud's counts, shaded by their logarithm."""
    counts, x_range, y_range = cloud.counts, cloud.x_range, cloud.y_range
    assert counts is not None
    norm, handle = LogNorm(1, max(int(counts.max()), 2)), Patch(color=_DENSITY(0.5))
    if np.count_nonzero(counts) <= _MOST_DOTS:  # as on a rating scale: lone cells would be specks
        x, y, heights = cloud.cells()
        ax.scatter(x, y, s=22, c=heights, cmap=_DENSITY, norm=norm, linewidths=0)
        return handle
    if any(cloud.logs):  # An image's cells are even only along a linear axis.
        sides = zip((x_range, y_range), counts.shape[::-1], cloud.logs, strict=True)
        edges = (
            (np.geomspace if is_log else np.linspace)(*ends, n + 1) for ends, n, is_log in sides
        )
        shades = np.ma.masked_equal(counts, 0)
        ax.pcolormesh(*edges, shades, cmap=_DENSITY, norm=norm, rasterized=True)
        ax.use_sticky_edges = False
        return handle
    image = ax.imshow(
        np.ma.masked_equal(counts, 0),
        cmap=_DENSITY,
        norm=norm,
        extent=(*x_range, *y_range),
        origin="lower",
        aspect=ax.get_aspect(),
        interpolation="none",
    )
    image.sticky_edges.x.clear()
    image.sticky_edges.y.clear()
    ax.autoscale_view()
    return handle


def drawn(
    draw: Callable[[], Figure], ax: Any, path: PathLike | None, inputs: tuple[Path, ...] = ()
) -> Figure:
    """Draw, and write any ``path`` as PNG, SVG or PDF: whole, and never over an input."""
    with own_style(ax):
        figure = draw()
    if path is None:
        return figure
    ending = Path(path).suffix.lower()
    if ending not in FORMATS:
        raise OptionError(f"{str(path)!r} must end in .png, .svg or .pdf.")
    with replacing(path, inputs=inputs) as scratch:
        figure.savefig(scratch, format=ending[1:], dpi=DPI)
    return figure


def _lowered(ax: Axes, points: float) -> ScaledTranslation:
    return ScaledTranslation(0, -points / 72, ax.figure.dpi_scale_trans)


def _fitted(axis: Axis, text: str, largest: Any) -> dict[str, Any]:
    """The properties of text that is to be no longer than an axis."""
    cells = max(cell_len(printable(text)), 1)
    size = min(max(_SMALLEST_TYPE * room_along(axis) / cells, _SMALLEST_TYPE), largest)
    return {**plain(text, room_along(axis) * len(printable(text)) // cells), "fontsize": size}
