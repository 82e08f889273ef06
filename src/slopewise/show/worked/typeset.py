"""A worked solution as terminal text, as Markdown with LaTeX, or as HTML with MathML."""

import re
from collections.abc import Iterator

from rich.cells import cell_len

from slopewise.show.document import Grid, Heading, Paragraph
from slopewise.show.render import WIDTH, as_html, as_markdown, as_text, wrapped
from slopewise.show.worked.steps import Solution, Statement, Step

_INDENT = "    "
_CANCELLED = Paragraph(
    "These terms cancel too far for a calculator to repeat the step. "
    "The result comes from arithmetic with about 32 digits."
)
_LINE_STYLE = "display:flex;flex-wrap:wrap;align-items:baseline;gap:.5em 0;margin:.8em 0 .8em 1em"
_SIDE_STYLE = "max-width:100%;overflow:auto hidden;padding:.15em 0"


def solution_text(solution: Solution) -> str:
    lines: list[str] = []
    was_mathematics = False
    for block in _blocks(solution):
        is_mathematics = isinstance(block, Step | Statement)
        lines += [""] * (bool(lines) and not (is_mathematics and was_mathematics))
        if isinstance(block, Step | Statement):
            lines += _equation_lines([side.text for side in block.sides()])
        else:
            lines.append(as_text([block]))
        if isinstance(block, Heading):
            lines.append("-" * min(cell_len(lines[-1]), WIDTH))
        was_mathematics = is_mathematics
    return "\n".join(lines)


def solution_markdown(solution: Solution) -> str:
    return "\n\n".join(
        f"$$\n{' = '.join(side.latex for side in block.sides())}\n$$"
        if isinstance(block, Step | Statement)
        else as_markdown([block])
        for block in _blocks(solution)
    )


def solution_html(solution: Solution) -> str:
    """It needs no script or style sheet, and a long step breaks at its equals signs."""
    return "\n".join(
        _equation_html(block) if isinstance(block, Step | Statement) else as_html([block])
        for block in _blocks(solution)
    )


def _blocks(solution: Solution) -> Iterator[Heading | Paragraph | Grid | Statement | Step]:
    for block in solution:
        yield block
        if isinstance(block, Step) and block.digits() is None:
            yield _CANCELLED


def _equation_lines(sides: list[str]) -> list[str]:
    """One line if that fits, and otherwise a line for each side, with the equals signs aligned."""
    whole = _INDENT + " = ".join(sides)
    if cell_len(whole) <= WIDTH:
        return [whole]
    name, *rest = sides
    if not rest:
        return [_INDENT + line for line in wrapped(name, WIDTH - len(_INDENT))]
    margin = " " * cell_len(f"{_INDENT}{name} ")
    lines = [
        margin + ("  " if count else "= ") + line
        for side in rest
        for count, line in enumerate(wrapped(side, WIDTH - len(margin) - 2))
    ]
    return [f"{_INDENT}{name} {lines[0].lstrip()}", *lines[1:]]


def _equation_html(block: Step | Statement) -> str:
    from latex2mathml.converter import convert

    name, *rest = (side.latex for side in block.sides())
    pieces = [*re.split(r"(?<=\\quad )", name), *(f"{{}} = {side}" for side in rest)]
    typeset = (convert(rf"\displaystyle {piece}") for piece in pieces)
    spans = "".join(f'<span style="{_SIDE_STYLE}">{piece}</span>' for piece in typeset)
    return f'<div class="step" style="{_LINE_STYLE}">{spans}</div>'
