"""A report as a Word document, with real tables."""

from pathlib import Path

import docx
from docx.document import Document as WordDocument
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt

from slopewise.show.elements import Grid, Mathematics, Paragraph
from slopewise.show.escaping import printable
from slopewise.show.renderers.text import in_parts
from slopewise.show.report.contents import REPRODUCE, Contents, Illustration

_WIDTH, _HEIGHT, _MARGIN = 6.7, 8.5, 0.9  # inches of text, and beside it
_ROOM = 76  # characters of a table in that width
_PADDING = 2


def write_word(path: Path, contents: Contents) -> None:
    document = docx.Document()
    document.sections[0].left_margin = document.sections[0].right_margin = Inches(_MARGIN)
    document.styles["Normal"].font.name, document.styles["Normal"].font.size = "Arial", Pt(10)
    about = document.core_properties
    about.title, about.author, about.comments = printable(contents.title)[:255], "", ""
    document.add_heading(printable(contents.title), 1)
    for part in contents.parts:
        if isinstance(part, Illustration):
            width, height = part.figure.get_size_inches().tolist()
            scale = min(0.85, _WIDTH / width, _HEIGHT / height)
            document.add_picture(part.saved("png"), width=Inches(scale * width))
        elif isinstance(part, Grid):
            for grid, widths in in_parts(part, _ROOM):
                _add_table(document, grid, widths)
        elif isinstance(part, Mathematics):
            line = document.add_paragraph()
            line.paragraph_format.left_indent = Inches(0.3)
            line.add_run(" = ".join(side.text for side in part.sides())).font.name = "Cambria"
        elif isinstance(part, Paragraph):
            document.add_paragraph(printable(part.text))
        else:
            document.add_heading(printable(part.text), 2)
    document.add_heading(REPRODUCE, 2)
    document.add_paragraph(printable(contents.provenance))
    call = document.add_paragraph().add_run("\n".join(map(printable, contents.call.splitlines())))
    call.font.name, call.font.size = "Courier New", Pt(9)
    document.save(str(path))


def _add_table(document: WordDocument, grid: Grid, widths: list[int]) -> None:
    """Each column is as wide as its longest number, so that none breaks."""
    has_header = any(grid.header)
    table = document.add_table(0, len(widths), "Light Shading" if has_header else "Table Grid")
    table.autofit = False
    look = table._tbl.tblPr.find(qn("w:tblLook"))  # a ruled header, and no bands or bold column
    look.attrib.update({qn("w:val"): "0620", qn("w:noHBand"): "1", qn("w:firstColumn"): "0"})
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Inches(_WIDTH * (width + _PADDING + 0.5) / (_ROOM + _PADDING))
    for i, texts in enumerate([grid.header, *grid.rows] if has_header else grid.rows):
        row = table.add_row()
        if has_header and i == 0:  # to be repeated on each page
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        for j, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            (paragraph,) = cell.paragraphs
            paragraph.add_run(printable(text)).font.size = Pt(9)
            if grid.holds_numbers(j):
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    document.add_paragraph().paragraph_format.space_after = Pt(0)
