"""A fit's inference on its coefficients, its terms and σ."""

import math
from collections.abc import Mapping, Sequence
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
        """A row for each term, with its t test against 0 and its interval.

        With ``simultaneous="bonferroni"`` the intervals hold together at ``level``. With
        ``standardized``, each is in standard deviations of the response per one of its column.
        """
        table = coefficients.coefficient_table(self._model, level, simultaneous)
        table = coefficients.standardized(self._model, table) if standardized else table
        title = f"Coefficients, with {percent(level)} confidence limits"
        title += " that hold together" * bool(simultaneous)
        return described(table, partial(titled, title))

    @recorded
    def statistics(self) -> ResultTable:
        """The figures by which models are compared, in one row. Only ``press`` needs the rows."""
        press = math.nan if self._fitted is None else influence.press(self._fitted)
        figures = {name: getattr(self, name) for name in COMPARED}
        columns = {name: np.array([value]) for name, value in (figures | {"press": press}).items()}
        return described(result_table(columns))

    @recorded
    def bootstrap(self, runs: int = 9999, seed: int = 0, *, level: float = 0.95) -> ResultTable:
        """BCa limits for the coefficients, from resampled rows, or clusters if the fit has them.

        They assume neither normal errors nor constant variance, and need some 30 or more rows.

        >>> import slopewise as sw
        >>> table = sw.fit(sw.example("cars"), y="dist", x="speed").bootstrap()
        >>> [round(end, 1) for end in table.select("conf_low", "conf_high").row(1)]
        [3.2, 4.8]
        """
        found = bootstrap(self._rows("the bootstrap"), runs, seed, level)
        options = {"found": found, "runs": runs, "seed": seed, "level": level}
        return self._table(found.table, term_tables.bootstrap_document, **options)

    def sigma_interval(self, *, level: float = 0.95) -> Interval:
        """An interval for σ, from SSE/σ² ~ χ²(n − p). It leans heavily on normal errors."""
        return coefficients.sigma_interval(self._model, level)

    @recorded
    def anova(self, *, uncorrected: bool = False) -> ResultTable:
        """The ANOVA table. ``uncorrected`` adds the correction for the mean, nȲ², and ΣY²."""
        return described(
            anova.anova_table(self._model, uncorrected=uncorrected), term_tables.anova_document
        )

    def expected_mean_squares(
        self, *, slope: float | Mapping[str, float] | None = None, sigma: float | None = None
    ) -> ExpectedMeanSquares:
        """E(MSR) = σ² + β₁²·SS_X and E(MSE) = σ², for a true slope and σ.

        The estimates stand in for any not given. With several terms, ``slope`` is a dict.
        """
        return anova.expected_mean_squares(self._model, slope, sigma)

    def f_test(self) -> Test:
        """The test that no term matters: F = MSR/MSE, or Wald's F with robust errors."""
        return anova.overall_f_test(self._model)

    @recorded
    def test(self, hypothesis: str | Mapping[str, float] | Any, values: Any = None) -> Comparison:
        """The general linear test of several coefficients together.

        Give a term's name, for its row of ``term_tests()``; or a dict of coefficients and their
        values under the null hypothesis; or a matrix C and the ``values`` d (or zeros) of Cβ = d.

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
        """The F test of each term, after all others but those that contain it: type II.

        If ``sequential``, each is tested after those before it: type I, as in R's ``anova``. With
        robust errors the statistic is Wald's F. ``partial_r_squared`` is ss/(ss + SSE), and ``vif``
        is Fox and Monette's generalised variance inflation factor.

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("penguins"), "mass ~ flipper * species")
        >>> fit.term_tests().select("term", "df").rows()
        [('flipper', 1), ('species', 2), ('flipper:species', 2)]
        """
        table = term_table(self._model, sequential=sequential)
        return self._table(table, term_tables.term_tests_document, sequential=sequential)

    def estimate(self, combination: Combination) -> Estimate:
        """A linear combination of the coefficients, such as ``{"a": 1, "b": -1}``."""
        return linear_combination(self._model, combination)

    def ratio(self, numerator: Combination, denominator: Combination) -> Ratio:
        """The ratio of two coefficients, or of two combinations, with Fieller's interval.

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
        """A table of one row, with the interval and the test of an ``estimate`` or a ``ratio``."""
        table = contrast_table(self._model, combination, over, null, alternative, level)
        options = {"null": null, "alternative": alternative, "level": level}
        return self._table(
            table, term_tables.contrast_document, parts=(combination, over), **options
        )

    @recorded
    def means(self, category: str | Sequence[str], *, level: float = 0.95) -> ResultTable:
        """The fitted mean of each level, or of each combination of several categories' levels.

        Numbers are at their unweighted means, and the levels of other categories count equally.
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
        """The difference of every two of ``means``, as first − second. The limits hold together."""
        levels, within = (Combinations.of(self._model.spec, names) for names in (category, by))
        table = marginal.differences_table(self._model, levels, within, level, adjust)
        options = {"of": levels.names, "by": within.names, "level": level, "adjust": adjust}
        return self._table(table, term_tables.differences_document, **options)

    @recorded
    def slopes(
        self, variable: str, *, by: str | Sequence[str] = (), level: float = 0.95
    ) -> ResultTable:
        """The slope of ``means`` along a variable, in each level of ``by``, at its mean.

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
