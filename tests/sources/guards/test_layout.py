import pytest

import slopewise as sw
from tests.sources.reading import advised, cells
from tests.support import refused

ROWS, CLEAN = "1,2.5\n2,3.25\n4,-7\n", [[1, 2, 4], [2.5, 3.25, -7]]
AROUND = {
    "units": f"x,y\nm/s,kg\n{ROWS}",
    "a logger's rows": f"TOA5,site,7\nx,y\nm/s,m/s\nSmp,Avg\n{ROWS}",
    "a rule": f"x,y\n---,---\n{ROWS}",
    "the same header": f"x,y\n{ROWS}x,y\n7,8\n",
    "a titled table": f"Monthly\nx,y\n{ROWS}\nYearly\nx,y\n7,8\n",
    "a wider table": f"x,y\n{ROWS}\na,b,c\n7,8,9\n",
    "both": f"x,y\nm,s\n{ROWS}\nFit\nslope,error\n7,8\n",
    "a last remark": f"x,y\n{ROWS}Closed\n",
}


@pytest.mark.parametrize("separator", ",\t ")
@pytest.mark.parametrize("shape", AROUND)
def test_the_advice_gives_the_table_alone(shape, separator, write):
    read, options = advised(write(AROUND[shape].replace(",", separator)))
    assert (read, list(options)) == (CLEAN, ["lines"])


@pytest.mark.parametrize("shape", ["the same header", "a titled table"])
def test_dropping_a_header_is_never_advised(shape, write):
    with pytest.raises(sw.SlopewiseError) as refusal:
        cells(write(AROUND[shape]))
    assert [option.name for option in refusal.value.advice] == ["lines"]


def test_a_second_table_whose_header_reads_as_a_remark_or_as_data(write):
    with refused("Line 8 .* starts another table"):
        cells(write(f"# x,y\n{ROWS}\n# Run 2\n# x,y\n7,8\n".replace(",", " ")))
    with refused("Line 7 .* starts another table"):
        cells(write(f"2019,2020\n{ROWS}\n2019,2020\n7,8\n"), ["2019", "2020"])


def test_a_reading_below_the_limit_is_still_to_be_dropped(write):
    path = write("x,y\n1,2.5\n<LOD,<LOD\n2,3.25\n4,-7\n")
    assert advised(path)[1] == {"missing": "<LOD"}


def test_a_column_of_text_is_not_to_be_dropped(write):
    with refused("'x' has 'Adelie' .* holds no numbers.*formula=") as refusal:
        cells(write("x,y\nAdelie,1\nGentoo,2\nAdelie,4\n"))
    assert "missing" not in str(refusal.value)


def test_a_second_table_of_other_columns(write):
    with refused("starts another table"):
        cells(write("x y\n1 2\n2 4.1\n3 5.9\n\n\n# t T\n10 25\n"))
    with refused("'x' has 'y' in line 5"):
        cells(sw.read(write("g,x,y\nA,1,2\nA,2,4\n\ng,y,x\nA,10,4\n"), where={"g": "A"}))
    with refused("may end above") as refusal:
        cells(write(f"x,y\n{ROWS}\ntime,temp\n7,8\n"))
    assert "missing" not in str(refusal.value)
