"""A table of predictions or mean responses, with what it means."""

from typing import Any

import polars as pl

from slopewise.regression.display.summary import opening
from slopewise.regression.model.model import Model
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.grids import SIDES, grid_of
from slopewise.show.numbers import number, percent
from slopewise.spec.formulas.expressions import LOG_BASES, Operation
from slopewise.typing import Alternative, Family

_FAMILIES = {
    "bonferroni": "Bonferroni",
    "working-hotelling": "Working-Hotelling",
    "scheffe": "Scheffé",
}


def prediction_document(
    table: pl.DataFrame, model: Model, m: float | None, **options: Any
) -> Elements:
    return [*opening(model), *prediction_section(model, table, m, **options)]


def prediction_section(
    model: Model,
    table: pl.DataFrame,
    m: float | None,
    *,
    level: float,
    alternative: Alternative = "two-sided",
    simultaneous: Family | None = None,
    back_transform: bool = False,
) -> Elements:
    """``m`` is the number of new observations, or None for the mean response."""
    response, outcome = model.spec.response, model.spec.outcome
    is_logged = isinstance(outcome, Operation) and outcome.name in LOG_BASES
    centre, hidden = "mean", ["multiplier", "scale"]
    if back_transform and model.spec.is_transformed:
        response, centre, hidden = (
            "the response on its original scale",
            "median",
            [*hidden, "std_error"],
        )
    if m is None:
        subject = f"The {centre} of {response}, with {percent(level)} confidence"
    else:
        # A mean on the model's scale is no mean on the original one.
        mean = "mean" if centre == "mean" else "back-transformed mean"
        mean = "geometric mean" if mean != "mean" and is_logged else mean
        new = "A new observation" if m == 1 else f"The {mean} of {m:,} new observations"
        subject = f"{new} of {response}, with {percent(level)} prediction"
    family = f" that hold together ({_FAMILIES[simultaneous]})" if simultaneous else ""
    document: Elements = [
        Heading(f"{subject} {SIDES[alternative]}{family}"),
        grid_of(table.drop(hidden, strict=False), labels=table.columns.index("estimate")),
    ]
    notes = []
    if len(table):
        notes.append(f"The multiplier of the standard error is {number(table['multiplier'][0])}.")
    if model.intercepts is not None and model.std_errors != "classical":
        notes = ["There are no limits, because absorbed intercepts have no robust errors."]
    if table["extrapolated"].any():
        together = " or far from all its rows" if len(model.spec.variables) > 1 else ""
        notes.append(
            f"An extrapolated point lies outside the range of the data{together}, where nothing "
            "shows that the model still holds."
        )
    return [*document, Paragraph(" ".join(notes))]
