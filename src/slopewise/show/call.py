"""The call that made a result, kept as Python so that a report can say how to make it again."""

import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np

from slopewise.sources.source import Source
from slopewise.spec.points import Points
from slopewise.spec.weights import InverseX

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made")

REPORT_ENDINGS = (".html", ".htm", ".docx", ".xlsx", ".md", ".tex")
_IN_MEMORY = "data in memory"
_LONGEST_LITERAL = 12
_ROWS = ("data", "x", "y", "by", "weights")


class Call(NamedTuple):
    code: str
    """An expression that gives the result. Data that was in memory is called ``data``."""

    source: str
    """What to call the data, such as its path."""

    inputs: tuple[Path, ...] = ()
    """The files that were read, which no output may replace."""

    left_out: str = ""
    """A sentence that names any rows that were left out as the data was read."""

    def updated(self, source: Source) -> "Call":
        return Call(
            f"{self.code}.update({source.code})",
            f"{self.source}, and {source.description}",
            self.inputs + source.paths,
        )

    def then(self, method: str, argument: object) -> "Call":
        return self._replace(code=f"{self.code}.{method}({argument!r})")

    def with_report(self, file_name: str, at: Points | None, level: float, weights: Any) -> str:
        """A script that makes the fit, and then this report of it."""
        arguments = [repr(file_name)]
        if at is not None:
            arguments.append(f"at={ {key.name: key.to_list() for key in at.shown}!r}")
        if weights is not None:
            plain = weights if isinstance(weights, InverseX) else np.asarray(weights).tolist()
            arguments.append(f"weights={plain!r}")
        if level != 0.95:
            arguments.append(f"level={level!r}")
        report = f"fit.report({', '.join(arguments)})"
        imports = [f"import {name}" for name in ("datetime", "zoneinfo") if f"{name}." in report]
        return "\n".join([*imports, "import slopewise as sw", f"fit = {self.code}", report])


def keyword(name: str, value: Any, *, are_names: bool = False) -> str:
    """An argument as it is typed. Rows are never kept: they stand in by the argument's name."""
    is_literal = are_names or isinstance(value, (str, int, InverseX))
    return f"{name}={value!r}" if is_literal else f"{name}={name}"


UNRECORDED = Call("result", "not recorded")


def recorded(function: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """Make a function, or a result's method, leave its call on what it gives."""
    names = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def recording(*given: Arguments.args, **named: Arguments.kwargs) -> Made:
        made = function(*given, **named)
        if hasattr(made, "report"):
            arguments = dict(zip(names, given, strict=False)) | named
            call = _call_of(function.__name__, arguments, getattr(made, "_inputs", ()))
            object.__setattr__(made, "_call", call)
        return made

    return recording


def _call_of(function: str, arguments: dict[str, Any], inputs: tuple[Path, ...]) -> Call:
    owner, source, left_out, words = "sw", "", "", []
    for name, value in arguments.items():
        if value is None or isinstance(value, int | float):
            words += [] if value is None else [f"{name}={value}"]
            continue
        if type(value) is np.ndarray:  # the usual case in a loop of small jobs, so kept short
            source = source or _IN_MEMORY
            words.append(name if name == "data" else f"{name}={name}")
            continue
        origin = _origin(name, value)
        source, inputs = source or origin.source, inputs + origin.inputs
        left_out = left_out or origin.left_out
        if name == "self":
            owner = origin.code
        else:
            words.append(origin.code if name == "data" else f"{name}={origin.code}")
    return Call(
        f"{owner}.{function}({', '.join(words)})", source or "the figures given", inputs, left_out
    )


def _origin(name: str, value: Any) -> Call:
    """More than a few values are not kept: they stand in by the argument's name."""
    if isinstance(value, str | os.PathLike):
        text = os.fspath(value)
        inputs = (Path(text),) if text.lower().endswith(REPORT_ENDINGS) else ()
        return Call(repr(text), text if name == "data" else "", inputs)
    if isinstance(value, Source):
        return Call(value.code, value.description, value.paths, value.left_out)
    if isinstance(call := getattr(value, "_call", None), Call):
        return call
    if name == "self":
        return UNRECORDED._replace(inputs=getattr(value, "_inputs", ()))
    if isinstance(value, dict | list | tuple | range) and len(value) <= _LONGEST_LITERAL:
        items: list[Any] = list(value.values() if isinstance(value, dict) else value)
        if all(type(item) in (str, int, float) for item in items):
            return Call(repr(value), "")
        if calls := [call for item in items if (call := getattr(item, "_call", None))]:
            sources = ", and ".join(dict.fromkeys(each.source for each in calls))
            pairs = (f"{key!r}: {each.code}" for key, each in zip(value, calls, strict=False))
            code = f"{{{', '.join(pairs)}}}" if isinstance(value, dict) else name
            return Call(code, sources, tuple(path for each in calls for path in each.inputs))
    if isinstance(value, InverseX):
        return Call(repr(value), "")
    return Call(name, _IN_MEMORY if name in _ROWS else "")
