"""The argument that names the data, and the options that say how to read it."""

import functools
from typing import Any

import click

from slopewise.cli.options import Command, Decorator
from slopewise.data.examples import example_path
from slopewise.data.sources import open_source


def source_options(*, required: bool = True) -> Decorator:
    """Give a command ``data``: a source, or None if it may be left out and was."""

    def decorate(command: Command) -> Command:
        @click.argument("data", required=required)
        @functools.wraps(command)
        def with_source(data: str | None, **options: Any) -> Any:
            if data is not None and data.startswith("example:"):
                data = str(example_path(data.removeprefix("example:")))
            return command(data=None if data is None else open_source(data), **options)

        return with_source

    return decorate
