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
