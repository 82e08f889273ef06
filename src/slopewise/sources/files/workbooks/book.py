"""Open a workbook, with what its library would lose or misread written out as text."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from slopewise.errors import SlopewiseError
from slopewise.sources.files.file import File

MAX_BYTES = 2**30
"""Of a workbook's contents, unpacked."""

MAX_CELLS = 10**8
"""In the rectangle that a sheet uses, all of which is held in memory."""

UNCALCULATED = "=(not calculated)"
"""What is read in the place of a formula that has no result."""

_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_FORMULA = re.compile(
    rb"<c (?P<tag>[^>]*)><f\b(?:[^>]*/>|[^<]*</f>)(?:<v>(?P<value>[^<]*)</v>|<v ?/>)?</c>"
)
_DURATION = re.compile(
    rb'office:time-value="(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(\.\d+)?S)?"'
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Merge(NamedTuple):
    """A cell that is merged with those below it. All are counted from 0."""

    column: int
    top: int
    bottom: int


class Book(NamedTuple):
    cells: Any
    """The reader of the library fastexcel."""
    contents: bytes
    may_have_merges: bool = True
    open_document: bytes | None = None

    def merges(self, sheet: str) -> list[Merge]:
        if not self.may_have_merges:
            return []
        if self.open_document is not None:
            return list(_spanned_rows(self.open_document, sheet))
        from python_calamine import load_workbook

        book = load_workbook(io.BytesIO(self.contents))
        ranges = book.get_sheet_by_name(sheet, load_merged_cells=True).merged_cell_ranges or ()
        return [Merge(left, top, bottom) for (top, left), (bottom, _) in ranges if bottom > top]


def open_book(file: File) -> Book:
    import fastexcel

    _require_within_limits(file, file.size)
    contents = file.path.read_bytes()
    if not contents.startswith(b"PK"):
        return Book(fastexcel.read_excel(contents), contents)
    with zipfile.ZipFile(io.BytesIO(contents)) as archive:
        names = archive.namelist()
        if not {"[Content_Types].xml", "content.xml"} & set(names):
            raise SlopewiseError(f"{file.name} is a zip archive, not a workbook. Unpack it.")
        _require_within_limits(file, sum(member.file_size for member in archive.infolist()))
        if "content.xml" in names:
            xml = archive.read("content.xml")
            contents = _with(archive, {"content.xml": _mended_open_document(xml)}) or contents
            has_merges = bool(re.search(rb'number-rows-spanned="(?!1")', xml))
            return Book(fastexcel.read_excel(contents), contents, has_merges, xml)
        awaits = "xl/workbook.xml" in names and b"fullCalcOnLoad" in archive.read("xl/workbook.xml")
        mended, has_merges = {}, "xl/workbook.bin" in names
        for name in filter(_SHEET.fullmatch, names):
            xml = archive.read(name)
            _require_within_limits(file, cells=_cells_in_use(xml))
            mended[name] = _mended_sheet(xml, awaits_calculation=awaits)
            has_merges |= b"mergeCell" in xml
        contents = _with(archive, mended) or contents
    return Book(fastexcel.read_excel(contents), contents, has_merges)


def _with(archive: zipfile.ZipFile, mended: dict[str, bytes | None]) -> bytes | None:
    """A copy of the archive with these members replaced, or None if none needs to be."""
    if not any(mended.values()):
        return None
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        for name in dict.fromkeys(archive.namelist()):
            target.writestr(name, mended.get(name) or archive.read(name))
    return copy.getvalue()


def _mended_sheet(xml: bytes, *, awaits_calculation: bool) -> bytes | None:
    """Programs that write formulas leave their results empty, or 0, for a spreadsheet to fill."""
    # The library gives up on a whole sheet at an error that it does not know, such as #SPILL!.
    mended = re.sub(rb'(<(?:\w+:)?c [^>]*)t="e"', rb'\1t="str"', xml) if b't="e"' in xml else xml
    if b"<f" in xml:
        results = {match["value"] for match in _FORMULA.finditer(mended)}
        zero_is_a_stand_in = awaits_calculation and results <= {b"0", b"", None}

        def mark(cell: re.Match[bytes]) -> bytes:
            is_empty = not cell["value"] and b't="str"' not in cell["tag"]
            if not (is_empty or (zero_is_a_stand_in and cell["value"] == b"0")):
                return cell[0]
            tag = re.sub(rb'\bt="\w+"', b"", cell["tag"])
            return b'<c %b t="str"><v>%b</v></c>' % (tag, UNCALCULATED.encode())

        mended = _FORMULA.sub(mark, mended)
    return None if mended == xml else mended


def _mended_open_document(xml: bytes) -> bytes | None:
    """The library drops times and durations, so they become text such as 36:00:00."""

    def as_text(match: re.Match[bytes]) -> bytes:
        days, hours, minutes, seconds = (int(part or 0) for part in match.group(2, 3, 4, 5))
        minutes, seconds = divmod(((days * 24 + hours) * 60 + minutes) * 60 + seconds, 60)
        fields = (match[1], *divmod(minutes, 60), seconds, match[6] or b"")
        return b'office:string-value="%b%02d:%02d:%02d%b"' % fields

    mended = _DURATION.sub(as_text, xml).replace(b'value-type="time"', b'value-type="string"')
    marked = b'\\1 office:value-type="string" office:string-value="%b"' % UNCALCULATED.encode()
    mended = re.sub(
        rb"(<table:table-cell)(?=[^>]*table:formula)(?![^>]*value-type)", marked, mended
    )
    return None if mended == xml else mended


def _spanned_rows(xml: bytes, sheet: str) -> Iterator[Merge]:
    from xml.etree import ElementTree

    def count(element: Any, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    tables = ElementTree.fromstring(xml).iter(f"{_TABLE}table")
    top = 0
    for row in next(t for t in tables if t.get(f"{_TABLE}name") == sheet).iter(
        f"{_TABLE}table-row"
    ):
        column = 0
        for cell in row:
            if (height := count(cell, "rows-spanned")) > 1:
                yield Merge(column, top, top + height - 1)
            column += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")


def _require_within_limits(file: File, size: int = 0, cells: int = 0) -> None:
    if size > MAX_BYTES or cells > MAX_CELLS:
        raise SlopewiseError(
            f"{file.name} is past the limits of a workbook, {MAX_BYTES >> 30} GB unpacked and "
            f"{MAX_CELLS:,} cells in a sheet's used range. Save the table as CSV."
        )


def _cells_in_use(xml: bytes) -> int:
    """A sheet declares a range that takes in formatted cells too, though they hold nothing."""
    declared = _area(re.findall(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', xml[:4096]))
    if declared <= MAX_CELLS:
        return declared
    return _area(re.findall(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)><(?!/)', xml))


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """The size of the rectangle from A1 that holds these cells, each as its letters and its row."""
    last = max((letters for letters, _ in cells), key=lambda c: (len(c), c), default=b"")
    columns = sum((letter - 64) * 26**i for i, letter in enumerate(last[::-1]))
    return int(columns * max((int(row) for _, row in cells), default=0))
