import numpy as np
import polars as pl
import pytest

import slopewise as sw
from tests.support import close, refused

PENGUINS = sw.example("penguins")


@pytest.mark.parametrize("source", ["polars", "pandas", "lazy", "file", "values"])
def test_a_column_of_words_is_a_category(source, tmp_path):
    PENGUINS.write_csv(path := tmp_path / "penguins.csv", null_value="NA")
    data = {
        "polars": PENGUINS,
        "pandas": PENGUINS.to_pandas(),
        "lazy": PENGUINS.lazy(),
        "file": path,
    }
    if source == "values":
        fit = sw.fit(y=PENGUINS["mass"], x=PENGUINS["sex", "flipper"].to_dict(as_series=False))
    else:
        fit = sw.fit(data[source], y="mass", x=["sex", "flipper"])
    assert fit.coefficients().equals(sw.fit(PENGUINS, "mass ~ sex + flipper").coefficients())


@pytest.mark.parametrize(
    "cells",
    [
        ["low", "high"] * 1500 + ["7"],
        ["low", "high"] * 9 + ["2024-01-31"],
        [f"{k}.5 kg" for k in range(19)],
    ],
    ids=["a late number", "a date", "units"],
)
def test_one_that_may_be_of_measurements_is_refused(cells):
    with refused("'x'.*(low|kg)"):
        sw.fit(pl.DataFrame({"x": cells, "y": np.sin(np.arange(len(cells)))}), y="y", x="x")


def test_in_a_large_file_and_in_a_stream(tmp_path):
    rows = pl.concat([PENGUINS] * 400)
    rows.write_csv(tmp_path / "many.csv")
    expected = sw.fit(rows, "mass ~ sex").slope
    for data in (tmp_path / "many.csv", rows.to_arrow().to_reader()):
        close(sw.fit(data, y="mass", x="sex").slope.std_error, expected.std_error)


@pytest.mark.parametrize("source", ["polars", "pandas", "lazy", "file"])
def test_a_column_that_begins_with_many_gaps(source, tmp_path):
    rows = pl.DataFrame({"g": [None] * 1500 + ["Y", "N"] * 50, "y": np.sin(np.arange(1600))})
    rows = rows.with_columns(
        x=pl.when(pl.col("g").is_not_null()).then(pl.int_range(1600).cast(str))
    )
    rows.write_csv(path := tmp_path / "late.csv")
    data = {"polars": rows, "pandas": rows.to_pandas(), "lazy": rows.lazy(), "file": path}[source]
    assert sw.fit(data, "y ~ g + x").terms == ("Intercept", "g[T.Y]", "x")
