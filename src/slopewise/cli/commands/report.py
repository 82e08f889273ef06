"""``slopewise report``."""

import click

from slopewise.cli.at import at_option, parse_at
from slopewise.cli.flags import as_flag
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import POSITIVE, level_option
from slopewise.cli.output import command_line, say_written


@click.command("report")
@model_options
@at_option
@click.option("--at-weight", type=POSITIVE, multiple=True, help="The weight of a new observation.")
@level_option
@click.option(
    "-o",
    "--output",
    default="report.html",
    show_default=True,
    help="An .html, .docx, .xlsx, .md or .tex file.",
)
def command(
    model: ModelOptions,
    at: tuple[str, ...],
    at_weight: tuple[float, ...],
    level: float,
    output: str,
) -> None:
    """Write the whole analysis as a page, or for Word, Excel, Markdown or LaTeX.

    \b
    Examples:
      slopewise report example:trees -y Girth -x Volume -o report.html
      slopewise report example:cars -y dist -x speed --at 10 --at 20
    """

    call = command_line()
    model.fit().report(
        output, at=parse_at(at), level=level, weights=at_weight or None, call=call, spell=as_flag
    )
    say_written(output)
