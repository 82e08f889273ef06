"""A fit's inference on its coefficients, its terms and σ."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from slopewise.inference.records import Estimate, Interval, Test
from slopewise.inference.result_table import result_table
from slopewise.regression.display import term_tables
from slopewise.regression.display.comparisons import formula_of, hypothesis_in_words, without_terms
from slopewise.regression.estimates import anova, coefficients, hypotheses
from slopewise.regression.estimates.anova import ExpectedMeanSquares
from slopewise.regression.estimates.bootstrap import bootstrap
from slopewise.regression.estimates.terms import marginal
from slopewise.regression.estimates.terms.combinations import (
    Combination,
    Ratio,
    contrast_table,
    linear_combination,
    ratio_of,
)
from slopewise.regression.estimates.terms.marginal import Combinations
from slopewise.regression.estimates.terms.term_tests import term_table, term_test
from slopewise.regression.methods.figures import COMPARED, FitFigures
from slopewise.regression.model import influence
from slopewise.regression.results import Comparison, comparison_of
from slopewise.show.call import recorded
from slopewise.show.numbers import percent
from slopewise.show.result import ResultTable, described, titled
from slopewise.spec.formulas.lookup import term_named
from slopewise.spec.formulas.spelling import factor_text
from slopewise.typing import (
    Alternative,
    CoefficientFamily,
    Numbers,
    PairAdjustment,
)


class FitCoefficients(FitFigures):
    __slots__ = ()

    @recorded
    def coefficients(
        self,
        *,
        level: float = 0.95,
        simultaneous: CoefficientFamily | None = None,
        standardized: bool = False,
    ) -> ResultTable:
        """Each coefficient, with its t test against 0 and its interval.

        Parameters
        ----------
        level
            The confidence level.
        simultaneous
            ``"bonferroni"`` makes the intervals hold together at ``level``.
        standardized
            Give each in standard deviations of the response, for one of its own column.

        Returns
        -------
        ResultTable
            ``term estimate std_error statistic p_value conf_low conf_high``.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.coefficients()["std_error"].round(3).to_list()
        [6.758, 0.416]
        """
        table = coefficients.coefficient_table(self._model, level, simultaneous)
        table = coefficients.standardized(self._model, table) if standardized else table
        title = f"Coefficients, with {percent(level)} confidence limits"
        title += " that hold together" * bool(simultaneous)
        return described(table, partial(titled, title))

    @recorded
    def statistics(self) -> ResultTable:
        """The figures by which models are compared, in one row. Only ``press`` needs the rows.

        Returns
        -------
        ResultTable
            ``n df_error sigma r_squared adj_r_squared aic bic press``.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> round(fit.statistics()["press"].item())
        12320
        """
        press = math.nan if self._fitted is None else influence.press(self._fitted)
        figures = {name: getattr(self, name) for name in COMPARED}
        columns = {name: np.array([value]) for name, value in (figures | {"press": press}).items()}
        return described(result_table(columns))

    @recorded
    def bootstrap(self, runs: int = 9999, seed: int = 0, *, level: float = 0.95) -> ResultTable:
        """BCa limits for the coefficients, from resampled rows, or clusters if the fit has them.

        They assume neither normal errors nor constant variance, and need some 30 or more rows.

        Parameters
        ----------
        runs
            The number of resamples.
        seed
            The same seed gives the same result.
        level
            The confidence level.

        Returns
        -------
        ResultTable
            ``term estimate std_error conf_low conf_high``.

        References
        ----------
        Efron (1987). Better bootstrap confidence intervals. *Journal of the American Statistical
        Association* 82.

        Examples
        --------
        >>> import slopewise as sw
        >>> table = sw.fit(sw.example("cars"), y="dist", x="speed").bootstrap()
        >>> [round(end, 1) for end in table.select("conf_low", "conf_high").row(1)]
        [3.2, 4.8]
        """
        found = bootstrap(self._rows("the bootstrap"), runs, seed, level)
        options = {"found": found, "runs": runs, "seed": seed, "level": level}
        return self._table(found.table, term_tables.bootstrap_document, **options)

    def sigma_interval(self, *, level: float = 0.95) -> Interval:
        """An interval for σ, from SSE/σ² ~ χ²(n − p). It leans heavily on normal errors.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        Interval
            The limits for σ, and not for its square.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> [round(end, 1) for end in fit.sigma_interval()]
        [12.8, 19.2]
        """
        return coefficients.sigma_interval(self._model, level)

    @recorded
    def anova(self, *, uncorrected: bool = False) -> ResultTable:
        """The analysis of variance: SSTO = SSR + SSE.

        Parameters
        ----------
        uncorrected
            Add the correction for the mean, nȲ², and the uncorrected total, ΣY².

        Returns
        -------
        ResultTable
            ``source df ss ms statistic p_value``, for the regression, the error and the total.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.anova()["ss"].round().to_list()
        [21185.0, 11354.0, 32539.0]
        """
        return described(
            anova.anova_table(self._model, uncorrected=uncorrected), term_tables.anova_document
        )

    def expected_mean_squares(
        self, *, slope: float | Mapping[str, float] | None = None, sigma: float | None = None
    ) -> ExpectedMeanSquares:
        """E(MSR) = σ² + β₁²·SS_X and E(MSE) = σ², for a true slope and σ.

        Parameters
        ----------
        slope
            The true slope, or with several terms a dict of them. By default it is the estimate.
        sigma
            The true σ. By default it is s.

        Returns
        -------
        ExpectedMeanSquares
            The pair ``msr``, ``mse``.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> round(fit.expected_mean_squares(slope=4, sigma=15).msr)
        22145
        """
        return anova.expected_mean_squares(self._model, slope, sigma)

    def f_test(self) -> Test:
        """The test that no term matters: F = MSR/MSE, or Wald's F with robust errors.

        Returns
        -------
        Test
            The test. With ``absorb`` and classical errors, it is of the absorbed levels too.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.f_test().apa()
        'F(1, 48) = 89.57, p < .001'
        """
        return anova.overall_f_test(self._model)

    @recorded
    def test(
        self,
        hypothesis: str | Sequence[str] | Mapping[str, float] | Iterable[Numbers],
        values: Numbers | None = None,
    ) -> Comparison:
        """The general linear test of several coefficients together.

        Parameters
        ----------
        hypothesis
            The name of a term or a list of them, to test that they have no effect; a dict of
            coefficients and their values; or the matrix C of Cβ = d.
        values
            The d of Cβ = d. By default it is zeros.

        Returns
        -------
        Comparison
            The F test, or with robust errors Wald's.

        References
        ----------
        Kutner, Nachtsheim, Neter and Li (2005). *Applied Linear Statistical Models*, 5th edition,
        chapter 7.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("trees"), y="Girth", x="Volume")
        >>> round(fit.test({"Intercept": 8, "Volume": 0.2}).statistic, 2)
        15.98
        """
        model = self._model
        if values is None and (names := _names_in(hypothesis)):
            terms = list(dict.fromkeys(term_named(model.spec, name) for name in names))
            return comparison_of(term_test(model, *terms), *without_terms(model.spec, terms))
        test = hypotheses.test_coefficients(model, hypothesis, values)
        return comparison_of(test, hypothesis_in_words(hypothesis), formula_of(model.spec))

    @recorded
    def term_tests(self, *, sequential: bool = False) -> ResultTable:
        """The F test of each term, by its extra sum of squares. With robust errors it is Wald's F.

        Parameters
        ----------
        sequential
            Test each term after those before it: type I, as in R's ``anova``. By default it is
            after all others but those that contain it: type II.

        Returns
        -------
        ResultTable
            ``term df ss statistic p_value partial_r_squared vif``. The last two are the coefficient
            of partial determination, and the generalised variance inflation factor.

        References
        ----------
        Fox and Monette (1992). Generalized collinearity diagnostics. *Journal of the American
        Statistical Association* 87.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("penguins"), "mass ~ flipper * species")
        >>> fit.term_tests().select("term", "df").rows()
        [('flipper', 1), ('species', 2), ('flipper:species', 2)]
        """
        table = term_table(self._model, sequential=sequential)
        return self._table(table, term_tables.term_tests_document, sequential=sequential)

    def estimate(self, combination: Combination) -> Estimate:
        """A linear combination of the coefficients.

        Parameters
        ----------
        combination
            The multiple of each, such as ``{"a": 1, "b": -1}``.

        Returns
        -------
        Estimate
            The combination, which has its own ``interval`` and ``test``.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> round(fit.estimate({"Intercept": 1, "speed": 20}).estimate, 2)
        61.07
        """
        return linear_combination(self._model, combination)

    def ratio(self, numerator: Combination, denominator: Combination) -> Ratio:
        """The ratio of two coefficients, or of two combinations, with Fieller's interval.

        Parameters
        ----------
        numerator, denominator
            Each is a coefficient's name, or a dict of multiples.

        Returns
        -------
        Ratio
            The ratio, which has its own ``interval``.

        References
        ----------
        Fieller (1954). Some problems in interval estimation. *Journal of the Royal Statistical
        Society B* 16.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> [round(end, 2) for end in fit.ratio({"Intercept": -1}, "speed").interval()]
        [1.27, 6.64]
        """
        return ratio_of(self._model, numerator, denominator)

    @recorded
    def contrast(
        self,
        combination: Combination,
        *,
        over: Combination | None = None,
        null: float = 0,
        alternative: Alternative = "two-sided",
        level: float = 0.95,
    ) -> ResultTable:
        """A table of one row, with the interval and the test of an ``estimate`` or a ``ratio``.

        Parameters
        ----------
        combination
            A coefficient's name, or a dict of multiples.
        over
            Another, to divide it by. The limits are then Fieller's.
        null
            The value under the null hypothesis.
        alternative
            ``"greater"`` gives an upper-tailed test and a lower bound, and ``"less"`` the reverse.
        level
            The confidence level.

        Returns
        -------
        ResultTable
            ``estimate std_error df statistic p_value conf_low conf_high method``.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> round(fit.contrast("Intercept", alternative="less")["p_value"].item(), 4)
        0.0062
        """
        table = contrast_table(self._model, combination, over, null, alternative, level)
        options = {"null": null, "alternative": alternative, "level": level}
        return self._table(
            table, term_tables.contrast_document, parts=(combination, over), **options
        )

    @recorded
    def means(self, category: str | Sequence[str], *, level: float = 0.95) -> ResultTable:
        """The fitted mean of each level, or of each combination of several categories' levels.

        Numbers are at their unweighted means, and the levels of other categories count equally.

        Parameters
        ----------
        category
            One category of the model, or several.
        level
            The confidence level.

        Returns
        -------
        ResultTable
            The levels, and then ``estimate std_error conf_low conf_high``.

        References
        ----------
        Searle, Speed and Milliken (1980). Population marginal means in the linear model. *The
        American Statistician* 34.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("penguins"), "mass ~ flipper + species")
        >>> fit.means("species")["estimate"].round().to_list()
        [4147.0, 3940.0, 4414.0]
        """
        levels = Combinations.of(self._model.spec, category)
        table = marginal.means_table(self._model, levels, level)
        return self._table(table, term_tables.means_document, by=levels.names, level=level)

    @recorded
    def differences(
        self,
        category: str | Sequence[str],
        *,
        by: str | Sequence[str] = (),
        adjust: PairAdjustment = "tukey",
        level: float = 0.95,
    ) -> ResultTable:
        """The difference of every two of ``means``, as first − second. The limits hold together.

        Parameters
        ----------
        category
            One category of the model, or several.
        by
            Categories within each level of which they are compared.
        adjust
            How ``p_adjusted`` allows for the number of pairs. The limits do so by Tukey's method,
            or else by Bonferroni's.
        level
            The confidence level.

        Returns
        -------
        ResultTable
            Any levels of ``by``, and then ``first second estimate std_error statistic p_value
            p_adjusted conf_low conf_high``.

        References
        ----------
        Kramer (1956). Extension of multiple range tests to group means with unequal numbers of
        replications. *Biometrics* 12.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("penguins"), "mass ~ flipper + species")
        >>> fit.differences("species")["estimate"].round().to_list()
        [207.0, -267.0, -473.0]
        """
        levels, within = (Combinations.of(self._model.spec, names) for names in (category, by))
        table = marginal.differences_table(self._model, levels, within, level, adjust)
        options = {"of": levels.names, "by": within.names, "level": level, "adjust": adjust}
        return self._table(table, term_tables.differences_document, **options)

    @recorded
    def slopes(
        self, variable: str, *, by: str | Sequence[str] = (), level: float = 0.95
    ) -> ResultTable:
        """The slope of ``means`` along a variable, in each level of ``by``, at its mean.

        Parameters
        ----------
        variable
            A column of numbers, or a term such as ``"log(x)"``.
        by
            One or more categories of the model.
        level
            The confidence level.

        Returns
        -------
        ResultTable
            The levels, and then ``estimate std_error statistic p_value conf_low conf_high``.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("penguins"), "mass ~ flipper * species")
        >>> fit.slopes("flipper", by="species")["estimate"].round(1).to_list()
        [32.8, 34.6, 54.6]
        """
        spec = self._model.spec
        along, levels = marginal.slope_along(spec, variable), Combinations.of(spec, by)
        table = marginal.slopes_table(self._model, along, levels, level)
        options = {"along": factor_text(along, quoted=False), "by": levels.names, "level": level}
        return self._table(table, term_tables.slopes_document, **options)


def _names_in(hypothesis: object) -> list[str]:
    given: list[Any] = list(hypothesis) if isinstance(hypothesis, list | tuple) else [hypothesis]
    return given if all(isinstance(name, str) for name in given) else []
