"""Read the arguments that every function shares: ``data`` with names, or values alone."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.sources.frames.containers import is_frame
from slopewise.sources.frames.memory import MemorySource
from slopewise.sources.opening import open_source
from slopewise.sources.source import Source


def named_columns(data: Any, **roles: Any) -> tuple[Source, dict[str, list[str]]]:
    """The source of the columns, and the names that each role (x, y, by) has in it.

    With ``data``, a role is a name or a list of names. Without, it is the values themselves,
    which take the role's name; a matrix's columns are numbered, and a mapping's keep their keys.
    """
    if data is not None:
        return open_source(data), {role: names_of(role, given) for role, given in roles.items()}
    columns: dict[str, Any] = {}
    names = {}
    for role, given in roles.items():
        values = _values(role, given)
        if not columns.keys().isdisjoint(values):
            name = next(name for name in values if name in columns)
            raise SlopewiseError(f"Columns of two arguments are named {name!r}. Rename one.")
        names[role] = list(values)
        columns.update(values)
    return MemorySource(columns, "arrays"), names


def one_name(role: str, names: Sequence[str]) -> str:
    if len(names) != 1:
        raise SlopewiseError(f"{role} must be one column, and {len(names)} were given.")
    return names[0]


def names_of(role: str, given: Any) -> list[str]:
    if given is None:
        return []
    names = list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(name, str) for name in names):
        raise SlopewiseError(
            f"With data, {role} must name a column, as in {role}='height'. "
            "To give the values themselves, leave data out."
        )
    return names


def _values(role: str, given: Any) -> Mapping[str, Any]:
    if isinstance(given, np.ndarray):
        if given.ndim == 1:
            return {role: given}
        if given.ndim == 2 and given.shape[1] > 1:
            return {f"{role}{j + 1}": given[:, j] for j in range(given.shape[1])}
        return {role: given[:, 0] if given.ndim == 2 else given}
    if given is None:
        return {}
    if isinstance(given, str):
        raise SlopewiseError(
            f"{role}={given!r} names a column, but no data was given. "
            "Pass the file or frame as the first argument."
        )
    if isinstance(given, Mapping):
        return given
    if isinstance(given, list | tuple):
        return _values(role, _matrix(role, given)) if _holds_rows(given) else {role: given}
    if is_frame(given):
        return MemorySource(given, role).columns()
    return {role: given}


def _holds_rows(given: Sequence[Any]) -> bool:
    return bool(given) and isinstance(given[0], list | tuple)


def _matrix(role: str, rows: Sequence[Any]) -> Any:
    matrix = np.array(rows, object)
    if matrix.ndim != 2:
        raise SlopewiseError(f"The rows of {role} must be lists of values, all of one length.")
    return matrix
