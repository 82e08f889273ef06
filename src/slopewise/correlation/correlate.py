"""The correlation of a pair: from its rows, by group, or from summary figures."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import polars as pl

from slopewise.advice import Option
from slopewise.correlation.checks.doubts import Doubts, doubts_of, line_of
from slopewise.correlation.checks.jackknife import jackknife_interval
from slopewise.correlation.coefficients.association import difference_test
from slopewise.correlation.coefficients.by_group import correlation_table
from slopewise.correlation.coefficients.pair import Pair, measure, pair_dataset
from slopewise.correlation.coefficients.pearson import Pearson
from slopewise.correlation.display.pair_checks import checks_as_data, checks_elements
from slopewise.correlation.display.pair_summary import NAMES, correlation_document
from slopewise.correlation.matrices.pair_table import MatrixOptions
from slopewise.correlation.partial import partial_pair
from slopewise.errors import OptionError, SlopewiseError, require_choice
from slopewise.inference.distributions import alpha_of
from slopewise.inference.records import Interval, Test
from slopewise.inference.sentences import apa_estimate, apa_p
from slopewise.regression.display.summary import UNCHECKED
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.group_summary import groups_document
from slopewise.show.report.reported import as_row, rows_sheet
from slopewise.show.result import Result, ResultTable, described
from slopewise.sources.batch import SMALL_ROWS
from slopewise.typing import (
    Adjustment,
    Alternative,
    IntervalMethod,
    IntoColumn,
    IntoColumns,
    IntoSource,
    Method,
    PathLike,
    TestMethod,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Correlation(Result):
    """The correlation of two variables. Print it for the summary.

    Examples
    --------
    >>> import slopewise as sw
    >>> found = sw.correlate(sw.example("trees"), x="Height", y="Volume")
    >>> round(found.estimate, 3), [round(end, 3) for end in found.interval()]
    (0.598, [0.31, 0.786])
    """

    _kind = "Correlation"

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
        """The pairs left out for a missing value."""
        return self._pair.n_dropped

    @property
    def method(self) -> Method:
        """``"pearson"``, ``"spearman"`` or ``"kendall"``."""
        return self._pair.association.method

    @property
    def covariance(self) -> float:
        """The sample covariance, of the ranks for Spearman. NaN for Kendall and summary figures."""
        return self._pair.association.covariance

    def interval(
        self,
        *,
        level: float = 0.95,
        alternative: Alternative = "two-sided",
        method: IntervalMethod = "fisher",
    ) -> Interval:
        """The interval tanh(atanh(estimate) ± z·se).

        Parameters
        ----------
        level
            The confidence level.
        alternative
            ``"greater"`` gives a lower bound and ``"less"`` an upper, with 1 or −1 as the other
            end.
        method
            For Pearson's r, ``"fisher"`` has se = 1/√(n − 3), which assumes bivariate normal pairs.
            ``"jackknife"`` finds se from the rows, and does not.

        Returns
        -------
        Interval
            The limits. Their ``method`` names the standard error.

        References
        ----------
        Fisher (1921). On the "probable error" of a coefficient of correlation deduced from a small
        sample. *Metron* 1.

        Bonett and Wright (2000). Sample size requirements for estimating Pearson, Kendall and
        Spearman correlations. *Psychometrika* 65.

        Examples
        --------
        >>> import slopewise as sw
        >>> [round(end, 3) for end in sw.correlation_summary(r=0.5, n=28).interval()]
        [0.156, 0.736]
        """
        require_choice("method", method, IntervalMethod)
        association = self._pair.association
        if method == "jackknife" and self.method != "pearson":
            raise OptionError("The jackknife is for Pearson's r. Ranks need no normality.")
        if method == "jackknife":
            self._require_plain("The jackknife")
        if method == "fisher" or self._pair.constant:
            return association.interval(level, alternative)
        return jackknife_interval(line_of(self._pair), association, level, alternative)

    def test(
        self,
        null: float = 0,
        *,
        alternative: Alternative = "two-sided",
        method: TestMethod | None = None,
    ) -> Test:
        """Test that the population's correlation is ``null``.

        Of 0, Pearson's test is t = r√(n − 2)/√(1 − r²). Any other null is tested by Fisher's z.

        Parameters
        ----------
        null
            The value under the null hypothesis.
        alternative
            ``"greater"`` is the alternative that the correlation is above ``null``.
        method
            For ranks. By default the p-value is exact, ties included, for up to 12 pairs, or 50 for
            Kendall without ties.

        Returns
        -------
        Test
            The test, which names its method.

        Examples
        --------
        >>> import slopewise as sw
        >>> sw.correlate(x=[1, 2, 4], y=[3, 5, 6], method="spearman").test().p_value
        0.3333333333333333
        """
        return self._pair.association.test(null, alternative, method)

    @recorded
    def explain(
        self,
        *,
        level: float = 0.95,
        alpha: float | None = None,
        null: float = 0,
        alternative: Alternative = "two-sided",
        method: TestMethod | None = None,
        step: int | str | None = None,
    ) -> Document:
        """The worked solution: the estimate, the test and the interval.

        Parameters
        ----------
        level
            The confidence level.
        alpha
            The significance level of the test. It is 1 − ``level`` unless given.
        null, alternative, method
            As for ``test``.
        step
            One part alone, by its number or by words of its title.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        from slopewise.correlation.display.worked_pair import correlation_solution
        from slopewise.show.worked.steps import one_step

        self._require_plain("The worked solution")
        test = self.test(null, alternative=alternative, method=method)
        interval = self.interval(level=level, alternative=alternative)
        alpha = alpha_of(level) if alpha is None else alpha
        return one_step(correlation_solution(self._pair, test, interval, alpha), step)

    def plot(self, *, ax: "Axes | None" = None, path: PathLike | None = None) -> "Figure":
        """The scatter diagram. For Pearson's r it has the fitted bivariate normal's ellipses.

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
        from slopewise.correlation.display.scatter_plots import plot_pair
        from slopewise.show.plots.canvas import drawn

        dataset = self._pair.dataset
        if dataset is None:
            raise SlopewiseError(
                "The rows are needed for a plot, and this correlation is from summary figures. "
                "Use sw.correlate on the data."
            )
        self._require_plain("The scatter diagram")
        if not dataset.table.is_small:
            self._pair.require_same(measure(dataset, self.method))
        return drawn(lambda: plot_pair(self._pair, dataset, ax), ax, path, self._inputs)

    def summary(
        self,
        *,
        level: float = 0.95,
        null: float = 0,
        alternative: Alternative = "two-sided",
        method: TestMethod | None = None,
        checks: bool | None = None,
    ) -> Document:
        """What printing it shows, with its options.

        Parameters
        ----------
        level
            The confidence level.
        null, alternative, method
            As for ``test``.
        checks
            Whether to check Pearson's r. By default that is done for up to 100,000 rows.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        test = self.test(null, alternative=alternative, method=method)
        interval = self.interval(level=level, alternative=alternative)
        doubts, intervals = self._doubts(checks), [interval]
        if doubts is not None and doubts.needs_jackknife:
            intervals.insert(
                0, self.interval(level=level, alternative=alternative, method="jackknife")
            )
        elements = correlation_document(self._pair, test, intervals)
        if doubts is not None:
            elements += checks_elements(doubts)
        elif checks is None and self._is_checkable and self.n > SMALL_ROWS:
            elements.append(UNCHECKED)
        return Document(elements)

    def to_dict(
        self,
        *,
        level: float = 0.95,
        null: float = 0,
        alternative: Alternative = "two-sided",
        method: TestMethod | None = None,
        checks: bool | None = None,
    ) -> dict[str, Any]:
        """The figures of ``summary`` as plain data.

        Parameters
        ----------
        level, null, alternative, method, checks
            As for ``summary``.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        test = self.test(null, alternative=alternative, method=method)
        interval = self.interval(level=level, alternative=alternative)
        figures = ("method", "n", "n_dropped", "estimate", "covariance")
        of_test = ("null", "alternative", "statistic", "distribution", "df", "p_value")
        found = {
            **dict(zip("xy", self._pair.names, strict=True)),
            **({"given": [*self._pair.given]} if self._pair.given else {}),
            **{name: getattr(self, name) for name in figures},
            "level": interval.level,
            "conf_low": interval.low,
            "conf_high": interval.high,
            "interval_method": interval.method,
            **{name: getattr(test, name) for name in of_test},
            "test_method": test.method,
        }
        if (doubts := self._doubts(checks)) is not None:
            jackknife = self.interval(level=level, alternative=alternative, method="jackknife")
            found |= {
                "jackknife_low": jackknife.low,
                "jackknife_high": jackknife.high,
                "checks": checks_as_data(doubts),
            }
        return found

    def apa(self, *, level: float = 0.95) -> str:
        """As a paper reports it.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        str
            A phrase in the style of the American Psychological Association.

        Examples
        --------
        >>> import slopewise as sw
        >>> sw.correlation_summary(r=0.5, n=28).apa()
        'r = .50, 95% CI [.16, .74], t(26) = 2.94, p = .007'
        """
        symbol = {"pearson": "r", "spearman": "rₛ", "kendall": "τ"}[self.method]
        interval, test = self.interval(level=level), self.test()
        size = apa_estimate(symbol, self.estimate, interval.low, interval.high, level)
        evidence = f"n = {self.n:,}, {apa_p(test.p_value)}" if test.df is None else test.apa()
        return f"{size}, {evidence}"

    def _tables(self) -> dict[str, pl.DataFrame | None]:
        return {
            "Figures": as_row(self.to_dict(checks=False)),
            **rows_sheet(self._pair.dataset, self.n),
        }

    @property
    def _is_checkable(self) -> bool:
        return self.method == "pearson" and self._pair.dataset is not None and not self._pair.given

    def _require_plain(self, result: str) -> None:
        if self._pair.given:
            raise SlopewiseError(
                f"{result} is not for a partial correlation. Fit y on x and the given columns: "
                "the test of x is the same, and its added-variable plot shows this correlation."
            )

    def _doubts(self, wanted: bool | None) -> Doubts | None:
        if wanted is None:
            wanted = self._pair.dataset is not None and self._pair.dataset.table.is_small
        return doubts_of(self._pair) if wanted and self._is_checkable else None

    @property
    def _paths(self) -> tuple[Path, ...]:
        return self._pair.paths


@overload
def correlate(
    data: IntoSource | None = ...,
    *,
    x: IntoColumn | None = ...,
    y: IntoColumn | None = ...,
    method: Method = ...,
    given: IntoColumns | None = ...,
    by: None = ...,
) -> Correlation: ...
@overload
def correlate(
    data: IntoSource | None = ...,
    *,
    x: IntoColumn,
    y: IntoColumn,
    method: Method = ...,
    by: IntoColumns,
    level: float = ...,
    alternative: Alternative = ...,
    adjust: Adjustment = ...,
) -> ResultTable: ...
@recorded
def correlate(
    data: IntoSource | None = None,
    *,
    x: IntoColumn | None = None,
    y: IntoColumn | None = None,
    method: Method = "pearson",
    given: IntoColumns | None = None,
    by: IntoColumns | None = None,
    level: float = 0.95,
    alternative: Alternative = "two-sided",
    adjust: Adjustment = "holm",
) -> Correlation | ResultTable:
    """The correlation of x and y, for independent pairs in which both are random.

    Parameters
    ----------
    data
        A path, a pattern, a data frame, a dict of columns, or what ``read`` returns.
    x, y
        With ``data``, names of columns; without it, the values. Rows with a missing value are
        dropped and counted.
    method
        ``"pearson"`` is r = SCP_XY/√(SS_X·SS_Y), and its inference assumes a bivariate normal
        population. ``"spearman"`` is r of the average ranks. ``"kendall"`` is tau-b, the concordant
        less the discordant pairs as a share of those that are not tied.
    given
        Columns to hold fixed, which may be categories. The result is then the partial correlation,
        Pearson's or Spearman's, on n − 2 − k degrees of freedom for k such columns.
    by
        Columns that name groups, for a table of each group's correlation.
    level, alternative, adjust
        For that table: the level of its intervals, the side of its tests, and how ``p_adjusted``
        allows for their number.

    Returns
    -------
    Correlation | ResultTable
        The correlation. With ``by``, a table with a row for each group.

    References
    ----------
    Fisher (1921). On the "probable error" of a coefficient of correlation deduced from a small
    sample. *Metron* 1.

    Kendall (1945). The treatment of ties in ranking problems. *Biometrika* 33.

    Bonett and Wright (2000). Sample size requirements for estimating Pearson, Kendall and Spearman
    correlations. *Psychometrika* 65.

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
        if given is not None:
            return Correlation(partial_pair(data, x, y, given, method))
        return Correlation(measure(pair_dataset(data, x, y, method), method))
    if given is not None:
        raise OptionError(
            "Give ",
            Option("given"),
            " or ",
            Option("by"),
            ", not both. For each group's partial slope, which has the same test, "
            "fit the model by group.",
        )
    MatrixOptions(method, adjust, level, alternative).check()
    dataset = pair_dataset(data, x, y, method, by=by)
    table = correlation_table(dataset, method, level, alternative, adjust)
    title = f"{NAMES[method]} of {' and '.join(dataset.table.numbers)}"
    describe = partial(
        groups_document,
        title=title,
        level=level,
        adjust=adjust,
        dropped=int(table["n_dropped"].sum()),
    )
    return described(table, describe, dataset.paths)


@recorded
def correlation_summary(*, r: float, n: int) -> Correlation:
    """Pearson's correlation from the r and n that an exercise or a paper gives.

    Parameters
    ----------
    r
        Pearson's correlation.
    n
        The number of pairs.

    Returns
    -------
    Correlation
        A correlation that gives all that needs no rows.

    Examples
    --------
    >>> import slopewise as sw
    >>> round(sw.correlation_summary(r=0.6, n=18).test().statistic, 12)
    3.0
    """
    return Correlation(Pair(Pearson.from_figures(r, n)))


def compare_correlations(
    a: Correlation, b: Correlation, *, alternative: Alternative = "two-sided"
) -> Test:
    """Test that two populations have the same correlation, from independent samples.

    For Pearson's r, z = (atanh r_a − atanh r_b)/√(1/(n_a − 3) + 1/(n_b − 3)). It does not apply to
    correlations of the same rows.

    Parameters
    ----------
    a, b
        Two results of ``correlate`` or ``correlation_summary``, by the same method.
    alternative
        ``"greater"`` is the alternative that a's is the larger.

    Returns
    -------
    Test
        The z test.

    References
    ----------
    Fisher (1921). On the "probable error" of a coefficient of correlation deduced from a small
    sample. *Metron* 1.

    Examples
    --------
    >>> import slopewise as sw
    >>> a, b = sw.correlation_summary(r=0.7, n=103), sw.correlation_summary(r=0.5, n=103)
    >>> round(sw.compare_correlations(a, b).p_value, 4)
    0.0245
    """
    for given in (a, b):
        if not isinstance(given, Correlation):
            raise SlopewiseError(
                f"Give two results of correlate or correlation_summary, not a "
                f"{type(given).__name__}."
            )
    return difference_test(a._pair.association, b._pair.association, alternative)
