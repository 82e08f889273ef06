"""Each file is opened again, by a library or by TeX."""

import datetime
import re
import shutil
import subprocess

import docx
import openpyxl
import pytest

import slopewise as sw
from tests.regression.fits import FITS
from tests.show.test_result import RESULTS, TABLES
from tests.support import refused

NAME = r"=1+1 <b>&\input{x}_$5^%#|[温]"
ROWS = {NAME: [1.0, 2, 3, 4, 5, 6, 7, 8], "y": [2.1, 3.9, 6.3, 7.7, 10.4, 11.8, 14.1, 16.3]}
FIT = sw.fit(ROWS, y="y", x=NAME)
EVERY = RESULTS | TABLES | {"solution": FIT.explain, "checks": FIT.check}


def cells(path):
    return [c for sheet in openpyxl.load_workbook(path) for row in sheet.iter_rows() for c in row]


def compiled(path):
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not on the PATH")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", path.name]
    return subprocess.run(
        command, cwd=path.parent, capture_output=True, text=True, errors="replace"
    )


def test_word(tmp_path):
    document = docx.Document(FIT.report(tmp_path / "fit.docx", at=4))
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    slope = next(row for row in rows if row[0] == NAME)
    assert float(slope[1]) == pytest.approx(FIT.slope.estimate, rel=1e-5)
    assert len(document.inline_shapes) == 2
    text = "\n".join(paragraph.text for paragraph in document.paragraphs)
    assert f"y against {NAME}" in text
    assert f"Slopewise {sw.__version__}" in text
    assert "result.report('fit.docx'" in text


def test_a_workbook_has_unrounded_numbers_and_no_formula(tmp_path):
    book = openpyxl.load_workbook(path := FIT.report(tmp_path / "fit.xlsx"))
    _, *rows = book["Coefficients"].values
    for (term, *figures), expected in zip(rows, FIT.coefficients().rows(), strict=True):
        assert (term, figures) == (expected[0], pytest.approx(expected[1:], rel=1e-15, abs=0))
    assert list(book["Rows"].values) == [("y", NAME), *zip(ROWS["y"], ROWS[NAME], strict=True)]
    assert len(book["Summary"]._images) == 2
    assert "f" not in {cell.data_type for cell in cells(path)}


def test_a_workbook_has_dates_lines_and_only_the_rows_used(tmp_path):
    (data := tmp_path / "a.csv").write_text(
        "t,y\n2024-01-01,1\n2024-01-02,\n2024-01-04,3\n2024-01-09,4\n"
    )
    book = openpyxl.load_workbook(sw.correlate(data, x="t", y="y").report(tmp_path / "r.xlsx"))
    header, *rows = book["Rows"].values
    assert [row[header.index("line")] for row in rows] == [2, 4, 5]
    assert rows[0][header.index("t")] == datetime.datetime(2024, 1, 1)


def test_markdown(tmp_path):
    text = FIT.report(tmp_path / "my fit.md").read_text("utf-8")
    assert f"| {NAME} | 2.01" in re.sub(r"\\(\W|_)", r"\1", text)
    figures = re.findall(r"^!\[.*\]\((.*)\)$", text, re.MULTILINE)
    assert [(tmp_path / name).read_bytes()[1:4] for name in figures] == [b"PNG"] * 2


def test_latex(tmp_path):
    path = FIT.report(tmp_path / "100% fit.tex", at=4).rename(tmp_path / "fit.tex")
    source = path.read_text("utf-8")
    assert r"=1+1 \textless{}b\textgreater{}\&\textbackslash{}input\{x\}\_\$5" in source
    assert "温" in source
    run = compiled(path)
    assert run.returncode == 0, run.stdout[-600:]
    assert "figure-2.pdf" in run.stdout.replace("\n", "")


@pytest.mark.parametrize("name", EVERY)
def test_every_result_writes_every_format(name, tmp_path):
    result = EVERY[name]()
    texts = [str(cell.value) for cell in cells(result.report(tmp_path / "r.xlsx"))]
    assert any(text.startswith("Data: ") and "not recorded" not in text for text in texts)
    assert any(re.match(r"(result|fit) = sw\.", text) for text in texts)
    run = compiled(result.report(tmp_path / "r.tex"))
    assert run.returncode == 0, run.stdout[-600:]
    assert not re.search(r"\[U\+(?!6E29)", (tmp_path / "r.tex").read_text("utf-8"))


@pytest.mark.parametrize("case", ["constant", "figures", "mean", "dated"])
@pytest.mark.parametrize("ending", ["docx", "xlsx"])
def test_odd_fits(case, ending, tmp_path):
    assert FITS[case]().report(tmp_path / f"r.{ending}").read_bytes()[:2] == b"PK"


@pytest.mark.parametrize(
    "make",
    [
        lambda data: sw.fit(data, y="dist", x="speed"),
        lambda data: sw.fit(data, y="dist", x="speed").predict(3),
        lambda data: sw.fit(data, y="dist", x="speed").test({"speed": 3}),
        lambda data: sw.fit(data, y="dist", x="speed").explain(),
        lambda data: sw.fit(data, y="dist", x="speed").diagnose(),
        lambda data: sw.side_by_side({"a": sw.fit(data, y="dist", x="speed")}),
        lambda data: FIT.inverse_predict(sw.read(data), column="dist"),
        lambda data: sw.correlation_matrix(data),
    ],
)
def test_the_data_is_never_replaced(make, tmp_path):
    sw.example("cars").write_excel(data := tmp_path / "cars.xlsx")
    before = data.read_bytes()
    with refused("is the data itself"):
        make(data).report(data)
    assert data.read_bytes() == before


def test_the_call_makes_the_same_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sw.example("cars").write_csv("cars.csv")
    table = sw.fit("cars.csv", y="dist", x="speed").predict([10, 20], level=0.9)
    before = (path := table.report("p.md")).read_text("utf-8")
    path.unlink()
    exec("\n".join(re.findall(r"^    (.*)", before, re.MULTILINE)), {})
    assert path.read_text("utf-8") == before


@pytest.mark.parametrize(
    "command",
    [
        "fit {cars} -y dist -x speed",
        "fit {cars} -y dist -x speed --method theil-sen",
        "fit example:penguins -y mass -x flipper --by species",
        "predict {cars} -y dist -x speed --at 10",
        "estimate {cars} -y dist -x speed --sum speed=2",
        "diagnose {cars} -y dist -x speed",
        "explain {cars} -y dist -x speed --step 3",
        "compare {cars} -y dist -x speed --null speed=3",
        "correlate {cars} -x speed -y dist",
        "correlate {cars}",
        "calibrate {cars} -y dist -x speed --value 50",
        "power --slope 0.25 --std-error 0.1 -n 10 --explain",
        "simulate -n 10 --runs 100",
    ],
)
def test_every_command_takes_o(run, command, tmp_path):
    words = command.format(cars="example:cars").split()
    assert run(*words, "-o", tmp_path / "r.docx").exit_code == 0
    call = docx.Document(tmp_path / "r.docx").paragraphs[-1].text
    assert call.startswith(f"slopewise {words[0]}")
    assert "-o r.docx" in call


def test_a_summary_or_a_derived_table_never_replaces_the_data(tmp_path):
    sw.example("cars").write_excel(data := tmp_path / "cars.xlsx")
    fit = sw.fit(data, y="dist", x="speed")
    with refused("is the data itself"):
        fit.summary(level=0.9).report(data)
    with refused("may be the data"):
        fit.predict([1, 2]).head(1).report(data)


def test_latex_with_a_vanishing_p_and_names_that_have_no_font(tmp_path):
    run = compiled(FITS["perfect"]().report(tmp_path / "r.tex"))
    assert run.returncode == 0, run.stdout[-600:]
    matrix = sw.correlation_matrix(sw.example("trees").rename({"Girth": "Выход 温度"}))
    assert "Overfull" not in compiled(matrix.report(tmp_path / "r.tex")).stdout


@pytest.mark.parametrize("name", ["absorbed", "terms in turn", "matrix", "diagnosis", "run"])
def test_no_number_is_text_in_a_workbook(name, tmp_path):
    found = cells(EVERY[name]().report(tmp_path / "r.xlsx"))
    assert [
        c.value for c in found if c.data_type == "s" and re.fullmatch(r"-?[\d.]+\W*", c.value)
    ] == []
