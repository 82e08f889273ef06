"""What a fit gives that is neither a figure nor a table: a comparison, a power and a diagnosis."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Interval, Test
from slopewise.numerics.arrays import Floats
from slopewise.regression.checks import independence, linearity, normality, outliers, spread
from slopewise.regression.checks.box_cox import PowerProfile
from slopewise.regression.checks.replicates import lack_of_fit
from slopewise.regression.display.comparisons import comparison_document
from slopewise.regression.display.diagnostics import box_cox_document, diagnosis_document
from slopewise.regression.display.findings import Findings, findings_of
from slopewise.regression.display.remedies import remedy_elements, remedy_table
from slopewise.regression.model.influence import diagnostics_batches, unusual_table
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.remedies.trials import Remedy, find_remedies
from slopewise.show.call import Call
from slopewise.show.document import Document
from slopewise.show.report.reported import Reported
from slopewise.show.result import Result
from slopewise.typing import Numbers

_MOST_ROWS_SHOWN = 200


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Comparison(Test, Reported):
    """The ``Test`` of a reduced model, or of a hypothesis, against a full model.

    Examples
    --------
    >>> import slopewise as sw
    >>> fit = sw.fit(sw.example("trees"), y="Girth", x="Volume")
    >>> fit.test("Volume").summary().text().splitlines()[0]
    'General linear test'
    """

    _kind = "Comparison of models"

    _reduced: str = field(compare=False)
    _full: str = field(compare=False)
    _call: Call | None = field(default=None, compare=False)

    def summary(self, *, alpha: float = 0.05) -> Document:
        """The two models, the test, and its decision at ``alpha``.

        Parameters
        ----------
        alpha
            The significance level.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        return Document(comparison_document(self, self._reduced, self._full, alpha))


def comparison_of(test: Test, reduced: str, full: str) -> Comparison:
    return Comparison(**test.to_dict(), _critical=test._critical, _reduced=reduced, _full=full)


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class BoxCox(Result):
    """The maximum-likelihood λ of (Y^λ − 1)/λ, which is log Y at λ = 0.

    Examples
    --------
    >>> import slopewise as sw
    >>> power = sw.fit(sw.example("cars"), y="dist", x="speed").box_cox()
    >>> [round(end, 2) for end in power.interval()], power.suggested
    ([0.22, 0.67], 0.5)
    """

    _kind = "Box-Cox transformation"

    _powers: PowerProfile
    _model: Model

    @property
    def estimate(self) -> float:
        """The most likely λ."""
        return self._powers.estimate

    @property
    def suggested(self) -> float:
        """The first of 1, 0, 0.5, −1, 2, −0.5 and −2 in the 95% interval, or else the estimate."""
        return self._powers.suggested

    def interval(self, *, level: float = 0.95) -> Interval:
        """The profile likelihood interval. An end that the data do not fix is infinite.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        Interval
            The limits for λ.
        """
        return self._powers.interval(level=level)

    def profile(self, lambdas: Numbers) -> Floats:
        """The log-likelihood at each λ, on the scale of ``MASS::boxcox``.

        Parameters
        ----------
        lambdas
            The powers.

        Returns
        -------
        Floats
            A value for each.
        """
        return self._powers.profile(lambdas)

    def cutoff(self, *, level: float = 0.95) -> float:
        """The log-likelihood at the ends of the interval: χ²(level; 1)/2 below its peak.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        float
            A height on the scale of ``profile``.
        """
        return self._powers.cutoff(level=level)

    def summary(self) -> Document:
        """What printing it shows.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        return Document(box_cox_document(self._model, self._powers))

    def to_dict(self) -> dict[str, Any]:
        """The estimate, its 95% interval and the suggested power.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        interval = self.interval().to_dict()
        return {"estimate": self.estimate, "interval": interval, "suggested": self.suggested}


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Diagnosis(Result):
    """A fit's checks, its named tests and its unusual rows. Print it for the summary.

    Examples
    --------
    >>> import slopewise as sw
    >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
    >>> [test.method for test in fit.diagnose().tests][:2]
    ['quadratic term', 'lack of fit']
    """

    _kind = "Diagnosis"

    tests: tuple[Test, ...]
    """The named tests that apply. Large data has none, since each would read it again."""

    unusual: pl.DataFrame
    _findings: Findings
    _remedies: list[Remedy]
    _every_row: pl.DataFrame | None

    @property
    def checks(self) -> pl.DataFrame:
        """The table of ``Fit.check``."""
        return self._findings.table()

    def summary(self) -> Document:
        """What printing it shows.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        checks = [*self._findings.elements(), *remedy_elements(self._findings, self._remedies)]
        parts = checks, self.tests, self.unusual, self._every_row
        return Document(diagnosis_document(self._findings.assessment.fitted, *parts))

    def to_dict(self) -> dict[str, Any]:
        """The checks, the remedies, the tests and the unusual rows, as plain data.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        return {
            "checks": self.checks.to_dicts(),
            "remedies": remedy_table(self._remedies).to_dicts(),
            "tests": [test.to_dict() for test in self.tests],
            "unusual": self.unusual.to_dicts(),
        }

    def _tables(self) -> dict[str, pl.DataFrame | None]:
        tests = pl.DataFrame([test.to_dict() for test in self.tests])
        rows = {} if self._every_row is None else {"Rows": self._every_row}
        return {"Figures of the tests": tests, **rows}


def diagnosis_of(fitted: FittedRows, order_by: Any, limit: int, *, every_row: bool) -> Diagnosis:
    unusual, findings = unusual_table(fitted, limit), findings_of(fitted, order_by)
    tests = tuple(_named_tests(fitted, order_by)) if fitted.is_at_hand else ()
    is_short = fitted.model.n <= _MOST_ROWS_SHOWN and fitted.is_at_hand
    is_listed = every_row and is_short and fitted.dataset.table.is_ordered
    rows = pl.concat(diagnostics_batches(fitted)) if is_listed else None
    return Diagnosis(tests, unusual, findings, find_remedies(findings.assessment, order_by), rows)


def _named_tests(fitted: FittedRows, order_by: Any) -> Iterator[Test]:
    tests: list[Callable[[FittedRows], Test]] = [
        linearity.curvature_test,
        lack_of_fit,
        partial(spread.breusch_pagan, studentized=True),
        partial(spread.breusch_pagan, studentized=False),
        spread.brown_forsythe,
        normality.normality_test,
        partial(independence.durbin_watson, alternative="greater", order_by=order_by),
        outliers.outlier_test,
    ]
    for test in tests:
        with suppress(SlopewiseError):  # which says that the test does not apply
            yield test(fitted)
