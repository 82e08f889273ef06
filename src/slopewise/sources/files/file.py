"""One file: where it is, what to call it, and how a failure to read it is told."""

import glob
import importlib
import itertools
import lzma
import os
import re
import stat
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, first_line
from slopewise.sources.examples import example_path

_EXAMPLE = "example:"
_COMPRESSION = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh\d1AY)|(?P<lzma>\xfd7zXZ)")
_FAILURES = (
    OSError,
    EOFError,
    UnicodeError,
    zlib.error,
    lzma.LZMAError,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)


class _Scratch:
    """A temporary file that lasts as long as this object, in the process that made it."""

    def __init__(self) -> None:
        import tempfile

        handle, name = tempfile.mkstemp(prefix="slopewise-")
        self.path = Path(f"/proc/self/fd/{handle}")
        if self.path.exists():  # Linux can reopen a file with no name, which no kill leaves behind.
            Path(name).unlink()
            weakref.finalize(self, os.close, handle)
        else:
            os.close(handle)
            self.path = Path(name)
            weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:
        path.unlink(missing_ok=True)


class File(NamedTuple):
    path: Path
    name: str
    """What messages call it."""

    size: int
    scratch: _Scratch | None = None

    @contextmanager
    def reading(self, *failures: type[Exception]) -> Iterator[None]:
        """Turn a library's failure into one line."""
        damaged: tuple[type[BaseException], ...] = (*_FAILURES, *failures)
        try:
            yield
        except SlopewiseError:
            raise
        except (PermissionError, FileNotFoundError) as error:
            reason = error.strerror or first_line(error)
            raise SlopewiseError(f"Cannot open {self.name}: {reason}.") from error
        except damaged as error:
            raise SlopewiseError(
                f"Cannot read {self.name}, which may be cut off or damaged: {first_line(error)}. "
                "Copy or export it again."
            ) from error

    def start(self) -> bytes:
        """The first bytes, which tell the format."""
        with self.reading(), self.path.open("rb", buffering=0) as stream:
            return stream.read(16)

    def compression(self) -> str | None:
        """The module that unpacks the file, if it is packed."""
        match = _COMPRESSION.match(self.start())
        return match.lastgroup if match else None

    def open(self) -> IO[bytes]:
        """The bytes, decompressed."""
        module = self.compression()
        return importlib.import_module(module).open(self.path) if module else self.path.open("rb")


def spooled(name: str, write: Callable[[IO[bytes]], object]) -> File:
    """A copy of something that can be read only once."""
    scratch = _Scratch()
    try:
        with scratch.path.open("wb") as stream:
            write(stream)
    except (OSError, UnicodeError) as error:
        raise SlopewiseError(
            f"Cannot copy {name} to a temporary file: {first_line(error)}."
        ) from error
    return File(scratch.path, name, scratch.path.stat().st_size, scratch)


def spooled_stream(name: str, stream: IO[Any]) -> File:
    def copy(target: IO[bytes]) -> None:
        while data := stream.read(2**20):
            target.write(data.encode(errors="replace") if isinstance(data, str) else data)

    return spooled(name, copy)


def files_named(name: str) -> list[File]:
    """The file of this name, the bundled set of ``example:NAME``, or the matches of a pattern."""
    if name.startswith(_EXAMPLE):
        example = example_path(name.removeprefix(_EXAMPLE))
        if isinstance(example, Path):
            return [File(example, name, example.stat().st_size)]
        return [spooled(name, lambda copy: copy.write(example.read_bytes()))]  # out of a zip
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for a file named ~a)
    try:
        status = path.stat()
    except PermissionError:
        raise SlopewiseError(f"Cannot open {name}: Permission denied.") from None
    except (OSError, ValueError):
        return _matching(name, str(path))
    if stat.S_ISDIR(status.st_mode):
        inside = next((p for p in path.rglob("*.*") if p.is_file() and p.suffix != ".crc"), None)
        depth = "" if inside is None or inside.parent == path else "**"
        pattern = str(path / depth / f"*{inside.suffix if inside else '.csv'}")
        raise SlopewiseError(
            f"{name!r} is a folder. Give a file in it, or a pattern such as {pattern!r}."
        )
    if stat.S_ISREG(status.st_mode):
        return [File(path.absolute(), name, status.st_size)]
    with File(path, name, 0).reading(), path.open("rb") as pipe:
        return [spooled_stream(name, pipe)]


def _matching(name: str, pattern: str) -> list[File]:
    if "://" in name:
        raise SlopewiseError(f"{name!r} is an address. Download the file, and give its path.")
    if not re.search(r"[*?[]", name) or "\0" in name:
        hint = " A formula comes after the data, as ", Option("formula", name), "."
        raise SlopewiseError(f"There is no file {name!r}.", *(hint if "~" in name[1:] else ()))
    # Brackets are far more often part of a name than a set of letters.
    for attempt in dict.fromkeys([pattern.replace("[", "[[]"), pattern]):
        found = sorted(glob.glob(attempt, recursive=True), key=_natural_order)  # noqa: PTH207
        named = Path(attempt).parts
        paths = [path for path in map(Path, found) if path.is_file() and not _is_aside(path, named)]
        if paths:
            folder = Path.cwd()
            return [File(folder / path, str(path), path.stat().st_size) for path in paths]
    raise SlopewiseError(f"No file matches {name!r}.")


def _natural_order(name: str) -> list[str | int]:
    """Part 2 comes before part 10."""
    return [int(run) if i % 2 else run for i, run in enumerate(re.split(r"([0-9]+)", name))]


def _is_aside(path: Path, named: tuple[str, ...]) -> bool:
    """Whether it is what Spark, Dask or Excel leave beside the data, such as ``_temporary``.

    A folder counts only if a wildcard found it, and not if the pattern has ``named`` it.
    """
    fixed = len(list(itertools.takewhile(lambda part: not re.search(r"[*?]", part), named)))
    found = (folder for folder in path.parts[fixed:-1] if folder not in named[fixed:])
    if any(folder.startswith("_") and "=" not in folder for folder in found):
        return True
    return bool(
        re.match(r"~\$|_(?:SUCCESS|(?:common_)?metadata|(?:committed|started)_\w+)$", path.name)
    )
