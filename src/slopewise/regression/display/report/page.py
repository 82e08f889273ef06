"""Lay a fit's report out as a page."""

from typing import Any

from markupsafe import Markup

from slopewise.regression.display.named_rows import cells_of, value_in_words
from slopewise.regression.display.plots.kinds import DIAGNOSTICS
from slopewise.regression.display.plots.row_plots import RowPlots, why_not
from slopewise.regression.display.report import verdict
from slopewise.regression.display.report.analysis import Analysis
from slopewise.regression.display.report.images import image
from slopewise.regression.model.residuals import FittedRows
from slopewise.show.escaping import printable
from slopewise.show.renderers.html import as_html
from slopewise.show.report.contents import Contents
from slopewise.show.report.shell import template
from slopewise.spec.block import LINE
from slopewise.typing import PlotKind

_MOST_VARIABLES_SHOWN = 20


def report_html(analysis: Analysis, contents: Contents) -> str:
    fitted, plots, solution = analysis.fitted, analysis.plots, analysis.solution()
    return template("page.html", "slopewise.regression.display.report").render(
        **{name: value for name, value in vars(analysis).items() if not name.startswith("_")},
        warning=analysis.warning,
        tiles=verdict.tiles(analysis.model, analysis.level),
        has_concern=any(mark.status == "concern" for mark in analysis.checks),
        solution=solution and Markup(as_html(solution)),
        provenance=contents.provenance,
        call=contents.call.splitlines(),
        **(_from_rows(fitted, plots, analysis.kinds) if fitted and plots else {}),
    )


def _from_rows(fitted: FittedRows, plots: RowPlots, kinds: list[PlotKind]) -> dict[str, Any]:
    wide, diagnostics = (
        image(plots, "fit", (6.4, 4.7)),
        [image(plots, k, (4.0, 3.3)) for k in kinds],
    )
    drawn = sorted({row for each in (wide, *diagnostics) for row, *_ in each.points})
    return {
        "fit_wide": wide,
        "fit_narrow": image(plots, "fit", (4.1, 4.2)),
        "diagnostics": diagnostics,
        "omissions": dict.fromkeys(filter(None, (why_not(fitted, kind) for kind in DIAGNOSTICS))),
        "is_dense": plots.cloud("fit").counts is not None,
        "hover": _hover(fitted, drawn),
    }


def _hover(fitted: FittedRows, drawn: list[int]) -> dict[str, Any]:
    """The model's variables; and for each drawn row, where it is and their values."""
    cells, rows = cells_of(fitted, drawn), {}
    names = [name for name in next(iter(cells.values()), {}) if name != LINE][
        :_MOST_VARIABLES_SHOWN
    ]
    for row, own in cells.items():
        has_line = LINE in own and len(fitted.dataset.paths) <= 1
        place = f"Line {own[LINE]} (row {row})" if has_line else f"Row {row}"
        rows[row] = [place, *(printable(value_in_words(own[name], 10)) for name in names)]
    return {"names": list(map(printable, names)), "rows": rows}
