"""What a report holds, whatever its format."""

import io
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from slopewise import __version__
from slopewise.show.elements import Element

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 100_000
"""Of a sheet of rows."""

REPRODUCE = "To reproduce this report"
_NO_DATES = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}


class Illustration(NamedTuple):
    figure: "Figure"

    @property
    def description(self) -> str:
        return "; ".join(filter(None, (ax.get_title("left") for ax in self.figure.axes))) or "Plot"

    def saved(self, form: str) -> io.BytesIO:
        from slopewise.show.plots.canvas import DPI, own_style

        with own_style():
            self.figure.savefig(
                file := io.BytesIO(), format=form, dpi=DPI, metadata=_NO_DATES.get(form)
            )
        file.seek(0)
        return file


Part = Element | Illustration


class Contents(NamedTuple):
    kind: str
    title: str
    parts: Sequence[Part]
    source: str
    call: str
    tables: Callable[[], dict[str, pl.DataFrame | None]]
    """Whole tables for a workbook, such as the rows used. One that is too long to fetch is None."""

    @property
    def provenance(self) -> str:
        return f"Data: {self.source}. Made by Slopewise {__version__}."
