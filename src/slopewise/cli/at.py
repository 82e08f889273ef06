"""The option that gives new values of the predictors."""

import datetime as dt
import os
import re
from collections.abc import Sequence
from typing import Any

import click

import slopewise as sw

at_option = click.option(
    "--at",
    metavar="VALUE|FILE",
    multiple=True,
    help="A value of the predictor, or NAME=VALUE,NAME=VALUE for several. Repeat for more points, "
    "or give one file of them.",
)

# How the data writes its cells, and so also the new points. Their layout is their own.
_SHARED_OPTIONS = ("decimal", "thousands", "missing", "as_written", "encoding", "date_format")


def parse_at(at: Sequence[str]) -> Any:
    """The library's ``at`` for the options given, or None if there were none."""
    context = click.get_current_context(silent=True)
    options: dict[str, Any] = {
        name: context.params.get(name) if context else None for name in _SHARED_OPTIONS
    }
    if any(map(_names_a_file, at)):
        if len(at) > 1:
            raise click.BadParameter("give values or one file, not both.", param_hint="--at")
        return sw.read(at[0], **options)
    if not any("=" in point for point in at):
        return [_value(point, options) for point in at] or None
    points = [_pairs(point) for point in at]
    if any(point.keys() != points[0].keys() for point in points):
        message = "each is one whole point, and must name every predictor, as in a=1,b=2."
        raise click.BadParameter(message, param_hint="--at")
    return {name: [_value(point[name], options) for point in points] for name in points[0]}


def _names_a_file(text: str) -> bool:
    """A number or a date is a value, even if a file happens to have that name."""
    if text == "-" or re.search(r"\.(?:csv|tsv|txt|xlsx|parquet)$", text, re.IGNORECASE):
        return True
    return not re.fullmatch(r"[-+\d.,:/ eET]+", text) and os.path.isfile(text)  # noqa: PTH113


def _pairs(point: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in re.split(r",(?=[^,=]+=)", point)]
    named = {name.strip(): value for name, _, value in pairs}
    if len(named) < len(pairs) or not all(sign for _, sign, _ in pairs):
        message = f"{point!r} must give each predictor once, as NAME=VALUE,NAME=VALUE."
        raise click.BadParameter(message, param_hint="--at")
    return named


def _value(text: str, options: dict[str, Any]) -> str:
    """A value in the plain notation."""
    if options["date_format"]:
        try:
            return _iso(text, options["date_format"])
        except (ValueError, re.error):
            pass
    if not re.fullmatch(r"[-+\d.]+(?:, ?[-+\d.]+)+", text):
        return text
    if options["decimal"] == "," and re.fullmatch(r"[-+]?\d+,\d+", text):
        return text.replace(",", ".")
    raise click.BadParameter(
        f"{text!r} could be one number or several. Write a number with a decimal point and no "
        "commas, and repeat --at for each.",
        param_hint="--at",
    )


def _iso(text: str, form: str) -> str:
    moment = dt.datetime.strptime(text, form)
    if "%y" not in form.lower():
        return moment.time().isoformat()
    return moment.isoformat().removesuffix("T00:00:00")
