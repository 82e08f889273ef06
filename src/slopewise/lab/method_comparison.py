"""Do two methods of measurement agree?"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError, require_choice, require_count
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.records import Estimate, Test, ratio
from slopewise.inference.result_table import result_table
from slopewise.lab.agreement import Differences
from slopewise.lab.display.comparison_summary import methods_document
from slopewise.lab.job import JobResult
from slopewise.lab.lines.deming import JackknifedLine, deming, require_error_sizes
from slopewise.lab.lines.line import OtherLine, RankEstimate
from slopewise.lab.lines.passing_bablok import ShiftedMedian, as_typed
from slopewise.lab.lines.weighted_deming import weighted_deming
from slopewise.lab.rows import JobColumns, line_of
from slopewise.numerics.arrays import Floats
from slopewise.numerics.ranks.ranking import ranking, scores
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.report.contents import Illustration, Part
from slopewise.show.result import ResultTable, described
from slopewise.sources.frames.convert import to_column
from slopewise.typing import (
    ComparisonMethod,
    DifferenceScale,
    IntoColumn,
    IntoSource,
    Numbers,
    PathLike,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NAMES = {
    "passing-bablok": "Passing-Bablok",
    "deming": "Deming",
    "weighted-deming": "Weighted Deming",
}
_MOST_RUNS = 100_000


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class MethodComparison(JobResult):
    """The line of a new method y on an established one x, and their differences.

    Attributes
    ----------
    intercept, slope
        The coefficients. A slope other than 1 is a proportional bias, and an intercept other than 0
        a constant one.

    Examples
    --------
    >>> import slopewise as sw
    >>> old, new = [1.0, 2.1, 2.9, 4.2, 5.0, 6.1, 7.0], [1.1, 2.3, 3.3, 4.5, 5.6, 6.7, 7.8]
    >>> round(sw.compare_methods(x=old, y=new).bias(5)["bias_percent"].item(), 1)
    10.0
    """

    _kind = "Method comparison"
    intercept: Estimate | RankEstimate
    slope: Estimate | RankEstimate
    _line: OtherLine
    _estimator: ShiftedMedian | JackknifedLine
    _rows: Floats
    _error_sizes: tuple[float, float]

    @property
    def n(self) -> int:
        """The number of pairs used."""
        return self._line.least_squares.n

    @property
    def n_dropped(self) -> int:
        """The number of pairs left out for a missing value."""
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
            ``term estimate conf_low conf_high``, and for Deming's lines ``std_error``.
        """
        return described(self._line.coefficients(level))

    @recorded
    def bias(
        self, at: Numbers, *, level: float = 0.95, runs: int = 999, seed: int = 0
    ) -> ResultTable:
        """How much higher y reads than x at each decision level, by the line.

        The limits are the jackknife's; for Passing-Bablok, the percentiles of a bootstrap.

        Parameters
        ----------
        at
            The decision levels, as values of x.
        level
            The confidence level.
        runs, seed
            The number of resamples of that bootstrap, and their seed.

        Returns
        -------
        ResultTable
            ``at bias bias_percent conf_low conf_high``.
        """
        x, alpha = to_column([at] if isinstance(at, Real) else at, "at").floats(), alpha_of(level)
        if not np.isfinite(x).all():
            raise OptionError("at must be one decision level, or several, and finite.")
        bias = self.intercept.estimate + (self.slope.estimate - 1) * x
        if isinstance(line := self._estimator, JackknifedLine):
            margins = t_multiplier(alpha, float(line.slope.df)) * line.errors_at(x)
            low, high = bias - margins, bias + margins
        else:
            require_count("runs", runs, 99)
            require_count("seed", seed, 0)
            if runs > _MOST_RUNS:
                raise OptionError(f"runs is {runs:,}, and the limit is {_MOST_RUNS:,}.")
            low, high = np.full((2, len(x)), [[-np.inf], [np.inf]])
            # Resamples of rows too few to bound the slope would only seem to bound the bias.
            if all(map(math.isfinite, self.slope.interval(level=level))):
                biases = line.resampled_heights(x, runs, seed) - x
                low, high = np.quantile(biases, [alpha / 2, 1 - alpha / 2], axis=0)
        percent = np.where(x == 0, np.nan, ratio(100 * bias, x))
        figures = {"at": x, "bias": bias, "bias_percent": percent}
        return described(result_table(figures | {"conf_low": low, "conf_high": high}))

    @recorded
    def agreement(
        self, scale: DifferenceScale = "difference", *, level: float = 0.95
    ) -> ResultTable:
        """The mean of y − x, and the limits 1.96 standard deviations from it, with their intervals.

        Parameters
        ----------
        scale
            ``"percent"`` takes each difference as a percentage of its pair's mean.
        level
            The confidence level.

        Returns
        -------
        ResultTable
            ``quantity estimate conf_low conf_high``, for the bias and its lower and upper limit.

        References
        ----------
        Bland and Altman (1999). Measuring agreement in method comparison studies. *Statistical
        Methods in Medical Research* 8.
        """
        return described(Differences.of(self._rows, scale).table(level))

    def trend(self, scale: DifferenceScale = "difference") -> Test:
        """The t test that the differences do not change with the pairs' means.

        Parameters
        ----------
        scale
            ``"percent"`` takes each difference as a percentage of its pair's mean.

        Returns
        -------
        Test
            The test of the slope of the differences.
        """
        return Differences.of(self._rows, scale).line().model.coefficient(1).test()

    def linearity(self) -> Test:
        """Passing and Bablok's cusum test that the rows lie along a straight line.

        Returns
        -------
        Test
            The test. A small p-value shows a curve.

        References
        ----------
        Passing and Bablok (1983). A new biometrical procedure for testing the equality of
        measurements from two different analytical methods. *Journal of Clinical Chemistry and
        Clinical Biochemistry* 21.
        """
        if isinstance(self._estimator, JackknifedLine):
            raise SlopewiseError("The cusum test is for ", Option("method", "passing-bablok"), ".")
        return self._estimator.cusum_test()

    def plot(
        self,
        *,
        scale: DifferenceScale = "difference",
        ax: "Axes | Iterable[Axes] | None" = None,
        path: PathLike | None = None,
    ) -> "Figure":
        """On two axes: the rows with the line and that of identity, and the difference plot.

        Parameters
        ----------
        scale
            ``"percent"`` takes each difference as a percentage of its pair's mean.
        ax
            Two Matplotlib axes to draw on. By default a new figure is made.
        path
            A ``.png``, ``.svg`` or ``.pdf`` file to save it to.

        Returns
        -------
        Figure
            The figure that was drawn on.
        """
        from slopewise.show.plots.canvas import drawn

        return drawn(lambda: self._draw(ax, scale), ax, path, self._inputs)

    def summary(
        self,
        *,
        level: float = 0.95,
        at: Numbers | None = None,
        scale: DifferenceScale = "difference",
    ) -> Document:
        """What printing it shows, with its options.

        Parameters
        ----------
        level
            The confidence level.
        at
            Decision levels at which to add the bias.
        scale
            ``"percent"`` takes each difference as a percentage of its pair's mean.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        cusum = self.linearity() if isinstance(self._estimator, ShiftedMedian) else None
        bias = None if at is None else self.bias(at, level=level)
        differences = Differences.of(self._rows, scale)
        return Document(
            methods_document(self._line, self._error_sizes, cusum, bias, differences, level)
        )

    def to_dict(
        self,
        *,
        level: float = 0.95,
        at: Numbers | None = None,
        scale: DifferenceScale = "difference",
    ) -> dict[str, Any]:
        """The figures of ``summary`` as plain data.

        Parameters
        ----------
        level, at, scale
            As for ``summary``.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        is_ranked = isinstance(self._estimator, ShiftedMedian)
        return {
            "method": self._line.method.lower().replace(" ", "-"),
            "n": self.n,
            "n_dropped": self.n_dropped,
            "level": level,
            "coefficients": self.coefficients(level=level).to_dicts(),
            "linearity": self.linearity().to_dict() if is_ranked else None,
            "bias": [] if at is None else self.bias(at, level=level).to_dicts(),
            "scale": scale,
            "agreement": self.agreement(scale, level=level).to_dicts(),
            "trend": self.trend(scale).to_dict(),
        }

    def _draw(self, ax: Any, scale: DifferenceScale = "difference") -> "Figure":
        from slopewise.lab.display.plots.comparison_plot import comparison_plot

        return comparison_plot(self._line, self._rows, Differences.of(self._rows, scale), ax)

    def _parts(self, **options: Any) -> Iterator[Part]:
        yield from self.summary(**options).elements
        yield Illustration(self.plot(scale=options.get("scale", "difference")))

    def _rows_used(self) -> pl.DataFrame:
        spec = self._line.least_squares.spec
        return pl.DataFrame(self._rows.T, [spec.columns[0], spec.response], orient="row")


@recorded
def compare_methods(
    data: IntoSource | None = None,
    *,
    x: IntoColumn,
    y: IntoColumn,
    method: ComparisonMethod = "passing-bablok",
    sd_x: float = 1,
    sd_y: float = 1,
) -> MethodComparison:
    """Compare a new method of measurement, y, with an established one, x, on the same samples.

    Parameters
    ----------
    data, x, y
        As for ``fit``. Every row is held in memory.
    method
        ``"passing-bablok"`` resists outliers and assumes no distribution. ``"deming"`` assumes
        errors of constant size, and ``"weighted-deming"`` errors in proportion to the level.
    sd_x, sd_y
        For Deming's lines, the sizes of the two methods' errors, of which only the ratio matters.

    Returns
    -------
    MethodComparison
        The line and the differences. Print it for the summary.

    References
    ----------
    Passing and Bablok (1983). A new biometrical procedure for testing the equality of measurements
    from two different analytical methods. *Journal of Clinical Chemistry and Clinical Biochemistry*
    21.

    Linnet (1990). Estimation of the linear relationship between the measurements of two methods
    with proportional errors. *Statistics in Medicine* 9.

    Bland and Altman (1999). Measuring agreement in method comparison studies. *Statistical Methods
    in Medical Research* 8.

    Examples
    --------
    >>> import slopewise as sw
    >>> old, new = [1.0, 2.1, 2.9, 4.2, 5.0, 6.1, 7.0], [1.1, 2.3, 3.3, 4.5, 5.6, 6.7, 7.8]
    >>> round(sw.compare_methods(x=old, y=new).slope.estimate, 3)
    1.1
    """
    require_choice("method", method, ComparisonMethod)
    require_error_sizes(sd_x, sd_y)
    if method == "passing-bablok" and sd_x != sd_y:
        raise OptionError(
            "sd_x and sd_y are for Deming's lines. Give ", Option("method", "deming"), "."
        )
    sheet = JobColumns.of(data, {"x": x, "y": y}, {})
    values = np.array([sheet.numbers("x"), sheet.numbers("y")])
    is_complete = ~np.isnan(values).any(axis=0)
    fitted, rows = line_of(sheet, is_complete), values[:, is_complete]
    _require_rising(sheet, rows, fitted.model.estimates.item(1), method)
    estimator: ShiftedMedian | JackknifedLine
    estimates: tuple[Estimate | RankEstimate, Estimate | RankEstimate]
    if method == "passing-bablok":
        precision = max(column.precision / 2 for column in sheet.batch.numbers.values())
        estimator = ShiftedMedian(*as_typed(rows, precision))
        if not 0 < estimator.slope < math.inf:
            raise SlopewiseError(
                "Most pairs of rows tie in one method, so there is no line. Add samples that span "
                "a wider range."
            )
        estimates = (
            RankEstimate(estimator.intercept, estimator.intercept_interval),
            RankEstimate(estimator.slope, estimator.slope_interval),
        )
    else:
        if method == "deming":
            estimator = deming(fitted, sd_x, sd_y)
        else:
            remedy = "Errors in proportion need positive values. Use one of the other methods."
            for role, column in zip("xy", values, strict=True):
                sheet.refuse(role, is_complete & (column <= 0), remedy)
            estimator = weighted_deming(rows, sd_x, sd_y)
        estimates = estimator[:2]
    line = OtherLine(_NAMES[method], fitted, *estimates)
    return MethodComparison(
        sheet.source.paths, line.intercept, line.slope, line, estimator, rows, (sd_x, sd_y)
    )


def _require_rising(
    sheet: JobColumns, rows: Floats, slope: float, method: ComparisonMethod
) -> None:
    """By ranks for Passing-Bablok, which a few wild rows cannot overturn."""
    if method == "passing-bablok":
        x, y = (scores(each.counts)[each.codes] for each in map(ranking, rows))
        slope = float(x.astype(float) @ y)
    if slope <= 0:
        raise SlopewiseError(
            f"{sheet.name('y')!r} does not rise with {sheet.name('x')!r}: they correlate "
            "negatively or not at all, so they cannot measure the same thing. Check the columns, "
            "and that each row is one sample."
        )
