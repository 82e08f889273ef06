"""A fragment of HTML, with mathematics in MathML. It needs no script or style sheet."""

import re
from collections.abc import Sequence

from slopewise.show.elements import Element, Grid, Mathematics, Paragraph
from slopewise.show.escaping import html_text
from slopewise.show.numbers import Rounded

_MOST_COLUMNS = 10  # A report shows each row of a wider table as a card.
_LINE_STYLE = "display:flex;flex-wrap:wrap;align-items:baseline;gap:.5em 0;margin:.8em 0 .8em 1em"
_SIDE_STYLE = "max-width:100%;overflow:auto hidden;padding:.15em 0"


def as_html(elements: Sequence[Element], heading: str = "h4") -> str:
    parts = "\n".join(_html(element, heading) for element in elements)
    # The classes keep a notebook's MathJax away from dollar signs in names.
    return f'<div class="slopewise tex2jax_ignore mathjax_ignore">{parts}</div>'


def _html(element: Element, heading: str) -> str:
    if isinstance(element, Mathematics):
        return _equation_html(element)
    if isinstance(element, Grid):
        return _table_html(element)
    tag = "p" if isinstance(element, Paragraph) else heading
    return f"<{tag}>{html_text(element.text)}</{tag}>"


def _table_html(grid: Grid) -> str:
    head = f"<thead><tr>{_cells(grid, grid.header, 'th')}</tr></thead>" if any(grid.header) else ""
    marks = dict.fromkeys(grid.flagged, ' class="flagged"')
    rows = (
        f"<tr{marks.get(i, '')}>{_cells(grid, row, 'td')}</tr>" for i, row in enumerate(grid.rows)
    )
    kind = "results broad" if len(grid.header) > _MOST_COLUMNS else "results"
    return f'<table class="{kind}">{head}<tbody>{"".join(rows)}</tbody></table>'


def _cells(grid: Grid, cells: Sequence[str], tag: str) -> str:
    """The alignment is inline, for a notebook. The rest is for a report's style sheet."""
    found = []
    for j, cell in enumerate(cells):
        is_words = not grid.holds_numbers(j)
        kind = ("words figure" if isinstance(cell, Rounded) else "words") if is_words else "figure"
        name = f' data-name="{html_text(grid.header[j])}"' if tag == "td" else ""
        style = f"text-align:{'left' if is_words else 'right'}"
        found.append(f'<{tag} class="{kind}"{name} style="{style}">{html_text(cell)}</{tag}>')
    return "".join(found)


def _equation_html(block: Mathematics) -> str:
    """A long step breaks at its equals signs."""
    from latex2mathml.converter import convert

    name, *rest = (side.latex for side in block.sides())
    pieces = [*re.split(r"(?<=\\quad )", name), *(f"{{}} = {side}" for side in rest)]
    typeset = (convert(rf"\displaystyle {piece}") for piece in pieces)
    spans = "".join(f'<span class="side" style="{_SIDE_STYLE}">{piece}</span>' for piece in typeset)
    return f'<div class="step" style="{_LINE_STYLE}">{spans}</div>'
