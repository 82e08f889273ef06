"""The summary of a line with known errors."""

import polars as pl

from slopewise.inference.records import Test
from slopewise.lab.display.line_summary import equation_of, line_grid
from slopewise.lab.lines.york import KnownErrors
from slopewise.regression.display.summary import rows_used
from slopewise.regression.model.model import Model
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.grids import statistic_in_words
from slopewise.show.numbers import number

_RARE = 0.05


def york_document(
    model: Model, rows: KnownErrors, coefficients: pl.DataFrame, fit: Test, level: float
) -> Elements:
    assert fit.df is not None
    names = (model.spec.columns[0], rows.sd_x), (model.spec.response, rows.sd_y)
    uncertain = " and ".join(name for name, errors in names if errors.any())
    correlated = ", and from their correlation" if (rows.rho * rows.sd_x * rows.sd_y).any() else ""
    mswd, verdict = fit.statistic / fit.df, "The errors account for the scatter."
    if fit.p_value < _RARE:
        verdict = (
            "The scatter is more than the errors account for: they are too small, or the rows do "
            "not lie on one line. If they are all too small alike, the standard errors should be "
            f"√MSWD = {number(mswd**0.5, 3)} times as large."
        )
    elif fit.p_value > 1 - _RARE / 2:
        verdict = (
            "The scatter is less than the errors would give. They may be 2σ, or too cautious, or "
            "correlated."
        )
    return [
        Heading(f"York's line: {equation_of(model, *coefficients['estimate'])}"),
        Paragraph(rows_used(model)),
        Heading("Coefficients"),
        line_grid(coefficients, level),
        Paragraph(
            f"Standard errors are 1σ, from the errors given for {uncertain}{correlated}. They are "
            "not scaled by the scatter."
        ),
        Paragraph(f"MSWD = {number(mswd, 4)}: {statistic_in_words(fit)}. {verdict}"),
    ]
