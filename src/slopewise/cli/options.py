"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, get_args

import click

from slopewise.inference.distributions import Alternative

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

PROBABILITY = click.FloatRange(0, 1, min_open=True, max_open=True)
POSITIVE = click.FloatRange(0, min_open=True)


def choice(literal: object) -> click.Choice[str]:
    """The members of a ``Literal`` type."""
    return click.Choice(get_args(literal))


def combined(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


level_option = click.option(
    "--level", type=PROBABILITY, default=0.95, show_default=True, help="Confidence level."
)
alternative_option = click.option(
    "--alternative",
    type=choice(Alternative),
    default="two-sided",
    show_default=True,
    help="The side of a test or a bound.",
)
