"""A fit's rows, and what they say about its assumptions."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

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
)


class FitChecks(FitFigures):
    __slots__ = ()

    def fitted(self) -> Floats:
        """Ŷ for each row used."""
        return self._for_each_row("fitted values", lambda rows: rows.fitted)

    def residuals(self) -> Floats:
        """Y − Ŷ for each row used, not multiplied by any weight."""
        return self._for_each_row("residuals", lambda rows: rows.raw)

    @recorded
    def diagnostics(self, keep: str | Sequence[str] = ()) -> ResultTable:
        """Each row's residuals, leverage and influence. Null where undefined, as at leverage 1.

        After them come a file's ``line``, the model's variables, and any columns named in ``keep``.
        ``studentized_internal`` is what R and Minitab call the standardized residual, and
        ``studentized_deleted`` is R's ``rstudent``.
        """
        parts = list(self.iter_diagnostics(keep))
        return described(pl.concat(parts, how="vertical_relaxed", rechunk=False))

    def iter_diagnostics(self, keep: str | Sequence[str] = ()) -> Iterator[ResultTable]:
        """The table of ``diagnostics()`` in consecutive parts, for data larger than memory."""
        parts = influence.diagnostics_batches(self._rows("diagnostics"), names_of("keep", keep))
        return (described(part, None, self._inputs) for part in parts)

    @recorded
    def unusual(self, limit: int = 20, keep: str | Sequence[str] = ()) -> ResultTable:
        """The rows of ``diagnostics()`` that stand out, the most influential first, and why."""
        table = influence.unusual_table(self._rows("unusual rows"), limit, names_of("keep", keep))
        return described(table)

    @recorded
    def check(self, order_by: Any = None) -> ResultTable:
        """Six checks of the assumptions, each with a verdict and a finding in plain words.

        Independence is judged in row order, or in that of ``order_by``: a column's name, or values.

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

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("anscombe"), y="y2", x="x2")
        >>> fit.remedies().select("formula", "concerns_left").row(0)
        ('y2 ~ x2 + I(x2**2)', [])
        """
        return described(remedy_table(self._remedies()), table_elements)

    @recorded
    def diagnose(
        self, order_by: Any = None, *, limit: int = 20, every_row: bool = True
    ) -> Diagnosis:
        """The checks, the named tests that apply, and the ``limit`` most unusual rows.

        With ``every_row``, a fit of up to 200 rows also lists them all.
        """
        return diagnosis_of(self._rows("the checks").held(), order_by, limit, every_row=every_row)

    def curvature_test(self) -> Test:
        """The F test of adding the next power of x; with several terms, of adding squares."""
        return linearity.curvature_test(self._rows("a test of curvature"))

    @recorded
    def lack_of_fit(self) -> Comparison:
        """F = MSLF/MSPE, where the predictors repeat. ``sse_full`` is the pure error."""
        test = lack_of_fit(self._rows("a test of lack of fit"))
        return comparison_of(test, formula_of(self._model.spec), "a mean at each distinct point")

    def breusch_pagan(self, *, studentized: bool = True) -> Test:
        """Test whether the variance changes with the terms.

        Koenker's studentized form, nR², holds for any errors. The original form, which textbooks
        give, needs normal ones.
        """
        return spread.breusch_pagan(self._rows("the Breusch-Pagan test"), studentized=studentized)

    def brown_forsythe(self) -> Test:
        """The t test of the spread in rows with x up to its median against that in the rest.

        With several predictors the rows are split by their fitted values.
        """
        return spread.brown_forsythe(self._rows("the Brown-Forsythe test"))

    def durbin_watson(self, *, alternative: Alternative = "greater", order_by: Any = None) -> Test:
        """Test for correlation between neighbouring errors: by default, positive correlation."""
        return independence.durbin_watson(
            self._rows("the Durbin-Watson test"), alternative, order_by
        )

    def normality_test(self) -> Test:
        """Shapiro and Francia's test of the residuals; above 5,000 rows, Jarque and Bera's.

        The first's statistic is the squared correlation of the normal probability plot.
        """
        return normality.normality_test(self._rows("a test of normality"))

    def outlier_test(self) -> Test:
        """The t test of the largest deleted residual, with Bonferroni's allowance for all n."""
        return outliers.outlier_test(self._rows("the outlier test"))

    @recorded
    def box_cox(self) -> BoxCox:
        """The power of the response under which this model is most likely, with its interval."""
        return BoxCox(box_cox(self._rows("Box-Cox")), self._model)

    def _for_each_row(self, purpose: str, measure: Callable[[Residuals], Floats]) -> Floats:
        fitted = self._rows(purpose)
        fitted.require_positions(purpose)
        return fitted.gather(purpose, measure)

    def _remedies(self) -> list[Remedy]:
        return find_remedies(assess(self._rows("the remedies").held()))
