"""``slopewise calibrate``."""

import math
from typing import Any, Literal

import click

import slopewise as sw
from slopewise.cli.model_options import ONE_FIT, ModelOptions, model_options
from slopewise.cli.options import (
    POSITIVE,
    PROBABILITY,
    alternative_option,
    by_option,
    choice,
    level_option,
    require_unused,
)
from slopewise.cli.output import (
    Format,
    format_option,
    plot_option,
    print_result,
    report_if_asked,
    report_option,
    show,
    write_plot,
)
from slopewise.typing import DetectionMethod, InverseMethod

# How numbers and text are written. The layout of the two files may well differ.
_SHARED_READING = ("missing", "as_written", "decimal", "thousands", "encoding")
RunTable = Literal["samples", "standards", "controls", "blanks", "weightings", "curves"]

# The options that only one of the three jobs takes.
_OF_READINGS = ("unknowns_sheet", "column", "mean", "value_weight", "method", "alternative")
_OF_ITS_RESULTS = ("tolerance", "lowest_tolerance", "table", "plot")
_OF_A_RUN = ("role", "roles", "dilution", "by", *_OF_ITS_RESULTS)
_OF_A_FIT = (*ONE_FIT, "formula", "intercept")
_OF_LIMITS = ("alpha", "beta", "k", "up_to")


@click.command("calibrate")
@model_options
@click.option("--value", metavar="Y", multiple=True, help="A measured y. Repeat for more.")
@click.option("--unknowns", metavar="FILE", help="A file of measured y, in place of --value.")
@click.option("--unknowns-sheet", metavar="NAME", help="Its sheet, if it is a workbook.")
@click.option("--column", metavar="COLUMN", help="Its column of y, if not named as in the data.")
@click.option(
    "--id", "sample", metavar="COLUMN", help="The samples' names. Rows of one name are averaged."
)
@click.option("-m", "--m", type=click.IntRange(1), help="Each y is the mean of M readings.")
@click.option("--mean", is_flag=True, help="Find where the line itself reaches y.")
@click.option("--value-weight", type=POSITIVE, multiple=True, help="The weight of one reading.")
@click.option("--method", type=choice(InverseMethod), default="inversion", show_default=True)
@alternative_option
@click.option("--role", metavar="COLUMN", help="For a run: what each row is, such as Std or QC.")
@click.option(
    "--roles",
    metavar="LABEL=ROLE",
    multiple=True,
    help="The role of another label, or of a name: standard, blank, control, sample or ignore.",
)
@click.option("--dilution", metavar="COLUMN", help="The factor by which each sample was diluted.")
@by_option
@click.option("--tolerance", type=POSITIVE, default=15, show_default=True, help="In percent.")
@click.option(
    "--lowest-tolerance", type=POSITIVE, default=20, show_default=True, help="At the lowest level."
)
@click.option("--table", type=choice(RunTable), help="Give only this table. CSV gives the samples.")
@click.option(
    "--detection-limits",
    type=choice(DetectionMethod),
    help="Give only the limits of an unweighted line of the standards, by this method.",
)
@click.option("--alpha", type=PROBABILITY, default=0.05, show_default=True, help="False positives.")
@click.option("--beta", type=PROBABILITY, default=0.05, show_default=True, help="False negatives.")
@click.option(
    "-k", "--k", type=POSITIVE, default=3, show_default=True, help="For quantitation: ±1/K."
)
@click.option("--up-to", type=POSITIVE, metavar="X", help="For the limits: only standards up to X.")
@level_option
@plot_option
@report_option
@format_option
def command(model: ModelOptions, form: Format, **given: Any) -> None:
    """Turn readings into amounts by a curve of standards: inverse prediction.

    With --value or --unknowns, every row of the data is a standard, and the fit is unweighted
    unless --weights says otherwise. Without them the data is a whole run, and --weights is auto,
    none, 1/x or 1/x^2.

    \b
    Examples:
      slopewise calibrate run.xlsx -y Area -x Conc --role Type --id Name \\
          --dilution Dilution --by Compound -o run.html
      slopewise calibrate example:cars -y dist -x speed --value 50 --value 80
      slopewise calibrate standards.csv -y area -x conc --weights 1/x^2 \\
          --unknowns samples.csv --id sample
      slopewise calibrate example:cars -y dist -x speed --detection-limits din
    """
    if given["value"] or given["unknowns"] is not None:
        require_unused("--value or --unknowns", *_OF_A_RUN, *_OF_LIMITS, "detection_limits")
        show(form, _of_readings(model, **given))
    elif given["detection_limits"] is not None:
        require_unused("--detection-limits", *_OF_ITS_RESULTS, *_OF_READINGS, *_OF_A_FIT, "level")
        rates = {name: given[name] for name in _OF_LIMITS} | {"m": given["m"] or 1}
        show(form, _run(model, given, "none").detection_limits(given["detection_limits"], **rates))
    else:
        others = *_OF_READINGS, *_OF_LIMITS, *_OF_A_FIT, "m"
        require_unused("A run, which has no --value or --unknowns,", *others)
        run = _run(model, given, "auto")
        write_plot(run.plot, given["plot"])
        report_if_asked(run)
        table = given["table"] or ("samples" if form == "csv" else None)
        print_result(form, run if table is None else getattr(run, table)())


def _of_readings(
    model: ModelOptions,
    value: tuple[str, ...],
    unknowns: str | None,
    unknowns_sheet: str | None,
    column: str | None,
    sample: str | None,
    m: int | None,
    mean: bool,
    value_weight: tuple[float, ...],
    **others: Any,
) -> "sw.ResultTable":
    if value and unknowns is not None:
        raise click.UsageError("Give the measured y as --value, or else as --unknowns.")
    if unknowns is None and (column or sample or unknowns_sheet):
        raise click.UsageError("--unknowns-sheet, --column and --id go with --unknowns.")
    if mean and (m or value_weight):
        raise click.UsageError("-m and --value-weight describe readings; --mean has none.")
    fit = model.fit()
    _refuse_a_whole_run(model)
    y: Any = list(value)
    if unknowns is not None:
        given = click.get_current_context().params
        reading = {name: given[name] for name in _SHARED_READING if given[name]}
        y = sw.read(unknowns, sheet=unknowns_sheet, **reading)
    each, weights = math.inf if mean else m or 1, value_weight or None
    options = {name: others[name] for name in ("level", "method", "alternative")}
    return fit.inverse_predict(y, m=each, weights=weights, column=column, id=sample, **options)


def _refuse_a_whole_run(model: ModelOptions) -> None:
    """Every row is a standard here, so the guards of a run must find one analyte and one role."""
    if model.data is None or model.y is None or len(model.x) != 1:
        return
    try:
        sw.calibrate(model.data, y=model.y, x=model.x[0])
    except sw.SlopewiseError as refusal:
        if mixed := next((each for each in refusal.advice if each.name in ("by", "role")), None):
            raise sw.SlopewiseError(
                f"With --value or --unknowns every row is a standard, and these differ in "
                f"{mixed.value!r}. Choose one curve's standards with ",
                sw.Option("where", {mixed.value: "VALUE"}),
                ".",
            ) from None


def _run(model: ModelOptions, given: dict[str, Any], usual_weights: str) -> "sw.CalibrationRun":
    terms = model.terms()
    roles: dict[str, Any] = dict(text.rpartition("=")[::2] for text in given["roles"])
    return sw.calibrate(
        **{name: terms[name] for name in ("data", "y", "x", "degree")},
        **{
            name: given[name]
            for name in ("role", "dilution", "level", "tolerance", "lowest_tolerance")
        },
        id=given["sample"],
        by=given["by"] or None,
        weights=terms["weights"] or usual_weights,
        roles=roles or None,
    )
