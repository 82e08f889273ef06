"""A fit's rows, and what they say about its assumptions."""

from collections.abc import Callable, Iterator, Sequence

import polars as pl

from slopewise.inference.records import Test
from slopewise.numerics.arrays import Floats
from slopewise.regression.checks import independence, linearity, normality, outliers, spread
from slopewise.regression.checks.assess import assess
from slopewise.regression.checks.box_cox import box_cox
from slopewise.regression.checks.replicates import lack_of_fit
from slopewise.regression.display.comparisons import formula_of
from slopewise.regression.display.findings import findings_of
from slopewise.regression.display.remedies import remedy_table, table_elements
from slopewise.regression.methods.figures import FitFigures
from slopewise.regression.model import influence
from slopewise.regression.model.residuals import Residuals
from slopewise.regression.remedies.trials import Remedy, find_remedies
from slopewise.regression.results import BoxCox, Comparison, Diagnosis, comparison_of, diagnosis_of
from slopewise.show.call import recorded
from slopewise.show.result import ResultTable, described
from slopewise.sources.arguments import names_of
from slopewise.typing import (
    Alternative,
    IntoColumn,
)


class FitChecks(FitFigures):
    __slots__ = ()

    def fitted(self) -> Floats:
        """Ŷ for each row used.

        Returns
        -------
        Floats
            An array in the order of the rows.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.fitted()[:3].round(2)
        array([-1.85, -1.85,  9.95])
        """
        return self._for_each_row("fitted values", lambda rows: rows.fitted)

    def residuals(self) -> Floats:
        """Y − Ŷ for each row used, not multiplied by any weight.

        Returns
        -------
        Floats
            An array in the order of the rows.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.residuals()[:3].round(2)
        array([ 3.85, 11.85, -5.95])
        """
        return self._for_each_row("residuals", lambda rows: rows.raw)

    @recorded
    def diagnostics(self, keep: str | Sequence[str] = ()) -> ResultTable:
        """Each row's residuals, leverage and influence. Null where undefined, as at leverage 1.

        Parameters
        ----------
        keep
            Further columns of the data to show beside each row.

        Returns
        -------
        ResultTable
            ``row fitted residual semistudentized studentized_internal studentized_deleted leverage
            cooks_distance dffits``, and a ``dfbetas_`` for each coefficient. Then come a file's
            ``line``, the model's variables, and any columns kept.

        References
        ----------
        Belsley, Kuh and Welsch (1980). *Regression Diagnostics*.

        Cook (1977). Detection of influential observation in linear regression. *Technometrics* 19.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.diagnostics()["cooks_distance"].arg_max()
        48
        """
        parts = list(self.iter_diagnostics(keep))
        return described(pl.concat(parts, how="vertical_relaxed", rechunk=False))

    def iter_diagnostics(self, keep: str | Sequence[str] = ()) -> Iterator[ResultTable]:
        """The table of ``diagnostics()`` in consecutive parts, for data larger than memory.

        Parameters
        ----------
        keep
            Further columns of the data to show beside each row.

        Returns
        -------
        Iterator[ResultTable]
            Tables, of which only one need be held at a time. ``export`` takes them as they are.
        """
        parts = influence.diagnostics_batches(self._rows("diagnostics"), names_of("keep", keep))
        return (described(part, None, self._inputs) for part in parts)

    @recorded
    def unusual(self, limit: int = 20, keep: str | Sequence[str] = ()) -> ResultTable:
        """The rows of ``diagnostics()`` that stand out, the most influential first, and why.

        Parameters
        ----------
        limit
            The most rows to give.
        keep
            Further columns of the data to show beside each row.

        Returns
        -------
        ResultTable
            The columns of ``diagnostics()``, and ``reason``.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.unusual().select("row", "reason").row(0)
        (48, 'large residual')
        """
        table = influence.unusual_table(self._rows("unusual rows"), limit, names_of("keep", keep))
        return described(table)

    @recorded
    def check(self, order_by: IntoColumn | None = None) -> ResultTable:
        """Six checks of the assumptions, each with a verdict and a finding in plain words.

        Parameters
        ----------
        order_by
            A column's name, or values, in whose order neighbours are judged. By default it is that
            of the rows.

        Returns
        -------
        ResultTable
            ``check method statistic p_value concern finding verdict rows``. A seventh row notes any
            collinearity.

        References
        ----------
        Rousseeuw and Van Driessen (2006). Computing LTS regression for large data sets. *Data
        Mining and Knowledge Discovery* 12.

        Examples
        --------
        >>> import slopewise as sw
        >>> checks = sw.fit(sw.example("anscombe"), y="y2", x="x2").check()
        >>> checks.filter("concern")["check"].to_list()
        ['linearity']
        """
        table = findings_of(self._rows("the checks").held(), order_by).table()
        return described(table)

    @recorded
    def remedies(self) -> ResultTable:
        """What helps with the concerns of ``check()``, best first, each fitted and checked.

        The candidates are each variable's logarithm, root and reciprocal, a square or a cube, the
        weights 1/x and 1/x², and leaving out the stray rows. Robust errors come after these.

        Returns
        -------
        ResultTable
            ``remedy formula weights std_errors without concerns_left cluster``. It is empty if
            there is no concern.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("anscombe"), y="y2", x="x2")
        >>> fit.remedies().select("formula", "concerns_left").row(0)
        ('y2 ~ x2 + I(x2**2)', [])
        """
        return described(remedy_table(self._remedies()), table_elements)

    @recorded
    def diagnose(
        self, order_by: IntoColumn | None = None, *, limit: int = 20, every_row: bool = True
    ) -> Diagnosis:
        """The checks, their remedies, the named tests that apply, and the unusual rows.

        Parameters
        ----------
        order_by
            A column's name, or values, in whose order neighbours are judged. By default it is that
            of the rows.
        limit
            The most unusual rows to give.
        every_row
            Also list all the rows, if there are at most 200.

        Returns
        -------
        Diagnosis
            All of those together. Print it for the summary.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.diagnose().unusual["row"].to_list()
        [48, 22]
        """
        return diagnosis_of(self._rows("the checks").held(), order_by, limit, every_row=every_row)

    def curvature_test(self) -> Test:
        """The F test of adding the next power of x; with several terms, of adding squares.

        Returns
        -------
        Test
            The F test, or with robust errors Wald's.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("trees"), y="Girth", x="Volume")
        >>> fit.curvature_test().apa()
        'F(1, 28) = 12.95, p = .001'
        """
        return linearity.curvature_test(self._rows("a test of curvature"))

    @recorded
    def lack_of_fit(self) -> Comparison:
        """The test of lack of fit, F = MSLF/MSPE, where the predictors repeat.

        Returns
        -------
        Comparison
            The test. ``sse_full`` is the pure error SSPE, and ``sse_reduced`` is SSE.

        References
        ----------
        Kutner, Nachtsheim, Neter and Li (2005). *Applied Linear Statistical Models*, 5th edition,
        chapter 3.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.lack_of_fit().apa()
        'F(17, 31) = 1.24, p = .295'
        """
        test = lack_of_fit(self._rows("a test of lack of fit"))
        return comparison_of(test, formula_of(self._model.spec), "a mean at each distinct point")

    def breusch_pagan(self, *, studentized: bool = True) -> Test:
        """Test whether the variance changes with the terms.

        Parameters
        ----------
        studentized
            Koenker's form, nR², holds for any errors. The original form, which textbooks give,
            needs normal ones.

        Returns
        -------
        Test
            The χ² test.

        References
        ----------
        Breusch and Pagan (1979). A simple test for heteroscedasticity and random coefficient
        variation. *Econometrica* 47.

        Koenker (1981). A note on studentizing a test for heteroscedasticity. *Journal of
        Econometrics* 17.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.breusch_pagan().apa()
        'χ²(1) = 3.21, p = .073'
        """
        return spread.breusch_pagan(self._rows("the Breusch-Pagan test"), studentized=studentized)

    def brown_forsythe(self) -> Test:
        """The t test of the spread in rows with x up to its median against that in the rest.

        With several predictors the rows are split by their fitted values.

        Returns
        -------
        Test
            The test, on n − 2 degrees of freedom.

        References
        ----------
        Brown and Forsythe (1974). Robust tests for the equality of variances. *Journal of the
        American Statistical Association* 69.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.brown_forsythe().apa()
        't(48) = -1.00, p = .324'
        """
        return spread.brown_forsythe(self._rows("the Brown-Forsythe test"))

    def durbin_watson(
        self, *, alternative: Alternative = "greater", order_by: IntoColumn | None = None
    ) -> Test:
        """Test for correlation between neighbouring errors.

        Parameters
        ----------
        alternative
            ``"greater"`` is positive correlation, and ``"less"`` negative.
        order_by
            A column's name, or values, in whose order neighbours are judged. By default it is that
            of the rows.

        Returns
        -------
        Test
            The test. Its p-value is exact below 100 rows.

        References
        ----------
        Durbin and Watson (1971). Testing for serial correlation in least squares regression III.
        *Biometrika* 58.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.durbin_watson().apa()
        'D = 1.68, p = .095'
        """
        return independence.durbin_watson(
            self._rows("the Durbin-Watson test"), alternative, order_by
        )

    def normality_test(self) -> Test:
        """Shapiro and Francia's test of the residuals; above 5,000 rows, Jarque and Bera's.

        The first's statistic is the squared correlation of the normal probability plot.

        Returns
        -------
        Test
            The test, whose ``method`` says which it is.

        References
        ----------
        Royston (1993). A pocket-calculator algorithm for the Shapiro-Francia test for
        non-normality. *Statistics in Medicine* 12.

        Jarque and Bera (1987). A test for normality of observations and regression residuals.
        *International Statistical Review* 55.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.normality_test().apa()
        'W′ = 0.94, p = .020'
        """
        return normality.normality_test(self._rows("a test of normality"))

    def outlier_test(self) -> Test:
        """The t test of the largest deleted residual, with Bonferroni's allowance for all n.

        Returns
        -------
        Test
            The test, whose p-value is already multiplied by n.

        References
        ----------
        Kutner, Nachtsheim, Neter and Li (2005). *Applied Linear Statistical Models*, 5th edition,
        chapter 10.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.outlier_test().apa()
        't(47) = 3.18, p = .129'
        """
        return outliers.outlier_test(self._rows("the outlier test"))

    @recorded
    def box_cox(self) -> BoxCox:
        """The power of the response under which this model is most likely, with its interval.

        Returns
        -------
        BoxCox
            The estimate of λ. Print it for the summary.

        References
        ----------
        Box and Cox (1964). An analysis of transformations. *Journal of the Royal Statistical
        Society B* 26.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> round(fit.box_cox().estimate, 2)
        0.43
        """
        return BoxCox(box_cox(self._rows("Box-Cox")), self._model)

    def _for_each_row(self, purpose: str, measure: Callable[[Residuals], Floats]) -> Floats:
        fitted = self._rows(purpose)
        fitted.require_positions(purpose)
        return fitted.gather(purpose, measure)

    def _remedies(self) -> list[Remedy]:
        return find_remedies(assess(self._rows("the remedies").held()))
