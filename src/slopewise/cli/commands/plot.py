"""``slopewise plot``."""

from typing import Any, Literal

import click

from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import choice, level_option
from slopewise.cli.output import say_written
from slopewise.typing import Limits, PlotKind


@click.command("plot")
@model_options
@click.option(
    "--kind", type=choice(PlotKind), default="fit", show_default=True, help="What to draw."
)
@click.option("--term", help="The predictor of an effect, added-variable or residuals plot.")
@click.option("--by", metavar="CATEGORY", help="For an effect plot: a line for each level.")
@click.option(
    "--limits",
    type=choice(Literal[Limits, "none"]),
    multiple=True,
    help="Draw only these limits. Repeat for several.",
)
@level_option
@click.option("-o", "--output", required=True, metavar="FILE", help="A .png, .svg or .pdf file.")
def command(model: ModelOptions, limits: tuple[Limits, ...], output: str, **options: Any) -> None:
    """Draw the fitted line, or plots of the residuals.

    \b
    Examples:
      slopewise plot example:trees -y Girth -x Volume -o fit.png
      slopewise plot example:cars -y dist -x speed --kind diagnostics -o checks.pdf
      slopewise plot example:penguins --formula 'mass ~ flipper * species + sex' \\
          --kind effect --term flipper -o effect.png
    """
    model.fit().plot(limits=limits or None, path=output, **options)
    say_written(output)
