import datetime as dt

import openpyxl
import pytest
import xlsxwriter
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

import slopewise as sw
from tests.sources.reading import advised, cells
from tests.support import close, refused

TABLE, CLEAN = [["x", "y"], [1, 2.5], [2, 3.25], [4, -7]], [[1, 2, 4], [2.5, 3.25, -7]]


@pytest.fixture
def book(tmp_path):
    """Write rows at an indent, let a function change the sheet, and give the path."""

    def save(rows, change=lambda sheet: None):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        change(workbook.active)
        workbook.save(path := tmp_path / "book.xlsx")
        return path

    return save


def open_document(path, *rows):
    document, table = OpenDocumentSpreadsheet(), Table(name="S")
    for row in [[{"text": "x"}, {"text": "y"}], *rows]:
        table.addElement(line := TableRow())
        for cell in row:
            text = cell and cell.pop("text", None)
            kind = {"valuetype": "string"} if text else {}
            line.addElement(
                made := CoveredTableCell() if cell is None else TableCell(**kind, **cell)
            )
            if text:
                made.addElement(P(text=text))
    document.spreadsheet.addElement(table)
    document.save(path)
    return path


def number(value, **more):
    return {"valuetype": "float", "value": value, **more}


def test_a_merged_cell_belongs_to_each_of_its_rows(book, tmp_path):
    rows = [[], *([None, None, *row] for row in [*TABLE[:2], [None, 3], [None, 4], [None, 5]])]
    assert cells(book(rows, lambda sheet: sheet.merge_cells("C3:C5")))[0] == [1, 1, 1, None]
    rows = [number(1, numberrowsspanned=2), number(2)], [None, number(3)], [{}, number(4)]
    assert cells(open_document(tmp_path / "a.ods", *rows))[0] == [1, 1, None]


@pytest.mark.parametrize("days", [[0.5, 59, 60, 61], [100.25, 400, 4000], [-2, 0.25, 3]])
def test_durations_of_any_length(days, book, tmp_path):
    close(cells(book([["x", "y"], *([dt.timedelta(day), 1] for day in days)]))[0], days)
    spans = (f"{'-' * (day < 0)}PT{abs(day) * 24:.0f}H00M00S" for day in days)
    rows = ([{"valuetype": "time", "timevalue": span}, number(1)] for span in spans)
    close(cells(open_document(tmp_path / "a.ods", *rows))[0], days)


def test_old_dates_and_times_of_day_stay_what_they_are(book, tmp_path):
    assert cells(book([["x", "y"], [dt.date(1901, 1, 1), 1]]))[0] == [-25_202]
    rows = (
        [{"valuetype": "time", "timevalue": t}, number(1)] for t in ("PT06H00M00S", "PT18H0M0.0S")
    )
    table = sw.read(open_document(tmp_path / "a.ods", *rows)).select(["x"])
    assert table.clocks["x"].kind == "time"
    close(table.whole().numbers["x"].floats(), [0.25, 0.75])


def test_formulas_that_were_never_calculated(book, tmp_path):
    with xlsxwriter.Workbook(zeros := tmp_path / "zeros.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for i, row in enumerate([*TABLE, [5, "=A5*2"]]):
            sheet.write_row(i, 0, row)
    rows = *([number(x), number(y)] for x, y in TABLE[1:]), [number(5), {"formula": "of:=1+1"}]
    for path in zeros, book([*TABLE, [5, "=A5*2"]]), open_document(tmp_path / "a.ods", *rows):
        with refused("Row 5 .* a formula that was never calculated"):
            cells(path)
        assert cells(path, "x") == [[1, 2, 4, 5]]


def test_far_off_formatting(book):
    assert cells(book(TABLE, lambda s: setattr(s["XFD1048576"], "number_format", "0.0"))) == CLEAN


def test_an_error_that_the_library_does_not_know(book):
    def spill(sheet):
        for cell in sheet["D2"], sheet.parent.create_sheet("Other")["A1"]:
            cell.value, cell.data_type = "#SPILL!", "e"

    assert cells(book(TABLE, spill)) == CLEAN


def test_rows_around_the_table(book):
    path = book([["Run 1"], TABLE[0], ["mg", "s"], *TABLE[1:], [], ["Run 2"], ["y", "x"], [7, 8]])
    assert advised(path) == (CLEAN, {"lines": (4, 7)})
    assert cells(sw.read(path, lines=(10, None))) == [[8], [7]]
    rows = [["g", "x", "y"], ["a", 1, 2], ["a Total", 1, 2], *[["b", 2, 3]] * 1200]
    with refused("Row 3 .* labelled 'a Total'"):
        cells(book(rows))


def test_merged_headings_and_lines_that_start_within_a_merge(book):
    def merge(sheet):
        for cells_merged in "A1:A2", "A3:A4":
            sheet.merge_cells(cells_merged)

    path = book([["x", "Signal"], [None, "y"], [1, 2.5], [None, 3], [2, 4]], merge)
    assert cells(path) == [[1, 1, 2], [2.5, 3, 4]]
    assert cells(sw.read(path, lines=(4, 5)), "12") == [[1, 2], [3, 4]]
