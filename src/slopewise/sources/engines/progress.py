"""A progress bar for long passes, on a terminal only."""

import sys
import time
from collections.abc import Iterator

from slopewise.sources.batch import Batch

PATIENCE = 1.5  # seconds


def with_progress(batches: Iterator[Batch], expected_rows: int | None) -> Iterator[Batch]:
    started, rows = time.monotonic(), 0
    for batch in batches:
        yield batch
        rows += batch.size
        if time.monotonic() - started > PATIENCE and sys.stderr and sys.stderr.isatty():
            yield from _shown(batches, rows, expected_rows)


def _shown(batches: Iterator[Batch], rows: int, expected_rows: int | None) -> Iterator[Batch]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    columns = ("Reading", BarColumn(), "{task.completed:,} rows", TimeRemainingColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=expected_rows, completed=rows)
        for batch in batches:
            yield batch
            progress.advance(task, batch.size)
