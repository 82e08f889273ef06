"""Write a report in the format that its path names. Markdown and LaTeX have figures beside them."""

import contextlib
import re
from collections.abc import Callable
from pathlib import Path

from slopewise.show.atomic import replacing
from slopewise.show.elements import Heading, Paragraph
from slopewise.show.escaping import markdown_text, printable
from slopewise.show.renderers.latex import as_latex, declarations, latex_text
from slopewise.show.renderers.markdown import as_markdown
from slopewise.show.report.contents import REPRODUCE, Contents, Illustration

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,array,booktabs,graphicx,lmodern,longtable,parskip}
\providecommand{\lt}{<}\providecommand{\gt}{>}
\sloppy"""

Beside = Callable[[Illustration, str], str]
"""Saves a figure in a format, and gives the file's name."""


def write_report(path: Path, contents: Contents, inputs: tuple[Path, ...]) -> None:
    """No file takes its place until all are whole."""
    with contextlib.ExitStack() as files:
        scratch, names = files.enter_context(replacing(path, inputs=inputs)), list[str]()

        def beside(picture: Illustration, form: str) -> str:
            stem = re.sub(r"[^A-Za-z0-9-]", lambda odd: f"_{ord(odd[0]):x}", path.stem)
            names.append(f"{stem}-figure-{len(names) + 1}.{form}")
            file = files.enter_context(replacing(path.with_name(names[-1]), inputs=inputs))
            file.write_bytes(picture.saved(form).getvalue())
            return names[-1]

        match path.suffix.lower():
            case ".docx":
                from slopewise.show.report.word import write_word

                write_word(scratch, contents)
            case ".xlsx":
                from slopewise.show.report.workbook import write_workbook

                write_workbook(scratch, contents)
            case ".md":
                scratch.write_text(_markdown(contents, beside), "utf-8")
            case ".tex":
                scratch.write_text(_latex(contents, beside), "utf-8")
            case _:
                from slopewise.show.report.shell import document_page

                scratch.write_text(document_page(contents), "utf-8")


def _markdown(contents: Contents, beside: Beside) -> str:
    parts = [
        f"![{markdown_text(part.description)}]({beside(part, 'png')})"
        if isinstance(part, Illustration)
        else as_markdown([part])
        for part in (*contents.parts, Heading(REPRODUCE), Paragraph(contents.provenance))
    ]
    call = "".join(f"    {printable(line)}\n" for line in contents.call.splitlines())
    return "\n\n".join([f"# {markdown_text(contents.title)}", *parts, call])


def _latex(contents: Contents, beside: Beside) -> str:
    parts = [
        rf"\includegraphics[width={min(part.figure.get_figwidth() / 9, 1):.2f}\linewidth,"
        rf"height=.9\textheight,keepaspectratio]{{{beside(part, 'pdf')}}}"
        if isinstance(part, Illustration)
        else as_latex([part])
        for part in (*contents.parts, Heading(REPRODUCE), Paragraph(contents.provenance))
    ]
    call = r"\par ".join(map(latex_text, contents.call.splitlines()))
    title = rf"\section*{{{latex_text(contents.title)}}}"
    body = "\n\n".join([title, *parts, rf"{{\small\ttfamily\raggedright {call}\par}}"])
    return f"{_PREAMBLE}\n{declarations(body)}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
