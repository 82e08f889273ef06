"""``slopewise app``."""

import importlib.util

import click

from slopewise.cli.flags import as_flag


@click.command("app")
@click.argument("file", required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(file: str | None, port: int, no_browser: bool) -> None:
    """Analyse data by pointing and clicking, on a page that only this machine can reach.

    \b
    Examples:
      slopewise app
      slopewise app results.xlsx
    """
    if not all(map(importlib.util.find_spec, ("starlette", "uvicorn", "websockets"))):
        raise click.ClickException("The page needs an extra. Install it: pip install '.[app]'.")
    from slopewise.app.server import serve

    def announce(address: str) -> None:
        click.echo(address)
        click.echo("The page is at that address. Press Ctrl+C to stop.", err=True)
        if not no_browser:
            click.launch(address)

    serve(file, port, announce, as_flag)
