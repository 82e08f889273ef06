"""The sections of a fit's report, for the page and for every other format."""

from collections.abc import Iterator, Sequence

import polars as pl

from slopewise.advice import Spelling, worded
from slopewise.regression.display.diagnostics import rows_grid
from slopewise.regression.display.findings import findings_of
from slopewise.regression.display.plots.kinds import DIAGNOSTICS
from slopewise.regression.display.plots.row_plots import RowPlots, why_not
from slopewise.regression.display.predictions import prediction_section
from slopewise.regression.display.remedies import remedy_elements
from slopewise.regression.display.report import verdict
from slopewise.regression.display.summary import equation, goodness_of_fit, notes, rows_used
from slopewise.regression.display.term_tables import terms_section
from slopewise.regression.display.worked.figures import Question
from slopewise.regression.display.worked.solution import fit_solution
from slopewise.regression.estimates.anova import anova_table
from slopewise.regression.estimates.coefficients import coefficient_table
from slopewise.regression.estimates.prediction import mean_response, points_at, predict
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.remedies.trials import find_remedies
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import anova_grid, coefficient_grid
from slopewise.show.numbers import counted, in_a_list
from slopewise.show.plots.canvas import canvas, own_style, panels
from slopewise.show.report.contents import Illustration, Part
from slopewise.show.report.reported import spelled

_MOST_POINTS_WORKED = 3
_PREDICTION_COLUMNS = {
    "estimate": "Estimate",
    "std_error": "Std. error",
    "conf_low": "Low",
    "conf_high": "High",
    "extrapolated": "Extrapolated",
}


class Analysis:
    def __init__(
        self, model: Model, fitted: FittedRows | None, question: Question, spell: Spelling
    ) -> None:
        self.model, self.fitted, self.level = model, fitted, question.level
        self._question, self._spell, level = question, spell, question.level
        self._points = 0 if question.at is None else points_at(model, question.at).batch.size
        self.title, self.equation, self.rows_used = _title(model), equation(model), rows_used(model)
        self.checks, self.remedies = list[verdict.CardLine](), Elements()
        self.plots, self.unusual = None, Elements()
        self.kinds = [kind for kind in DIAGNOSTICS if fitted and not why_not(fitted, kind)]
        if fitted is not None:
            findings = findings_of(fitted)
            self.checks = verdict.card(findings)
            remedies = remedy_elements(findings, find_remedies(findings.assessment))
            self.remedies = spelled(remedies[1:], spell)
            self.plots = RowPlots(fitted, ["fit", *self.kinds], level)
            self.unusual = _unusual(self.plots.unusual, fitted)
        self.answer = worded(verdict.answer(model, self.checks, level), spell)
        self.notes = spelled(notes(model, fitted), spell)
        self.cautions = [
            (lead, worded(words, spell)) for lead, words in verdict.cautions(model, self._points)
        ]
        grid = coefficient_grid(coefficient_table(model, level), level)
        self.coefficients = spelled(
            [grid, *terms_section(model, has_checks=bool(self.checks))], spell
        )
        self.anova: Elements = [anova_grid(anova_table(model)), Paragraph(goodness_of_fit(model))]
        self.predictions = _predictions(model, question) if self._points else []

    @property
    def warning(self) -> str:
        far = max((len(e.flagged) for e in self.predictions if isinstance(e, Grid)), default=0)
        if not far:
            return ""
        return (
            f"Extrapolation: {far:,} of the {counted(self._points, 'point')} asked for "
            f"{'lies' if far == 1 else 'lie'} outside the data, where a prediction is a guess."
        )

    def solution(self) -> Elements:
        model, question = self.model, self._question
        if model.intercepts is not None:
            return []
        if self._points > _MOST_POINTS_WORKED:
            question = Question(level=question.level, alpha=question.alpha)
        return spelled(fit_solution(model, question, self.fitted).elements, self._spell)

    def parts(self, *, is_worked: bool) -> list[Part]:
        """In order, for a format that has no layout of its own."""
        checks = [["!" * (c.status == "concern"), c.title, c.finding] for c in self.checks]
        fit, diagnostics = [*self._pictures(), None, None][:2]
        sections: dict[str, Sequence[Part]] = {
            "Checks, with a ! for each concern": [Grid(["", "", ""], checks, 2, True)]
            if checks
            else [],
            "What to try": self.remedies,
            "Coefficients": self.coefficients,
            "Analysis of variance": self.anova,
            "Predictions": self.predictions,
            "Diagnostic plots": [diagnostics] if diagnostics else [],
            "Unusual rows": self.unusual,
            "Cautions": [Paragraph(f"{lead} {text}") for lead, text in self.cautions],
            "Worked solution": self.solution() if is_worked else [],
        }
        opening = filter(None, [f"{self.equation}. {self.rows_used}", self.answer, self.warning])
        return [
            *map(Paragraph, opening),
            *self.notes,
            *([fit] if fit else []),
            *(part for name, own in sections.items() if own for part in (Heading(name), *own)),
        ]

    def _pictures(self) -> Iterator[Illustration]:
        if self.plots is None:
            return
        with own_style():
            figure, ax = canvas()
            self.plots.draw("fit", ax)
            figures = [figure]
            if self.kinds:
                letters = "abcde"[: len(self.kinds)].ljust(6, ".")
                figure, axes = panels(None, f"{letters[:2]};{letters[2:4]};{letters[4:]}", (8, 9.6))
                for kind, ax in zip(self.kinds, axes, strict=True):
                    self.plots.draw(kind, ax)
                figures.append(figure)
        yield from map(Illustration, figures)


def _title(model: Model) -> str:
    spec = model.spec
    names = [*spec.variables, *spec.categories]
    if not names:
        return f"The mean of {spec.response}"
    predictors = in_a_list(names) if len(names) <= 4 else f"{len(names):,} predictors"
    return f"{spec.response} against {predictors}"


def _predictions(model: Model, question: Question) -> Elements:
    points, level, weights = points_at(model, question.at), question.level, question.weights
    tables: dict[int | None, pl.DataFrame] = {None: mean_response(model, points, level=level)}
    if weights is not None or model.has_prediction_limits:
        tables[1] = predict(model, points, level=level, weights=weights)
    document: Elements = []
    for m, table in tables.items():
        for block in prediction_section(model, table, m, level=level):
            if isinstance(block, Grid):
                header = [_PREDICTION_COLUMNS.get(name, name) for name in block.header]
                block = block._replace(header=header)
            document.append(block)
    if 1 not in tables:
        need = "its weight" if model.std_errors == "classical" else "a constant variance"
        document += [Heading("A new observation"), Paragraph(f"Limits for one need {need}.")]
    return document


def _unusual(table: pl.DataFrame, fitted: FittedRows) -> Elements:
    if table.is_empty():
        return [Paragraph("No row has a large residual, high leverage or much influence.")]
    caption = (
        "Rows count from 0, and the most influential come first, up to 20. An unusual row is not "
        "a wrong one: check it, and remove it only for a reason."
    )
    return [rows_grid(table, fitted), Paragraph(caption)]
