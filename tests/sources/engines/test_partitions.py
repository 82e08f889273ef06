"""The real engines, on this machine's loopback."""

import functools
import itertools
import json
import os
import pickle
import shutil
import sys
import time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import slopewise as sw
from tests.support import close, refused

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")

LINE = {"y": "y", "x": "x"}


@pytest.fixture(scope="module")
def rows():
    random, n = np.random.default_rng(14), 6000
    u = random.integers(0, 10**6, n)
    y = 1e9 + u / 1e4 + random.standard_t(5, n) * (1 + u / 1e6)
    y[random.integers(0, n, 50)], y[4321] = np.nan, 1e9
    groups = random.choice(np.array(["a", "b", "c", None]), n)
    return pd.DataFrame(
        {"x": 1_750_000_000_000_000_000 + u, "y": y, "w": random.random(n), "g": groups}
    )


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def spark():
    sql = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        yield session
        session.stop()


def on_dask(frame, cuts=(0, 0, 1, 2500, 2500, *range(2600, 6001, 200))):
    """Partitions of uneven sizes, some empty, and more than one level of the tree can merge."""
    import dask.dataframe as dd

    parts = [frame.iloc[a:b].reset_index(drop=True) for a, b in itertools.pairwise(cuts)]
    return dd.from_map(lambda part: part, parts, meta=frame.iloc[:0])


def on_spark(spark, frame):
    return spark.createDataFrame(pa.Table.from_pandas(frame))


@pytest.fixture(params=["dask", "spark"])
def spread(request):
    if request.param == "dask":
        request.getfixturevalue("client")
        return on_dask
    return functools.partial(on_spark, request.getfixturevalue("spark"))


def numbers(table):
    return table[[name for name, dtype in table.schema.items() if dtype.is_numeric()]]


@pytest.mark.parametrize(
    "result",
    [
        lambda data: sw.fit(data, **LINE, weights="w", degree=2).coefficients(),
        lambda data: sw.fit(data, **LINE, std_errors="hc3").coefficients().drop("p_value"),
        lambda data: sw.fit(data, "y ~ center(x) + g").coefficients(),
        lambda data: sw.fit(data, **LINE).unusual(),
        lambda data: sw.fit_groups(data, **LINE, by="g"),
        lambda data: sw.compare_lines(data, **LINE, by="g"),
        lambda data: sw.correlate(data, **LINE, by="g"),
        lambda data: pl.DataFrame({"r": list(sw.correlate(data, **LINE).interval())}),
    ],
    ids=["fit", "hc3", "formula", "unusual", "fit_groups", "compare_lines", "r_by_group", "r"],
)
def test_a_cluster_agrees_with_memory(spread, rows, result):
    close(numbers(result(spread(rows))), numbers(result(rows)), 1e-13)


@pytest.mark.parametrize(
    "result",
    [
        lambda data: sw.fit(data, "y ~ w * g").differences("g"),
        lambda data: sw.fit(data, "y ~ w * g", cluster="k", std_errors="hc1").term_tests(),
        lambda data: sw.fit(data, "y ~ w + g", absorb="k").statistics(),
        lambda data: sw.fit(data, "y ~ w", absorb="g", cluster="k").coefficients(),
        lambda data: sw.fit(data, "y ~ w", cluster="k").bootstrap(99),
        lambda data: sw.fit_groups(data, "y ~ log(w) + k", by="g"),
        lambda data: sw.correlation_matrix(data, ["w", "y"], given="g"),
    ],
    ids=["differences", "terms", "absorb", "jackknife", "bootstrap", "groups", "partial"],
)
def test_several_predictors_on_a_cluster(spread, rows, result):
    rows = rows.assign(k=np.arange(len(rows)) % 70)
    close(numbers(result(spread(rows))), numbers(result(rows)), 1e-9)


def test_checks(spread, rows):
    fit, expected = sw.fit(spread(rows), **LINE), sw.fit(rows, **LINE).check()
    assert "have not been checked" in str(fit)
    table = fit.check()
    if spread is not on_dask:
        assert "Not assessed" in table["finding"][3]
        table, expected = table[[0, 1, 2, 4, 5]], expected[[0, 1, 2, 4, 5]]
        with refused("order of the rows"):
            fit.durbin_watson()
    assert table["finding"].to_list() == expected["finding"].to_list()
    close(table["statistic"], expected["statistic"], 1e-13)


def test_what_cannot_merge_is_refused(spread, rows):
    fit = sw.fit(spread(rows), **LINE)
    for ask in (fit.residuals, fit.diagnostics, fit.box_cox):
        with refused("leave the cluster"):
            ask()
    stored = pickle.loads(pickle.dumps(fit))
    assert stored.slope == fit.slope
    with refused("pickled fit"):
        stored.unusual()


def test_a_bad_cell_on_a_worker_is_one_line(spread, rows):
    bad = rows.assign(y=rows["w"].astype(str).mask(rows.index == 5000, "12 mg"))
    with refused(r"\A(?=.*12 mg)(?=.*row 5000).*\Z"):
        sw.fit(spread(bad), **LINE)


def test_sparks_tree_and_its_empty_partitions(spark, rows):
    frame = on_spark(spark, rows).repartition(20, "g")
    close(sw.fit(frame, **LINE).vcov, sw.fit(rows, **LINE).vcov, 1e-13)
    with refused("n = 0"):
        sw.fit(frame.limit(0), **LINE)


def test_newey_west_across_partitions(client, rows):
    close(*(sw.fit(data, **LINE, std_errors="hac").vcov for data in (on_dask(rows), rows)), 1e-13)


def test_the_command_line_spreads_files(client, rows, tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)  # which is not where the workers are
    for start in range(0, 6000, 2000):
        rows[start : start + 2000].to_csv(f"part-{start}.csv", index=False)
    call = ("part-*.csv", "-y", "y", "-x", "x", "--format", "json")
    spread = (*call, "--scheduler", client.scheduler.address)
    for command in (["fit", "--by", "g"], ["diagnose", "--unusual"]):
        here, there = (pl.DataFrame(json.loads(run(*command, *a).stdout)) for a in (call, spread))
        close(numbers(there), numbers(here), 1e-13)
    assert "leave the cluster" in run("diagnose", *spread).stderr
    rows[2000:4000].assign(y=np.inf).to_csv("part-2000.csv", index=False)
    assert "line 2 of part-2000.csv" in run("fit", *spread).stderr


def test_losing_a_worker_changes_nothing(client, rows, tmp_path):
    marker, expected = tmp_path / "stopped", sw.fit(rows, **LINE)

    def stop_once(part, partition_info=None):
        if partition_info["number"] == 10 and not marker.exists():
            time.sleep(0.5)
            marker.touch()
            os._exit(1)
        return part

    fit = sw.fit(on_dask(rows).map_partitions(stop_once, meta=rows.iloc[:0]), **LINE)
    assert marker.exists()
    assert (fit.n, fit.slope) == (expected.n, expected.slope)


GERMAN = ["1.234,5", "2.100,5", "3.050,5", "4.000", "5.100", "6.200"]
DAYS = ["01/02/2024", "03/02/2024", "05/03/2024", "13/03/2024", "14/04/2024", "20/04/2024"]


@pytest.mark.parametrize("cells", [GERMAN, GERMAN[::-1], DAYS, DAYS[::-1]])
def test_all_partitions_share_one_notation(spread, cells):
    frame = pd.DataFrame({"x": cells, "y": [1.0, 2.5, 2.9, 4.2, 5.0, 6.3]})
    halves = on_dask(frame, (0, 0, 3, 6)) if spread is on_dask else spread(frame)
    close(sw.fit(halves, **LINE).coefficients()[:, 1:], sw.fit(frame, **LINE).coefficients()[:, 1:])


def test_partitions_that_contradict_each_other_are_refused(spread):
    frame = pd.DataFrame({"x": ["1,5", "2,5", "3,5", "4.5", "5.5", "6.5"], "y": range(6)})
    with refused("'1,5' in row 0"):
        sw.fit(on_dask(frame, (0, 3, 6)) if spread is on_dask else spread(frame), **LINE)


def test_the_kinds_of_columns_cost_no_pass():
    dask, dd = pytest.importorskip("dask"), pytest.importorskip("dask.dataframe")
    random, reads = np.random.default_rng(0), []
    numbers = {name: random.normal(size=1000) for name in "yabcd"}
    part = pd.DataFrame(numbers | {name: random.choice(list("uv"), 1000) for name in "gh"})
    frame = dd.from_map(lambda i: reads.append(i) or part, range(8), meta=part.iloc[:0])
    with dask.config.set(scheduler="synchronous"):
        sw.fit(frame, "y ~ a + b + c + d")
        assert sorted(reads) == list(range(8))
        reads.clear()
        sw.fit(frame, "y ~ a + g + h")
    assert sorted(reads) == sorted([0, *range(8), *range(8)])  # a sample, the levels and the sums
