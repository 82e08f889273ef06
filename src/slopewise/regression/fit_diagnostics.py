"""A fit's residuals, and what they say about its assumptions."""

from typing import Any

import polars as pl

from slopewise.inference.distributions import Alternative
from slopewise.inference.records import Test
from slopewise.numerics.arrays import Floats
from slopewise.regression.checks import independence, linearity, normality, outliers, spread
from slopewise.regression.checks.box_cox import BoxCox, box_cox
from slopewise.regression.display.findings import check_table
from slopewise.regression.fit_base import FitBase
from slopewise.regression.model import influence
from slopewise.regression.model.residuals import per_row


class Diagnostics(FitBase):
    __slots__ = ()

    def fitted(self) -> Floats:
        """Ŷ for each row used."""
        return per_row(self._model, "fitted values", lambda rows: rows.fitted)

    def residuals(self) -> Floats:
        """Y − Ŷ for each row used, not multiplied by any weight."""
        return per_row(self._model, "residuals", lambda rows: rows.raw)

    def diagnostics(self) -> pl.DataFrame:
        """Each row's residuals, leverage and influence. Null where undefined, as at leverage 1.

        ``studentized_internal`` is what R and Minitab call the standardized residual, and
        ``studentized_deleted`` is R's ``rstudent``.
        """
        return influence.diagnostics_table(self._model)

    def unusual(self, limit: int = 20) -> pl.DataFrame:
        """The rows of ``diagnostics()`` that stand out, the most influential first, and why."""
        return influence.unusual_table(self._model, limit)

    def check(self, order_by: Any = None) -> pl.DataFrame:
        """Six checks of the assumptions, each with a finding in plain words.

        Independence is judged in row order, or in that of ``order_by``: a column's name, or values.

        >>> import slopewise as sw
        >>> checks = sw.fit(sw.example("anscombe"), y="y2", x="x2").check()
        >>> checks.filter("concern")["check"].to_list()
        ['linearity']
        """
        return check_table(self._model, order_by)

    def curvature_test(self) -> Test:
        """The F test of adding the next power of x; with several terms, of adding squares."""
        return linearity.curvature_test(self._model)

    def lack_of_fit(self) -> Test:
        """F = MSLF/MSPE, where the predictors repeat. ``sse_full`` is the pure error."""
        return linearity.lack_of_fit(self._model)

    def breusch_pagan(self, *, studentized: bool = True) -> Test:
        """Test whether the variance changes with the terms.

        Koenker's studentized form, nR², holds for any errors. The original form, which textbooks
        give, needs normal ones.
        """
        return spread.breusch_pagan(self._model, studentized=studentized)

    def brown_forsythe(self) -> Test:
        """The t test of the spread in rows with x up to its median against that in the rest.

        With several predictors the rows are split by their fitted values.
        """
        return spread.brown_forsythe(self._model)

    def durbin_watson(self, *, alternative: Alternative = "greater", order_by: Any = None) -> Test:
        """Test for correlation between neighbouring errors: by default, positive correlation."""
        return independence.durbin_watson(self._model, alternative, order_by)

    def normality_test(self) -> Test:
        """Shapiro and Francia's test of the residuals; above 5,000 rows, Jarque and Bera's.

        The first's statistic is the squared correlation of the normal probability plot.
        """
        return normality.normality_test(self._model)

    def outlier_test(self) -> Test:
        """The t test of the largest deleted residual, with Bonferroni's allowance for all n."""
        return outliers.outlier_test(self._model)

    def box_cox(self) -> BoxCox:
        """The power of the response under which this model is most likely, with its interval."""
        return box_cox(self._model)
