import pytest
import xlsxwriter


@pytest.fixture
def workbook(tmp_path):
    """Write a table under a title and above a note."""

    def write(header, rows):
        with xlsxwriter.Workbook(path := tmp_path / "results.xlsx") as book:
            sheet = book.add_worksheet()
            for i, row in enumerate(
                [["Results of 3 May"], [], header, *rows, [], ["Checked by the analyst"]]
            ):
                sheet.write_row(i, 0, row)
        return path

    return write
