import bz2
import csv
import gzip
import io
import lzma

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import slopewise as sw
from slopewise.sources.files.text import body
from slopewise.sources.opening import open_source
from tests.sources.reading import cells, followed
from tests.support import close, refused

CLEAN = [[1, 2, 4], [2.5, 3.25, -7]]


@pytest.fixture(autouse=True, scope="module", params=["in bulk", "row by row"])
def both_parsers(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "row by row":
            patch.setattr(body.Body, "_in_bulk", lambda *_: None)
        yield


SHAPES = {
    "clean": "x,y\n1,2.5\n2,3.25\n4,-7\n",
    "semicolons": "x;y\n1;2.5\n2;3.25\n4;-7\n",
    "tabs": "x\ty\n1\t2.5\n2\t3.25\n4\t-7\n",
    "bars": "x|y\n1|2.5\n2|3.25\n4|-7\n",
    "spaces": "  x     y\n  1   2.5\n  2  3.25 \n\n  4 \t -7\n",
    "spaces and quotes": '"a b" "x" "y"\n"c d" 1 2.5\n"e" 2 3.25\n"" 4 -7\n',
    "numpy's header": "# x y\n1.0e+00 2.5\n2 3.25\n# a remark\n4 -7\n",
    "numpy's header and commas": "# x,y\n1,2.5\n2,3.25\n4,-7\n",
    "labels with a hash": "n x y\n#1 1 2.5\n#remark\n#2 2 3.25\nc 4 -7\n",
    "crlf": "x,y\r\n1,2.5\r\n2,3.25\r\n4,-7\r\n",
    "cr": "x,y\r1,2.5\r2,3.25\r4,-7\r",
    "bom, no last line end": "\ufeffx,y\n1,2.5\n2,3.25\n4,-7",
    "quoted": '"x","y"\n"1","2.5"\n"2","3.25"\n"4","-7"\n',
    "padded": 'x , y \n 1 , 2.5\n2, "3.25" \n4,\t-7 \n',
    "blank rows": "\nx,y\n\n1,2.5\n  \n2,3.25\n4,-7\n\n\n",
    "bare separators": "x,y\n1,2.5\n,\n2,3.25\n4,-7\n,\n,,,,\n",
    "trailing separators": "x,y\n1,2.5,\n2,3.25,\n4,-7,\n",
    "capitals": "X,Y\n1,2.5\n2,3.25\n4,-7\n",
    "decimal commas": "x;y\n1;2,5\n2;3,25\n4;-7\n",
    "quoted decimal commas": 'x,y\n1,"2,5"\n2,"3,25"\n4,-7\n',
    "title": "y against x\n\nx,y\n1,2.5\n2,3.25\n4,-7\n",
    "title between spaces": "y against x\nx y\n1 2.5\n2 3.25\n4 -7\n",
    "export details": "Run,17\nDate,2024-01-05\nBy,me\n\nx,y\n1,2.5\n2,3.25\n4,-7\n",
    "comments": "# x, y\n# run 3\nx,y\n1,2.5\n# redone\n2,3.25\n4,-7\n",
    "excel's separator line": "sep=;\nx;y\n1;2.5\n2;3.25\n4;-7\n",
    "notes below": "x,y\n1,2.5\n2,3.25\n4,-7\n\nSource: our lab, May\n",
    "an index": ",x,y\n0,1,2.5\n1,2,3.25\n2,4,-7\n",
    "inch marks": 'n,x,y\n5" nail,1,2.5\n6" nail,2,3.25\nbolt,4,-7\n',
    "cells of two lines": '"a\nb",x,y\n"one\n9,9,9",1,2.5\n,2,3.25\nc,4,-7\n',
    "dirt elsewhere": "x,n,y,n\n1,#DIV/0!,2.5,\n2,\udcff\0,3.25,inf\n4,1;2,-7\n",
    "other digits": "x,y\n１,+2.5\n2.0,325e-2\n4,−7\n",
    "total as a category": "x,y,n\n1,2.5,total\n2,3.25,partial\n4,-7,total\n",
    "currency": "x,y\n1,$2.50\n2,$3.25\n4,-$7\n",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_that_people_save_give_the_clean_table(shape, write):
    assert cells(write(SHAPES[shape].encode(errors="surrogateescape"))) == CLEAN


@pytest.mark.parametrize(
    "shape", ["clean", "spaces", "title", "export details", "decimal commas", "notes below"]
)
def test_columns_by_number_have_the_headers_names(shape, write):
    source = open_source(write(SHAPES[shape]))
    assert source.column_names() == ["x", "y"]
    assert source.select(["2", "1"]).numbers == ("y", "x")
    assert cells(source, ["1", "2"]) == CLEAN


@pytest.mark.parametrize(
    "text",
    ["1,2.5\n2,3.25\n4,-7\n", "1;2,5\n2;3,25\n4;-7\n", "Title\n# run 2\n1 2,5\n2 3,25\n4 -7\n"],
)
def test_no_header(text, write):
    assert cells(write(text), ["1", "2"]) == CLEAN
    with refused("no column 'x'.*No header was found"):
        cells(write(text))


def test_a_first_row_that_may_be_a_header_is_not_guessed(write):
    path = write("a 1 2.5\nb 2 3.25\nc 4 -7\n")
    with refused("Line 1 .* could be a header or data.*header=1.*header=0"):
        cells(path, ["2", "3"])
    assert cells(sw.read(path, header=False), ["2", "3"]) == CLEAN
    years = write("land,2020,2021\na,1,2.5\nb,2,3.25\nc,4,-7\n")
    assert cells(years, ["2020", "2021"]) == cells(sw.read(years, header=1), ["2", "3"]) == CLEAN


@pytest.mark.parametrize(
    ("name", "y", "x", "n", "slope"),
    [
        ("CH01TA01", 2, 1, 25, 3.570202),
        ("CH01PR19", 1, 2, 120, 0.03882713),
        ("CH01PR21", 1, 2, 10, 4),
    ],
)
def test_the_textbooks_files_fit_as_they_are(reference, name, y, x, n, slope):
    fit = sw.fit(reference / "kutner" / f"{name}.txt", y=str(y), x=str(x))
    assert fit.n == n
    close(fit.slope.estimate, slope, rtol=1e-6)


def test_a_decimal_after_many_integers_and_integers_beyond_a_double(write):
    rows = "".join(f"{2**60 + i},{i}\n" for i in range(150))
    fit = sw.fit(write(f"x,y\n{rows}{2**60 + 150},2.6\n"), y="y", x="x")
    assert fit.n == 151
    close(fit.slope.estimate, np.polyfit(range(151), [*range(150), 2.6], 1)[0])


@pytest.mark.parametrize("marker", ["", " ", "NA", "N/A", "#N/A", "NaN", "null", ".", "n/a"])
@pytest.mark.parametrize("row", ["3,{}", "{},3", "{0},{0},a"])
def test_missing_values_are_dropped_and_counted(marker, row, write):
    fit = sw.fit(write(f"x,y,n\n{row.format(marker)}\n1,2.5\n2,3.25\n4,-7\n"), y="y", x="x")
    assert (fit.n, fit.n_dropped) == (3, 1)


@pytest.mark.parametrize("cell", ["<LOD", "12 mg", "#DIV/0!", "inf", "1e999", "1 2"])
def test_a_bad_cell_is_refused_with_the_option_that_drops_it(cell, write):
    path = write(f"A title\nx,y\n1,2.5\n\n3,{cell}\n2,3.25\n4,-7\n")
    with refused(f"'y' has '{cell}' in line 5 of .*data.csv.*missing='{cell}'"):
        cells(path)
    assert sw.fit(sw.read(path, missing=cell), y="y", x="x").n_dropped == 1


def test_numbers_as_markers(write):
    path = write("x,y\n1,-999.0\n-999,3\n2,1.5\n")
    assert cells(sw.read(path, missing=-999)) == [[1, None, 2], [None, 3, 1.5]]


@pytest.mark.parametrize("names", [["x", "y"], ["1", "2"]])
def test_a_row_of_units_is_refused(names, write):
    with refused("'x' has 'mg' in line 2 .*missing=.'mg', 's'"):
        cells(write("x,y\nmg,s\n1,2.5\n2,3.25\n4,-7\n"), names)


@pytest.mark.parametrize(
    ("column", "options", "values"),
    [
        (["1,200.5", "1,300", "7"], {}, [1200.5, 1300, 7]),
        (["1.200,5", "1.300", "7"], {}, [1200.5, 1300, 7]),
        (["1\u00a0200,5", "1 300", "1'400"], {}, [1200.5, 1300, 1400]),
        (["12,34,567", "1,200"], {}, [1234567, 1200]),
        (["1,200", "0,125"], {}, [1.2, 0.125]),
        (["1,200", "950"], {"thousands": ","}, [1200, 950]),
        (["1,200", "950"], {"decimal": ","}, [1.2, 950]),
        (["1.200", "950"], {"thousands": "."}, [1200, 950]),
        (["3.5-", "2"], {}, [-3.5, 2]),
        (["TRUE", "false"], {}, [1, 0]),
    ],
)
def test_notations_of_numbers(column, options, values, write):
    path = write("x\tn\n" + "".join(f"{cell}\ta\n" for cell in column))
    assert cells(sw.read(path, **options), ["x"]) == [values]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x,y\n1,950\n2,"1,200"\n', "'1,200' in line 3 .*ambiguous.*thousands=','.*decimal=','"),
        ('x,y\n1,9.5\n2,"1,200"\n', "'1,200' in line 3 .*ambiguous"),
        ("x;y\n1;9.5\n2;1,2\n", "'1,2' in line 3 .*ambiguous"),
        ("x;y\n1,5;950\n2,5;1.200\n", r"'1.200' in line 3 .*ambiguous.*thousands='\.'"),
        ("x,y\n1,5%\n", "'5%' in line 2 .*ambiguous.*fractions"),
        ("x,y\n1,(3.5)\n", "ambiguous. Write -3.5 if"),
        ("x,y\n1,$2\n2,€3\n", "'€3' in line 3"),
        ("x,y\n01/02/2024,1\n03/04/2024,2\n", "line 2 .*ambiguous.*date_format='%d/%m/%Y'"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "Line 3 .* has 3 fields, and the table has 2"),
        ("x,y,n\n1,2,a\n3,4,b,,c\n6,7,d\n", "Line 3 .* has 5 fields"),
        ("x y n\n1 2 3\n4 5\n6 7 8\n", "Line 3 .* has 2 fields.*write NA"),
        ('n,x,y\na,1,2\n"b,3,4\nc,5,6\n', "Line 3 .* opens a quote"),
        ("x,y,n\n1,2,a\n3,4,b\n5,6", "Line 4 .* cut off"),
        ("x,y,x\n1,2,3\n", "'x' is the name of columns 1 and 3"),
        ("x,why\n1,2\n", "no column 'y'.*The columns are 'x' and 'why'"),
        ("x,y (cm)\n1,2\n", r"Did you mean 'y \(cm\)'"),
        ("x,y,n\n1,2,a\n3,4,b\n4,6,Total\n", "Line 4 .* labelled 'Total'"),
        (bytes(range(256)), "not UTF-8 text, nor in another format"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("x,y\n", "a header but no rows"),
        ("x,y", "a header but no rows"),
        ("x,y\n1,2\nx,y\n3,4\n", "'x' has 'x' in line 3"),
    ],
)
def test_refusals(text, message, write):
    with refused(message):
        cells(write(text))


def test_one_columns_decimal_commas_settle_anothers(write):
    assert cells(write("x;y\n1,5;2,125\n2,5;3,250\n")) == [[1.5, 2.5], [2.125, 3.25]]


@pytest.mark.parametrize(
    ("footer", "rows"),
    [("Total,7,-1.25\n", 1), ("\nTOTAL:,7,-1.25\n", 1), ("Mean,2.3,0\nSD,1.5,5.7\n", 2)],
)
def test_totals_are_never_fitted_silently(footer, rows, write):
    path = write("n,x,y\na,1,2.5\nb,2,3.25\nc,4,-7\n" + footer)
    with refused(f"Line [56] .* no observation.*footer={rows}.*footer=0"):
        cells(path)
    assert cells(sw.read(path, footer=rows)) == CLEAN
    assert len(cells(sw.read(path, footer=0))[0]) == 3 + rows


def test_subtotals_and_totals_without_a_label(write):
    rows = "".join(f"a,{i},{i * i}\n" for i in range(1, 31))
    with refused("Line 32 .*labelled 'Subtotal'"):
        cells(write(f"n,x,y\n{rows}Subtotal,5,6\n{rows}"))
    with refused("Line 32 .* the sum of the rows above it.*footer=1"):
        cells(write(f"n,x,y\n{rows},465,9455\n"))
    assert cells(write("n,x,y\naverage,1,2.5\nlow,2,3.25\naverage,4,-7\n")) == CLEAN


def test_labels(write):
    path = write("x,id,code,site\n1,7,007, North \n2,-8,7,NA\n3,,7,\n")
    assert cells(path, ["x"], ["id", "code", "site"])[1:] == [
        [7, -8, None],
        ["007", "7", "7"],
        ["North", None, None],
    ]


def test_labels_that_look_the_same_are_the_same(write):
    assert cells(write("x,g\n1,\u00e9\n2,e\u0301\n3,\u00e9\0\n"), ["x"], ["g"])[1] == ["é"] * 3


def test_labels_that_differ_in_case_stay_apart_with_a_warning(write):
    rows = [f"{site},{i},{i * i}\n" for site in ("North", " North ", "north") for i in range(3)]
    with pytest.warns(sw.SlopewiseWarning, match="'North' and 'north'"):
        groups = sw.fit_groups(write("site,x,y\n" + "".join(rows)), y="y", x="x", by="site")
    assert dict(groups["site", "n"].rows()) == {"North": 6, "north": 3}


def test_a_label_is_not_taken_for_a_columns_name(write):
    with refused("no column 'North'"):
        cells(write("x,y,site\n1,2,South\n3,4,North\n5,6,South\n"), ["1", "2"], ["North"])


def test_a_last_cell_that_is_cut_off_inside_its_quotes(write):
    assert cells(write('"x","y"\n"1","2.5"\n"2","')) == [[1, 2], [2.5, None]]


def test_one_column_with_decimal_commas(write):
    with refused("Line 2 .*decimal=','"):
        cells(write("x\n1,5\n2,5\n"), ["x"])
    for text in "x\n1,5\n2,5\n", "1,5\n2,5\n":
        assert cells(sw.read(write(text), decimal=","), ["1"]) == [[1.5, 2.5]]


def test_kinds(write):
    source = open_source(write("a,b,c,d\n1,n,2024-01-01,true\n?,s,2024-01-02,false\n3,7,,true\n"))
    assert source.kinds(list("Abc4")) == ["number", "text", "number", "number"]


def test_encodings(write):
    text = "größe,y,ort\n1,2.5,Zürich\n2,3.25,Köln\n4,-7,Bern\n"
    for encoding in "cp1252", "utf-16":
        path = write(text.encode(encoding))
        read = cells(sw.read(path, encoding=encoding), ["größe", "y"], ["ort"])
        assert read == [*CLEAN, ["Zürich", "Köln", "Bern"]]
    assert cells(write(text.encode("utf-16")), ["größe", "y"]) == CLEAN
    with refused("encoding='cp1252'"):
        cells(write(text.encode("cp1252")), ["größe", "y"])
    with refused("'ort' has .* in line 2 .* not UTF-8"):
        cells(write(text.encode("cp1252")), ["y"], ["ort"])


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_files_whole_and_cut_off(compress, write):
    packed = compress(SHAPES["title"].encode())
    assert cells(write(packed, "data.csv.gz")) == CLEAN
    with refused("^Cannot read .*cut off or damaged[^\n]*$"):
        cells(write(packed[:-12], "data.csv.gz"))


def test_limits(write):
    with refused("100,001 columns, and the limit is 100,000"):
        cells(write("x,y" + ",a" * 99_999 + "\n1,2\n"))
    with refused("a line longer than the limit of 16 MB"):
        cells(write("x,y\n" + "1" * 2**25))


MEASURES = st.integers(-(10**6), 10**6) | st.floats(-1e9, 1e9).map(lambda v: v + 0.0)
LABELS = st.text('ab ,;\t"\n|é', min_size=1).map(lambda text: f"k{text}k")
# What stands around a table, and whether that is refused before it is read.
SURROUNDINGS = {"nothing": False, "total": True, "units": True, "code": True, "table": True}


@settings(max_examples=150)
@given(
    rows=st.lists(
        st.tuples(st.none() | MEASURES, st.none() | MEASURES, st.none() | LABELS),
        min_size=1,
        max_size=12,
    ),
    order=st.permutations(range(3)),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from(["", "A title\n\n", "# made by hand\n", "% made by hand\n"]),
    blank_at=st.integers(0, 20),
    marker=st.sampled_from(["", "NA", "#N/A", "null"]),
    trailing=st.booleans(),
    extra=st.sampled_from(list(SURROUNDINGS)),
)
def test_a_table_in_any_dialect_is_read_back_at_once_or_by_following_the_advice(
    rows, order, separator, decimal, quoting, line_end, encoding, above, blank_at, marker,
    trailing, extra,
):  # fmt: skip
    assume(not any(str(value).strip("-.0").startswith("9") for row in rows for value in row[:2]))
    rows = [(0.5, 0.25, "kkk"), (1.5, 0.75, "kkk"), *(row for row in rows if any(row[:2]))]
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator, quoting=quoting, lineterminator=line_end)

    def write(*row):
        texts = [marker if v is None else str(v).replace(".", decimal) for v in row]
        writer.writerow([texts[i] for i in order] + [""] * trailing)

    stream.write(above)
    write("x", "y", "g")
    if extra == "units":
        write("mg", "s", "")
    for number, row in enumerate(rows):
        write(*row)
        stream.write(line_end * (number == blank_at))
    if extra == "total":
        write(2.5, 7.5, "Total")
    if extra == "code":
        write(1, 9.96921e36, "kkk")
        rows.append((1, None, "kkk"))
    if extra == "table":
        stream.write(line_end)
        write("x", "y", "g")
        write(5.5, 6.5, "k")
    contents = stream.getvalue().encode(encoding)
    read, advice = followed(lambda **more: cells(sw.read(io.BytesIO(contents), **more), "xy", "g"))
    assert read == [list(column) for column in zip(*rows, strict=True)]
    assert bool(advice) >= SURROUNDINGS[extra]
