"""``slopewise shelf-life``."""

from typing import Any

import click

import slopewise as sw
from slopewise.cli.data import required, source_options
from slopewise.cli.options import PROBABILITY, level_option
from slopewise.cli.output import (
    Format,
    format_option,
    plot_option,
    report_option,
    show,
    write_plot,
)


@click.command("shelf-life")
@source_options
@click.option("-y", metavar="COLUMN", required=True, help="The attribute, such as the potency.")
@click.option("-x", metavar="COLUMN", required=True, help="The time since the start, as a number.")
@click.option("--by", metavar="COLUMN", multiple=True, help="The batch.")
@click.option("--lower", type=float, help="The lower limit of the specification.")
@click.option("--upper", type=float, help="Its upper limit.")
@click.option(
    "--pool-alpha", type=PROBABILITY, default=0.25, show_default=True, help="For pooling batches."
)
@level_option
@plot_option
@report_option
@format_option
def command(
    data: "sw.Source | None",
    by: tuple[str, ...],
    plot: str | None,
    form: Format,
    **options: Any,
) -> None:
    """Estimate a shelf life from a stability study, by ICH Q1E.

    \b
    Examples:
      slopewise shelf-life stability.xlsx -y Potency -x Month --by Batch --lower 95
    """
    found = sw.shelf_life(required(data), by=by or None, **options)
    write_plot(found.plot, plot)
    show(form, found, found.batches())
