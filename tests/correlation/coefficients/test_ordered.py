import pandas as pd
import polars as pl
import pytest
from scipy import stats

import slopewise as sw
from tests.support import close

CODES, Y = [0, 0, 1, 1, 2, 2, 3, 3], [1.0, 2, 3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize("levels", [[4, 3, 2, 1], [1, 2, 5, 9], ["none", "low", "mid", "high"]])
@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_ranks_follow_the_order_of_the_levels(levels, method):
    expected = (stats.spearmanr if method == "spearman" else stats.kendalltau)(CODES, Y).statistic
    frame = pd.DataFrame({"x": pd.Categorical.from_codes(CODES, levels, ordered=True), "y": Y})
    names = list(map(str, levels))
    enum = pl.DataFrame({"x": pl.Series(names, dtype=pl.Enum(names))[CODES], "y": Y})
    for data in frame, enum, enum.lazy(), enum.to_arrow():
        close(sw.correlate(data, x="x", y="y", method=method).estimate, expected)
        close(sw.correlation_matrix(data, method=method)["estimate"], [expected])
    close(sw.correlate(x=Y, y=frame["x"], method=method).estimate, expected)
