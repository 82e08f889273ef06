"""The summary of a calibration run."""

import polars as pl

from slopewise.advice import Option, Words
from slopewise.errors import listed
from slopewise.inference.result_table import unused_name
from slopewise.lab.calibration.run import OK, Run
from slopewise.regression.display.findings import TITLES, findings_of
from slopewise.regression.display.summary import equation
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import grid_of
from slopewise.show.numbers import Rounded, counted, in_a_list, number, percent, share

MOST_ROWS = 50
_HEADERS = {
    "id": "Name",
    "weights": "Weights",
    "sum_abs_error": "Sum of |error|, %",
    "rse": "RSE, %",
    "chosen": "Used",
    "nominal": "Nominal",
    "readings": "n",
    "estimate": "Found",
    "bias_percent": "Bias, %",
    "cv_percent": "CV, %",
    "passes": "Passes",
    "percent_of_lowest": "% of lowest",
    "r_squared": "R²",
    "dilution": "Dil.",
    "status": "Status",
}
_PERCENTAGES = ("sum_abs_error", "rse", "bias_percent", "cv_percent", "percent_of_lowest")
_HIGH_BLANK = 20
_OF_HIGH_BLANKS = (
    f"A blank reads above {_HIGH_BLANK}% of the lowest standard. It is contaminated, or no blank."
)
_PARABOLA = Paragraph(
    "For a parabola, give ",
    Option("degree", 2),
    ". Or leave the top standards out, by giving their names the role 'ignore' in ",
    Option("roles"),
    ". A response that levels off, as in an immunoassay, needs a logistic curve, which Slopewise "
    "does not fit.",
)
_FAULTS = {
    "standards fail": "fewer than 75% of the levels of standards pass",
    "controls fail": (
        "over a third of the control readings, or over half at one level, are outside the tolerance"
    ),
}


def curve_names(run: Run) -> list[str]:
    return [", ".join(map(str, key)) for key in run.keys.rows()]


def run_document(
    run: Run, ignored: int, *, is_whole: bool = False, has_samples: bool = True
) -> Elements:
    """Unless it ``is_whole``, a long table is cut short."""
    most = None if is_whole else MOST_ROWS
    elements = (
        _of_one(run, ignored, most) if len(run.analytes) == 1 else _of_many(run, ignored, most)
    )
    samples, level = run.samples(), percent(run.settings.level)
    if not has_samples or samples.is_empty():
        return elements
    ends = {"conf_low": f"{level} low", "conf_high": f"{level} high"}
    if (samples["dilution"] == 1).all():
        return elements + _table(run, "Samples", samples.drop("dilution"), most, ends)
    note = Paragraph("Amounts are multiplied by the dilution. The range is judged before that.")
    return [*elements, *_table(run, "Samples", samples, most, ends), note]


def _of_one(run: Run, ignored: int, most: int | None) -> Elements:
    (analyte,), name = run.analytes, "".join(f"{each}: " for each in curve_names(run))
    if analyte.curve is None:
        return [Heading(f"{name}no curve"), Paragraph(analyte.status)]
    model, findings = analyte.curve.fitted.model, findings_of(analyte.curve.fitted)
    standards, controls = run.recoveries("standard"), run.recoveries("control")
    weighted = "unweighted" if analyte.curve.rule is None else f"weighted by {analyte.curve.rule}"
    chosen = ", which best suits the standards' scatter" if run.settings.weights == "auto" else ""
    lowest, highest = map(number, run.rows["lowest", "highest"].row(0))
    fit = f"The curve is {weighted}{chosen}, and runs from {lowest} to {highest}."
    blanks = run.blanks().rename({"y": "Reading"})
    elements: Elements = [
        Heading(name + equation(model)),
        Paragraph(_rows_used(run, ignored)),
        Paragraph(f"{fit} R² = {share(model.r_squared)}."),
        Paragraph(_passing(run, standards, controls)),
        *_rejections(run),
        *_table(run, "Rules of weights, on the standards above 0", run.weightings(), None),
        *_table(run, "Standards", standards, most),
        *_table(run, "Controls", controls, most),
        *_stray_controls(run, most),
        *_table(run, "Blanks, which are not subtracted", blanks, most),
    ]
    if blanks.filter(pl.col("percent_of_lowest") > _HIGH_BLANK).height:
        elements.append(Paragraph(_OF_HIGH_BLANKS))
    concerns = analyte.curve.concerns()
    rows = [
        [TITLES[c.name], text]
        for c, text in zip(findings.checks, findings.texts, strict=True)
        if c.name in concerns
    ]
    if not rows:
        return [
            *elements,
            Heading("Checks"),
            Paragraph("The checks of the curve raise no concern."),
        ]
    elements += [
        Heading("Concerns (rows count the standards used, from 0)"),
        Grid(["", ""], rows, prose=True),
    ]
    is_bent = "linearity" in concerns and run.settings.degree == 1
    return [*elements, _PARABOLA] if is_bent else elements


def _of_many(run: Run, ignored: int, most: int | None) -> Elements:
    curves, names = run.curves(), curve_names(run)
    standards, controls = run.recoveries("standard"), run.recoveries("control")
    failed = [
        Paragraph(f"{names[i]}: {status}")
        for i, status in curves["curve", "status"].rows()
        if status != OK
    ]
    table = curves.filter(status=OK).select(
        "curve",
        "weights",
        "r_squared",
        Concerns=pl.col("concerns").str.replace_all("_", " "),
    )
    for title, levels in ("Standards", standards), ("Controls", controls):
        if not levels.is_empty():
            passes = pl.format("{} of {}", pl.col("passes").sum(), pl.col("passes").count())
            counts = levels.group_by("curve").agg(passes.alias(title))
            table = table.join(counts, "curve", "left", maintain_order="left")
    table = table.select(pl.exclude("Concerns"), "Concerns")
    is_bent = run.settings.degree == 1 and curves["concerns"].str.contains("linearity").any()
    reasons: Elements = [Heading(f"No curve for {len(failed):,}"), *failed[:most]] if failed else []
    failures = [
        element
        for title, levels in (("Standards that fail", standards), ("Controls that fail", controls))
        for element in _table(run, title, levels.filter(passes=False).drop("passes"), most)
    ]
    high = run.blanks().filter(pl.col("percent_of_lowest") > _HIGH_BLANK).rename({"y": "Reading"})
    failures += _table(run, f"Blanks above {_HIGH_BLANK}% of the lowest standard", high, most)
    return [
        Heading(f"{len(names):,} curves of {' on '.join(reversed(run.settings.names))}"),
        Paragraph(f"{_rows_used(run, ignored)} {_passing(run, standards, controls)}"),
        *_rejections(run),
        *_table(run, "The curves, and how many of their levels pass", table, most),
        *([_PARABOLA] if is_bent else []),
        *reasons,
        *failures,
        *_stray_controls(run, most),
    ]


def _rejections(run: Run) -> Elements:
    faults, names, paragraphs = run.faults(), curve_names(run), Elements()
    for fault, reason in _FAULTS.items():
        if curves := sorted(curve for curve in faults if faults[curve] == fault):
            whose = f" for {listed([names[i] for i in curves], limit=8)}" if names[1:] else ""
            paragraphs.append(
                Paragraph(f"The run fails{whose}: {reason}. Do not report its samples.")
            )
    return paragraphs


def _stray_controls(run: Run, most: int | None) -> Elements:
    """A level's mean can pass while one reading, such as the last of a drift, is far out."""
    readings = run.judged("control").filter("is_outside")
    table = readings.select(
        "curve", "id", nominal="x", bias_percent="bias_percent", status="written"
    )
    table = table if table["status"].count() else table.drop("status")
    return _table(run, "Control readings outside the tolerance", table, most)


def limits_document(table: pl.DataFrame, refusals: list[tuple[str, Words]]) -> Elements:
    found = table.filter(status=OK).drop("status")
    grid = grid_of(found.drop("method"), labels=found.columns.index("limit") + 1, null="none")
    reasons = (Paragraph(f"{name} has none. ", *words) for name, words in refusals)
    return [Heading(f"Limits by {found['method'][0]}"), grid, *reasons]


def _rows_used(run: Run, ignored: int) -> str:
    counts = dict(run.rows["role"].value_counts().rows())
    roles = [
        counted(counts[role], role)
        for role in ("standard", "blank", "control", "sample")
        if role in counts
    ]
    standards = run.rows.filter(role="standard")
    lacking = standards.filter(pl.col("x").is_null() | pl.col("y").is_null()).height
    text = f"The rows are {in_a_list(roles)}."
    if lacking:
        text += f" Of the standards, {lacking:,} had no amount or no reading, and took no part."
    return f"{text} {counted(ignored, 'other row')} ignored." if ignored else text


def _passing(run: Run, standards: pl.DataFrame, controls: pl.DataFrame) -> str:
    tallies = [
        f"{levels['passes'].sum():,} of {counted(levels['passes'].count(), 'level')} of {role}"
        for role, levels in (("standards", standards), ("controls", controls))
        if levels["passes"].count()
    ]
    usual, lowest = run.settings.tolerance, run.settings.lowest_tolerance
    within = f"within {usual:g}% ({lowest:g}% at the lowest)"
    return f"{in_a_list(tallies)} pass, {within}." if tallies else ""


def _table(
    run: Run,
    title: str,
    table: pl.DataFrame,
    most: int | None,
    headers: dict[str, str] | None = None,
) -> Elements:
    if table.is_empty():
        return []
    shown, names = table[:most], curve_names(run)
    title = f"{names[0]}: {title[0].lower()}{title[1:]}" if len(names) == 1 else title
    if "cv_percent" in shown.columns and shown["cv_percent"].is_null().all():
        shown = shown.drop("cv_percent")
    columns = {", ".join(run.keys.columns): [names[i] for i in shown["curve"]]} if names[1:] else {}
    for column in shown.drop("curve"):
        header = (_HEADERS | (headers or {})).get(column.name, column.name)
        columns[unused_name(header, columns)] = [_cell(column.name, value) for value in column]
    labels = bool(names[1:]) + (shown.dtypes[1] == pl.String)
    grid = Grid.of(dict(columns), labels, prose=shown.columns[-1] in ("status", "Concerns"))
    if len(shown) == len(table):
        return [Heading(title), grid]
    rest = f"The first {len(shown)} of {len(table):,} are shown. A report has them all."
    return [Heading(title), grid, Paragraph(rest)]


def _cell(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "" if name == "chosen" else "NO"
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if name == "r_squared":
        return share(value)
    if name in _PERCENTAGES:
        return Rounded.of(f"{value:z.1f}", value)
    return number(value, 6 if name == "nominal" else 4)
