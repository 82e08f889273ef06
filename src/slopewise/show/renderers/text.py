"""Plain text within 80 columns, for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, chop_cells

from slopewise.show.elements import Element, Grid, Heading, Mathematics, Section
from slopewise.show.escaping import printable

WIDTH = 80
_GAP = "  "
_LONGEST_CELL = 38
_NARROWEST_PROSE = 15
_INDENT = "    "


def as_text(elements: Sequence[Element]) -> str:
    lines: list[str] = []
    for previous, element in zip([None, *elements], elements, strict=False):
        is_next_step = isinstance(previous, Mathematics) and isinstance(element, Mathematics)
        if not (previous is None or isinstance(previous, Heading) or is_next_step):
            lines.append("")
        if isinstance(element, Grid):
            lines += _grid_lines(element)
        elif isinstance(element, Mathematics):
            lines += _equation_lines([side.text for side in element.sides()])
        else:
            lines += wrapped(element.text)
        if isinstance(element, Section):
            lines.append("-" * min(cell_len(printable(element.text)), WIDTH))
    return "\n".join(lines)


def fits(grid: Grid) -> bool:
    """Whether the columns can all stand side by side in a terminal."""
    return "" not in _grid_lines(grid)


def wrapped(text: str, width: int = WIDTH) -> list[str]:
    text = printable(text)
    # textwrap counts characters, and those of some scripts take two columns.
    for characters in range(width, 1, -1):
        lines = textwrap.wrap(text, characters, break_on_hyphens=False)
        if all(cell_len(line) <= width for line in lines):
            break
    return lines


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
        if count:
            yield ""
        for row in rows if any(grid.header) else rows[1:]:
            cells = [_cell_lines(grid, row[j], j, widths[j]) for j in panel]
            for line in range(max(map(len, cells))):
                yield _GAP.join(
                    cell[line] if line < len(cell) else " " * widths[j]
                    for j, cell in zip(panel, cells, strict=True)
                ).rstrip()


def _cell_lines(grid: Grid, text: str, column: int, width: int) -> list[str]:
    right = grid.holds_numbers(column)
    lines = [text]
    if cell_len(text) > width:
        lines = chop_cells(text, width) if right else wrapped(text, width)
    padding = (" " * (width - cell_len(line)) for line in lines)
    return [pad + line if right else line + pad for line, pad in zip(lines, padding, strict=True)]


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
