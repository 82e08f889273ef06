"""A line through rows whose errors are known, as in physics and geochemistry."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import OptionError, require_finite
from slopewise.inference.records import Estimate, Test, chi_squared_test
from slopewise.lab.display.york_summary import york_document
from slopewise.lab.job import JobResult
from slopewise.lab.lines.line import coefficients_of
from slopewise.lab.lines.york import KnownErrors, YorkLine, york_line
from slopewise.lab.rows import JobColumns, line_of
from slopewise.numerics.arrays import Floats
from slopewise.regression.model.model import Model
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.result import ResultTable, described
from slopewise.typing import IntoColumn, IntoSource

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RULES = {
    "sd_x": "An error is a standard deviation, and cannot be negative.",
    "sd_y": "An error is a standard deviation, and cannot be negative.",
    "rho": "A correlation of errors must lie strictly between -1 and 1.",
}


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class York(JobResult):
    """York's line. Its standard errors follow from the errors given, and not from the scatter.

    Attributes
    ----------
    intercept, slope
        The coefficients, each with its normal ``interval`` and ``test``.

    Examples
    --------
    >>> import slopewise as sw
    >>> line = sw.york(x=[1, 2, 3, 4], y=[2.1, 3.9, 6.2, 7.8], sd_y=0.2)
    >>> round(line.mswd, 2), line.goodness_of_fit().rejects()
    (1.03, False)
    """

    _kind = "Line with known errors"
    intercept: Estimate
    slope: Estimate
    _line: YorkLine
    _rows: KnownErrors
    _least_squares: Model

    @property
    def n(self) -> int:
        """The number of rows used."""
        return self._least_squares.n

    @property
    def n_dropped(self) -> int:
        """The number of rows left out for a missing value or error."""
        return self._least_squares.n_dropped

    @property
    def mswd(self) -> float:
        """χ²/(n − 2), which is near 1 if the errors account for the scatter."""
        return self._line.chi_squared / (self.n - 2)

    def goodness_of_fit(self) -> Test:
        """The χ² test that the errors account for the scatter.

        Returns
        -------
        Test
            The test, on n − 2 degrees of freedom.
        """
        return chi_squared_test(self._line.chi_squared, self.n - 2, "goodness of fit")

    @recorded
    def coefficients(self, *, level: float = 0.95) -> ResultTable:
        """A row for the intercept and one for the slope, with their normal intervals.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        ResultTable
            ``term estimate std_error conf_low conf_high``.
        """
        names = self._least_squares.spec.coefficient_names
        return described(coefficients_of(names, self.intercept, self.slope, level))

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
        parts = self._least_squares, self._rows, self.coefficients(level=level)
        return Document(york_document(*parts, self.goodness_of_fit(), level))

    def to_dict(self, *, level: float = 0.95) -> dict[str, Any]:
        """The figures of ``summary`` as plain data.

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
            "method": "york",
            **{name: getattr(self, name) for name in ("n", "n_dropped", "mswd")},
            "level": level,
            "coefficients": self.coefficients(level=level).to_dicts(),
            "goodness_of_fit": self.goodness_of_fit().to_dict(),
        }

    def _rows_used(self) -> pl.DataFrame:
        return pl.DataFrame(self._rows._asdict())

    def _draw(self, ax: Any) -> "Figure":
        from slopewise.lab.display.plots.york_plot import york_plot

        return york_plot(self._least_squares, self._rows, self._line, ax)


@recorded
def york(
    data: IntoSource | None = None,
    *,
    x: IntoColumn,
    y: IntoColumn,
    sd_y: float | IntoColumn,
    sd_x: float | IntoColumn = 0,
    rho: float | IntoColumn = 0,
) -> York:
    """Fit a line to rows whose errors are known.

    Parameters
    ----------
    data, x, y
        As for ``fit``.
    sd_y, sd_x
        The standard deviation (1σ) of each row's error: a column, or one number for all.
    rho
        The correlation of each row's two errors, likewise.

    Returns
    -------
    York
        The line, whose standard errors follow from the errors given.

    References
    ----------
    York, Evensen, Martínez and Delgado (2004). Unified equations for the slope, intercept, and
    standard errors of the best straight line. *American Journal of Physics* 72.

    Examples
    --------
    >>> import slopewise as sw
    >>> line = sw.york(x=[1, 2, 3, 4], y=[2.1, 3.9, 6.2, 7.8], sd_y=[0.1, 0.1, 0.2, 0.2], sd_x=0.05)
    >>> round(line.slope.estimate, 3), round(line.slope.std_error, 3), round(line.mswd, 2)
    (1.942, 0.081, 1.05)
    """
    errors: dict[str, Any] = {"sd_x": sd_x, "sd_y": sd_y, "rho": rho}
    if sd_y is None:
        raise OptionError("Give the error of y as ", Option("sd_y"), ", or 0 if it has none.")
    fixed = {role: float(value) for role, value in errors.items() if isinstance(value, Real)}
    columns = {"x": x, "y": y} | {role: errors[role] for role in errors if role not in fixed}
    sheet = JobColumns.of(data, columns, {})
    values = np.array(
        [sheet.numbers("x"), sheet.numbers("y"), *(_errors(sheet, role, fixed) for role in errors)]
    )
    is_complete = ~np.isnan(values.sum(axis=0))
    no_error = "That row has no error in x or y, so it would fix the line. Give it one."
    sheet.refuse("y", is_complete & (values[2] == 0) & (values[3] == 0), no_error)
    least_squares = line_of(sheet, is_complete).model
    line = york_line(rows := KnownErrors(*values[:, is_complete]))
    intercept = Estimate(line.intercept, float(line.error_at(0.0)), math.inf)
    slope = Estimate(line.slope, line.slope_error, math.inf)
    return York(sheet.source.paths, intercept, slope, line, rows, least_squares)


def _errors(sheet: JobColumns, role: str, fixed: dict[str, float]) -> Floats:
    values = np.full(sheet.batch.size, fixed.get(role, 0.0))
    if role in sheet.names:
        values = sheet.numbers(role)
    is_wrong = np.abs(values) >= 1 if role == "rho" else values < 0
    if role in fixed:
        require_finite(role, fixed[role])
        if is_wrong.any():
            raise OptionError(f"{role} is {fixed[role]:g}. {_RULES[role]}")
    sheet.refuse(role, is_wrong, _RULES[role])
    return values
