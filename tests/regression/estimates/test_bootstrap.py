import numpy as np
import pytest
from scipy import stats

import slopewise as sw
from tests.regression.fits import rows_of
from tests.support import close, refused

CARS = sw.example("cars")


def test_agreement_with_scipys_bca_in_skewed_weighted_data():
    random = np.random.default_rng(3)
    x, w = random.lognormal(size=40), random.uniform(1, 4, 40)
    y = x + x * random.exponential(size=40)

    def slope(x, y, w, axis):
        centred = x - np.average(x, axis, w, keepdims=True)
        return (w * centred * y).sum(axis) / (w * centred**2).sum(axis)

    theirs = stats.bootstrap((x, y, w), slope, paired=True, n_resamples=100_000, rng=random)
    ours = sw.fit(x=x, y=y, weights=w).bootstrap(100_000).row(1, named=True)
    close(ours["std_error"], theirs.standard_error, 0.02)
    close(
        [ours["conf_low"], ours["conf_high"]],
        theirs.confidence_interval,
        0,
        0.05 * ours["std_error"],
    )


def test_the_seed_fixes_the_result():
    fit = sw.fit(CARS, y="dist", x="speed")
    assert fit.bootstrap(999, seed=4).equals(fit.bootstrap(999, seed=4))
    assert not fit.bootstrap(999, seed=4).equals(fit.bootstrap(999, seed=5))


def test_coverage_under_unequal_spread():
    random, covered = np.random.default_rng(6), []
    for x, e in random.normal(size=(400, 2, 100)):
        low, high = sw.fit(x=x, y=x + e * (0.5 + np.abs(x))).bootstrap(999).row(1)[3:]
        covered.append(low <= 1 <= high)
    assert 0.9 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize("cluster", [None, "site"])
def test_absorbed_levels_are_resampled_as_their_dummies_are(cluster):
    cars = rows_of("cars")
    a = sw.fit(cars, "mpg ~ wt", absorb="cyl", weights="w", cluster=cluster).bootstrap(499)
    b = sw.fit(cars, "mpg ~ wt + C(cyl)", weights="w", cluster=cluster).bootstrap(499)
    close(a.row(0)[1:], b.row(1)[1:])


def test_a_level_of_one_row_has_no_limits():
    table = sw.fit(rows_of("cars"), "mpg ~ wt + C(carb)").bootstrap(499)
    assert table.filter(table["conf_low"].is_null())["term"].to_list() == [
        "C(carb)[T.6]",
        "C(carb)[T.8]",
    ]
    assert "rests on one row" in " ".join(str(table.summary()).split())


def test_refusals():
    with refused("supposes that they are independent"):
        sw.fit(CARS, y="dist", x="speed", std_errors="hac").bootstrap()
    with refused("at least 99"):
        sw.fit(CARS, y="dist", x="speed").bootstrap(10)
    with refused("limit of work"):
        sw.fit(x=np.arange(10**5), y=np.arange(10**5) % 7).bootstrap(10**6)
