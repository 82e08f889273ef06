import io
import json

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.regression.model import influence
from slopewise.sources import batch
from slopewise.sources.engines import progress

TREES = ("example:trees", "-y", "Girth", "-x", "Volume")


def test_text_has_checks_tests_and_rows(run):
    text = run("diagnose", *TREES).stdout
    assert "F(1, 28) = 12.953" in text
    assert "!  Linearity" in text
    assert max(map(len, text.splitlines())) <= 80


def test_tables_are_the_librarys(run):
    trees = sw.fit("example:trees", y="Girth", x="Volume")
    assert (
        json.loads(run("diagnose", *TREES, "--format", "json").stdout)
        == trees.diagnostics().to_dicts()
    )
    text = run("diagnose", *TREES, "--unusual", "--format", "csv").stdout
    assert pl.read_csv(io.StringIO(text)).equals(trees.unusual())
    assert (
        json.loads(run("fit", *TREES, "--format", "json").stdout)["checks"]
        == trees.check().to_dicts()
    )


@pytest.fixture
def long_file(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "BATCH_VALUES", 1)
    x, y = np.random.default_rng(15).normal(size=(2, 10_000))
    pl.DataFrame({"x": x, "y": y}).write_csv(tmp_path / "long.csv")
    return tmp_path / "long.csv"


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_rows_are_written_in_batches(run, long_file, ending):
    output = long_file.with_name(f"rows.{ending}")
    assert run("diagnose", long_file, "-y", "y", "-x", "x", "-o", output).exit_code == 0
    assert getattr(pl, f"read_{ending}")(output).equals(
        sw.fit(long_file, y="y", x="x").diagnostics()
    )


def test_the_input_is_never_replaced(run, long_file):
    before = long_file.read_bytes()
    assert run("diagnose", long_file, "-y", "y", "-x", "x", "-o", long_file).exit_code == 1
    assert long_file.read_bytes() == before


def test_an_interrupt_leaves_no_file(run, long_file, monkeypatch):
    measure = influence.influence_of

    def interrupted(model, rows):
        if rows.block.batch.first_row:
            raise KeyboardInterrupt
        return measure(model, rows)

    monkeypatch.setattr(influence, "influence_of", interrupted)
    result = run("diagnose", long_file, "-y", "y", "-x", "x", "-o", long_file.with_name("rows.csv"))
    assert "Aborted" in result.stderr
    assert list(long_file.parent.iterdir()) == [long_file]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(long_file, monkeypatch, is_terminal):
    stderr = io.StringIO()
    stderr.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", stderr)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "PATIENCE", 0)
    assert sw.fit(long_file, y="y", x="x").n == 10_000
    assert ("10,000 rows" in stderr.getvalue()) == is_terminal
