"""``slopewise compare-methods``."""

from typing import Any

import click

import slopewise as sw
from slopewise.cli.data import required, source_options
from slopewise.cli.options import choice, level_option
from slopewise.cli.output import (
    Format,
    format_option,
    plot_option,
    report_option,
    show,
    write_plot,
)
from slopewise.typing import ComparisonMethod, DifferenceScale


@click.command("compare-methods")
@source_options
@click.option("-x", metavar="COLUMN", required=True, help="The established method's results.")
@click.option("-y", metavar="COLUMN", required=True, help="The new method's.")
@click.option(
    "--method",
    type=choice(ComparisonMethod),
    default="passing-bablok",
    show_default=True,
    help="Which line.",
)
@click.option("--sd-x", type=float, default=1.0, help="For Deming's lines: the size of x's error.")
@click.option("--sd-y", type=float, default=1.0, help="That of y's. Only their ratio matters.")
@click.option("--at", type=float, multiple=True, help="A decision level. Repeat for several.")
@click.option(
    "--scale",
    type=choice(DifferenceScale),
    default="difference",
    show_default=True,
    help="Of the limits of agreement.",
)
@level_option
@plot_option
@report_option
@format_option
def command(
    data: "sw.Source | None",
    at: tuple[float, ...],
    scale: DifferenceScale,
    level: float,
    plot: str | None,
    form: Format,
    **options: Any,
) -> None:
    """Say whether two methods of measurement agree.

    \b
    Examples:
      slopewise compare-methods example:anscombe -x x1 -y y1 --at 5 --at 10
      slopewise compare-methods example:anscombe -x x1 -y y1 --method deming -o methods.html
    """
    found = sw.compare_methods(required(data), **options)
    shown: dict[str, Any] = {"level": level, "at": list(at) or None, "scale": scale}
    write_plot(found.plot, plot, scale=scale)
    table = found.bias(at, level=level) if at and form == "csv" else found.coefficients(level=level)
    show(form, found, table, **shown)
