"""What a figure shows."""

import itertools

import pytest

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.text import Text


def points(ax, which=0):
    return [c for c in ax.collections if isinstance(c, PathCollection)][which].get_offsets().T


def key(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def drawn_texts(figure):
    """The box of each piece of text that drawing the figure shows."""
    boxes = {}

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip():
            boxes[text] = Text.get_window_extent(text, renderer)

    FigureCanvasAgg(figure)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.canvas.draw()
    return boxes


def assert_tidy(figure):
    boxes = drawn_texts(figure)
    assert len(boxes) > 8
    for text, box in boxes.items():
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
    for (one, box), (other, second) in itertools.combinations(boxes.items(), 2):
        assert not box.padded(-1).overlaps(second), (one, other)
