"""The call that made a result, kept as Python so that a report can say how to make it again."""

import functools
import inspect
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np

from slopewise.sources.source import Source
from slopewise.spec.weights import InverseX

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made")

_IN_MEMORY = "data in memory"
_MOST_VALUES_KEPT = 12
_ROWS = ("data", "x", "y")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,7}\Z")


class Call(NamedTuple):
    code: str
    """An expression that gives the result. Data that was in memory is called ``data``."""
    source: str = ""
    """What to call the data, such as its path."""
    inputs: tuple[Path, ...] = ()
    """The files that were read, which no output may replace."""
    left_out: str = ""
    """A sentence that names any rows that were left out as the data was read."""

    def script(self, file_name: str, options: Mapping[str, object]) -> str:
        """Python that makes the result, and then this report of it."""
        arguments = [repr(file_name), *(f"{name}={value!r}" for name, value in options.items())]
        report = f"result.report({', '.join(arguments)})"
        imports = [f"import {name}" for name in ("datetime", "zoneinfo") if f"{name}." in report]
        return "\n".join([*imports, "import slopewise as sw", f"result = {self.code}", report])


UNRECORDED = Call("result", "not recorded")


def recorded(function: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """Make a function, or a result's method, leave its call on what it gives."""
    defaults = {name: each.default for name, each in inspect.signature(function).parameters.items()}

    @functools.wraps(function)
    def recording(*given: Arguments.args, **named: Arguments.kwargs) -> Made:
        made = function(*given, **named)
        if hasattr(made, "report"):
            has_data = "data" in defaults and (given[0] if given else named.get("data")) is not None
            positional = [_origin(n, v, has_data) for n, v in zip(defaults, given, strict=False)]
            keywords = {
                name: _origin(name, value, has_data)
                for name, value in named.items()
                if not _is_default(value, defaults.get(name))
            }
            call = _call_of(function.__name__, "self" in defaults, positional, keywords)
            paths = getattr(made, "_paths", ())
            object.__setattr__(
                made, "_call", call._replace(inputs=call.inputs + paths) if paths else call
            )
        return made

    return recording


def _is_default(value: object, default: object) -> bool:
    return value is default or (type(value) is type(default) and value == default)


def _call_of(name: str, is_method: bool, positional: list[Call], keywords: dict[str, Call]) -> Call:
    if "data" in keywords and not positional:
        positional.append(keywords.pop("data"))
    words = [origin.code for origin in positional]
    words += [f"{keyword}={origin.code}" for keyword, origin in keywords.items()]
    owner = words.pop(0) if is_method else "sw"
    return _joined(f"{owner}.{name}({', '.join(words)})", [*positional, *keywords.values()])


def _joined(code: str, origins: list[Call]) -> Call:
    sources, inputs, left_out = dict[str, None](), tuple[Path, ...](), ""
    for origin in origins:
        if origin.source:
            sources[origin.source] = None
        inputs, left_out = inputs + origin.inputs, left_out or origin.left_out
    return Call(code, ", and ".join(sources) or "the figures given", inputs, left_out)


def _origin(name: str, value: Any, has_data: bool) -> Call:
    """More than a few values are not kept: they stand in by the argument's name."""
    if type(value) is np.ndarray:
        return Call(name, _IN_MEMORY if name in _ROWS else "")
    if value is None or isinstance(value, int | float | np.number):
        return Call(str(value))
    if isinstance(value, str | os.PathLike):
        text = os.fspath(value)
        if name == "path":  # of a saved fit, which its successor may well replace
            return Call(repr(text), f"the fit saved in {text}")
        inputs = (Path(text),) if _FILE_NAME.search(text) else ()
        return Call(repr(text), text if name == "data" else "", inputs)
    if isinstance(value, Source):
        return Call(value.code, value.description, value.paths, value.left_out)
    if isinstance(origin := getattr(value, "_origin", None), Call):
        return origin if origin is not UNRECORDED else origin._replace(inputs=value._inputs)
    if isinstance(value, InverseX):
        return Call(repr(value))
    if isinstance(value, dict | list | tuple | range) and (has_data or not _is_long(value)):
        return _of_items(name, value, has_data)
    return Call(name, _IN_MEMORY if name in _ROWS else "")


def _is_long(values: Any) -> bool:
    return len(values) > _MOST_VALUES_KEPT


def _of_items(name: str, given: Any, has_data: bool) -> Call:
    """Names of columns, paths, a few numbers, or fits by their names."""
    items = list(given.values() if isinstance(given, dict) else given[:1000])
    if name == "data" and all(isinstance(item, str | os.PathLike) for item in items):
        paths = list(map(os.fspath, given))
        return Call(repr(paths), paths[0] + (f" and {len(paths) - 1:,} more" if paths[1:] else ""))
    are_names = all(type(item) is str for item in items)
    if name != "data" and (are_names or (not _is_long(given) and all(map(_is_literal, items)))):
        return Call(repr(given))
    if isinstance(given, dict) and all(hasattr(item, "_origin") for item in items):
        origins = [_origin(name, item, has_data) for item in items]
        pairs = (f"{key!r}: {origin.code}" for key, origin in zip(given, origins, strict=True))
        return _joined(f"{{{', '.join(pairs)}}}", origins)
    return Call(name, _IN_MEMORY if name in _ROWS else "")


def _is_literal(value: object) -> bool:
    if isinstance(value, list):
        return not _is_long(value) and all(map(_is_literal, value))
    return type(value) in (str, int, float)
