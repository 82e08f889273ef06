"""``slopewise report``."""

import shlex
from pathlib import Path

import click
from click.core import ParameterSource

from slopewise.cli.at import at_option, parse_at
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import POSITIVE, level_option
from slopewise.cli.output import say_written


@click.command("report")
@model_options
@at_option
@click.option("--at-weight", type=POSITIVE, multiple=True, help="The weight of a new observation.")
@level_option
@click.option("-o", "--output", default="report.html", show_default=True, help="The file to write.")
def command(
    model: ModelOptions,
    at: tuple[str, ...],
    at_weight: tuple[float, ...],
    level: float,
    output: str,
) -> None:
    """Write the whole analysis as one HTML file.

    \b
    Examples:
      slopewise report example:trees -y Girth -x Volume -o report.html
      slopewise report example:cars -y dist -x speed --at 10 --at 20
    """

    call = _command_line(click.get_current_context())
    model.fit().report(output, at=parse_at(at), level=level, weights=at_weight or None, call=call)
    say_written(output)


def _command_line(context: click.Context) -> str:
    """The options that were given, with only the name of the file that is written."""
    words = ["slopewise", "report", *context.params["data"]]
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if not (given and isinstance(option, click.Option)):
            continue
        value = context.params[option.name or ""]
        if option.is_flag:
            words.append(option.opts[0] if value else (option.secondary_opts or option.opts)[0])
        else:
            value = Path(value).name if option.name == "output" else value
            for item in value if option.multiple else [value]:
                words += [option.opts[0], str(item)]
    return shlex.join(words)
