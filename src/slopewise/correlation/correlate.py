"""Correlation: of a pair, from summary figures, and of every pair in a table."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import polars as pl

from slopewise.correlation.coefficients.association import (
    Association,
    Method,
    TestMethod,
    difference_test,
    require_pairs,
)
from slopewise.correlation.coefficients.pair import Pair, pearson_pair, rank_pair
from slopewise.correlation.coefficients.pearson import Pearson
from slopewise.correlation.display.pair_summary import correlation_document
from slopewise.correlation.matrices.pair_table import MatrixOptions, matrix_table, select_numbers
from slopewise.errors import SlopewiseError, SlopewiseWarning, listed, require_choice
from slopewise.inference.distributions import Alternative, alpha_of
from slopewise.inference.multiplicity import Adjustment
from slopewise.inference.records import Interval, Test
from slopewise.regression.model.group_lines import correlation_table
from slopewise.regression.model.least_squares import solve_dataset
from slopewise.show.document import Document
from slopewise.show.result import Printable
from slopewise.show.saving import Destination, saved
from slopewise.sources.arguments import named_columns, one_name
from slopewise.sources.source import Source
from slopewise.spec.dataset import Dataset
from slopewise.spec.spec import Design
from slopewise.spec.specify import specify

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from slopewise.show.explanation import Explanation


class Correlation(Printable):
    """The correlation of two variables. Print it for the summary."""

    __slots__ = ("_pair",)

    def __init__(self, pair: Pair) -> None:
        self._pair = pair

    @property
    def estimate(self) -> float:
        """r, r_s or tau-b. It is NaN if either variable is constant."""
        return self._pair.association.estimate

    @property
    def n(self) -> int:
        """The complete pairs."""
        return self._pair.association.n

    @property
    def n_dropped(self) -> int:
        return self._pair.n_dropped

    @property
    def method(self) -> Method:
        return self._pair.association.method

    @property
    def covariance(self) -> float:
        """With divisor n − 1; of the ranks for Spearman. NaN for Kendall and summary figures."""
        return self._pair.association.covariance

    def interval(self, *, level: float = 0.95, alternative: Alternative = "two-sided") -> Interval:
        """tanh(atanh(estimate) ± z·se). A one-sided bound has -1 or 1 for its other end.

        For Pearson's r, se = 1/√(n − 3), which assumes bivariate normal pairs. For the rank
        methods, the result's ``method`` names the standard error.

        >>> [round(end, 3) for end in correlation_summary(r=0.5, n=28).interval()]
        [0.156, 0.736]
        """
        return self._pair.association.interval(level, alternative)

    def test(
        self,
        null: float = 0,
        *,
        alternative: Alternative = "two-sided",
        method: TestMethod | None = None,
    ) -> Test:
        """Test that the population's correlation is ``null``. The result names its method.

        Of 0, Pearson's test is t = r√(n − 2)/√(1 − r²). A rank correlation's is exact, ties
        included, for up to 12 pairs (50 for Kendall without ties) and approximate beyond, unless
        ``method`` is ``"exact"`` or ``"asymptotic"``. Any other null is tested by Fisher's z.

        >>> correlate(x=[1, 2, 4], y=[3, 5, 6], method="spearman").test().p_value
        0.3333333333333333
        """
        return self._pair.association.test(null, alternative, method)

    def explain(
        self,
        *,
        level: float = 0.95,
        alpha: float | None = None,
        null: float = 0,
        alternative: Alternative = "two-sided",
        method: TestMethod | None = None,
    ) -> "Explanation":
        """The worked solution: the estimate, the test and the interval, step by step."""
        from slopewise.correlation.display.worked_pair import correlation_solution
        from slopewise.show.explanation import Explanation

        test = self.test(null, alternative=alternative, method=method)
        interval = self.interval(level=level, alternative=alternative)
        alpha = alpha_of(level) if alpha is None else alpha
        return Explanation(correlation_solution(self._pair, test, interval, alpha))

    def plot(self, *, ax: "Axes | None" = None, path: Destination = None) -> "Figure":
        """The scatter diagram. For Pearson's r it has the fitted bivariate normal's ellipses."""
        from slopewise.correlation.display.scatter_plots import plot_pair

        dataset = self._pair.dataset
        if dataset is None:
            raise SlopewiseError(
                "The rows are needed for a plot, and this correlation is from summary figures. "
                "Use sw.correlate on the data."
            )
        if not dataset.table.is_small:
            self._pair.require_same(measure(dataset, self.method))
        return saved(plot_pair(self._pair, dataset, ax), path, dataset)

    def _document(self) -> Document:
        return correlation_document(self._pair, self.test(), self.interval())


@overload
def correlate(
    data: Any = ..., *, x: Any = ..., y: Any = ..., method: Method = ..., by: None = ...
) -> Correlation: ...
@overload
def correlate(
    data: Any = ...,
    *,
    x: Any,
    y: Any,
    method: Method = ...,
    by: str | Iterable[Any],
    level: float = ...,
    alternative: Alternative = ...,
    adjust: Adjustment = ...,
) -> pl.DataFrame: ...
def correlate(
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    method: Method = "pearson",
    by: Any = None,
    level: float = 0.95,
    alternative: Alternative = "two-sided",
    adjust: Adjustment = "holm",
) -> Correlation | pl.DataFrame:
    """The correlation of x and y, for independent pairs in which both are random.

    Parameters
    ----------
    data
        A path, a glob, a data frame, a dict of columns, or what ``read`` returns.
    x, y
        With ``data``, names of columns; without it, the values. Rows with a missing value are
        dropped and counted.
    method
        ``"pearson"`` is r = SCP_XY/√(SS_X·SS_Y), and its inference assumes a bivariate normal
        population. ``"spearman"`` is r of the average ranks. ``"kendall"`` is tau-b, the
        concordant less the discordant pairs as a share of those that are not tied.
    by
        Columns that name groups. The result is then a table of each group's Pearson's r, with
        its interval at ``level`` and its p-value, also adjusted over the groups.

    Examples
    --------
    >>> import slopewise as sw
    >>> trees = sw.correlate(sw.example("trees"), x="Height", y="Volume")
    >>> round(trees.estimate, 4), round(trees.test().p_value, 6)
    (0.5982, 0.000378)
    """
    require_choice("method", method, Method)
    if by is None:
        if (level, alternative, adjust) != (0.95, "two-sided", "holm"):
            raise SlopewiseError(
                "level, alternative and adjust are for the table that by= gives. For one "
                "correlation, give them to its interval() and test()."
            )
        return Correlation(measure(pair_dataset(data, x, y), method))
    if method != "pearson":
        raise SlopewiseError("by= gives Pearson's r only. For ranks, correlate each group alone.")
    MatrixOptions(method, adjust, level, alternative).check()
    return correlation_table(specify(data, y=y, x=x, by=by), level, alternative, adjust)


def correlation_summary(*, r: float, n: int) -> Correlation:
    """Pearson's correlation from the r and n that an exercise or a paper gives.

    >>> round(correlation_summary(r=0.6, n=18).test().statistic, 12)
    3.0
    """
    return Correlation(Pair(Pearson.from_figures(r, n)))


def compare_correlations(
    a: Correlation, b: Correlation, *, alternative: Alternative = "two-sided"
) -> Test:
    """Test that two populations have the same correlation, from independent samples.

    For Pearson's r, z = (atanh r_a − atanh r_b)/√(1/(n_a − 3) + 1/(n_b − 3)). ``"greater"`` is
    the alternative that a's is the larger. It does not apply to correlations of the same rows.

    >>> a, b = correlation_summary(r=0.7, n=103), correlation_summary(r=0.5, n=103)
    >>> round(compare_correlations(a, b).p_value, 4)
    0.0245
    """
    for given in (a, b):
        if not isinstance(given, Correlation):
            raise SlopewiseError(
                f"Give two results of correlate or correlation_summary, not a "
                f"{type(given).__name__}."
            )
    return difference_test(a._pair.association, b._pair.association, alternative)


def correlation_matrix(
    data: Any,
    columns: Iterable[str] | None = None,
    *,
    method: Method = "pearson",
    adjust: Adjustment = "holm",
    level: float = 0.95,
    alternative: Alternative = "two-sided",
) -> pl.DataFrame:
    """What ``correlate`` gives for each pair of columns, on the rows that the pair has.

    The table has ``x y n estimate conf_low conf_high p_value p_adjusted``. P-values are adjusted
    over all the pairs that have one; intervals are not. A pair with a constant column or fewer
    than three rows has nulls. Without ``columns``, those that are not numbers are left out and
    named in a warning. The columns of a NumPy matrix are called x1, x2 and so on.

    >>> import slopewise as sw
    >>> sw.correlation_matrix(sw.example("trees"))["estimate"].round(3).to_list()
    [0.519, 0.967, 0.598]
    """
    options = MatrixOptions(method, adjust, level, alternative)
    options.check()
    if isinstance(data, np.ndarray) and data.dtype.names is None:
        data = named_columns(None, x=data)[0]
    if isinstance(columns, Iterable) and not isinstance(columns, str):
        columns = list(columns)  # such as a pandas Index
    source, names = named_columns({} if data is None else data, columns=columns)
    table, left_out = select_numbers(source, None if columns is None else names["columns"])
    if left_out:
        message = f"Left out of the correlations, as not numbers: {listed(left_out)}."
        warnings.warn(message, SlopewiseWarning, stacklevel=2)

    def alone(i: int, j: int) -> Association:
        return measure(_dataset(source, table.numbers[i], table.numbers[j]), "pearson").association

    return matrix_table(table, options, alone)


def plot_correlation_matrix(
    table: pl.DataFrame, *, ax: "Axes | None" = None, path: Destination = None
) -> "Figure":
    """A heat map of the table that ``correlation_matrix`` gives."""
    from slopewise.correlation.display.scatter_plots import plot_matrix

    needed = {"x": pl.String, "y": pl.String, "estimate": pl.Float64}
    if not (isinstance(table, pl.DataFrame) and needed.items() <= table.schema.items()):
        raise SlopewiseError(
            "Give the table that correlation_matrix returns, with the columns x, y and estimate."
        )
    if table.is_empty():
        raise SlopewiseError("The table has no pairs to plot.")
    return saved(plot_matrix(table, ax), path)


def pair_dataset(data: Any, x: Any, y: Any) -> Dataset:
    if x is None or y is None:
        raise SlopewiseError(
            "Give both variables, as x= and y=. For every pair of columns, use correlation_matrix."
        )
    source, names = named_columns(data, x=x, y=y)
    return _dataset(source, one_name("x", names["x"]), one_name("y", names["y"]))


def measure(dataset: Dataset, method: Method) -> Pair:
    if method != "pearson":
        return rank_pair(dataset, method)
    summary = dataset.summary()
    moments = summary.moments
    require_pairs(int(moments.n.item()), int(moments.n_dropped.item()))
    return pearson_pair(dataset, summary, solve_dataset(dataset, summary))


def _dataset(source: Source, x: str, y: str) -> Dataset:
    table = source.select([x, y])
    return Dataset(source, table, Design(table.numbers[:1], table.numbers[1], intercept=True))
