"""A source's table as it is read, for someone to look at before they analyse it."""

import contextlib
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.sources.cells.series import as_series
from slopewise.sources.opening import open_source
from slopewise.typing import IntoSource

MOST_COLUMNS = 200


class Preview(NamedTuple):
    """``table`` has every row. ``lines`` says where each is in its file, if it is in one.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.preview("example:cars").table.shape
    (50, 2)
    """

    table: pl.DataFrame
    lines: list[int] | None

    def columns(self) -> pl.DataFrame:
        """What each column holds.

        Returns
        -------
        pl.DataFrame
            ``column kind gaps``, where the kind is ``number``, ``time`` or ``text``.
        """
        rows = [
            (
                c.name,
                "time" if c.dtype.is_temporal() else "number" if c.dtype.is_numeric() else "text",
                c.null_count(),
            )
            for c in self.table
        ]
        return pl.DataFrame(rows, ["column", "kind", "gaps"], orient="row")


def preview(data: IntoSource) -> Preview:
    """Read up to 200 columns into memory. One that cannot be read as numbers is given as text.

    Parameters
    ----------
    data
        A path, a pattern, a data frame, a dict of columns, or what ``read`` returns.

    Returns
    -------
    Preview
        The table as it was read.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.preview({"dose": [1, None, 3], "note": ["a", "b", "c"]}).columns().rows()
    [('dose', 'number', 1), ('note', 'text', 0)]
    """
    source, found = open_source(data), {}
    names = source.column_names()[:MOST_COLUMNS]
    for name, kind in zip(names, source.kinds(names), strict=True):
        with contextlib.suppress(SlopewiseError):  # An analysis of that column will say why.
            if kind == "number":
                ((own, column),) = (batch := source.select([name]).whole()).numbers.items()
                cells = as_series(own, column)
                found[name] = cells.fill_nan(None) if cells.dtype.is_float() else cells
    if rest := [name for name in names if name not in found]:
        batch = source.select([], rest).whole()
        found |= dict(zip(rest, batch.labels.values(), strict=True))
    lines = batch.place.lines(np.arange(batch.size))
    table = pl.DataFrame({name: found[name] for name in names})
    return Preview(table, None if lines is None else lines.tolist())
