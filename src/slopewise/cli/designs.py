"""The options that the commands for planning a study share."""

import click

from slopewise.cli.model_options import ModelOptions
from slopewise.cli.options import POSITIVE


def require_no_model(model: ModelOptions) -> None:
    """Without data, the options of a fit would be ignored."""
    if model.has_terms:
        raise click.UsageError("-y, -x and the other options of a fit need the data.")


def parse_design(text: str) -> tuple[str, list[float]]:
    """The name and the levels in ``[NAME=]X,X,...``. Without a name, the text is its own."""
    name, _, levels = text.rpartition("=")
    try:
        return name or text, [float(level) for level in levels.split(",")]
    except ValueError:
        raise click.BadParameter(
            f"{levels!r} is not a list of numbers such as 0,5,10.", param_hint="--design"
        ) from None


sigma_option = click.option(
    "--sigma", type=POSITIVE, help="The errors' standard deviation. With data, s by default."
)
repeat_option = click.option(
    "--repeat",
    type=click.IntRange(1, 10**6),
    default=1,
    metavar="K",
    help="Use each level of --design K times.",
)
