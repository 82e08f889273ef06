"""Gather a fit's results, and fill in the page."""

from typing import Any

import polars as pl
from markupsafe import Markup

from slopewise.regression.display.findings import findings_of
from slopewise.regression.display.plots.fitted import fit_pair
from slopewise.regression.display.plots.kinds import DIAGNOSTICS
from slopewise.regression.display.plots.row_plots import RowPlots, why_not
from slopewise.regression.display.predictions import prediction_section
from slopewise.regression.display.remedies import remedy_elements
from slopewise.regression.display.report import verdict
from slopewise.regression.display.report.images import image
from slopewise.regression.display.summary import equation, goodness_of_fit, notes, rows_used
from slopewise.regression.display.term_tables import terms_section
from slopewise.regression.display.worked.figures import Question
from slopewise.regression.display.worked.solution import fit_solution
from slopewise.regression.estimates.anova import anova_table
from slopewise.regression.estimates.coefficients import coefficient_table
from slopewise.regression.estimates.prediction import mean_response, points_at, predict
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.pictures.predictors import Scale
from slopewise.regression.remedies.trials import find_remedies
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.escaping import printable
from slopewise.show.grids import anova_grid, coefficient_grid
from slopewise.show.numbers import in_a_list, number
from slopewise.show.report.shell import template
from slopewise.sources.cells.series import from_days

_MOST_POINTS_WORKED = 3
_PREDICTION_COLUMNS = {
    "estimate": "Estimate",
    "std_error": "Std. error",
    "conf_low": "Low",
    "conf_high": "High",
    "extrapolated": "Extrapolated",
}
_UNUSUAL_COLUMNS = {
    "fitted": "Fitted",
    "residual": "Residual",
    "studentized_deleted": "Deleted t",
    "leverage": "Leverage",
    "cooks_distance": "Cook's distance",
}


def report_html(
    model: Model, fitted: FittedRows | None, question: Question, source: str, call: str
) -> str:
    """``source`` names the data, and ``call`` is what makes the report again."""
    level = question.level
    coefficients = coefficient_grid(coefficient_table(model, level), level)
    points = 0 if question.at is None else points_at(model, question.at).batch.size
    worked = (
        question if points <= _MOST_POINTS_WORKED else Question(level=level, alpha=question.alpha)
    )
    checks, remedies = [], []
    if fitted is not None:
        findings = findings_of(fitted)
        checks = verdict.card(findings)
        remedies = remedy_elements(findings, find_remedies(findings.assessment))[1:]
    return template("page.html", "slopewise.regression.display.report").render(
        title=_title(model),
        equation=equation(model),
        rows_used=rows_used(model),
        answer=verdict.answer(model, checks, level),
        tiles=verdict.tiles(model, level),
        notes=[note.text for note in notes(model, fitted)],
        cautions=verdict.cautions(model, points),
        checks=checks,
        remedies=remedies,
        has_concern=any(mark.status == "concern" for mark in checks),
        coefficients=[coefficients, *terms_section(model, has_checks=bool(checks))],
        anova=[anova_grid(anova_table(model)), Paragraph(goodness_of_fit(model))],
        predictions=_predictions(model, question) if points else [],
        solution=model.intercepts is None and Markup(fit_solution(model, worked, fitted).html()),
        source=source,
        call=call.splitlines(),
        **({} if fitted is None else _from_rows(fitted, level)),
    )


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


def _from_rows(fitted: FittedRows, level: float) -> dict[str, Any]:
    kinds = [kind for kind in DIAGNOSTICS if not why_not(fitted, kind)]
    plots = RowPlots(fitted, ["fit", *kinds], level)
    return {
        "fit_wide": image(plots, "fit", (6.4, 4.7)),
        "fit_narrow": image(plots, "fit", (4.1, 4.2)),
        "diagnostics": [image(plots, kind, (4.0, 3.3)) for kind in kinds],
        "omissions": dict.fromkeys(filter(None, (why_not(fitted, kind) for kind in DIAGNOSTICS))),
        "unusual": _unusual(plots.unusual),
        "is_dense": plots.cloud("fit").counts is not None,
        "hover": _hover(fitted.model, plots),
    }


def _unusual(table: pl.DataFrame) -> Elements:
    if table.is_empty():
        return [Paragraph("No row has a large residual, high leverage or much influence.")]
    columns = {"Row": [str(row) for row in table["row"]], "Why": table["reason"].to_list()}
    for name, title in _UNUSUAL_COLUMNS.items():
        columns[title] = [number(value, 6 if name == "fitted" else 4) for value in table[name]]
    caption = (
        "Rows count from 0, and the most influential come first, up to 20. An unusual row is not "
        "a wrong one: check it, and remove it only for a reason."
    )
    return [Grid.of(dict(columns), labels=2), Paragraph(caption)]


def _hover(model: Model, plots: RowPlots) -> dict[str, Any]:
    """The names of the fit's axes, and each drawn row's values on them."""
    spec, (across, _), cloud = model.spec, fit_pair(model), plots.cloud("fit")
    axes = [(Scale.of_response(spec).name, cloud.y, spec.y_clock)]
    if across == "x" or (plots.effect is not None and spec.variables):
        axes.insert(0, (spec.variables[0], cloud.x, spec.x_clock))
    elif across == "expected" and plots.effect is None:
        axes.insert(0, ("Fitted", cloud.x, spec.y_clock))
    values = [
        [number(value, 10 if name != "Fitted" else 6) for value in days.tolist()]
        if clock is None
        else [str(time).removesuffix(" 00:00:00") for time in from_days("", days, clock)]
        for name, days, clock in axes
    ]
    return {
        "names": [printable(name) for name, *_ in axes],
        "rows": dict(zip(cloud.rows.tolist(), zip(*values, strict=True), strict=True)),
    }
