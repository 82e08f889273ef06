"""A table of predictions or mean responses, with what it means."""

import polars as pl

from slopewise.inference.distributions import Alternative
from slopewise.inference.multiplicity import Family
from slopewise.regression.display.summary import equation, rows_used
from slopewise.regression.model.model import Model
from slopewise.show.document import Document, Heading, Paragraph
from slopewise.show.numbers import number, percent
from slopewise.show.tables import grid_of

_FAMILIES = {
    "bonferroni": "Bonferroni",
    "working-hotelling": "Working-Hotelling",
    "scheffe": "Scheffé",
}
_SIDES = {"two-sided": "limits", "less": "upper bounds", "greater": "lower bounds"}


def prediction_document(
    model: Model,
    table: pl.DataFrame,
    m: int | None,
    *,
    level: float,
    alternative: Alternative = "two-sided",
    simultaneous: Family | None = None,
    back_transform: bool = False,
) -> Document:
    """``m`` is the number of new observations, or None for the mean response."""
    response = model.design.response
    centre, hidden = "mean", ["multiplier", "scale"]
    if back_transform and model.design.is_transformed:
        response, centre, hidden = (
            "the response on its original scale",
            "median",
            [*hidden, "std_error"],
        )
    if m is None:
        subject = f"The {centre} of {response}, with {percent(level)} confidence"
    else:
        new = "A new observation" if m == 1 else f"The mean of {m:,} new observations"
        subject = f"{new} of {response}, with {percent(level)} prediction"
    family = f" that hold together ({_FAMILIES[simultaneous]})" if simultaneous else ""
    document: Document = [
        Heading(equation(model)),
        Paragraph(rows_used(model)),
        Heading(f"{subject} {_SIDES[alternative]}{family}"),
        grid_of(table.drop(hidden, strict=False), labels=table.columns.index("estimate")),
    ]
    notes = [
        f"The multiplier of the standard error is {number(t)}." for t in table["multiplier"][:1]
    ]
    if table["extrapolated"].any():
        notes.append(
            "An extrapolated point lies outside the range of the data, where nothing shows that "
            "the model still holds."
        )
    return [*document, Paragraph(" ".join(notes))]
