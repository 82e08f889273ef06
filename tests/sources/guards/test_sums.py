import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.sources.guards.sums import summed_row
from tests.sources.reading import advised, cells
from tests.support import refused

ROWS = np.random.default_rng(0).uniform(1, 50, (24, 2)).round(2)


def text(rows):
    return "x,y\n" + "".join(f"{x:.2f},{y:.2f}\n" for x, y in rows)


@pytest.mark.parametrize("at", [0, 24])
def test_a_total_at_either_end_is_left_out_by_the_advice(at, write):
    path = write(text(np.insert(ROWS, at, ROWS.sum(axis=0), axis=0)))
    assert advised(path)[0] == ROWS.T.tolist()
    assert len(advised(path, choice=-1)[0][0]) == 25


def test_a_rounded_total_in_the_middle(write):
    with refused("Line 9 .* sum of the other rows"):
        cells(write(text(np.insert(ROWS, 7, ROWS.sum(axis=0).round(), axis=0))))


@pytest.mark.parametrize("size", [2, 3, 4, 8])
@pytest.mark.parametrize("step", [1, -1])
def test_subtotals_without_a_label(size, step, write):
    groups = [np.vstack([rows, rows.sum(axis=0)]) for rows in np.split(ROWS, 24 // size)]
    with refused("sum of the rows (above|below) it"):
        cells(write(text(np.vstack(groups)[::step])))


def test_chance_and_doubling_make_no_total():
    random = np.random.default_rng(1)
    for _ in range(1500):
        n, mean = random.integers(4, 40), random.choice([0.3, 1, 3])
        assert summed_row(random.poisson(mean, (2, n)).astype(float)) is None
    doubling = 2.0 ** np.arange(14)
    assert summed_row(np.array([doubling, 3 * doubling])) is None


@pytest.mark.parametrize("at", [0, 123_456, 300_000])
def test_a_grand_total_at_any_size(at, tmp_path):
    rows = np.random.default_rng(2).integers(1, 100, (300_000, 2))
    frame = pl.DataFrame(np.insert(rows, at, rows.sum(axis=0), axis=0), ["x", "y"])
    frame.write_csv(path := tmp_path / "long.csv")
    with refused(f"Line {at + 2} .* is the sum of the"):
        sw.fit(path, y="y", x="x")


@pytest.mark.parametrize(
    "rows",
    [
        "Q1,10,21|Q2,12,26|Q3,15,29|Q4,11,25|Year,48,101",
        "World,48,25.25|a,10,21|b,12,26|c,15,29|d,11,25",
        "a,110,2.1|b,120,2.6|c,150,2.9|d,110,2.5|e,90,2|All regions,580,2.47",
        "A,37,79|p,10,21|q,12,25|r,15,33|B,52,104|p,14,30|q,18,35|r,20,39",
        "A,36,26|p,10,21|q,12,24|r,14,33|B,52,35|p,14,30|q,18,36|r,20,39",
        "a,1,2|b,2,4.1|c,4,5.9|,2.33333333333333,4|,1.53,1.95",
    ],
)
def test_figures_of_other_rows_under_any_label(rows, write):
    with refused("is the (sum|mean) of the rows"):
        cells(write("k,x,y\n" + rows.replace("|", "\n")))


@pytest.mark.parametrize(
    "rows",
    [
        "5,0.051|10,0.099|15,0.152|20,0.198|50,0.503|100,1.003",
        "|".join(["1,10|2,20|3,30"] * 4),
        "-1,2.5|1,7.5|-1,3.5|1,6.5|0,5",
    ],
)
def test_standards_and_centre_points_are_no_totals(rows, write):
    assert len(cells(write("x,y\n" + rows.replace("|", "\n")))[0]) == rows.count("|") + 1
