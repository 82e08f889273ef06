import polars as pl
import pytest

import slopewise as sw
from tests.support import close


@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_each_group_has_its_own_ranks(method):
    data, pair = sw.example("penguins"), {"x": "length", "y": "mass", "method": method}
    table = sw.correlate(data, **pair, by=["species", "sex"])
    for row in table.rows(named=True):
        same = (pl.col(key).eq_missing(row[key]) for key in ("species", "sex"))
        alone = sw.correlate(data.filter(same), **pair)
        expected = [
            alone.n,
            alone.n_dropped,
            alone.estimate,
            *alone.interval(),
            alone.test().p_value,
        ]
        names = "n", "n_dropped", "estimate", "conf_low", "conf_high", "p_value"
        close([row[name] for name in names], expected, 0)


def test_a_group_with_no_correlation_says_why():
    x, y = [1, 2, 3, 1, 1, 1, 1, 2, 3, 1], [1, 3, 2, 1, 2, 3, 5, 5, 5, 1]
    table = sw.correlate(x=x, y=y, by=[*"aaabbbcccd"], method="spearman")
    assert table["status"].to_list() == [
        "ok",
        "x is constant",
        "y is constant",
        "fewer than 3 rows",
    ]
    assert table["estimate"].to_list() == [0.5, None, None, None]
