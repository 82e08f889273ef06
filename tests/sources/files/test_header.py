import pytest

import slopewise as sw
from tests.sources.reading import advised, cells
from tests.support import refused

ROWS, CLEAN = "1,2.5\n2,3.25\n4,-7\n", [[1, 2, 4], [2.5, 3.25, -7]]


@pytest.mark.parametrize("names", ["0,1", "2019,2020", "400,450"])
def test_a_header_of_numbers(names, write):
    assert advised(write(f"{names}\n{ROWS}"), "12") == (CLEAN, {"header": 1})


@pytest.mark.parametrize("first", ["1,2", "0,0", "0,3"])
def test_a_first_row_of_whole_numbers_is_data(first, write):
    assert len(cells(write(f"{first}\n{ROWS}"), "12")[0]) == 4


def test_a_line_of_numbers_is_never_offered_as_the_header(write):
    with refused("No header was found") as refusal:
        cells(write(f"Station 4\n{ROWS}"))
    assert not refusal.value.advice


@pytest.mark.parametrize(
    "text",
    [
        '"x" "y"\n"1" 1 2.5\n"2" 2 3.25\n"3" 4 -7\n',
        '"x"\t"y"\t"g"\n"a b"\t1\t2.5\t"u"\n"c"\t2\t3.25\t"v"\n"d"\t4\t-7\t"u"\n',
        '"g" "x" "y"\n"a \\"b\\" c" 1 2.5\n"d" 2 3.25\n"5\\" e" 4 -7\n',
        "x y\nann 1 2.5\nbob 2 3.25\ncy 4 -7\n",
        "x y\n1 2.5\n2 3.25 Provisional\n4 -7 to be checked\n",
        "% Station 4\n% x y\n1 2.5\n2 3.25\n% moved\n4 -7\n",
    ],
)
def test_row_names_and_remarks_beside_the_columns(text, write):
    assert cells(write(text)) == CLEAN


def test_cells_that_may_have_slipped_are_refused(write):
    with refused("Line 3 .* has 5 fields"):
        cells(write("town a x y\nRome 0 1 2.5\nSan Jose 0 2 ok\nOslo 0 4 -7\n"))
    path = write("x,y\n1,2.5,9\n2,3.25,8\n4,-7,7\n")
    with refused("Line 2 .* has 3 fields.*by number"):
        cells(path)
    assert cells(sw.read(path, lines=(2, None)), "12") == CLEAN


@pytest.mark.parametrize("filler", [0, 3000, 150_000])
def test_lines_take_the_nearest_header_above(filler, write):
    path = write("y,x\n" + "7,8\n" * filler + f"\nSecond\nx,y\n{ROWS}\nx,y\n5,6\n")
    first = filler + 5
    for lines in (first, first + 2), (first - 1, first + 2):
        assert cells(sw.read(path, lines=lines)) == cells(sw.read(path, lines=lines), "12") == CLEAN
    assert sw.fit(sw.read(path, lines=(first, first + 2)), "y ~ .").terms[1] == "x"
    if filler:
        assert cells(sw.read(path, lines=(filler, filler + 1))) == [[8, 8], [7, 7]]
        assert len(cells(sw.read(path, lines=(3, filler)))[0]) == filler - 2


def test_lines_under_a_description(write):
    path = write("Model: y = B0 + B1*x\n 2 Parameters\n\nData:  y  x\n" + ROWS.replace(",", "   "))
    assert cells(sw.read(path, lines=(5, None)), "12") == CLEAN
    assert cells(sw.read(path, lines=(5, None)), "yx") == cells(path, "yx") == CLEAN
    with refused("has nothing in lines=.50, 60"):
        cells(sw.read(path, lines=(50, 60)))
    with refused("already says where the data ends"):
        sw.read(path, lines=(5, 6), footer=1)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x;y\n1;950\n2;1.200\n", [950, 1200]),
        ("x;y\n1;1.234\n2;12.345\n", [1234, 12345]),
        ("x\ty\n1\t950\n2\t1.451\n", [950, 1451]),
    ],
)
def test_points_that_may_group_thousands(text, values, write):
    assert advised(write(text))[0][1] == values
    assert advised(write(text), choice=1)[0][1][1] == values[1] / 1000


@pytest.mark.parametrize("text", ["x,y\n1,2\n2,1.234\n", "x;y\n0.5;2.100\n2;1.234\n"])
def test_points_that_are_plainly_decimal(text, write):
    assert cells(write(text))[1][1] == 1.234
