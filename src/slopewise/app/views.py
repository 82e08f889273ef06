"""The library's results as the parts of a page: pictures, Documents as HTML, and plain cells."""

import base64
import contextlib
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

import slopewise as sw
from slopewise.app.jobs import Flag, Order

_ROWS_SHOWN, _MOST_POINTS, _MOST_CHECKED, _MOST_REMEDIES = 100, 5000, 100_000, 4
View = dict[str, Any]


class Answered(NamedTuple):
    request: Order
    source: "sw.Source"
    preview: "sw.Preview"
    result: Any
    shown: dict[str, Any]
    """The options of its summary."""

    spell: Flag
    folder: Path

    def html(self, document: "sw.Document") -> str:
        return document.worded(self.spell).html()

    def picture(self, draw: Any, *kind: str, **options: Any) -> tuple[Any, str]:
        figure = draw(*kind, path=(path := self.folder / "plot.svg"), **options)
        return figure, f"data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()}"


def data_view(preview: "sw.Preview") -> View:
    rows = [
        [place_of(preview, i), *map(_cell, row)]
        for i, row in enumerate(preview.table.head(_ROWS_SHOWN).rows())
    ]
    return {"columns": preview.columns().rows(), "rows": rows, "size": len(preview.table)}


def result_view(outcome: Answered, message: View) -> View:
    """What comes first, and the one further part that is open."""
    result, is_fit = outcome.result, isinstance(outcome.result, sw.Fit)
    answer, rest = (result.brief(**outcome.shown), None) if is_fit else _split(outcome)
    has_panels = isinstance(result, sw.CalibrationRun) and "by" in outcome.request.arguments
    is_wide = has_panels or isinstance(result, sw.ResultTable | sw.MethodComparison)
    view: View = {
        "answer": outcome.html(answer),
        "remedies": _tried(result) if is_fit and result.n <= _MOST_CHECKED else [],
        "parts": ["tables", *(["diagnostics", "predictions", "solution"] if is_fit else [])],
        "is_wide": is_wide,
        **_plot(outcome),
    }
    if isinstance(result, sw.Correlation):
        view["parts"] = ["solution"]
    if (part := str(message.get("part"))) in view["parts"]:
        try:
            view |= {"part": outcome.html(rest)} if rest else _part(outcome, part, message)
        except sw.SlopewiseError as refusal:
            view["lack"] = refusal.message(outcome.spell)
    return view


def _split(outcome: Answered) -> tuple["sw.Document", "sw.Document | None"]:
    """A summary gives its verdict before its first table. A short one is not split."""
    summary = outcome.result.summary(**outcome.shown)
    if isinstance(outcome.result, sw.Correlation):
        return summary, None
    kinds = [element["kind"] for element in summary.to_dict()["elements"]]
    end = next((i for i, kind in enumerate(kinds) if i and kind != "paragraph"), len(kinds))
    is_table = isinstance(outcome.result, sw.ResultTable)
    return summary if is_table else sw.Document(summary.elements[:end]), summary


def _part(outcome: Answered, part: str, message: View) -> View:
    result, shown = outcome.result, outcome.shown
    if part == "solution":
        return {"part": outcome.html(result.explain(**shown))}
    if part == "tables":
        return {"part": outcome.html(result.summary(checks=False, **shown))}
    if part == "diagnostics":
        checked = {"part": outcome.html(result.diagnose(every_row=False).summary())}
        with contextlib.suppress(sw.SlopewiseError):  # A perfect fit has no residuals to draw.
            checked["picture"] = outcome.picture(result.plot, "diagnostics")[1]
        return checked
    formula = outcome.request.arguments.get("formula", "")
    chosen = outcome.request.arguments.get("x") or [
        n for n in outcome.preview.table.columns if n in formula.partition("~")[2]
    ]
    names = [chosen] if isinstance(chosen, str) else chosen
    at = {
        name: [v.strip() for v in str(message.get("at", {}).get(name, "")).split(";")]
        for name in names
    }
    view: View = {"predictors": names}
    if all(all(values) for values in at.values()):
        try:
            options = {**shown, "back_transform": True}
            tables = result.mean_response(at, **options), result.predict(at, **options)
            first, second = (_last_section(table.summary()) for table in tables)
            view["part"] = outcome.html(sw.Document([*first, *second]))
        except sw.SlopewiseError as refusal:
            view["lack"] = refusal.message(outcome.spell)
    return view


def _last_section(document: "sw.Document") -> tuple[Any, ...]:
    kinds = [element["kind"] for element in document.to_dict()["elements"]]
    return document.elements[len(kinds) - 1 - kinds[::-1].index("heading") :]


def _plot(outcome: Answered) -> View:
    """The picture, and each row's place in it."""
    request, table = outcome.request, outcome.preview.table
    own = request.split()[0]
    try:
        if request.function == "fit_groups":
            line = {name: own.get(name) for name in ("y", "x", "by", "weights")}
            if own.keys() - {*line, "level"}:
                return {}
            figure, picture = outcome.picture(sw.plot_lines, data=outcome.source, **line)
        else:
            level = outcome.shown if request.function == "fit" else {}
            figure, picture = outcome.picture(outcome.result.plot, **level)
    except sw.SlopewiseError:  # as for a run of too many curves
        return {}
    names = [name for name in (own.get("x"), own.get("y")) if isinstance(name, str)]
    is_plain = len(names) == 2 and len(table) <= _MOST_POINTS and (len(figure.axes) <= 2)
    pair = (
        [table[name].cast(pl.Float64, strict=False).to_numpy() for name in names]
        if is_plain
        else []
    )
    without = request.reading.get("without", ())
    points = [point for point in sw.rows_drawn(figure, *pair) if point[0] not in without]
    labels = [
        "\n".join(
            [
                place_of(outcome.preview, row),
                *(f"{n}: {_cell(v)}" for n, v in table[row, :12].row(0, named=True).items()),
            ]
        )
        for row, *_ in points
    ]
    return {
        "plot": picture,
        "points": [[*point, label] for point, label in zip(points, labels, strict=True)],
    }


def _tried(fit: "sw.Fit") -> list[View]:
    """Each remedy that was tried, as the choices that make it."""
    return [
        {
            "label": row["remedy"][:1].upper() + row["remedy"][1:],
            "choices": {"degree": "1"}
            | {name: row[name] or "" for name in ("formula", "weights", "std_errors")},
            "without": row["without"],
        }
        for row in fit.remedies().head(_MOST_REMEDIES).to_dicts()
    ]


def place_of(preview: "sw.Preview", row: int) -> str:
    return f"Row {row}" if preview.lines is None else f"Line {preview.lines[row]}"


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.15g}" if isinstance(value, float) else sw.printable(str(value)[:200])
