"""The correlation of every pair of columns in a table."""

import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from slopewise.correlation.coefficients.association import Association
from slopewise.correlation.coefficients.ordered import InOrder
from slopewise.correlation.coefficients.pair import measure, pair_dataset
from slopewise.correlation.display.matrix_summary import matrix_document
from slopewise.correlation.matrices.pair_table import (
    MatrixOptions,
    matrix_table,
    select_numbers,
    table_of_pairs,
)
from slopewise.correlation.partial import partial_matrix
from slopewise.errors import SlopewiseError, SlopewiseWarning, listed
from slopewise.show.call import recorded
from slopewise.show.result import ResultTable, described, inputs_of
from slopewise.sources.arguments import named_columns, names_of
from slopewise.typing import Adjustment, Alternative, IntoColumns, IntoSource, Method, PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@recorded
def correlation_matrix(
    data: IntoSource | IntoColumns,
    columns: Iterable[str] | None = None,
    *,
    method: Method = "pearson",
    given: str | Sequence[str] | None = None,
    adjust: Adjustment = "holm",
    level: float = 0.95,
    alternative: Alternative = "two-sided",
) -> ResultTable:
    """What ``correlate`` gives for each pair of columns, on the rows that the pair has.

    Parameters
    ----------
    data
        As for ``fit``, or a NumPy matrix, whose columns are called x1, x2 and so on.
    columns
        The columns to correlate. By default they are all those of numbers, and any others are named
        in a warning.
    method, given
        As for ``correlate``.
    adjust
        How ``p_adjusted`` allows for the number of tests: by Holm's, Benjamini and Hochberg's, or
        Bonferroni's method.
    level
        The confidence level.
    alternative
        ``"greater"`` gives an upper-tailed test and a lower bound, and ``"less"`` the reverse.

    Returns
    -------
    ResultTable
        ``x y n estimate conf_low conf_high p_value p_adjusted``. The intervals are not adjusted. A
        pair with a constant column or fewer than three rows has nulls.

    References
    ----------
    Holm (1979). A simple sequentially rejective multiple test procedure. *Scandinavian Journal of
    Statistics* 6.

    Benjamini and Hochberg (1995). Controlling the false discovery rate. *Journal of the Royal
    Statistical Society B* 57.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.correlation_matrix(sw.example("trees"))["estimate"].round(3).to_list()
    [0.519, 0.967, 0.598]
    """
    options = MatrixOptions(method, adjust, level, alternative, names_of("given", given))
    options.check()
    if isinstance(data, np.ndarray) and data.dtype.names is None:
        data = named_columns(None, x=data)[0]
    if isinstance(columns, Iterable) and not isinstance(columns, str):
        columns = list(columns)  # such as a pandas Index
    source, names = named_columns({} if data is None else data, columns=columns)
    source = source if method == "pearson" else InOrder(source)
    table, left_out = select_numbers(
        source, None if columns is None else names["columns"], options.given
    )
    if left_out:
        message = f"Left out of the correlations, as not numbers: {listed(left_out)}."
        warnings.warn(message, SlopewiseWarning, stacklevel=2)

    def alone(i: int, j: int) -> Association:
        return measure(
            pair_dataset(source, table.numbers[i], table.numbers[j]), "pearson"
        ).association

    if given is None:
        pairs = matrix_table(table, options, alone)
    else:
        figures = partial_matrix(source, table.numbers, options.given, method, level, alternative)
        pairs = table_of_pairs(table.numbers, figures, adjust)
    return described(pairs, partial(matrix_document, options=options), source.paths)


def plot_correlation_matrix(
    table: pl.DataFrame, *, ax: "Axes | None" = None, path: PathLike | None = None
) -> "Figure":
    """A heat map of the table that ``correlation_matrix`` gives.

    Parameters
    ----------
    table
        That table, or some of its rows.
    ax
        Matplotlib axes to draw on. By default a new figure is made.
    path
        A ``.png``, ``.svg`` or ``.pdf`` file to save it to.

    Returns
    -------
    Figure
        The figure that was drawn on.

    Examples
    --------
    >>> import slopewise as sw
    >>> figure = sw.plot_correlation_matrix(sw.correlation_matrix(sw.example("trees")))
    """
    from slopewise.correlation.display.scatter_plots import plot_matrix
    from slopewise.show.plots.canvas import drawn

    needed = {"x": pl.String, "y": pl.String, "estimate": pl.Float64}
    if not (isinstance(table, pl.DataFrame) and needed.items() <= table.schema.items()):
        raise SlopewiseError(
            "Give the table that correlation_matrix returns, with the columns x, y and estimate."
        )
    if table.is_empty():
        raise SlopewiseError("The table has no pairs to plot.")
    return drawn(lambda: plot_matrix(table, ax), ax, path, inputs_of(table))
