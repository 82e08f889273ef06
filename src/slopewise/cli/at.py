"""The option that gives new values of the predictors."""

from collections.abc import Sequence
from typing import Any

import click

at_option = click.option(
    "--at",
    metavar="VALUE",
    multiple=True,
    help="A value of the predictor, or NAME=VALUE,NAME=VALUE for several. Repeat for more points.",
)


def parse_at(at: Sequence[str]) -> Any:
    """The library's ``at`` for the options given, or None if there were none."""
    if not any("=" in point for point in at):
        return list(at) or None
    points = [dict(pair.partition("=")[::2] for pair in point.split(",")) for point in at]
    if any(point.keys() != points[0].keys() for point in points):
        raise click.BadParameter("every point must name the same predictors.", param_hint="--at")
    return {name.strip(): [point[name] for point in points] for name in points[0]}
