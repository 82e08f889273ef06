"""Documents as terminal text, Markdown or HTML. Whatever users' text holds, it stays text."""

import html
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, chop_cells

from slopewise.show.document import Document, Grid, Heading, Paragraph

WIDTH = 80
_GAP = "  "
_LONGEST_CELL = 38
_NARROWEST_PROSE = 15
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|$&~]|(?<![^\W_])_|_(?![^\W_])|^#|^[-+](?= )")


def printable(text: str) -> str:
    r"""Spell out control characters, which a terminal would obey.

    >>> print(printable("a\x1b[31m\n温度"))
    a\x1b[31m\n温度
    """
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1] if unicodedata.category(character)[0] == "C" else character
        for character in text
    )


def as_text(document: Document) -> str:
    """Plain text within 80 columns."""
    lines: list[str] = []
    for previous, block in zip([None, *document], document, strict=False):
        if previous is not None and not isinstance(previous, Heading):
            lines.append("")
        lines += _grid_lines(block) if isinstance(block, Grid) else wrapped(block.text)
    return "\n".join(lines)


def as_markdown(document: Document) -> str:
    parts = []
    for block in document:
        if isinstance(block, Grid):
            count = len(block.header)
            rule = ["--:" if _is_number(block, j) else ":--" for j in range(count)]
            header, *rows = (map(markdown_text, row) for row in (block.header, *block.rows))
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)))
        else:
            parts.append("### " * isinstance(block, Heading) + markdown_text(block.text))
    return "\n\n".join(parts)


def as_html(document: Document) -> str:
    parts = []
    for block in document:
        if isinstance(block, Grid):
            head = _html_row(block, block.header, "th")
            body = "".join(_html_row(block, row, "td") for row in block.rows)
            parts.append(f"<table><thead>{head}</thead><tbody>{body}</tbody></table>")
        else:
            tag = "p" if isinstance(block, Paragraph) else "h4"
            parts.append(f"<{tag}>{html_text(block.text)}</{tag}>")
    # The classes keep a notebook's MathJax away from dollar signs in names.
    return f'<div class="slopewise tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def fits(grid: Grid) -> bool:
    """Whether the columns can all stand side by side in a terminal."""
    return "" not in _grid_lines(grid)


def markdown_text(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text))


def html_text(text: str) -> str:
    return html.escape(printable(text))


def wrapped(text: str, width: int = WIDTH) -> list[str]:
    text = printable(text)
    # textwrap counts characters, and those of some scripts take two columns.
    for characters in range(width, 1, -1):
        lines = textwrap.wrap(text, characters, break_on_hyphens=False)
        if all(cell_len(line) <= width for line in lines):
            break
    return lines


def _is_number(grid: Grid, column: int) -> bool:
    return column >= grid.labels and not (grid.prose and column == len(grid.header) - 1)


def _html_row(grid: Grid, cells: Sequence[str], tag: str) -> str:
    sides = ("right" if _is_number(grid, j) else "left" for j in range(len(cells)))
    return "<tr>{}</tr>".format(
        "".join(
            f'<{tag} style="text-align:{side}">{html_text(cell)}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
    )


def _grid_lines(grid: Grid) -> Iterator[str]:
    """Columns that do not fit continue below, after the first column again."""
    rows = [[printable(cell) for cell in row] for row in (grid.header, *grid.rows)]
    widths = [min(max(map(cell_len, column)), _LONGEST_CELL) for column in zip(*rows, strict=True)]
    if grid.prose:
        widths[-1] = max(WIDTH - sum(width + len(_GAP) for width in widths[:-1]), _NARROWEST_PROSE)
    panels = [[0]]
    for j in range(1, len(widths)):
        if sum(widths[i] + len(_GAP) for i in panels[-1]) + widths[j] > WIDTH:
            panels.append([0])
        panels[-1].append(j)
    for count, panel in enumerate(panels):
        yield from [""] * (count > 0)
        for row in rows if any(grid.header) else rows[1:]:
            cells = [_cell_lines(grid, row[j], j, widths[j]) for j in panel]
            for line in range(max(map(len, cells))):
                yield _GAP.join(
                    cell[line] if line < len(cell) else " " * widths[j]
                    for j, cell in zip(panel, cells, strict=True)
                ).rstrip()


def _cell_lines(grid: Grid, text: str, column: int, width: int) -> list[str]:
    right = _is_number(grid, column)
    lines = [text]
    if cell_len(text) > width:
        lines = chop_cells(text, width) if right else wrapped(text, width)
    padding = (" " * (width - cell_len(line)) for line in lines)
    return [pad + line if right else line + pad for line, pad in zip(lines, padding, strict=True)]
