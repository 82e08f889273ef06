"""Lines for when least squares does not apply: x has error too, or outliers cannot be removed."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Estimate
from slopewise.lab.display.line_summary import (
    DEMING,
    THEIL_SEN,
    deming_notes,
    line_document,
    rank_notes,
)
from slopewise.lab.lines import deming as with_errors
from slopewise.lab.lines import theil_sen as by_medians
from slopewise.lab.lines.line import OtherLine, RankEstimate
from slopewise.regression.model.residuals import FittedRows
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.report.reported import rows_sheet
from slopewise.show.result import Result, ResultTable, described
from slopewise.spec.dataset import Dataset
from slopewise.spec.specify import specify
from slopewise.typing import IntoColumn, IntoSource, PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class LineResult(Result):
    """What the estimators' results share. Print one for its summary."""

    _line: OtherLine

    @property
    def n(self) -> int:
        """The number of rows used."""
        return self._line.least_squares.n

    @property
    def n_dropped(self) -> int:
        """The number of rows left out for a missing value."""
        return self._line.least_squares.n_dropped

    @recorded
    def coefficients(self, *, level: float = 0.95) -> ResultTable:
        """A row for the intercept and one for the slope, with their intervals.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        ResultTable
            ``term estimate conf_low conf_high``, and ``std_error`` where the method has one.
        """
        return described(self._line.coefficients(level))

    def plot(self, *, ax: "Axes | None" = None, path: PathLike | None = None) -> "Figure":
        """The rows and the line, with that of least squares for comparison.

        Parameters
        ----------
        ax
            Matplotlib axes to draw on. By default a new figure is made.
        path
            A ``.png``, ``.svg`` or ``.pdf`` file to save it to.

        Returns
        -------
        Figure
            The figure that was drawn on.
        """
        from slopewise.lab.display.plots.line_plot import other_line_plot
        from slopewise.show.plots.canvas import drawn

        return drawn(lambda: other_line_plot(self._line, ax), ax, path, self._inputs)

    def summary(self, *, level: float = 0.95) -> Document:
        """What printing it shows, with intervals at ``level``.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        return Document(line_document(self._line, level, self._notes(level)))

    def to_dict(self, *, level: float = 0.95) -> dict[str, Any]:
        """The figures of ``summary`` as plain data. Its level is the one that was reached.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        return {
            "method": self._line.method.lower(),
            "n": self.n,
            "n_dropped": self.n_dropped,
            "level": self._line.slope.interval(level=level).level,
            "coefficients": self.coefficients(level=level).to_dicts(),
        }

    @property
    def _paths(self) -> tuple[Path, ...]:
        return self._line.rows.dataset.paths

    def _tables(self) -> dict[str, pl.DataFrame | None]:
        return rows_sheet(self._line.rows.dataset, self.n)

    def _notes(self, level: float) -> list[str]:
        return []


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Deming(LineResult):
    """Deming's line. The standard errors of its estimates are the jackknife's.

    Attributes
    ----------
    intercept, slope
        The coefficients, each with its ``interval`` and ``test``.
    sd_x, sd_y
        The sizes of the errors, as given.

    Examples
    --------
    >>> import slopewise as sw
    >>> line = sw.deming(sw.example("cars"), x="speed", y="dist", sd_x=1, sd_y=10)
    >>> round(line.slope.std_error, 3)
    0.483
    """

    intercept: Estimate
    slope: Estimate
    sd_x: float
    sd_y: float

    def _notes(self, level: float) -> list[str]:
        return deming_notes(self._line, self.sd_x, self.sd_y)


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class TheilSen(LineResult):
    """Theil and Sen's line.

    Attributes
    ----------
    intercept, slope
        The coefficients, each with its ``interval``.
    pairs
        The number of slopes that it is the median of.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.theil_sen(sw.example("cars"), x="speed", y="dist").pairs
    1169
    """

    intercept: RankEstimate
    slope: RankEstimate
    pairs: int
    _is_widened: bool

    def _notes(self, level: float) -> list[str]:
        return rank_notes(self._line, self.pairs, level, is_widened=self._is_widened)


@recorded
def deming(
    data: IntoSource | None = None, *, x: IntoColumn, y: IntoColumn, sd_x: float, sd_y: float
) -> Deming:
    """Fit a line when x and y are both measured with error, which flattens least squares.

    Only λ = (sd_y/sd_x)² matters: b₁ = [SS_Y − λ·SS_X + √((SS_Y − λ·SS_X)² + 4λ·SCP_XY²)] /
    (2·SCP_XY). The rows are read twice.

    Parameters
    ----------
    data, x, y
        As for ``fit``, with one x.
    sd_x, sd_y
        The standard deviations of the independent errors of measurement, and not of the columns.
        Equal ones give orthogonal regression.

    Returns
    -------
    Deming
        The line. Its standard errors are the jackknife's, on n − 2 degrees of freedom.

    References
    ----------
    Deming (1943). *Statistical Adjustment of Data*.

    Linnet (1990). Estimation of the linear relationship between the measurements of two methods
    with proportional errors. *Statistics in Medicine* 9.

    Examples
    --------
    >>> import slopewise as sw
    >>> line = sw.deming(sw.example("cars"), x="speed", y="dist", sd_x=1, sd_y=10)
    >>> round(line.slope.estimate, 3), [round(end, 3) for end in line.slope.interval()]
    (4.233, [3.262, 5.204])
    """
    with_errors.require_error_sizes(sd_x, sd_y)
    fitted = FittedRows.of(_pairs(data, x, y, DEMING))
    estimates = with_errors.deming(fitted, sd_x, sd_y)[:2]
    return Deming(OtherLine(DEMING, fitted, *estimates), *estimates, sd_x, sd_y)


@recorded
def theil_sen(data: IntoSource | None = None, *, x: IntoColumn, y: IntoColumn) -> TheilSen:
    """Fit a line that up to 29% of the rows cannot drag away, however wrong they are.

    The slope is the exact median of the slopes of all pairs with different x, found in O(n log n)
    expected time, and the intercept is the median of y − b₁x. The intervals are from ranks: they
    assume independent errors with one distribution, of any shape. Every row is held in memory.

    Parameters
    ----------
    data, x, y
        As for ``fit``, with one x.

    Returns
    -------
    TheilSen
        The line.

    References
    ----------
    Sen (1968). Estimates of the regression coefficient based on Kendall's tau. *Journal of the
    American Statistical Association* 63.

    Examples
    --------
    >>> import slopewise as sw
    >>> line = sw.theil_sen(sw.example("cars"), x="speed", y="dist")
    >>> round(line.slope.estimate, 3), [round(end, 3) for end in line.slope.interval()]
    (3.667, [2.933, 4.5])
    """
    dataset = _pairs(data, x, y, THEIL_SEN)
    dataset.table.require_local(THEIL_SEN)
    fitted = FittedRows.of(dataset)
    line = by_medians.MedianLine(*by_medians.all_rows(dataset, fitted.model.n))
    intercept = RankEstimate(line.intercept, line.intercept_interval)
    slope = RankEstimate(line.slope, line.slope_interval)
    return TheilSen(
        OtherLine(THEIL_SEN, fitted, intercept, slope),
        intercept,
        slope,
        line.pairs.count,
        bool(line.unrounded),
    )


def _pairs(data: Any, x: Any, y: Any, method: str) -> Dataset:
    dataset = specify(data, y=y, x=x)
    if (count := len(dataset.spec.columns)) != 1:
        raise SlopewiseError(f"{method} regression takes one x, and {count} were given.")
    return dataset
