"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, get_args

import click

from slopewise.typing import Adjustment, Alternative

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class _Probability(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if 1 < (share := click.FLOAT.convert(value, param, ctx)) < 100:
            self.fail(f"for {share:g}%, give {share / 100:g}.", param, ctx)
        return super().convert(value, param, ctx)


PROBABILITY = _Probability(0, 1, min_open=True, max_open=True)
POSITIVE = click.FloatRange(0, min_open=True)


def choice(literal: object) -> click.Choice[str]:
    """The members of a ``Literal`` type."""
    return click.Choice(get_args(literal))


def require_unused(purpose: str, *names: str) -> None:
    """Refuse options that would otherwise be silently ignored."""
    context = click.get_current_context()
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if option.name in names and source is click.core.ParameterSource.COMMANDLINE:
            is_off = context.params.get(option.name) is False
            flags = option.secondary_opts if is_off and option.secondary_opts else option.opts
            raise click.UsageError(f"{purpose} takes no {flags[-1]}.")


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
by_option = click.option(
    "--by", metavar="COLUMN", multiple=True, help="A column that names groups. Repeat for several."
)
adjust_option = click.option(
    "--adjust",
    type=choice(Adjustment),
    default="holm",
    show_default=True,
    help="How to adjust p-values for their number.",
)


def named_values(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    """The callback of an option that is given as TERM=VALUE, once for each term."""
    pairs = [text.rpartition("=") for text in given]
    if not all(term for term, _, _ in pairs):
        raise click.BadParameter("write TERM=VALUE, such as Volume=0.2.")
    values = {term.strip(): click.FLOAT(value, option, context) for term, _, value in pairs}
    if len(values) < len(pairs):
        raise click.BadParameter("give each term one value.")
    return values
