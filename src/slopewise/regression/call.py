"""The call that made a fit, kept as Python so that a report can say how to make it again."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from slopewise.sources.source import Source
from slopewise.spec.points import Points
from slopewise.spec.weights import InverseX


class Call(NamedTuple):
    code: str
    """An expression that gives the fit. Data that was in memory is called ``data``."""

    source: str
    """What to call the data, such as its path."""

    inputs: tuple[Path, ...] = ()
    """The files that were read, which no output may replace."""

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
