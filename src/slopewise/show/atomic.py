"""Write a file whole or not at all."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from slopewise.errors import SlopewiseError

_STDIN = Path("/dev/stdin")  # which a shell may have redirected from the file


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str], *, inputs: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Give a scratch path that takes the place of ``path`` once the block ends without error."""
    target = Path(path).resolve()
    if target.is_file() and any(p.exists() and target.samefile(p) for p in (*inputs, _STDIN)):
        raise SlopewiseError(f"{str(path)!r} is the data itself. Write to another path.")
    if target.exists() and not target.is_file():
        raise SlopewiseError(f"{str(path)!r} is not an ordinary file. Write to another path.")
    try:
        with tempfile.TemporaryDirectory(prefix=".slopewise-", dir=target.parent) as folder:
            scratch = Path(folder, target.name)
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise SlopewiseError(f"Cannot write {str(path)!r}: {error.strerror}.") from error
