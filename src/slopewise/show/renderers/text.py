"""Plain text, as wide as the terminal. Anywhere else it has 80 columns."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len, chop_cells

from slopewise.show.elements import Element, Grid, Heading, Mathematics, Section
from slopewise.show.escaping import printable
from slopewise.show.numbers import Rounded

_USUAL, _NARROWEST, _WIDEST = 80, 40, 120
_GAP = "  "
_LONGEST_CELL = 38
_NARROWEST_PROSE, _NARROWEST_LABEL = 15, 12
_INDENT = "    "


def line_width() -> int:
    is_terminal = sys.stdout is not None and sys.stdout.isatty()
    columns = shutil.get_terminal_size().columns if is_terminal else _USUAL
    return min(max(columns, _NARROWEST), _WIDEST)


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
            lines += wrapped(element.text, line_width())
        if isinstance(element, Section):
            lines.append("-" * min(cell_len(printable(element.text)), line_width()))
    return "\n".join(lines)


def fits(grid: Grid) -> bool:
    """Whether the columns can all stand side by side in a terminal."""
    return sum(_widths(grid)) + len(_GAP) * (len(grid.header) - 1) <= line_width()


def wrapped(text: str, width: int) -> list[str]:
    text = printable(text)
    # textwrap counts characters, and those of some scripts take two columns.
    for characters in range(width, 1, -1):
        lines = textwrap.wrap(text, characters, break_on_hyphens=False)
        if all(cell_len(line) <= width for line in lines):
            break
    return lines


def in_parts(
    grid: Grid, room: int, measure: Callable[[str], int] = cell_len
) -> list[tuple[Grid, list[int]]]:
    """The table in parts that each fit, with their columns' widths. Each repeats the labels.

    The main columns stay together in the first part, and long labels wrap to let them.
    """
    widths, count = _widths(grid, measure), len(grid.header)

    def span(columns: Sequence[int]) -> int:
        return sum(widths[j] + len(_GAP) for j in columns) - len(_GAP)

    if grid.prose:
        widths[-1] = max(room - span(range(count - 1)) - len(_GAP), _NARROWEST_PROSE)
    keys = [*range(max(min(grid.labels, count - 1), 1))]
    if span(range(count)) > room:
        for j in sorted(keys, key=lambda j: -widths[j]) if grid.main else ():
            excess = max(span([*keys, *grid.main]) - room, 0)
            if not any(isinstance(row[j], Rounded) for row in grid.rows):
                widths[j] = max(widths[j] - excess, min(widths[j], _NARROWEST_LABEL))
        keys = keys if span(keys) <= room // 2 or span([*keys, *grid.main]) <= room else [0]
    parts = [[*keys]]
    for j in dict.fromkeys(j for j in [*grid.main, *range(count)] if j not in keys):
        if span([*parts[-1], j]) > room and parts[-1] != keys:
            parts.append([*keys])
        parts[-1].append(j)
    return [(grid.take(part), [widths[j] for j in part]) for part in map(sorted, parts)]


def _widths(grid: Grid, measure: Callable[[str], int] = cell_len) -> list[int]:
    columns = zip(grid.header, *grid.rows, strict=True)
    return [min(max(measure(printable(c)) for c in column), _LONGEST_CELL) for column in columns]


def _grid_lines(grid: Grid) -> Iterator[str]:
    for count, (part, widths) in enumerate(in_parts(grid, line_width())):
        if count:
            yield ""
        for row in [part.header, *part.rows] if any(grid.header) else part.rows:
            cells = [_cell_lines(part, printable(c), j, widths[j]) for j, c in enumerate(row)]
            for line in range(max(map(len, cells))):
                yield _GAP.join(
                    cell[line] if line < len(cell) else " " * width
                    for width, cell in zip(widths, cells, strict=True)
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
    if cell_len(whole) <= line_width():
        return [whole]
    name, *rest = sides
    if not rest:
        return [_INDENT + line for line in wrapped(name, line_width() - len(_INDENT))]
    margin = " " * cell_len(f"{_INDENT}{name} ")
    lines = [
        margin + ("  " if count else "= ") + line
        for side in rest
        for count, line in enumerate(wrapped(side, line_width() - len(margin) - 2))
    ]
    return [f"{_INDENT}{name} {lines[0].lstrip()}", *lines[1:]]
