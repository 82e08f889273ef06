"""A fit in words, in pictures and as a report."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from slopewise.advice import Spelling
from slopewise.errors import (
    require_count,
    require_probability,
)
from slopewise.inference.distributions import alpha_of
from slopewise.inference.sentences import apa_estimate
from slopewise.regression.display.findings import Findings, findings_of
from slopewise.regression.display.remedies import remedy_elements, remedy_table
from slopewise.regression.display.summary import UNCHECKED, SlopeTest, apa_of_model, fit_document
from slopewise.regression.display.variables import variables_of
from slopewise.regression.estimates import prediction
from slopewise.regression.methods.coefficients import FitCoefficients
from slopewise.regression.methods.figures import FIGURES
from slopewise.regression.model.model import Model
from slopewise.regression.remedies.trials import find_remedies
from slopewise.show.atomic import replacing
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.elements import Elements, Paragraph
from slopewise.show.report.contents import Contents
from slopewise.show.report.reported import as_row, report_path, rows_sheet
from slopewise.spec.weights import InverseX
from slopewise.typing import (
    Alternative,
    CoefficientFamily,
    IntoPoints,
    Limits,
    Numbers,
    PathLike,
    PlotKind,
)

# Plots, worked solutions and reports are imported when asked for, which most fits never do.
if TYPE_CHECKING:
    from slopewise.regression.display.worked.figures import Question

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class FitDisplay(FitCoefficients):
    __slots__ = ()

    _kind = "Regression report"

    def summary(
        self,
        *,
        level: float = 0.95,
        simultaneous: CoefficientFamily | None = None,
        checks: bool | None = None,
        null: float | None = None,
        alternative: Alternative = "two-sided",
        alpha: float | None = None,
    ) -> Document:
        """What printing the fit shows, with its options.

        Parameters
        ----------
        level
            The confidence level.
        simultaneous
            ``"bonferroni"`` makes the coefficients' intervals hold together.
        checks
            Whether to check the assumptions. By default that is done where it costs no pass over
            large data.
        null, alternative, alpha
            Any of these adds that test of a line's slope. ``alpha`` is 1 − ``level`` unless given.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> fit.summary(level=0.9, null=3).text().splitlines()[0]
        'dist = -17.5791 + 3.93241 speed'
        """
        findings, slope = self._findings(checks), self._slope_test(level, null, alternative, alpha)
        verdicts: Elements = []
        if findings is not None:
            verdicts = findings.elements() + remedy_elements(
                findings, find_remedies(findings.assessment)
            )
        elements = fit_document(
            self._model,
            self._fitted,
            level,
            checks=verdicts,
            simultaneous=simultaneous,
            slope=slope,
        )
        if checks is None and findings is None and self._dataset is not None:
            elements.append(UNCHECKED)
        return Document(elements)

    def to_dict(
        self,
        *,
        level: float = 0.95,
        simultaneous: CoefficientFamily | None = None,
        checks: bool | None = None,
        null: float | None = None,
        alternative: Alternative = "two-sided",
        alpha: float | None = None,
    ) -> dict[str, Any]:
        """The figures of ``summary`` as plain data.

        Parameters
        ----------
        level, simultaneous, checks, null, alternative, alpha
            As for ``summary``.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        findings, slope = self._findings(checks), self._slope_test(level, null, alternative, alpha)
        remedies = [] if findings is None else find_remedies(findings.assessment)
        found = {
            **{name: getattr(self, name) for name in FIGURES},
            "variables": variables_of(self._model),
            "level": level,
            "coefficients": self.coefficients(level=level, simultaneous=simultaneous).to_dicts(),
            "term_tests": self.term_tests().to_dicts(),
            "anova": self.anova().to_dicts(),
            "checks": [] if findings is None else findings.table().to_dicts(),
            "remedies": remedy_table(remedies).to_dicts(),
        }
        if slope is not None:
            found |= {
                "slope_test": slope.test.to_dict(),
                "slope_interval": slope.interval.to_dict(),
            }
        return found

    def brief(self, *, level: float = 0.95) -> Document:
        """The answer in a few sentences, and the checks where they cost no pass over large data.

        Parameters
        ----------
        level
            The confidence level.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> "dist rises by 3.932" in fit.brief().text()
        True
        """
        from slopewise.regression.display.report.verdict import brief_document

        return Document(
            brief_document(self._model, self._findings(None), level, self._dataset is not None)
        )

    def plot(
        self,
        kind: PlotKind = "fit",
        *,
        term: str | None = None,
        by: str | None = None,
        limits: Limits | Literal["none"] | Sequence[Limits] | None = None,
        ax: "Axes | Iterable[Axes] | None" = None,
        level: float = 0.95,
        path: PathLike | None = None,
    ) -> "Figure":
        """Draw the fit, or what its residuals show.

        More than 5,000 rows are drawn as their density, with the unusual ones as points.

        Parameters
        ----------
        kind
            ``"fit"`` is the rows and the line, or with several predictors the observed against the
            fitted values. ``"effect"`` is the fitted mean along one predictor, and
            ``"added-variable"`` what each adds to the rest. ``"diagnostics"`` has five plots, which
            are also the kinds ``"residuals"``, ``"normal"``, ``"scale-location"``, ``"leverage"``
            and ``"order"``. ``"region"`` is the joint confidence region of the intercept and the
            slope, and ``"box-cox"`` the likelihood of each power of the response.
        term
            The predictor of an ``"effect"``, ``"added-variable"`` or ``"residuals"`` plot.
        by
            For an ``"effect"``, the category that gets a line for each level.
        limits
            Which of ``"confidence"``, ``"band"`` and ``"prediction"`` to draw: by default all, and
            none for ``[]``.
        ax
            Matplotlib axes to draw on, or one for each panel. By default a new figure is made.
        level
            The confidence level.
        path
            A ``.png``, ``.svg`` or ``.pdf`` file to save it to.

        Returns
        -------
        Figure
            The figure that was drawn on.

        Examples
        --------
        >>> import slopewise as sw
        >>> figure = sw.fit(sw.example("trees"), y="Girth", x="Volume").plot()
        >>> figure.axes[0].get_title("left")
        'Girth = 7.67786 + 0.184632 Volume'
        """
        from slopewise.regression.display.plots.by_kind import PlotRequest, plot_fit
        from slopewise.show.plots.canvas import drawn

        request, rows = PlotRequest(kind, level, term, by, limits), partial(self._rows, "a plot")
        draw = partial(plot_fit, self._model, rows, self._dataset is not None, request, ax)
        return drawn(draw, ax, path, self._inputs)

    @recorded
    def explain(
        self,
        at: IntoPoints | None = None,
        *,
        level: float = 0.95,
        alpha: float | None = None,
        null: float = 0,
        alternative: Alternative = "two-sided",
        m: int = 1,
        weights: Numbers | InverseX | None = None,
        step: int | str | None = None,
    ) -> Document:
        """The worked solution: each formula, the formula with its numbers put in, and the result.

        Parameters
        ----------
        at
            Points at which to add the mean response, a prediction and the band.
        level
            The confidence level.
        alpha
            The significance level of the tests. It is 1 − ``level`` unless given.
        null, alternative
            The hypothesis for each slope.
        m, weights
            As for ``predict``.
        step
            One part alone, by its number or by words of its title.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit_summary(n=10, mean_x=1, mean_y=14.2, ss_x=10, ss_y=177.6, scp_xy=40)
        >>> "b₁ = SCP_XY / SS_X = 40 / 10 = 4" in str(fit.explain())
        True
        """
        from slopewise.regression.display.worked.figures import Question
        from slopewise.regression.display.worked.solution import fit_solution
        from slopewise.show.worked.steps import one_step

        alpha = alpha_of(level) if alpha is None else alpha
        require_probability("alpha", alpha)
        require_count("m", m)
        question = Question(
            level=level,
            alpha=alpha,
            null=null,
            alternative=alternative,
            at=at,
            m=m,
            weights=weights,
        )
        return one_step(fit_solution(self._model, question, self._fitted), step)

    def report(  # type: ignore[override]
        self,
        path: PathLike,
        *,
        at: IntoPoints | None = None,
        level: float = 0.95,
        weights: Numbers | InverseX | None = None,
        call: str | None = None,
        spell: Spelling = str,
    ) -> Path:
        """Write the whole analysis as one document.

        Parameters
        ----------
        path
            Its ending chooses the format: ``.html``, ``.docx``, ``.xlsx``, ``.md`` or ``.tex``.
        at
            Points at which to add mean responses and predictions.
        level
            The confidence level.
        weights
            Those of the new observations, as for ``predict``.
        call
            The text to end with, in place of the Python that makes the report again.
        spell
            How to write each option that is advised. By default it is written as in Python.

        Returns
        -------
        Path
            That path.

        Examples
        --------
        >>> import tempfile
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("trees"), y="Girth", x="Volume")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     fit.report(f"{folder}/trees.html", at=[20, 40]).name
        'trees.html'
        """
        from slopewise.regression.display.report.analysis import Analysis
        from slopewise.regression.display.worked.figures import Question

        target, model = report_path(path), self._model
        question = Question(level=level, alpha=alpha_of(level), at=at, weights=weights)
        if call is None:
            call = self._origin.script(target.name, _as_typed(model, question))
        analysis = Analysis(model, self._fitted and self._fitted.held(), question, spell)
        analysis.notes += [Paragraph(self._origin.left_out)] if self._origin.left_out else []
        contents = Contents(self._kind, analysis.title, [], self._origin.source, call, self._tables)
        if (ending := target.suffix.lower()) not in (".html", ".htm"):
            parts = analysis.parts(is_worked=ending != ".xlsx")
            return self._write(target, contents._replace(parts=parts))
        from slopewise.regression.display.report.page import report_html

        with replacing(path, inputs=self._inputs) as scratch:
            scratch.write_text(report_html(analysis, contents), "utf-8")
        return target

    def apa(self, term: str | None = None, *, level: float = 0.95) -> str:
        """The slope, or the coefficient of ``term``, as a paper reports it.

        Parameters
        ----------
        term
            A coefficient. With several terms and none named, the result is R² and the F test of
            them all.
        level
            The confidence level.

        Returns
        -------
        str
            A phrase in the style of the American Psychological Association.

        Examples
        --------
        >>> import slopewise as sw
        >>> sw.fit(sw.example("trees"), y="Girth", x="Volume").apa()
        'b = 0.18, 95% CI [0.17, 0.20], t(29) = 20.48, p < .001'
        """
        model = self._model
        if term is None and model.df_regression > 1:
            return apa_of_model(model)
        found = model.coefficient(-1) if term is None else self[term]
        low, high = found.interval(level=level)
        size = apa_estimate("b" if model.df_regression else "M", found.estimate, low, high, level)
        return f"{size}, {found.test().apa()}"

    def _tables(self) -> dict[str, pl.DataFrame | None]:
        figures = as_row({name: getattr(self, name) for name in FIGURES})
        return {"Figures": figures, **rows_sheet(self._dataset, self.n)}

    def _findings(self, wanted: bool | None) -> Findings | None:
        if wanted is None:
            wanted = self._fitted is not None and self._fitted.is_at_hand
        return findings_of(self._rows("the checks").held()) if wanted else None

    def _slope_test(
        self, level: float, null: float | None, alternative: Alternative, alpha: float | None
    ) -> SlopeTest | None:
        if null is None and alternative == "two-sided" and alpha is None:
            return None
        return SlopeTest(
            self.slope.test(null or 0, alternative=alternative),
            self.slope.interval(level=level, alternative=alternative),
            alpha or 1 - level,
        )


def _as_typed(model: Model, question: "Question") -> dict[str, object]:
    """The options of a report as literals, so that its closing call needs no other file."""
    options: dict[str, object] = {}
    if question.at is not None:
        points = prediction.points_at(model, question.at)
        options["at"] = {key.name: key.to_list() for key in points.shown}
    if (weights := question.weights) is not None:
        options["weights"] = (
            weights if isinstance(weights, InverseX) else np.ravel(weights).tolist()
        )
    return options if question.level == 0.95 else options | {"level": question.level}
