"""``slopewise plot``."""

import click

from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import choice, level_option
from slopewise.cli.output import say_written
from slopewise.typing import PlotKind


@click.command("plot")
@model_options
@click.option(
    "--kind", type=choice(PlotKind), default="fit", show_default=True, help="What to draw."
)
@level_option
@click.option("-o", "--output", required=True, metavar="FILE", help="A .png, .svg or .pdf file.")
def command(model: ModelOptions, kind: PlotKind, level: float, output: str) -> None:
    """Draw the fitted line, or plots of the residuals.

    \b
    Examples:
      slopewise plot example:trees -y Girth -x Volume -o fit.png
      slopewise plot example:cars -y dist -x speed --kind diagnostics -o checks.pdf
    """
    model.fit().plot(kind, level=level, path=output)
    say_written(output)
