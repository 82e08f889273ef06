"""The names of a fit's plots. They are apart from the drawing, which loads Matplotlib."""

from slopewise.typing import PlotKind

DIAGNOSTICS: tuple[PlotKind, ...] = ("residuals", "normal", "scale-location", "leverage", "order")
