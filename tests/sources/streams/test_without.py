import pytest

import slopewise as sw
from tests.support import refused

CARS = sw.example("cars")
PAIR = {"y": "dist", "x": "speed"}


def test_any_analysis_can_leave_rows_out_and_its_report_says_so(tmp_path):
    found = sw.correlate(sw.read("example:cars", without=[48, 0]), **PAIR)
    assert found.estimate == pytest.approx(sw.correlate(CARS[[*range(1, 48), 49]], **PAIR).estimate)
    assert "lines 2 and 50 of the file (rows 0 and 48" in found.report(tmp_path / "r.md").read_text(
        "utf-8"
    )


def test_a_fit_keeps_the_other_rows_numbers():
    fit = sw.fit(sw.read("example:cars", without=[3]), **PAIR)
    assert fit.diagnostics()["row"][3] == 4
    assert "row 3 left out" in str(fit)


def test_rows_that_do_not_exist():
    with refused("no row 50"):
        sw.correlate(sw.read("example:cars", without=[50]), **PAIR)


def test_leaving_out_a_row_cures_a_refusal_of_it():
    rows = {"x": [0, 1, 2, 3, 4], "y": [0.1, 2, 4.1, 5.8, 8.3]}
    fit = sw.fit(sw.read(rows, without=[0]), "y ~ x", weights=sw.inverse_x())
    assert fit.n == 4
    assert "Left out by choice: row 0" in str(fit)
