"""What the results of the laboratory's jobs share: each prints, plots and writes a report."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from slopewise.show.report.reported import as_row
from slopewise.show.result import Result
from slopewise.typing import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class JobResult(Result):
    _paths: tuple[Path, ...]

    def plot(
        self, *, ax: "Axes | Iterable[Axes] | None" = None, path: PathLike | None = None
    ) -> "Figure":
        """Draw the rows and the fit.

        Parameters
        ----------
        ax
            Matplotlib axes to draw on, or one for each panel. By default a new figure is made.
        path
            A ``.png``, ``.svg`` or ``.pdf`` file to save it to.

        Returns
        -------
        Figure
            The figure that was drawn on.
        """
        from slopewise.show.plots.canvas import drawn

        return drawn(lambda: self._draw(ax), ax, path, self._inputs)

    @abstractmethod
    def _draw(self, ax: Any) -> "Figure": ...

    def _tables(self) -> dict[str, pl.DataFrame | None]:
        return {"Figures": as_row(self.to_dict()), "Rows": self._rows_used()}

    @abstractmethod
    def _rows_used(self) -> pl.DataFrame: ...
