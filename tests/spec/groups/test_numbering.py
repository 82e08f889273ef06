import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.sources import batch
from slopewise.spec.groups import numbering
from tests.support import close

ROWS = 9000
RANDOM = np.random.default_rng(0)
CLOSE = RANDOM.integers(0, 30, ROWS)
LATER = np.arange(ROWS) > 7000
KEYS = {
    "with gaps": pl.Series(CLOSE * 3),
    "years": pl.Series(CLOSE + 1990, dtype=pl.UInt16),
    "the whole of a small type": pl.Series(RANDOM.integers(-128, 128, ROWS), dtype=pl.Int8),
    "sorted": pl.Series(np.arange(ROWS) // 7),
    "later lower": pl.Series(CLOSE - 5 * LATER),
    "later far": pl.Series(CLOSE + 2**40 * LATER),
    "later missing": pl.Series(CLOSE).scatter(np.arange(8000, ROWS), None),
    "least of all": pl.Series(CLOSE + -(2**63)),
    "greatest of all": pl.Series(CLOSE.astype(np.uint64) + np.uint64(2**64 - 30)),
    "sparse": pl.Series(CLOSE * 400),
}


@pytest.mark.parametrize("keys", KEYS.values(), ids=KEYS)
def test_whole_numbers_make_the_groups_that_polars_makes(keys, monkeypatch):
    monkeypatch.setattr(batch, "BATCH_VALUES", 1)
    monkeypatch.setattr(numbering, "_FEWEST_ROWS", 1)
    x, y = np.random.default_rng(1).normal(size=(2, ROWS))
    data = pl.DataFrame({"g": keys, "x": x, "y": y})
    table = sw.fit_groups(data, y="y", x="x", by="g")
    expected = data.group_by("g").agg(n=pl.len(), slope=pl.cov("x", "y") / pl.var("x"))
    expected = expected.sort("g", nulls_last=True)
    assert table["g"].equals(expected["g"], check_dtypes=True)
    close(table.select("n", "slope"), expected.select("n", "slope"), atol=1e-13)
