"""Markdown, with mathematics in LaTeX between ``$$``."""

from collections.abc import Sequence

from slopewise.show.elements import Element, Grid, Mathematics, Paragraph
from slopewise.show.escaping import markdown_text


def as_markdown(elements: Sequence[Element]) -> str:
    return "\n\n".join(map(_markdown, elements))


def _markdown(element: Element) -> str:
    if isinstance(element, Mathematics):
        return f"$$\n{' = '.join(side.latex for side in element.sides())}\n$$"
    if isinstance(element, Grid):
        rule = ["--:" if element.holds_numbers(j) else ":--" for j in range(len(element.header))]
        header, *rows = (map(markdown_text, row) for row in (element.header, *element.rows))
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    text = markdown_text(element.text)
    return text if isinstance(element, Paragraph) else f"### {text}"
