import numpy as np
import polars as pl
import pytest

import slopewise as sw
from tests.sources.reading import advised, cells
from tests.support import close, refused

PPM = [315.7, 317.5, 330.2, 354.4, 369.7, 390.1, 414.2]


def table(values):
    return "x,y\n" + "".join(f"{i % 7},{value}\n" for i, value in enumerate(values))


@pytest.mark.parametrize(
    "code",
    ["-99.99", "-999", "-999.0", "9999", "999.9", "-9999.99", "9.96921e36", "1e+20", "-32768"],
)
def test_a_code_is_refused_and_either_remedy_works(code, write):
    path = write(table([*PPM[:3], code, *PPM[3:]]))
    with refused("'y' has .* in line 5 .* far from its other values .315.7 to 414.2"):
        cells(path)
    assert advised(path)[0][1] == [*PPM[:3], None, *PPM[3:]]
    assert advised(path, choice=1)[0][1] == [*PPM[:3], float(code), *PPM[3:]]


def test_two_codes_and_a_marker_that_was_given(write):
    path = write(table([-999, "<LOD", *PPM, 9999, -99.9]))
    assert advised(path)[0][1] == [None, None, *PPM, None, None]


def test_the_only_negative_value_of_a_wide_column(write):
    with refused("has -99 in line 2"):
        cells(write(table([-99, *range(0, 50_000, 1000)])))


@pytest.mark.parametrize(
    "values",
    [
        [449, 499, 650, 700, 800, 999],
        [4.99, 9.99, 19.99, 29.99, 99.99],
        [0.999, 9.99, 99.9, 999],
        [18, 45, 62, 71, 99],
        [3, -2, 1, 0, -9],
        [-400, 310, -999, 880],
        [999, 999, 999],
    ],
    ids=str,
)
def test_such_a_value_among_its_like_is_data(values, write):
    assert cells(write(table(values)))[1] == values


def test_a_frame_is_taken_as_it_is_and_a_typed_file_is_not(tmp_path):
    frame = pl.DataFrame({"x": range(8), "y": pl.Series([*PPM, -99.99], dtype=pl.Float32)})
    assert sw.fit(frame, y="y", x="x").n == sw.fit(frame.lazy(), y="y", x="x").n == 8
    frame.write_parquet(path := tmp_path / "a.parquet")
    read, options = advised(path)
    assert (read[1][-1], options) == (None, {"missing": "-99.99"})


def test_a_long_file_is_judged_whole(tmp_path):
    x = np.arange(300_000) % 1000
    y = np.where(np.arange(300_000) < 290_000, x / 100, -999.0)
    pl.DataFrame({"x": x, "y": y}).write_csv(path := tmp_path / "long.csv")
    with refused("-999 in line 290002"):
        sw.fit(path, y="y", x="x")
    close(sw.fit(sw.read(path, missing=-999), y="y", x="x").slope.estimate, 0.01)


@pytest.mark.parametrize("code", ["-9.99", "-6666", "9.9E+37", "6553.5", "-99.9000015258789"])
def test_further_codes_in_a_short_file(code, write):
    assert advised(write(table([12.1, 130.4, code, 55.2, 4.8])))[0][1][2] is None


def test_an_update_is_judged_beside_the_rows_before_it(write):
    fit = sw.fit(write(table(PPM)), y="y", x="x")
    with refused("-999 in line 2"):
        fit.update(write(table([-999]), "more.csv"))
    night = sw.fit(write("x,y\n22:00:00,1\n23:00:00,2\n23:30:00,4\n"), y="y", x="x")
    with refused("passes midnight"):
        night.update(write("x,y\n00:00:00,5\n00:30:00,6\n01:00:00,8\n", "more.csv"))


def test_as_written_by_number(write):
    assert cells(sw.read(write(table([5, 9, 999, 8])), as_written="2"))[1] == [5, 9, 999, 8]
