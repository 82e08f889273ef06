import numpy as np
import polars as pl
import pytest

import slopewise as sw
from tests.regression.fits import rows_of
from tests.support import close

PENGUINS = rows_of("penguins")


def by_refitting(data, formula, cluster, term, **options):
    whole, keys = sw.fit(data, formula, **options)[term].estimate, data[cluster].unique()
    fits = (sw.fit(data.filter(data[cluster] != key), formula, **options) for key in keys)
    return np.sqrt((1 - 1 / len(keys)) * sum((fit[term].estimate - whole) ** 2 for fit in fits))


@pytest.mark.parametrize("absorb", ["site", "species"], ids=["nested", "crossed"])
def test_the_jackknife_with_absorbed_levels_is_that_of_refitting(absorb):
    options = {"absorb": absorb, "weights": "w"}
    fit = sw.fit(PENGUINS, "mass ~ flipper + sex", cluster="site", **options)
    close(
        fit["sex"].std_error,
        by_refitting(PENGUINS, "mass ~ flipper + sex", "site", "sex", **options),
    )


def test_a_coefficient_that_needs_some_cluster_has_no_error(tmp_path):
    formula = "mass ~ flipper + C(site)"
    fit = sw.fit(PENGUINS, formula, cluster="site")
    table = sw.load(fit.save(tmp_path / "fit.json")).coefficients()
    assert table.filter(table["std_error"].is_not_null())["term"].to_list() == ["flipper"]
    close(table["std_error"][1], by_refitting(PENGUINS, formula, "site", "flipper"))
    assert fit.term_tests()["p_value"].is_null().to_list() == [False, True]
    assert np.isnan(fit.vcov).sum() == len(table) ** 2 - 1
    assert "cannot be estimated without some one cluster" in " ".join(str(fit).split())


def test_hc1_counts_absorbed_levels_unless_they_are_nested():
    def ratio(absorb):
        options = {"cluster": "site", "std_errors": "hc1"}
        absorbed = sw.fit(PENGUINS, "mass ~ flipper", absorb=absorb, **options)
        dummies = sw.fit(PENGUINS, f"mass ~ flipper + C({absorb})", **options)
        return absorbed.slope.std_error / dummies["flipper"].std_error

    close([ratio("species"), ratio("site")], [1, np.sqrt((333 - 13) / (333 - 2))])


@pytest.mark.parametrize(
    "sizes", [[12] * 40, [2, 3, 5, 8, 12, 18, 27, 40, 60, 125]], ids=["40", "ten unequal"]
)
def test_coverage(sizes):
    random, g = np.random.default_rng(7), np.repeat(np.arange(len(sizes)), sizes)
    covered = []
    for _ in range(500):
        x, e = random.normal(size=(2, len(sizes)))[:, g] + random.normal(size=(2, len(g)))
        fit = sw.fit(x=x, y=x + e, cluster=g)
        low, high = fit.bootstrap(499).row(1)[3:]
        covered.append([1 in fit.slope.interval(), low <= 1 <= high])
    jackknife, bootstrap = np.mean(covered, axis=0)
    assert 0.92 <= jackknife <= 0.98
    assert 0.9 <= bootstrap <= 0.98


def test_many_clusters_in_many_batches():
    random, n = np.random.default_rng(8), 600_000
    data = pl.DataFrame(
        {"x": random.normal(size=n), "y": random.normal(size=n), "id": np.arange(n)}
    )
    rows = sw.fit(data, y="y", x="x", std_errors="hc3").vcov
    close(sw.fit(data, y="y", x="x", cluster="id").vcov, rows * (n - 1) / n, 1e-8)


def test_clusters_allow_only_for_the_neighbours_that_share_one():
    random, (firm, year) = np.random.default_rng(2), np.divmod(np.arange(200), 20)
    x, y = random.normal(size=(2, 200)) + 2 * random.normal(size=(2, 10))[:, firm]
    for cluster, verdict in (firm, "allowed for"), (year, "concern"):
        fit = sw.fit(x=x, y=y, cluster=cluster)
        assert fit.check().filter(check="independence")["verdict"].item() == verdict
        assert "hac" not in fit.remedies()["std_errors"]
