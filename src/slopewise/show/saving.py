"""The argument ``path``, which every function that draws takes."""

import os
from typing import TYPE_CHECKING

from slopewise.spec.dataset import Dataset

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Destination = str | os.PathLike[str] | None


def saved(figure: "Figure", path: Destination, dataset: Dataset | None = None) -> "Figure":
    """Write the figure to any ``path``, but never over the files of ``dataset``."""
    if path is not None:
        from slopewise.show.plots.canvas import save

        save(figure, path, inputs=() if dataset is None else dataset.source.paths)
    return figure
