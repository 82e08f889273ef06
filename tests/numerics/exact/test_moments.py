import functools
import itertools
import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slopewise as sw
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.accumulate import PIECE, moments_of
from slopewise.numerics.exact.moments import LOG_WEIGHTS, Moments
from tests.support import at_both_speeds, close

doubles = st.floats(-1e50, 1e50).filter(lambda value: abs(value) > 1e-50)


@given(doubles, doubles)
def test_sums_and_products_are_exact(a, b):
    assert dd.to_fraction(dd.two_sum(a, b)) == Fraction(a) + Fraction(b)
    assert dd.to_fraction(dd.two_product(a, b)) == Fraction(a) * Fraction(b)


@given(doubles, doubles)
def test_quotients_and_roots_have_thirty_digits(a, b):
    quotient = dd.divide((a, 0.0), (b, 0.0))
    assert abs(dd.to_fraction(quotient) * Fraction(b) / Fraction(a) - 1) < 1e-31
    assert abs(dd.to_fraction(dd.square_root((abs(a), 0.0))) ** 2 / abs(Fraction(a)) - 1) < 1e-30


@given(
    seed=st.integers(0, 2**32 - 1),
    cuts=st.lists(st.integers(0, 40), max_size=5),
    offset=st.sampled_from([0, -3, 1e15]),
    weighted=st.booleans(),
)
def test_any_split_merges_to_the_exact_whole(seed, cuts, offset, weighted):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(2, 40)) + offset
    weights = random.random(40) if weighted else np.empty(0)
    edges = itertools.pairwise([0, *sorted(cuts), 40])
    parts = [moments_of(rows[:, a:b], weights=weights[a:b]) for a, b in edges]
    merged = functools.reduce(Moments.merge, parts)

    w = np.array([Fraction(value) for value in (weights if weighted else [1] * 40)])
    exact = np.array([[Fraction(value) for value in row] for row in rows])
    centred = exact - (exact @ w / w.sum())[:, None]
    products = centred * w @ centred.T
    for i, j in (0, 0), (0, 1), (1, 1):
        error = dd.to_fraction(dd.get(merged.sums, 0, i + 1, j + 1)) - products[i, j]
        assert abs(error) < 1e-28 * math.sqrt(products[i, i] * products[j, j])
    assert merged.n == 40
    close(merged.limits[0], [rows.min(axis=1), rows.max(axis=1)], 0)
    close(merged.tallies[0, LOG_WEIGHTS], np.log(weights).sum(), 1e-13)


@pytest.mark.parametrize("bad", [math.nan, -math.nan, math.inf, -math.inf])
def test_unclean_rows_are_left_to_the_caller(bad):
    assert moments_of(np.array([[1.0, bad, 3.0]])) is None
    assert moments_of(np.ones((1, 3)), weights=np.array([1.0, bad, 3.0])) is None


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
@pytest.mark.parametrize("kind", ["plain", "weighted", "integers", "cubic"])
def test_both_speeds_give_the_same_bits(monkeypatch, kind, scale):
    random = np.random.default_rng(4)
    x, y, w = random.lognormal(0, 3, (3, PIECE + 50))
    options = {
        "weighted": {"weights": w},
        "integers": {"x": random.integers(2**62, 2**63, len(y))},
        "cubic": {"degree": 3},
    }.get(kind, {})

    def compute():
        fit = sw.fit(**{"x": x, "y": y * scale} | options)
        model = fit._model
        return [array.tobytes() for array in (*model.moments, *model.solution, fit.residuals())]

    interpreted, compiled = at_both_speeds(monkeypatch, compute)
    assert interpreted == compiled


def test_textbook_data_loads_no_heavy_library():
    script = (
        "import sys, slopewise as sw;"
        "str(sw.fit(sw.example('trees'), y='Girth', x='Volume')); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "scipy.stats", "matplotlib", "pandas", "pyarrow"} & {*loaded}


@pytest.mark.parametrize("kind", ["doubles", "times", "gaps"])
def test_groups_side_by_side_have_the_bits_of_compiled_ones(monkeypatch, kind):
    random = np.random.default_rng(0)
    g = random.permutation(np.repeat(np.arange(300), random.integers(1, 20, 300)))
    x, y = random.normal(size=(2, len(g))) + 1e6 * (g % 2)
    x = {
        "times": random.integers(2**60, 2**61, len(g)),
        "gaps": np.where(y % 1 < 0.1, np.nan, x),
    }.get(kind, x)

    def figures():
        within = sw.fit(x=x, y=y, absorb=g)
        return sw.fit_groups(x=x, y=y, by=g).rows(), within.slope, within.r_squared

    side_by_side, compiled = at_both_speeds(monkeypatch, figures)
    assert side_by_side == compiled
