import pytest

import slopewise as sw
from tests.support import refused

CARS = sw.example("cars")
PAIR = {"y": "dist", "x": "speed"}


def test_any_analysis_can_leave_rows_out_and_its_report_says_so(tmp_path):
    found = sw.correlate(sw.read("example:cars", without=[48, 0]), **PAIR)
    assert found.estimate == pytest.approx(sw.correlate(CARS[[*range(1, 48), 49]], **PAIR).estimate)
    assert "without the rows 0, 48" in found.report(tmp_path / "r.md").read_text("utf-8")


def test_a_fit_keeps_the_other_rows_numbers():
    fit = sw.fit(sw.read("example:cars", without=[3]), **PAIR)
    assert fit.diagnostics()["row"][3] == 4
    assert "row 3 left out" in str(fit)


def test_rows_that_do_not_exist():
    with refused("no row 50"):
        sw.correlate(sw.read("example:cars", without=[50]), **PAIR)
