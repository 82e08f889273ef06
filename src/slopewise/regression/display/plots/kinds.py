"""The names of a fit's plots. They are apart from the drawing, which loads Matplotlib."""

from typing import Literal

Kind = Literal[
    "fit",
    "diagnostics",
    "residuals",
    "normal",
    "scale-location",
    "leverage",
    "order",
    "region",
    "box-cox",
]

DIAGNOSTICS: tuple[Kind, ...] = ("residuals", "normal", "scale-location", "leverage", "order")
