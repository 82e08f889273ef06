"""The analyses that the page offers, their controls, and the call that a choice of them makes."""

import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, get_args

import slopewise as sw
from slopewise.typing import ComparisonMethod, Method, StdErrors

Kind = Literal["column", "columns", "choice", "number", "count", "text", "list", "pairs", "range"]
Flag = Callable[["sw.Option"], str]


class Control(NamedTuple):
    """One argument. The page holds its value as text, or as a list of columns."""

    name: str
    label: str
    kind: Kind = "column"
    choices: tuple[str, ...] = ()
    is_folded: bool = False
    is_required: bool = False

    def value(self, given: Any) -> Any:
        if self.kind == "columns":
            names = list(map(str, given))
            return names[0] if len(names) == 1 else names
        text = str(given)
        items = [item.strip() for item in text.split(";") if item.strip()]
        try:
            match self.kind:
                case "number":
                    return float(re.sub(r",(?!\d{3}$)", ".", text))  # 1,500 could mean either
                case "count":
                    return int(text)
                case "list":
                    return items
                case "pairs":
                    return {
                        k.strip(): v.strip() for k, v in (each.rsplit("=", 1) for each in items)
                    }
                case "range":
                    first, last = text.split(":")
                    return int(first or 1), int(last) if last else None
        except ValueError:
            example = {"number": "2.5", "count": "3", "pairs": "Type = Std", "range": "5:40"}
            raise sw.SlopewiseError(
                f"“{self.label}” is {text!r}. Write it as in {example[self.kind]}."
            ) from None
        return text

    def shown(self, value: Any) -> Any:
        """The reverse of ``value``."""
        if isinstance(value, dict):
            return "; ".join(f"{key} = {each}" for key, each in value.items())
        values = list(value) if isinstance(value, list | tuple) else [value]
        if self.kind == "columns":
            return values
        if self.kind == "range":
            return ":".join(str(end or "") for end in values)
        return "; ".join(str(int(each) if isinstance(each, bool) else each) for each in values)


class Offer(NamedTuple):
    title: str
    function: str
    command: str
    controls: tuple[Control, ...]


def _pair(y: str, x: str, kind: Kind = "column") -> tuple[Control, Control]:
    return Control("y", y, is_required=True), Control("x", x, kind, is_required=True)


def _rare(name: str, label: str, kind: Kind, choices: tuple[str, ...] = ()) -> Control:
    return Control(name, label, kind, choices, is_folded=True)


READING = (
    _rare("sheet", "Sheet", "text"),
    _rare("header", "Line of the column names", "count"),
    _rare("footer", "Rows to leave off the end", "count"),
    _rare("lines", "Only the lines (first:last)", "range"),
    _rare("where", "Only rows where (column = value)", "pairs"),
    _rare("missing", "Cells that mean missing (a; b)", "list"),
    _rare("as_written", "Columns to take as written (a; b)", "list"),
    _rare("separator", "Separator", "text"),
    _rare("decimal", "Decimal mark", "choice", ("", ".", ",")),
    _rare("thousands", "Thousands mark", "text"),
    _rare("date_format", "Format of dates", "text"),
    _rare("encoding", "Encoding", "text"),
)
RULES = {"1/x": 1, "1/x^2": 2}
_LEVEL = _rare("level", "Confidence level (0.95)", "number")
JOBS = {
    "regression": Offer(
        "Regression",
        "fit",
        "fit",
        (
            *_pair("Response (y)", "Predictors (x)", "columns"),
            Control("degree", "Degree of the curve", "choice", ("1", "2", "3")),
            Control("by", "A line for each"),
            _rare("formula", "Formula, in place of y and x", "text"),
            _rare("weights", "Weights", "column", tuple(RULES)),
            _rare("std_errors", "Standard errors", "choice", get_args(StdErrors)),
            _LEVEL,
        ),
    ),
    "correlation": Offer(
        "Correlation",
        "correlate",
        "correlate",
        (
            *_pair("One variable (y)", "The other (x)"),
            Control("method", "Method", "choice", get_args(Method)),
            _LEVEL,
        ),
    ),
    "calibration": Offer(
        "Calibration",
        "calibrate",
        "calibrate",
        (
            *_pair("Reading", "Nominal amount"),
            Control("role", "Type of row"),
            Control("id", "Name of sample"),
            Control("dilution", "Dilution"),
            Control("by", "A curve for each", "columns"),
            _rare("weights", "Weights", "choice", ("auto", "none", *RULES)),
            _rare("degree", "Degree of the curve", "choice", ("1", "2")),
            _rare("roles", "Other types (Spike = control)", "pairs"),
            _rare("tolerance", "Tolerance, % (15)", "number"),
            _rare("lowest_tolerance", "At the lowest, % (20)", "number"),
            _LEVEL,
        ),
    ),
    "comparison": Offer(
        "Method comparison",
        "compare_methods",
        "compare-methods",
        (
            *_pair("New method (y)", "Established method (x)"),
            Control("method", "Line", "choice", get_args(ComparisonMethod)),
            _rare("sd_x", "Error of x, for Deming", "number"),
            _rare("sd_y", "Error of y, for Deming", "number"),
            _LEVEL,
        ),
    ),
    "stability": Offer(
        "Shelf life",
        "shelf_life",
        "shelf-life",
        (
            *_pair("Attribute", "Time"),
            Control("by", "Batch"),
            Control("lower", "Lower limit", "number"),
            Control("upper", "Upper limit", "number"),
            _rare("pool_alpha", "Level for pooling (0.25)", "number"),
            _LEVEL,
        ),
    ),
}
_LEVEL_IS_OF_THE_SUMMARY = ("fit", "correlate", "compare_methods")


def arguments_of(controls: tuple[Control, ...], given: Mapping[str, Any]) -> dict[str, Any]:
    """Only what these controls name is taken from the browser. A first choice is the default."""
    return {
        each.name: int(value) if each.name == "degree" else each.value(value)
        for each in controls
        if (value := given.get(each.name))
        and not (each.kind == "choice" and value == each.choices[0])
    }


class Order(NamedTuple):
    """One call, which can be run, or written as Python or as a command."""

    job: Offer
    file: str
    reading: dict[str, Any]
    arguments: dict[str, Any]

    @property
    def function(self) -> str:
        is_grouped = self.job.function == "fit" and "by" in self.arguments
        return "fit_groups" if is_grouped else self.job.function

    def split(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The function's arguments, and those of its summary."""
        own = dict(self.arguments)
        if self.job.function == "fit" and own.get("weights") in RULES:
            own["weights"] = sw.inverse_x(power=RULES[own["weights"]])
        if self.function == "fit_groups" and "std_errors" in own:
            raise sw.SlopewiseError("Lines for groups have classical errors only. Choose those.")
        is_late = self.function in _LEVEL_IS_OF_THE_SUMMARY and "level" in own
        return own, {"level": own.pop("level")} if is_late else {}

    def python(self) -> str:
        own, shown = self.split()
        return (
            f"import slopewise as sw\n"
            f"data = sw.read({', '.join([repr(self.file), *_keywords(self.reading)])})\n"
            f"result = sw.{self.function}({', '.join(['data', *_keywords(own)])})\n"
            f"print(result.summary({', '.join(_keywords(shown))}))"
        )

    def command(self, as_flag: Flag) -> str:
        flags = []
        for name, value in (self.reading | self.arguments).items():
            if name in "xy":
                flags += [
                    f"-{name} {shlex.quote(v)}"
                    for v in ([value] if isinstance(value, str) else value)
                ]
            else:
                flags.append(as_flag(sw.Option(name, value)))
        return " ".join(["slopewise", self.job.command, shlex.quote(self.file), *flags])


def _keywords(arguments: Mapping[str, Any]) -> list[str]:
    return [f"{name}={value!r}" for name, value in arguments.items()]
