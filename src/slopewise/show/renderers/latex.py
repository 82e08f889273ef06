"""The body of a LaTeX document, and what its preamble must declare for pdfLaTeX to set it."""

import re
from collections.abc import Sequence

from slopewise.show.elements import Element, Grid, Mathematics, Paragraph
from slopewise.show.escaping import printable
from slopewise.show.renderers.text import in_parts
from slopewise.show.worked.latex import latex

_ROOM = 92  # characters of a small table in a line
_LONGEST_STEP, _MOST_ON_A_PAGE = 70, 20
_CODE_WIDTH = 10  # of [U+6E29]
_WRAPPED = 16  # A column of words wraps if it is wider.
_SPECIAL = {c: f"\\{c}" for c in "&%$#_{}"} | {c: f"{{{c}}}" for c in "[]*-`'"}
_SPECIAL |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_SPECIAL |= {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    ",": ",{}",
    "\xa0": "~",
}
_NATIVE = re.compile("[\0-\x7f\xc0-\xd6\xd8-\xf6\xf8-\xff°µ£§–—‘’“”€]")
_OTHERS = {"√": r"\surd", "θ": r"\theta", "Δ": r"\Delta", "Ω": r"\Omega"}


def as_latex(elements: Sequence[Element]) -> str:
    return "\n\n".join(map(_latex, elements))


def latex_text(text: str) -> str:
    escaped = "".join(_SPECIAL.get(character, character) for character in printable(text))
    return re.sub("([A-Za-z])\u0304", r"\\={\1}", escaped)


def declarations(source: str) -> str:
    """Each symbol as mathematics. A character that LaTeX has no font for shows its code."""
    lines = []
    for character in sorted(c for c in set(source) if not _NATIVE.match(c)):
        code, symbol = f"{ord(character):04X}", _symbol(character)
        shown = rf"\ensuremath{{{{}}{symbol}}}" if symbol else rf"[U+{code}]\allowbreak"
        lines.append(rf"\DeclareUnicodeCharacter{{{code}}}{{{{{shown}}}}}")
    return "\n".join([r"\ifdefined\DeclareUnicodeCharacter", *lines, r"\fi"])


def _symbol(character: str) -> str:
    symbol = _OTHERS.get(character) or latex(character)
    return "" if symbol == character else symbol


def _width(text: str) -> int:
    return sum(1 if _NATIVE.match(c) or c == "\xa0" or _symbol(c) else _CODE_WIDTH for c in text)


def _latex(element: Element) -> str:
    if isinstance(element, Mathematics):
        return _equation(element)
    if isinstance(element, Grid):
        return "\n\n".join(_table(*part) for part in in_parts(element, _ROOM, _width))
    text = latex_text(element.text)
    return text if isinstance(element, Paragraph) else rf"\subsection*{{{text}}}"


def _equation(block: Mathematics) -> str:
    name, *rest = sides = block.sides()
    is_long = sum(len(side.text) for side in sides) > _LONGEST_STEP
    steps = (r" \\ " if is_long else " ").join(f"{'&' * is_long}= {side.latex}" for side in rest)
    return rf"\[\begin{{aligned}}{name.latex} {steps}\end{{aligned}}\]"


def _table(grid: Grid, widths: list[int]) -> str:
    def column(j: int) -> str:
        if widths[j] <= _WRAPPED:
            return "r" if grid.holds_numbers(j) else "l"
        side = "left" if grid.holds_numbers(j) else "right"
        return rf">{{\ragged{side}\arraybackslash}}p{{{0.95 * widths[j] / _ROOM:.2f}\linewidth}}"

    def line(cells: Sequence[str]) -> str:
        written = (f"${c}$" if _is_plain(c) else latex_text(c) for c in cells)
        return " & ".join(written) + r" \\"

    is_long = len(grid.rows) > _MOST_ON_A_PAGE
    kind = "longtable" if is_long else "tabular"
    head = [line(grid.header), r"\midrule" + r"\endhead" * is_long] if any(grid.header) else []
    columns = "".join(map(column, range(len(widths))))
    opening = rf"{{\small\begin{{{kind}}}{'[l]' * is_long}{{@{{}}{columns}@{{}}}}\toprule"
    return "\n".join([opening, *head, *map(line, grid.rows), rf"\bottomrule\end{{{kind}}}}}"])


def _is_plain(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+\.?\d*", cell))
