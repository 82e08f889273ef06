"""What a plan for a study says."""

from collections.abc import Mapping

import polars as pl

from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import grid_of
from slopewise.show.numbers import number, percent
from slopewise.typing import Alternative

_LABELS = {
    "slope": "True slope",
    "null": "Slope under the null hypothesis",
    "rho": "True correlation",
    "sigma": "σ",
    "n": "Rows",
    "ss_x": "SS_X",
    "std_error": "Standard error of the slope",
    "noncentrality": "Noncentrality δ",
    "power": "Power",
    "width": "Width of the interval",
}
_SIDES = {"two-sided": "Two-sided", "less": "Lower-tailed", "greater": "Upper-tailed"}
_DESIGN_HEADER = ["Design", "n", "Levels", "σ(b₁)", "Power", "Curvature", "σ(b₂)", "Lack of fit"]


def planned_test(alpha: float, alternative: Alternative) -> str:
    return f"{_SIDES[alternative]} t test at α = {number(alpha)}"


def power_document(
    figures: Mapping[str, float], alpha: float, alternative: Alternative, target: float | None
) -> Elements:
    """``target`` is the power for which the number of rows was sought, if it was."""
    subject = "correlation" if "rho" in figures else "slope"
    chance = (
        f"chance of {number(figures['power'], 4)} to detect a {subject} of "
        f"{number(figures.get('rho', figures.get('slope')))}"
    )
    rows = f"{figures['n']:,} rows"
    verdict = f"With {rows}, the test has a {chance}."
    if target is not None:
        verdict = f"A power of {number(target)} takes {rows}, which have a {chance}."
    return [Heading(planned_test(alpha, alternative)), _figures(figures), Paragraph(verdict)]


def width_document(figures: Mapping[str, float], level: float, target: float) -> Elements:
    subject, equal = ("correlation", "r equals ρ") if "rho" in figures else ("slope", "s equals σ")
    return [
        Heading(f"{percent(level)} interval for a {subject}"),
        _figures(figures),
        Paragraph(
            f"A width of at most {number(target)} takes {figures['n']:,} rows. That is for a "
            f"sample whose {equal}: about half of all samples give a wider interval."
        ),
    ]


def designs_document(
    table: pl.DataFrame, slope: float, alpha: float, alternative: Alternative
) -> Elements:
    return [
        Heading(f"{planned_test(alpha, alternative)}, for a true slope of {number(slope)}"),
        grid_of(table, null="")._replace(header=_DESIGN_HEADER),
        Paragraph(
            "Rows at the ends of the range measure a slope best, but it takes three levels to "
            "reveal curvature; σ(b₂) is the standard error of the coefficient of x². "
            "The lack-of-fit test also needs a repeated level."
        ),
    ]


def _figures(figures: Mapping[str, float]) -> Grid:
    rows = [
        [label, f"{figures[name]:,}" if name == "n" else number(figures[name])]
        for name, label in _LABELS.items()
        if name in figures
    ]
    return Grid(["", ""], rows)
