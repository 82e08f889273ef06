"""Sources that are read in batches. Blocks are made tiny, so that a short file has many."""

import gc
import io
import pickle
import tempfile
import threading

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pytest

import slopewise as sw
from slopewise.sources.files.text import blocks as text
from slopewise.sources.opening import open_source
from slopewise.sources.streams import stream
from tests.sources.reading import cells, columns_of
from tests.support import close, refused

N = 3000
X, Y = list(range(N)), [i % 17 / 4 for i in range(N)]
FRAME = pl.DataFrame({"x": X, "y": Y})
LINES = [f"{x},{y},{x % 3}" for x, y in zip(X, Y, strict=True)]


@pytest.fixture(autouse=True)
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(stream, "SMALL_ROWS", 100)
    for name in "HEAD_BYTES", "BLOCK_BYTES", "TAIL_BYTES":
        monkeypatch.setattr(text, name, 2000)


@pytest.fixture
def csv(tmp_path):
    def save(changes=(), lines=LINES):
        lines = ["x,y,g", *lines]
        for line, new in dict(changes).items():
            lines[line - 1] = new
        (tmp_path / "long.csv").write_text("\n".join(lines) + "\n")
        return tmp_path / "long.csv"

    return save


def test_a_long_file_is_read_in_batches_again_and_again(csv):
    table = open_source(csv()).select(["x", "y"], ["g"])
    batches = list(table.batches())
    assert len(batches) > 5
    assert not table.is_small
    assert [batch.first_row for batch in batches[1:]] == list(
        np.cumsum([b.size for b in batches])[:-1]
    )
    assert 0.7 * N < table.expected_rows < 1.4 * N
    assert batches[-1].place(N - 1).startswith(f"line {N + 1} of")
    assert columns_of(pickle.loads(pickle.dumps(table))) == [X, Y, [x % 3 for x in X]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("5,<LOD,1", "'y' has '<LOD' in line 2900 "),
        ("5,inf,1", "'y' has 'inf' in line 2900 .*missing='inf'"),
        ("5,1,1,1", "Line 2900 .* 4 fields"),
        ('5,"1,200",1', "line 2900 .*ambiguous"),
    ],
)
def test_a_late_fault_has_its_line_whatever_came_before(csv, line, message):
    before = {500: "", 900: '1,1,"two\nlines"', 1500: "# a remark", 2000: '1,2,5" nail'}
    with refused(message):
        sw.fit(csv({**before, 2899: line}), y="y", x="x")


def test_late_decimals_gaps_and_blank_lines(csv):
    x, y = cells(csv({2000: "0.5,NA,1", 2500: "", 2501: ",,a"}))
    assert (len(x), x[1998], y[1998], x[2498]) == (N - 1, 0.5, None, None)


def test_quoted_line_breaks_at_the_ends_of_blocks(csv):
    assert cells(csv(lines=[f'{x},1,"a\n7,7,7\nb"' for x in X]), ["x"]) == [X]


def test_a_late_total_and_a_footer(csv):
    path = csv(lines=[*LINES, ",,Total", "Total,1,2"])
    with refused(f"Line {N + 2} .*footer=2"):
        cells(path, ["y"])
    assert cells(sw.read(path, footer=2)) == [X, Y]


def test_a_late_cell_decides_the_type_of_labels_and_the_order_of_dates(csv):
    table = open_source(csv({2900: "1,1,02"})).select(["x"], ["g"])
    assert {batch.labels["g"].dtype for batch in table.batches()} == {pl.String}
    lines = ["02/01/1970,1,1"] * N
    assert cells(csv({2900: "01/13/1970,1,1"}, lines))[0][0] == 31
    assert cells(csv({2900: "13/01/1970,1,1"}, lines))[0][0] == 1


def test_a_date_column_that_starts_empty_has_one_clock(csv):
    table = open_source(csv({2900: "1970-01-03,1,1"}, [",1,1"] * N)).select(["x", "y"])
    assert {batch.numbers["x"].clock.kind for batch in table.batches()} == {"date"}


def test_a_consumer_that_stops_leaves_no_thread(csv):
    before = threading.active_count()
    batches = open_source(csv()).select(["x", "y"]).batches()
    for _ in range(3):
        next(batches)
    batches.close()
    assert threading.active_count() == before


@pytest.mark.parametrize("form", ["csv", "parquet", "ipc", "ndjson"])
@pytest.mark.parametrize("rows", [60, N])
def test_a_set_of_files_in_natural_order_and_its_parts(form, rows, tmp_path):
    folder = tmp_path / "runs [a]"
    folder.mkdir()
    for i, part in enumerate(FRAME[:rows].iter_slices(rows // 12)):
        part = part.select("y", pl.col("x").cast(pl.Float64).alias("X")) if i == 7 else part
        getattr(part, f"write_{form}")(folder / f"part{i}.{form}")
    (folder / "_SUCCESS").touch()
    source = open_source(f"{folder}/*")
    table = source.select(["x", "y"])
    assert len(source.paths) == 12
    assert columns_of(table) == [X[:rows], Y[:rows]]
    source.settled(stream := source.stream(["x", "y"], []))
    parts = [columns_of(pickle.loads(pickle.dumps(part)))[0] for part in stream.by_part()]
    assert parts == np.reshape(X[:rows], (12, -1)).tolist()


def test_a_fault_in_a_set_names_its_file(tmp_path):
    FRAME.write_parquet(tmp_path / "a.parquet")
    second, files = tmp_path / "b.parquet", str(tmp_path / "*.parquet")
    pl.DataFrame({"x": [1, 2], "y": [1.0, np.inf]}).write_parquet(second)
    with refused("infinite value in row 1 of .*b.parquet"):
        sw.fit(files, y="y", x="x")
    FRAME.drop("y").write_parquet(second)
    with refused("no column 'y' in .*b.parquet"):
        sw.fit(files, y="y", x="x")
    FRAME.cast({"x": pl.Date}).write_parquet(second)
    with refused("'x' holds dates from row 0 of .*b.parquet, and numbers before"):
        sw.fit(files, y="y", x="x")


@pytest.mark.parametrize(
    "make",
    [
        lambda: FRAME.lazy().with_columns(unused=pl.col("x").cast(pl.Int8)),
        lambda: duckdb.from_arrow(FRAME.to_arrow()).select("*, error('touched') as unused"),
        lambda: pa.RecordBatchReader.from_stream(FRAME),
        lambda: io.StringIO(FRAME.write_csv()),
    ],
    ids=["lazy", "duckdb", "one-shot", "open file"],
)
def test_streams_can_be_read_twice_and_leave_no_file(make, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    fit = sw.fit(make(), y="y", x="x")
    close(fit.residuals(), sw.fit(FRAME, y="y", x="x").residuals(), atol=1e-12)
    del fit
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_a_lazy_frame_that_fails():
    with refused("The lazy frame cannot be run"):
        cells(pl.LazyFrame({"x": ["a"], "y": [1]}).cast({"x": pl.Int64}))
