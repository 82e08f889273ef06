import math

import mpmath
import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

import slopewise as sw
from slopewise.inference import distributions
from slopewise.inference.multiplicity import adjusted
from tests.support import close


@pytest.mark.parametrize(("t", "df"), [(0.3, 1), (20.5, 29), (1e9, 5), (30, 1000)])
def test_small_tails_keep_their_digits(t, df):
    with mpmath.workdps(50):
        exact = mpmath.betainc(df / 2, 0.5, 0, df / (df + mpmath.mpf(t) ** 2), regularized=True)
    close(distributions.t_p_value(float(t), df, "two-sided"), exact, 1e-12)
    close(distributions.f_p_value(float(t) ** 2, 1, df), exact, 1e-12)
    close(distributions.f_critical(float(exact), 1, df), t * t)


def test_infinite_degrees_of_freedom_give_the_normal():
    close(list(sw.Estimate(0.0, 1.0, math.inf).interval()), [-1.959963984540054, 1.959963984540054])


@pytest.mark.parametrize(("ours", "theirs"), [("holm",) * 2, ("bh", "fdr_bh"), ("bonferroni",) * 2])
def test_adjusted_p_values(ours, theirs):
    p = np.random.default_rng(5).random(30).round(2) ** 4
    close(adjusted(np.append(p, np.nan), ours), [*multipletests(p, method=theirs)[1], np.nan])
