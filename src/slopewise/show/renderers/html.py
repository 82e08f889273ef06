"""A fragment of HTML, with mathematics in MathML. It needs no script or style sheet."""

import re
from collections.abc import Sequence

from slopewise.show.elements import Element, Grid, Mathematics, Paragraph
from slopewise.show.escaping import html_text

_LINE_STYLE = "display:flex;flex-wrap:wrap;align-items:baseline;gap:.5em 0;margin:.8em 0 .8em 1em"
_SIDE_STYLE = "max-width:100%;overflow:auto hidden;padding:.15em 0"


def as_html(elements: Sequence[Element]) -> str:
    parts = "\n".join(map(_html, elements))
    # The classes keep a notebook's MathJax away from dollar signs in names.
    return f'<div class="slopewise tex2jax_ignore mathjax_ignore">{parts}</div>'


def _html(element: Element) -> str:
    if isinstance(element, Mathematics):
        return _equation_html(element)
    if isinstance(element, Grid):
        head = _html_row(element, element.header, "th")
        body = "".join(_html_row(element, row, "td") for row in element.rows)
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
    tag = "p" if isinstance(element, Paragraph) else "h4"
    return f"<{tag}>{html_text(element.text)}</{tag}>"


def _html_row(grid: Grid, cells: Sequence[str], tag: str) -> str:
    sides = ("right" if grid.holds_numbers(j) else "left" for j in range(len(cells)))
    return "<tr>{}</tr>".format(
        "".join(
            f'<{tag} style="text-align:{side}">{html_text(cell)}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
    )


def _equation_html(block: Mathematics) -> str:
    """A long step breaks at its equals signs."""
    from latex2mathml.converter import convert

    name, *rest = (side.latex for side in block.sides())
    pieces = [*re.split(r"(?<=\\quad )", name), *(f"{{}} = {side}" for side in rest)]
    typeset = (convert(rf"\displaystyle {piece}") for piece in pieces)
    spans = "".join(f'<span style="{_SIDE_STYLE}">{piece}</span>' for piece in typeset)
    return f'<div class="step" style="{_LINE_STYLE}">{spans}</div>'
