import math

import numpy as np
import polars as pl
import pytest
from pytest import approx

import slopewise as sw
from tests.support import refused

MONTHS = np.tile([0.0, 3, 6, 9, 12, 18], 3)
BATCHES = np.repeat([0, 1, 2], 6)


def study(starts, slopes):
    noise = np.tile([0.2, -0.1, -0.3, 0.3, 0.1, -0.2], 3)
    y = np.take(starts, BATCHES) + np.take(slopes, BATCHES) * MONTHS + noise
    return pl.DataFrame({"month": MONTHS, "y": y, "batch": np.take(list("ABC"), BATCHES)})


@pytest.mark.parametrize(
    ("name", "limits", "model", "batch"),
    [
        ("leblond_one_line", {"lower": 95}, "one line", None),
        ("leblond_separate", {"lower": 95}, "separate lines", "b8"),
        ("leblond_moisture", {"lower": 1.5, "upper": 3.5}, "one line", None),
    ],
)
def test_leblond(published, name, limits, model, batch):
    data, own = published[name]["data"], published[name]["own_formula"]
    options = {"y": list(data)[2], "x": "Month", "by": "Batch", **limits}
    life = sw.shelf_life(data, **options)
    assert (life.model, life.limiting_batch) == (model, batch)
    expected = own["separate_pooled_mse"][batch] if batch else own["one_line"]
    assert life.estimate == approx(expected, rel=1e-9)
    assert life.tests()["statistic"].to_list() == approx(
        [own["slopes_F"], own["intercepts_F_full_model_mse"]], rel=1e-9
    )
    apart = sw.shelf_life(data, **options, pool_alpha=0.99).batches()
    assert dict(apart["Batch", "estimate"].rows()) == approx(own["separate_pooled_mse"], rel=1e-9)


def test_leblond_as_parallel_lines(published):
    example = published["leblond_separate"]
    life = sw.shelf_life(
        example["data"], y="Potency", x="Month", by="Batch", lower=95, pool_alpha=0.1
    )
    found = dict(life.batches()["Batch", "estimate"].rows())
    assert found == approx(example["own_formula"]["parallel"], rel=1e-9)


@pytest.mark.parametrize(
    ("starts", "slopes", "model", "formula", "batch"),
    [
        ([100, 100, 100], [-0.2, -0.2, -0.2], "one line", "y ~ month", None),
        ([100, 99, 101], [-0.2, -0.2, -0.2], "parallel lines", "y ~ month + batch", "B"),
        ([100, 100, 100], [-0.2, -0.1, -0.3], "separate lines", "y ~ month * batch", "C"),
    ],
)
@pytest.mark.parametrize(("upper", "level"), [(None, 0.9), (110, 0.95)])
def test_the_bound_meets_the_limit_there(starts, slopes, model, formula, batch, upper, level):
    rows = study(starts, slopes)
    life = sw.shelf_life(rows, y="y", x="month", by="batch", lower=95, upper=upper)
    assert (life.model, life.limiting_batch) == (model, batch)
    at = {"month": life.estimate} | ({"batch": batch} if batch else {})
    assert sw.fit(rows, formula).mean_response(at, level=level)["conf_low"][0] == approx(95)
    assert life.extrapolation == approx(max(life.estimate - 18, 0))


def test_a_young_batch_with_its_own_slope_is_extrapolated():
    rows = study([100] * 3, [-0.1, -0.1, -0.4]).filter(
        (pl.col("batch") != "C") | (pl.col("month") <= 9)
    )
    life = sw.shelf_life(rows, y="y", x="month", by="batch", lower=95)
    assert 9 < life.estimate < 18
    assert life.extrapolation == approx(life.estimate - 9)


def test_a_bound_that_starts_outside_or_never_leaves():
    rows = study([100] * 3, [0.2] * 3)
    assert sw.shelf_life(rows.drop("batch"), y="y", x="month", lower=100).estimate == 0
    stable = sw.shelf_life(rows, y="y", x="month", by="batch", lower=95)
    assert stable.estimate == math.inf
    assert stable.batches()["limit"].null_count() == 3
    assert stable.plot().axes[0].get_xlim()[1] < 7 * 18
    assert stable.allowed == 18 + 12
    assert "allows at most 30" in str(stable)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": [6, 6, 6, 6]}, "The study has one time point"),
        ({"by": list("AAAB")}, "batch 'B' has one time point"),
        ({"by": list("AABB")}, "Add a third time point"),
        ({"x": [-1, 0, 1, 2]}, "is -1 in row 0"),
        ({"lower": None}, "Give the specification"),
        ({"upper": 90}, "must be below the upper"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sw.SlopewiseError, match=message):
        sw.shelf_life(**{"x": [0, 3, 6, 9], "y": [100, 99, 98.5, 97], "lower": 95, **options})


def test_batches_and_conditions_are_never_pooled_unasked():
    rows = study([100, 99, 101], [-0.2] * 3)
    with pytest.raises(sw.SlopewiseError, match="by='batch'"):
        sw.shelf_life(rows, y="y", x="month", lower=95)
    both = pl.concat(rows.with_columns(Storage=pl.lit(each)) for each in ("25C", "40C"))
    options = {"y": "y", "x": "month", "by": "batch", "lower": 95}
    with pytest.raises(sw.SlopewiseError, match=r"where=\{'Storage': '25C'\}"):
        sw.shelf_life(both, **options)
    chosen = sw.shelf_life(sw.read(both, where={"Storage": "25C"}), **options)
    assert chosen.estimate == sw.shelf_life(rows, **options).estimate


def falling(months, start=100.0, slope=-0.1):
    months = np.array(months, float)
    return {"t": months, "y": start + slope * months + np.resize([0.05, -0.05, 0], len(months))}


@pytest.mark.parametrize(
    ("name", "per_month"),
    [("Month", 1), ("time_mo", 1), ("Timepoint", 1), ("Years", 1 / 12), ("AgeDays", 365 / 12)],
)
def test_a_year_beyond_the_study_in_any_unit(name, per_month):
    rows = falling([0, 3, 6, 9, 12, 18, 24])
    life = sw.shelf_life({name: rows["t"] * per_month, "y": rows["y"]}, x=name, y="y", lower=90)
    assert life.allowed == approx(36 * per_month)
    assert ("taken to be in months" in " ".join(str(life).split())) == (name == "Timepoint")


def test_a_young_batch_with_a_line_of_its_own_has_only_its_own_period():
    old, young = falling([0, 3, 6, 9, 12, 18, 24], slope=-0.16), falling([0, 1, 3, 6], slope=0)
    rows = {name: [*old[name], *young[name]] for name in old} | {"b": [*"AAAAAAABBBB"]}
    life = sw.shelf_life(rows, x="t", y="y", by="b", lower=95)
    assert (life.model, life.limiting_batch, life.allowed) == ("separate lines", "A", 12)


def test_a_result_out_of_specification_is_named():
    rows = falling([0, 3, 6, 9, 12, 18, 24])
    rows["y"][4] = 94.6
    text = str(sw.shelf_life(rows, x="t", y="y", lower=95))
    assert "1 result is out of specification: 94.6 at t 12." in text


def test_conditions_of_storage_are_never_batches():
    rows = {**falling([0, 3, 6, 9] * 2), "Storage": [*"aaaabbbb"]}
    with refused("more than one Storage.*where="):
        sw.shelf_life(rows, x="t", y="y", by="Storage", lower=95)
