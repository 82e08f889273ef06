"""``slopewise calibrate``."""

import math
from typing import Any

import click
import numpy as np
import polars as pl

from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import POSITIVE, choice, level_option
from slopewise.cli.output import Format, format_option, show
from slopewise.inference.tables import result_table
from slopewise.numerics.arrays import Floats
from slopewise.regression.display.readings import calibration_document
from slopewise.regression.estimates.inverse import InverseMethod
from slopewise.regression.estimates.measured import averaged, measured_column, require_invertible
from slopewise.sources.read import read

# How numbers and text are written. The layout of the two files may well differ.
_SHARED_READING = ("missing", "decimal", "thousands", "encoding")


@click.command("calibrate")
@model_options()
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
    require_invertible(fit._model)
    each = math.inf if mean else m or 1
    y: Any = list(value)
    replicates: Any = each
    keys: list[pl.Series] = []
    counted: dict[str, pl.Series] = {}
    if unknowns is not None:
        y, names = _read(unknowns, unknowns_sheet, column or measured_column(fit._model), sample)
        if names is not None:
            names, y, counts = averaged(fit._model, names, y)
            keys, counted = [names], {"readings": counts}
            replicates = each * counts.clip(1).to_numpy().astype(float)
    found = fit.inverse_predict(y, m=replicates, weights=value_weight or None, **options)
    table = result_table(counted | found.to_dict(), keys)
    show(form, lambda: calibration_document(fit._model, table, each, **options), table)


def _read(
    path: str, sheet: str | None, column: str, sample: str | None
) -> tuple[Floats, pl.Series | None]:
    given = click.get_current_context().params
    reading = {name: given[name] for name in _SHARED_READING if given[name]}
    table = read(path, sheet=sheet, **reading).select([column], [sample] if sample else [])
    batches = list(table.batches())
    y = np.concatenate([batch.numbers[0].floats() for batch in batches])
    if sample is None:
        return y, None
    names = pl.concat([batch.labels[0].cast(pl.String) for batch in batches])
    return y, names.alias(table.labels[0])
