import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from slopewise.numerics.ranks.inversions import inversions
from tests.support import at_both_speeds


@given(st.lists(st.integers(0, 16), max_size=40))
def test_inversions_are_those_of_a_double_loop(codes):
    expected = [sum(earlier > code for earlier in codes[:i]) for i, code in enumerate(codes)]
    found = inversions(np.array(codes, np.int64), max(codes, default=0) + 1)
    assert found.tolist() == expected


def test_inversions_at_both_speeds(monkeypatch):
    codes = np.random.default_rng(0).integers(0, 15_000, 500)
    for found in at_both_speeds(monkeypatch, lambda: inversions(codes, 15_000)):
        assert_array_equal(found, np.triu(codes[:, None] > codes).sum(axis=0))
