"""One browser tab: its data, and the answer to each message. Its choices stay in the browser."""

import base64
import logging
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import slopewise as sw
from slopewise.app.jobs import JOBS, READING, Control, Flag, Order, arguments_of
from slopewise.app.views import Answered, data_view, place_of, result_view
from slopewise.typing import Example

MOST_BYTES = 200 * 2**20
Message = dict[str, Any]

_FAULT = "Slopewise failed here, which is a fault of its own. The terminal has the details."


class Tab:
    def __init__(self, folder: Path, file: str | None, as_flag: Flag) -> None:
        self._folder, self._as_flag = folder, as_flag
        self._path, self._name = file, file or ""
        self._seen: tuple[Any, sw.Preview] | None = None
        (folder / "data").mkdir()

    def receive(self, content: bytes) -> None:
        """The bytes of a file, which the next message names."""
        (self._folder / "upload").write_bytes(content)

    def answer(self, message: Message) -> Message:
        """Whatever goes wrong, the tab keeps its data and is told why."""
        reply: Message = {}
        job = JOBS.get(str(message.get("job")), JOBS["regression"])
        controls = {each.name: each for each in (*READING, *job.controls)}
        with warnings.catch_warnings(
            record=True, action="always", category=sw.SlopewiseWarning
        ) as cautions:
            try:
                self._answer(message, reply, _spelling(controls))
            except sw.SlopewiseError as refusal:
                text = self._private(refusal.message(_spelling(controls)))
                reply |= {"refusal": text, "remedies": _remedies(refusal.advice, controls)}
            except Exception:
                logging.getLogger(__name__).exception("An analysis failed.")
                reply |= {"refusal": _FAULT, "remedies": []}
        texts = (str(each.message) for each in cautions if each.category is sw.SlopewiseWarning)
        return reply | {"cautions": [*dict.fromkeys(map(self._private, texts))], "file": self._name}

    def _answer(self, message: Message, reply: Message, spell: Flag) -> None:
        if "example" in message or "upload" in message:
            self._load(message)
        if self._path is None:
            return
        job, reading = JOBS[message["job"]], arguments_of(READING, message["choices"])
        if self._seen is None or self._seen[0] != reading:
            self._seen = dict(reading), sw.preview(sw.read(self._path, **reading))
        preview = self._seen[1]
        reply["data"] = data_view(preview)
        without = sorted(set(map(int, message["without"])))
        reply["without"] = [[row, place_of(preview, row)] for row in without]
        reply["choices"] = choices = _with_columns(job.controls, message["choices"], preview)
        arguments = arguments_of(job.controls, choices)
        if "formula" in arguments:
            arguments = {name: v for name, v in arguments.items() if name not in ("x", "y")}
        elif lacking := [c for c in job.controls if c.is_required and c.name not in arguments]:
            raise sw.SlopewiseError("Choose ", sw.Option(lacking[0].name), ".")
        source = sw.read(self._path, **reading)
        source.description = self._name
        if without:
            source, reading = sw.read(source, without=without), reading | {"without": without}
        request = Order(job, self._name, reading, arguments)
        own, shown = request.split()
        result = getattr(sw, request.function)(source, **own)
        outcome = Answered(request, source, preview, result, shown, spell, self._folder)
        if (ending := message.get("download")) in ("html", "docx", "xlsx"):
            path = result.report(
                self._folder / f"report.{ending}", call=request.python(), spell=spell, **shown
            )
            reply["download"] = {
                "name": path.name,
                "content": base64.b64encode(path.read_bytes()).decode(),
            }
        reply["result"] = result_view(outcome, message) | {
            "python": request.python(),
            "command": request.command(self._as_flag),
        }

    def _load(self, message: Message) -> None:
        """Nothing from the browser is a path: an upload is named anew, within the tab's folder."""
        if "example" in message and message["example"] not in get_args(Example):
            raise sw.SlopewiseError("There is no such example.")
        for old in (self._folder / "data").iterdir():
            old.unlink()
        self._seen = None
        if "example" in message:
            self._path = self._name = f"example:{message['example']}"
            return
        self._name = sw.printable(re.split(r"[/\\]", str(message["upload"]))[-1][-255:]) or "data"
        ending = re.search(r"(\.[A-Za-z0-9]{1,8}){0,2}\Z", self._name)
        kept = self._folder / "data" / f"upload{ending[0] if ending else ''}"
        self._path = str((self._folder / "upload").replace(kept))

    def _private(self, text: str) -> str:
        return text.replace(self._path or self._name, self._name)


def _with_columns(controls: tuple[Control, ...], given: Message, preview: "sw.Preview") -> Message:
    """The choices, with the first two columns of numbers as x and y until others are chosen."""
    names = preview.table.columns
    choices = dict(given)
    for each in controls:
        if each.kind == "columns" and each.name in choices:
            choices[each.name] = [name for name in choices[each.name] if name in names]
        elif each.kind == "column" and choices.get(each.name) not in (*names, *each.choices):
            choices.pop(each.name, None)
    numbers = [name for name, kind, _ in preview.columns().rows() if kind != "text"]
    numbers = numbers if numbers[1:] else names  # whose refusal will say what is not a number
    if not (choices.get("x") or choices.get("y")) and numbers[1:]:
        x = next(each for each in controls if each.name == "x")
        choices |= {"x": x.shown(numbers[0]), "y": numbers[1]}
    return choices


def _spelling(controls: dict[str, Control]) -> Callable[["sw.Option"], str]:
    """An option, by the label of its control."""

    def spell(option: "sw.Option") -> str:
        if option.name == "format":
            return "“Take it away”, as Excel"
        if option.is_method or option.is_function or option.name not in controls:
            return f"{option} in Python"
        label = controls[option.name].label.partition(" (")[0]
        if option.value is None:
            return f"“{label}”"
        shown = controls[option.name].shown(option.value)
        return f"“{label}” set to {shown if isinstance(shown, str) else ', '.join(shown)}"

    return spell


def _remedies(advice: list["sw.Option"], controls: dict[str, Control]) -> list[Message]:
    """A button for each: it sets its control, or else leads to it."""
    spell = _spelling(controls)
    return [
        {
            "label": f"{'Go to' if option.value is None else 'Use'} {spell(option)}",
            "name": option.name,
            "value": None if option.value is None else controls[option.name].shown(option.value),
        }
        for option in advice
        if option.name in controls and not (option.is_method or option.is_function)
    ]
