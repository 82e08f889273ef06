"""The records that every estimate, interval and test comes back as."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from slopewise.errors import require_finite, require_probability
from slopewise.inference import distributions, sentences
from slopewise.inference.distributions import Values
from slopewise.typing import Alternative


class Record:
    """A few figures that belong together. Subclasses are dataclasses."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain data.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        names = (item.name for item in fields(self) if not item.name.startswith("_"))
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class Interval(Record):
    """A confidence interval. A one-sided bound has an infinite end. It unpacks as (low, high).

    Attributes
    ----------
    low, high
        The limits.
    level
        The confidence level that they have.
    method
        How they were found.

    Examples
    --------
    >>> import slopewise as sw
    >>> interval = sw.Estimate(3.5702, 0.3470, 23).interval(level=0.9)
    >>> 3 in interval, round(interval.high, 3)
    (True, 4.165)
    """

    low: float
    high: float
    level: float
    method: str = "t"

    def __iter__(self) -> Iterator[float]:
        return iter((self.low, self.high))

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def _repr_html_(self) -> str:
        limits = sentences.limits_in_words(self.low, self.high, self.level)
        return sentences.as_paragraph(f"{limits} ({self.method}).")


@dataclass(frozen=True, slots=True, kw_only=True)
class Test(Record):
    """A test of a hypothesis.

    Attributes
    ----------
    statistic, p_value
        The value of the test's statistic, and the chance of one as extreme.
    distribution
        ``"t"``, ``"F"``, ``"chi-squared"``, ``"normal"``, or the name of a statistic that has its
        own.
    df, df_numerator
        The degrees of freedom, where it has them. F is on ``df_numerator`` and ``df``.
    null, alternative
        The value that was tested, where there is one, and the side.
    method
        The name of the test.
    sse_reduced, sse_full
        In a test of two models, their error sums of squares.

    Examples
    --------
    >>> import slopewise as sw
    >>> test = sw.Estimate(3.5702, 0.3470, 23).test(null=3)
    >>> round(test.statistic, 2), round(test.critical_value(), 2), test.rejects()
    (1.64, 2.07, False)
    """

    __test__: ClassVar[bool] = False  # not a class for pytest to collect

    statistic: float
    distribution: str
    df: float | None = None
    df_numerator: float | None = None
    p_value: float
    null: float | None = None
    alternative: Alternative
    method: str
    sse_reduced: float | None = None
    sse_full: float | None = None
    # From α to the critical value, for a statistic with a distribution of its own.
    _critical: Callable[[float], float] | None = field(default=None, repr=False, compare=False)

    def __repr__(self) -> str:
        figures = self.to_dict().items()
        return f"Test({', '.join(f'{name}={v!r}' for name, v in figures if v is not None)})"

    def _repr_html_(self) -> str:
        decision = sentences.decision_in_words(self, self.null, self.alternative)
        return sentences.as_paragraph(f"{self.method}: {decision}")

    def apa(self) -> str:
        """As a paper reports it.

        Returns
        -------
        str
            A phrase in the style of the American Psychological Association.

        Examples
        --------
        >>> import slopewise as sw
        >>> sw.Estimate(3.5702, 0.3470, 23).test(null=3).apa()
        't(23) = 1.64, p = .114'
        """
        return sentences.apa_test(self)

    def critical_value(self, *, alpha: float = 0.05) -> float:
        """Where rejection begins. For a two-sided t or z test, compare it with |statistic|.

        Parameters
        ----------
        alpha
            The significance level.

        Returns
        -------
        float
            A value on the scale of ``statistic``.
        """
        require_probability("alpha", alpha)
        if self._critical is not None:
            return self._critical(alpha)
        df = math.inf if self.df is None else float(self.df)
        if self.df_numerator is not None:
            return distributions.f_critical(alpha, self.df_numerator, df)
        if self.distribution == "chi-squared":
            return distributions.chi_squared_critical(alpha, df)
        multiplier = distributions.t_multiplier(alpha, df, self.alternative)
        return -multiplier if self.alternative == "less" else multiplier

    def rejects(self, *, alpha: float = 0.05) -> bool:
        """Whether the null hypothesis is rejected at significance level α.

        Parameters
        ----------
        alpha
            The significance level.

        Returns
        -------
        bool
            True if the p-value is at most ``alpha``.
        """
        require_probability("alpha", alpha)
        return self.p_value <= alpha


@dataclass(frozen=True, slots=True)
class Estimate(Record):
    """An estimate whose error, divided by its standard error, follows t(df).

    Make one yourself where an exercise gives only an estimate and its standard error.

    Attributes
    ----------
    estimate, std_error
        The value, and its standard error.
    df
        The degrees of freedom of t.

    Examples
    --------
    >>> import slopewise as sw
    >>> slope = sw.Estimate(3.5702, 0.3470, 23)
    >>> [round(end, 2) for end in slope.interval()]
    [2.85, 4.29]
    >>> slope.test(null=3, alternative="greater").rejects()
    False
    """

    estimate: float
    std_error: float
    df: float

    def _repr_html_(self) -> str:
        interval = self.interval()
        limits = sentences.limits_in_words(interval.low, interval.high, interval.level)
        verdict = "could be 0" if 0 in interval else "differs from 0"
        verdict = f", so the true value {verdict}" if self.std_error > 0 else ""
        return sentences.as_paragraph(
            f"Estimate {self.estimate:.6g}, with standard error {self.std_error:.4g} and "
            f"{limits}{verdict}."
        )

    def interval(self, *, level: float = 0.95, alternative: Alternative = "two-sided") -> Interval:
        """The interval estimate ± t·std_error.

        Parameters
        ----------
        level
            The confidence level.
        alternative
            ``"greater"`` gives a lower bound alone, and ``"less"`` an upper.

        Returns
        -------
        Interval
            The limits, which unpack as a pair.
        """
        multiplier = distributions.t_multiplier(distributions.alpha_of(level), self.df, alternative)
        return Interval(*limits(self.estimate, multiplier * self.std_error, alternative), level)

    def test(self, null: float = 0, *, alternative: Alternative = "two-sided") -> Test:
        """The t test of the hypothesis that the true value is ``null``.

        Parameters
        ----------
        null
            The value under the null hypothesis.
        alternative
            ``"greater"`` is the alternative that the true value is above ``null``.

        Returns
        -------
        Test
            The test, with its p-value.
        """
        require_finite("null", null)
        statistic = ratio(self.estimate - float(null), self.std_error)
        return Test(
            statistic=statistic,
            distribution="t",
            df=self.df,
            p_value=distributions.t_p_value(statistic, self.df, alternative),
            null=null,
            alternative=alternative,
            method="t test",
        )


def f_test(
    statistic: float,
    df_numerator: int,
    df: float,
    method: str,
    *,
    sse_reduced: float | None = None,
    sse_full: float | None = None,
) -> Test:
    return Test(
        statistic=statistic,
        distribution="F",
        df=df,
        df_numerator=df_numerator,
        p_value=distributions.f_p_value(statistic, df_numerator, df),
        alternative="greater",
        method=method,
        sse_reduced=sse_reduced,
        sse_full=sse_full,
    )


def general_linear_test(extra: float, df_extra: int, sse: float, df: int, method: str) -> Test:
    """F = [(SSE_R − SSE_F)/(df_R − df_F)] / [SSE_F/df_F], from the difference ``extra``."""
    statistic = ratio(extra / df_extra, sse / df)
    return f_test(statistic, df_extra, df, method, sse_reduced=sse + extra, sse_full=sse)


def chi_squared_test(statistic: float, df: int, method: str) -> Test:
    return Test(
        statistic=statistic,
        distribution="chi-squared",
        df=df,
        p_value=distributions.chi_squared_p_value(statistic, df),
        alternative="greater",
        method=method,
    )


def limits(estimate: Values, margin: Values, alternative: Alternative) -> tuple[Values, Values]:
    """estimate ± margin, with the end that a one-sided alternative leaves open at infinity."""
    low = estimate - (math.inf if alternative == "less" else margin)
    high = estimate + (math.inf if alternative == "greater" else margin)
    return low, high


def ratio(numerator: Values, denominator: Values) -> Values:
    """Divide as IEEE 754 does: a perfect fit's t is infinite, and 0/0 is undefined."""
    if isinstance(denominator, np.ndarray):
        with np.errstate(all="ignore"):
            return numerator / denominator
    return numerator / denominator if denominator else numerator * math.inf
