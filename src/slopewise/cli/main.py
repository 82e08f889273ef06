"""The entry point: find the command, and turn every failure into one line and an exit status."""

import atexit
import gc
import importlib
import io
import signal
import sys
import warnings
from collections import Counter
from typing import Any

import click

import slopewise as sw
from slopewise.cli.flags import as_flag

# Each is the attribute `command` of the module of its name, imported only when it is run.
_OF_THE_LAB = ("calibrate", "compare-methods", "shelf-life")
COMMANDS = (
    "fit",
    "predict",
    "estimate",
    "diagnose",
    "explain",
    "plot",
    "report",
    "correlate",
    "compare",
    *_OF_THE_LAB,
    "power",
    "simulate",
    "app",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "lab." * (cmd_name in _OF_THE_LAB) + cmd_name.replace("-", "_")
        command: click.Command = importlib.import_module(f"slopewise.cli.commands.{module}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Click would keep the last of an option that is given twice, and drop the first."""
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None:
            lenient = click.Context(command, ctx, resilient_parsing=True)
            for option, count in Counter(
                command.make_parser(lenient).parse_args([*rest])[2]
            ).items():
                if (
                    count > 1
                    and isinstance(option, click.Option)
                    and not (option.multiple or option.is_flag)
                ):
                    raise click.UsageError(
                        f"{option.opts[-1]} takes one value, and is given {count} times."
                    )
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except sw.OptionError as error:
            raise click.UsageError(sw.printable(error.message(as_flag))) from None
        except sw.SlopewiseError as error:
            raise click.ClickException(sw.printable(error.message(as_flag))) from None
        except BrokenPipeError:  # Click ends quietly, as when the output goes to head
            raise
        except OSError as error:
            raise click.ClickException(f"Input or output failed: {error}.") from None
        except MemoryError:
            raise click.ClickException("This machine ran out of memory.") from None


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    click.echo(f"Warning: {sw.printable(str(message))}", err=True)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(sw.__version__, prog_name="slopewise")
def slopewise() -> None:
    """Exact inference in linear regression and correlation.

    \b
    Examples:
      slopewise fit example:trees -y Girth -x Volume
      slopewise predict example:cars -y dist -x speed --at 10 --at 20
      slopewise report example:cars -y dist -x speed -o report.html

    Exit status: 0, or 1 for refused data, or 2 for a wrong call.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal has its own encoding, which may lack σ or ². Files and pipes get UTF-8.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP"):  # end as for Ctrl-C, so that temporary files are removed
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, frame: sys.exit(128 + number))
    # Importing makes many objects and no garbage, and searching them takes a tenth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    slopewise(prog_name="slopewise")
