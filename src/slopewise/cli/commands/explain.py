"""``slopewise explain``."""

from typing import Any

import click

from slopewise.cli.at import at_option, parse_at
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import POSITIVE, PROBABILITY, alternative_option, level_option
from slopewise.cli.output import report_if_asked, report_option, show_document


@click.command("explain")
@model_options
@at_option
@click.option("-m", "--m", type=click.IntRange(1), default=1, help="Predict the mean of M.")
@click.option("--at-weight", type=POSITIVE, multiple=True, help="The weight of a new observation.")
@click.option("--null", type=float, default=0, help="The slope under H0.  [default: 0]")
@alternative_option
@level_option
@click.option("--alpha", type=PROBABILITY, help="Significance level.  [default: 1 - level]")
@click.option("--step", metavar="NUMBER|WORDS", help="Give only this part.")
@report_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "html"]),
    default="text",
    show_default=True,
    help="Markdown has its mathematics in LaTeX, and HTML in MathML.",
)
def command(
    model: ModelOptions,
    at: tuple[str, ...],
    at_weight: tuple[float, ...],
    form: str,
    **options: Any,
) -> None:
    """Work the whole inference out, step by step.

    \b
    Examples:
      slopewise explain example:trees -y Girth -x Volume --at 20
      slopewise explain example:cars -y dist -x speed --null 3 --format markdown
      slopewise explain --summary n=25,mean_x=70,mean_y=312,sd_x=29,sd_y=113,r=0.9
    """
    solution = model.fit().explain(parse_at(at), weights=at_weight or None, **options)
    report_if_asked(solution)
    show_document(form, solution)
