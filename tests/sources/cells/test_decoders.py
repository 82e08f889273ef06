import pandas as pd
import pytest

import slopewise as sw
from tests.sources.reading import cells


def labels(write, column, **options):
    rows = "".join(f"{i},{label}\n" for i, label in enumerate(column))
    return cells(sw.read(write(f"x,g\n{rows}"), **options), "x", "g")[1]


@pytest.mark.parametrize(
    "marker", ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL"]
)
def test_a_missing_label_is_no_level(marker, write):
    assert labels(write, ["ctl", marker, "trt"]) == ["ctl", None, "trt"]
    assert labels(write, [10, marker, 9]) == [10, None, 9]


@pytest.mark.parametrize("column", [["ZA", "NA", "BW"], ["K", "Na", "Ca"], ["None", "Low", "Null"]])
def test_labels_that_only_look_missing(column, write):
    assert labels(write, column) == column


def test_the_user_has_the_last_word(write):
    assert labels(write, ["ZA", "NA", "BW"], missing="NA") == ["ZA", None, "BW"]
    assert labels(write, [1, -9, 2, "Unknown"], missing=[-9, "unknown"]) == [1, None, 2, None]
    assert labels(write, ["EMEA", "NA"], as_written="g") == ["EMEA", "NA"]


def test_r_quotes_namibia_and_not_a_missing_label(write):
    path = write('"x","g"\n1,"ZA"\n2,NA\n3,"NA"\n')
    assert cells(path, "x", "g")[1] == ["ZA", None, "NA"]


def test_padded_codes_are_labels_in_a_formula_and_numbers_as_x(write):
    frame = pd.DataFrame({"g": ["01", "02", "10"] * 2, "y": [1, 5, 2, 2, 6, 4]})
    for data in frame, write(frame.to_csv(index=False)):
        assert sw.fit(data, "y ~ g").terms == ("Intercept", "g[T.02]", "g[T.10]")
        assert sw.fit(data, "y ~ I(g + 0)").slope == sw.fit(data, y="y", x="g").slope
