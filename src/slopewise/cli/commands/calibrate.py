"""``slopewise calibrate``."""

import math
from typing import Any

import click

import slopewise as sw
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import POSITIVE, choice, level_option
from slopewise.cli.output import Format, format_option, show
from slopewise.typing import InverseMethod

# How numbers and text are written. The layout of the two files may well differ.
_SHARED_READING = ("missing", "as_written", "decimal", "thousands", "encoding")


@click.command("calibrate")
@model_options
@click.option("--value", metavar="Y", multiple=True, help="A measured y. Repeat for more.")
@click.option("--unknowns", metavar="FILE", help="A file of measured y, in place of --value.")
@click.option("--unknowns-sheet", metavar="NAME", help="Its sheet, if it is a workbook.")
@click.option("--column", metavar="COLUMN", help="Its column of y, if not named as in the data.")
@click.option(
    "--id", "sample", metavar="COLUMN", help="Its column of names. Rows of one name are averaged."
)
@click.option("-m", "--m", type=click.IntRange(1), help="Each y is the mean of M readings.")
@click.option("--mean", is_flag=True, help="Find where the line itself reaches y.")
@click.option("--value-weight", type=POSITIVE, multiple=True, help="The weight of one reading.")
@click.option("--method", type=choice(InverseMethod), default="inversion", show_default=True)
@level_option
@format_option
def command(
    model: ModelOptions,
    value: tuple[str, ...],
    unknowns: str | None,
    unknowns_sheet: str | None,
    column: str | None,
    sample: str | None,
    m: int | None,
    mean: bool,
    value_weight: tuple[float, ...],
    form: Format,
    **options: Any,
) -> None:
    """Estimate x from a measured y, by a line fitted to standards.

    \b
    Examples:
      slopewise calibrate example:cars -y dist -x speed --value 50 --value 80
      slopewise calibrate standards.csv -y area -x conc --weights 1/x^2 \\
          --unknowns samples.csv --id sample
    """
    if bool(value) == (unknowns is not None):
        raise click.UsageError("Give the measured y as --value, or else as --unknowns.")
    if unknowns is None and (column or sample or unknowns_sheet):
        raise click.UsageError("--unknowns-sheet, --column and --id go with --unknowns.")
    if mean and (m or value_weight):
        raise click.UsageError("-m and --value-weight describe readings; --mean has none.")
    fit = model.fit()
    y: Any = list(value)
    if unknowns is not None:
        given = click.get_current_context().params
        reading = {name: given[name] for name in _SHARED_READING if given[name]}
        y = sw.read(unknowns, sheet=unknowns_sheet, **reading)
    each, weights = math.inf if mean else m or 1, value_weight or None
    show(form, fit.inverse_predict(y, m=each, weights=weights, column=column, id=sample, **options))
