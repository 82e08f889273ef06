"""Write the manual's two reference pages from the docstrings and the commands' options."""

import dataclasses
import inspect
import re
from pathlib import Path

import click

import slopewise as sw
from slopewise.cli.main import COMMANDS, slopewise

DOCS = Path(__file__).parents[1] / "docs"
NOTICE = "<!-- Written by scripts/make_reference.py. -->"


def summary(item):
    """The first paragraph of a docstring, for a table's cell."""
    text = " ".join((inspect.getdoc(item) or "").split("\n\n")[0].split())
    return text.replace("``", "`").replace("|", "\\|").replace("*", "\\*")


def call(name, function):
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def members(cls):
    """Rows for the public methods and properties, in the order of the source."""
    own = (base for base in cls.__mro__ if base.__module__.startswith("slopewise"))
    for name in dict.fromkeys(name for base in own for name in vars(base) if name[0] != "_"):
        member = getattr(cls, name)
        if inspect.isfunction(member):
            yield f"| `{call(name, member)}` | {summary(member)} |"
        elif isinstance(member, property):
            yield f"| `{name}` | {summary(member)} |"


def library():
    exports = {name: getattr(sw, name) for name in sw.__all__}
    lines = [
        "# Library reference",
        "",
        NOTICE,
        "",
        "`help()` on any name gives more, with examples.",
    ]
    lines += ["", "## Functions", "", "| Function | Gives |", "|---|---|"]
    lines += [
        f"| `{call(n, f)}` | {summary(f)} |" for n, f in exports.items() if inspect.isfunction(f)
    ]
    for name, cls in exports.items():
        if inspect.isclass(cls):
            lines += ["", f"## {name}", "", summary(cls)]
            fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
            if names := [f"`{field.name}`" for field in fields if field.name[0] != "_"]:
                lines += ["", f"Fields: {', '.join(names)}."]
            # A source is only passed on, so its methods are not for users.
            if cls is not sw.Source and (rows := list(members(cls))):
                lines += ["", "| Member | Gives |", "|---|---|", *rows]
    return "\n".join(lines) + "\n"


def option_rows(command):
    for option in command.params:
        if isinstance(option, click.Option):
            value = option.metavar or "\\|".join(getattr(option.type, "choices", ()))
            flags = ", ".join([*option.opts, *option.secondary_opts])
            flags += (
                "" if option.is_flag else f" {value.replace('|', '/') or 'VALUE'}".replace("\\", "")
            )
            default = f" Default: {option.default}." if option.show_default else ""
            yield f"| `{flags}` | {' '.join((option.help or '').split())}{default} |"


def commands():
    from slopewise.cli.data import source_options
    from slopewise.cli.model_options import model_options

    found = {name: slopewise.get_command(None, name) for name in COMMANDS}
    reading, model = (
        list(option_rows(click.command()(options(lambda: None))))
        for options in (source_options, model_options)
    )
    shared = {"Reading options": reading, "Model options": [r for r in model if r not in reading]}
    header = ["", "| Option | Meaning |", "|---|---|"]
    lines = [
        "# Command reference",
        "",
        NOTICE,
        "",
        "`slopewise COMMAND DATA [OPTIONS]`. DATA is one or more",
    ]
    lines += ["paths, a pattern, `-` for standard input, or a bundled set such as `example:trees`."]
    for title, rows in shared.items():
        lines += ["", f"## {title}", *header, *rows]
    for name, command in found.items():
        rows = list(option_rows(command))
        takes = [title.lower() for title, common in shared.items() if set(common) <= set(rows)]
        about, _, examples = inspect.cleandoc(command.help).partition("\b\nExamples:\n")
        lines += ["", f"## {name}", "", about.replace("\b\n", "").strip()]
        lines += ["", f"It takes the {' and the '.join(takes)}."] * bool(takes)
        lines += ["", "```sh", re.sub(r"^  ", "", examples, flags=re.MULTILINE), "```", *header]
        lines += [row for row in rows if not any(row in shared[t.capitalize()] for t in takes)]
    return "\n".join(lines) + "\n"


PAGES = {"library.md": library, "commands.md": commands}

if __name__ == "__main__":
    for page, write in PAGES.items():
        (DOCS / page).write_text(write(), "utf-8")
