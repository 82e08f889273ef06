import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slopewise as sw
from slopewise.sources import batch, memory_tables
from tests.support import X, Y, at_both_speeds, close, oracle, refused

R = oracle("correlations")
METHODS = pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
FIGURES = ["estimate", "conf_low", "conf_high", "p_value"]


def assert_rows_are_the_pairs(data, method="pearson", **options):
    """Each row is what the exact correlation of that one pair gives."""
    found = sw.correlation_matrix(data, method=method, **options)
    for row in found.iter_rows(named=True):
        if row["n"] < 3:
            assert [row[name] for name in FIGURES] == [None] * 4
            continue
        pair = sw.correlate(data, x=row["x"], y=row["y"], method=method)
        assert row["n"] == pair.n
        close(
            [row[name] for name in FIGURES[:3]],
            [pair.estimate, *pair.interval(**options)],
            0,
            1e-13,
        )
        test = pair.test(alternative=options.get("alternative", "two-sided"))
        close(row["p_value"], test.p_value, 1e-9)
    return found


@pytest.mark.parametrize("name", R["matrices"])
def test_agrees_with_corr_test(name):
    is_ranks = name in ("spearman", "kendall")
    found = sw.correlation_matrix(R["frame"], **{"method" if is_ranks else "adjust": name})
    assert found.columns == ["x", "y", "n", *FIGURES, "p_adjusted"]
    # psych treats a rank correlation as if it were Pearson's, which suits only Spearman's test.
    comparable = {"spearman": 4, "kendall": 2}.get(name)
    for column, expected in list(R["matrices"][name].items())[:comparable]:
        close(found[column], expected, 1e-11)


def awkward_columns(n):
    random = np.random.default_rng(n)
    x, y, z = random.normal(size=(3, n))
    early = np.arange(n) < n // 2
    return {
        "plain": x,
        "offset": 1e12 + x + y,
        "nanoseconds": 1_750_000_000_000_000_000 + (100 * (x + z)).astype(np.int64),
        "trend": 1e9 + np.arange(n) + z,
        "near": x + 1e-5 * y,
        "nearer": x + 1e-11 * z,
        "rounded multiple": -0.1 * x,
        "twice": 2 * x,
        "constant": np.full(n, 0.1),
        "early": np.where(early, y, np.nan),
        "late": np.where(early, np.nan, 1e10 + z),
        "far off where late is missing": np.where(early, 1e9, 0) + y,
        "constant where early is": np.where(early, 0.3, z),
        "masked": np.ma.masked_where(z > 1, y),
        "large": 1e110 * z,
        "small": 1e-110 * y,
        "empty": np.full(n, np.nan),
    }


@pytest.mark.parametrize("n", [8, 90])
@pytest.mark.parametrize("step", [7, 1000])
def test_awkward_columns_cost_no_digits_in_batches_of_any_size(n, step, monkeypatch):
    for module in (batch, memory_tables):
        monkeypatch.setattr(module, "batch_rows", lambda columns: step if columns > 2 else 1000)
    found = assert_rows_are_the_pairs(awkward_columns(n))
    assert found.filter(x="plain", y="twice")["estimate"].item() == 1
    assert found.filter(x="constant")["estimate"].is_null().all()


@pytest.mark.parametrize("method", ["spearman", "kendall"])
@pytest.mark.parametrize("n", [8, 60])
def test_rank_methods_on_awkward_columns(method, n):
    assert_rows_are_the_pairs(awkward_columns(n), method)


@METHODS
@pytest.mark.parametrize("n", [13, 70, 3000])
def test_level_and_alternative_from_weak_to_perfect_order(method, n):
    x, noise = np.random.default_rng(n).normal(size=(2, n))
    data = {"x": x, **{f"{size}": size * noise - x for size in (0, 0.01, 0.1, 0.3, 9)}}
    assert_rows_are_the_pairs(data, method, level=0.8, alternative="less")


@METHODS
@given(st.lists(st.tuples(*[st.sampled_from([np.nan, 0, 0.1, 0.3, 7])] * 3), max_size=9))
def test_any_pattern_of_gaps_and_ties(method, rows):
    assert_rows_are_the_pairs(dict(zip("abc", np.reshape(rows, (-1, 3)).T, strict=True)), method)


@METHODS
def test_both_speeds_give_the_same_bits(method, monkeypatch):
    columns = awkward_columns(40) | {"rare": np.arange(40) == 3, "rare too": np.arange(40) == 3}
    columns["nearly as rare"] = np.isin(np.arange(40), [3, 4])
    interpreted, compiled = at_both_speeds(
        monkeypatch, lambda: assert_rows_are_the_pairs(columns, method)
    )
    assert interpreted.equals(compiled)


def test_a_wide_table_of_several_batches_agrees_with_pandas():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(9000, 130))).add_prefix("x")
    frame = frame.mask(random.random(frame.shape) < np.linspace(0, 0.9, 130))
    close(
        sw.correlation_matrix(frame)["estimate"],
        frame.corr().to_numpy()[np.triu_indices(130, 1)],
        0,
        1e-14,
    )


@METHODS
def test_dask(method):
    dd = pytest.importorskip("dask.dataframe")
    columns = awkward_columns(40)
    frame = pd.DataFrame({name: columns[name] for name in ("plain", "offset", "near", "late")})
    parts = dd.from_pandas(frame, npartitions=3)
    if method != "pearson":
        with refused("on a cluster"):
            sw.correlate(parts, x="plain", y="late", method=method)
        with refused("on a cluster"):
            sw.correlation_matrix(parts, method=method)
        return
    close(sw.correlation_matrix(parts)[FIGURES], sw.correlation_matrix(frame)[FIGURES], 1e-12)
    assert (
        len(sw.correlate(parts, x="plain", y="late").plot().axes[0].collections[0].get_offsets())
        == 20
    )


def test_well_behaved_columns_are_read_once(monkeypatch):
    passes, reduce = [], memory_tables.MemoryTable.reduce
    monkeypatch.setattr(
        memory_tables.MemoryTable, "reduce", lambda *a: passes.append(1) or reduce(*a)
    )
    columns = awkward_columns(1000)
    sw.correlation_matrix(columns, ["plain", "offset", "nanoseconds", "constant", "late", "near"])
    assert len(passes) == 1


@METHODS
def test_the_data_is_not_changed(method):
    columns = awkward_columns(20)
    sw.correlation_matrix(columns, method=method)
    np.testing.assert_equal(columns, awkward_columns(20))


def test_undefined_pairs_do_not_count_as_tests():
    found = sw.correlation_matrix({"x": X, "y": Y, "k": [1] * 7}, adjust="bonferroni")
    assert found["p_adjusted"].to_list() == [found["p_value"][0], None, None]


@pytest.mark.parametrize("frame", [dict, pl.DataFrame, pd.DataFrame])
def test_columns_that_are_not_numbers_are_left_out_and_named(frame):
    with pytest.warns(sw.SlopewiseWarning, match="not numbers: 'name'"):
        found = sw.correlation_matrix(frame({"x": X, "name": list("abcdefg"), "y": Y}))
    assert found.select("x", "y").rows() == [("x", "y")]


def test_a_numpy_matrix_and_a_pandas_index():
    assert sw.correlation_matrix(np.c_[X, Y, X * Y])["y"].to_list() == ["x2", "x3", "x3"]
    frame = pd.DataFrame({"a": X, "b": Y, "c": X * Y})
    assert sw.correlation_matrix(frame, frame.columns[1:])["x"].to_list() == ["b"]


@METHODS
@pytest.mark.parametrize("infinite", [[*X[:4], np.inf, 1, -np.inf], [np.nan] * 4 + [np.inf] * 3])
def test_infinity_is_refused(method, infinite):
    with refused("'b' has an infinite value in row 4"):
        sw.correlation_matrix({"a": X, "b": infinite}, method=method)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": {"a": X}}, "there is only 'a'"),
        ({"data": {"a": X, "b": list("abcdefg")}}, "Not numbers: 'b'"),
        ({"data": {"a": X, "b": list("abcdefg")}, "columns": ["a", "b"]}, "'b'"),
        ({"data": {"a": X, "b": Y}, "columns": ["a", "b", "a"]}, "'a' is among the columns twice"),
        ({"data": {"a": X, "b": Y}, "adjust": "fdr"}, "'holm', 'bh' or 'bonferroni'"),
        ({"data": {"a": X, "b": (Y - Y[2]) * 1e-200}}, "limits of magnitude"),
        ({"data": {"a": X, "b": Y * 1e200}}, "limits of magnitude"),
        ({"data": np.zeros((3, 3001))}, "limit of a correlation matrix is 3,000"),
    ],
)
def test_refusals(arguments, message):
    with refused(message):
        sw.correlation_matrix(**arguments)
