"""A forked child inherits Polars' pool without its threads, and would wait on it for ever."""

import os
import re
from contextlib import suppress
from pathlib import Path

from slopewise.errors import SlopewiseError

_parent_had_threads = _is_orphaned = False


def require_unforked(purpose: str) -> None:
    """Refuse work that needs Polars' threads, if this process has lost them."""
    if _is_orphaned:
        raise SlopewiseError(
            f"This process cannot {purpose}: it was forked from one that had used Polars, and "
            'would hang. Start workers with multiprocessing.get_context("spawn").'
        )


def _look_for_threads() -> None:
    global _parent_had_threads
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # The thread may have ended.
            _parent_had_threads |= bool(re.match(r"polars-\d|tokio|async-exec", name.read_text()))


def _note_the_loss() -> None:
    global _is_orphaned
    _is_orphaned = _parent_had_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_look_for_threads, after_in_child=_note_the_loss)
