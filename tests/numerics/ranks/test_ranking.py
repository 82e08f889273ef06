import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import rankdata

from slopewise.numerics.ranks.ranking import ranking, scores, stable_order
from tests.support import at_both_speeds

N = 20_000
random = np.random.default_rng(0)
normal, whole = random.normal(size=N), random.integers(0, 15_000, N)
COLUMNS = {
    "continuous": normal,
    "few values and both zeros": np.round(normal),
    "many values and both zeros": np.round(normal * 1e4) * (whole % 9 > 0),
    "last bits apart beside an outlier": np.append(1 + whole * 2.0**-52, [-1e300, 5e-324]),
    "nanoseconds": 1_750_000_000_000_000_000 + whole,
    "the whole of int64": np.append(whole, [-(2**63), 2**63 - 1]),
    "uint64": np.uint64(2**63 - 7000) + whole.astype(np.uint64),
    "few uint64": np.uint64(2**63 - 3) + (whole % 7).astype(np.uint64),
    "float32": normal.astype(np.float32),
    "float16": normal.astype(np.float16),
    "long double": 1 + whole * np.finfo(np.longdouble).eps,
    "big-endian": normal.astype(">f8"),
    "bool": normal > 1,
    "strided": np.repeat(whole % 50, 2)[::2],
    "constant": np.zeros(N),
    "short": np.round(normal[:40] * 3),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_ranking_is_that_of_a_plain_sort(name, monkeypatch):
    values = COLUMNS[name]
    before = values.copy()
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    for ranked in at_both_speeds(monkeypatch, lambda: ranking(values)):
        assert_array_equal(ranked.codes, codes)
        assert_array_equal(ranked.counts, counts)
    assert_array_equal(stable_order(values), np.argsort(values, kind="stable"))
    assert_array_equal(values, before)


def test_scores_of_some_rows_are_their_centred_average_ranks():
    values, rows = whole[:200] % 90, normal[:200] > 0
    codes, counts = ranking(values).take(rows)
    assert_array_equal(scores(counts)[codes], 2 * rankdata(values[rows]) - rows.sum() - 1)
    assert counts.all()
