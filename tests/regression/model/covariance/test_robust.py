import numpy as np
import pytest
import statsmodels.api as sm
from scipy import signal

import slopewise as sw
from slopewise.sources import batch
from tests.support import close, refused


@pytest.mark.parametrize("phi", [0, 0.5, 0.7, 0.9])
def test_a_trend_in_correlated_errors_is_covered_without_waste(phi):
    x, random = np.arange(100.0), np.random.default_rng(4)
    errors = signal.lfilter([1], [1, -phi], random.normal(size=(1000, 300)))[:, 200:]
    slopes = [sw.fit(x=x, y=x + e, std_errors="hac").slope for e in errors]
    intervals = [slope.interval() for slope in slopes]
    ideal = 2 * 1.96 * np.std([slope.estimate for slope in slopes])
    assert np.mean([1 in interval for interval in intervals]) >= 0.9
    assert np.median([high - low for low, high in intervals]) <= 1.7 * ideal


@pytest.fixture(scope="module")
def firms():
    random = np.random.default_rng(5)
    firm = random.integers(0, 12, 9000) ** 2 // 9
    x = random.normal(size=(9000, 2)) + np.sin(firm)[:, None]
    y = x.sum(axis=1) + np.cos(3 * firm) + random.normal(size=9000)
    return {"a": x[:, 0], "b": x[:, 1], "y": y, "w": random.uniform(1, 3, 9000), "firm": firm}


def weighted(firms, rows=slice(None)):
    design = sm.add_constant(np.column_stack([firms["a"], firms["b"]]))
    return sm.WLS(firms["y"][rows], design[rows], firms["w"][rows])


def test_hc1_and_statas_clusters_are_those_of_statsmodels(firms):
    fit = sw.fit(firms, "y ~ a + b", weights="w", std_errors="hc1")
    close(fit.vcov, weighted(firms).fit(cov_type="HC1").cov_params())
    fit = sw.fit(firms, "y ~ a + b", weights="w", std_errors="hc1", cluster="firm")
    other = weighted(firms).fit(cov_type="cluster", cov_kwds={"groups": firms["firm"]}, use_t=True)
    close(fit.coefficients()["conf_low", "conf_high"], other.conf_int())


@pytest.mark.parametrize("values", [2**19, 3 * 2048], ids=["one batch", "several"])
def test_the_cluster_jackknife_is_that_of_refitting(values, firms, monkeypatch, tmp_path):
    monkeypatch.setattr(batch, "BATCH_VALUES", values)
    fit = sw.fit(firms, y="y", x=["a", "b"], weights="w", cluster="firm")
    keys = np.unique(firms["firm"])
    moves = np.array([weighted(firms, firms["firm"] != key).fit().params for key in keys])
    moves -= fit.coefficients()["estimate"].to_numpy()
    close(fit.vcov, (len(keys) - 1) / len(keys) * moves.T @ moves, 1e-8)
    loaded = sw.load(fit.save(tmp_path / "fit.json"))
    assert loaded["a"] == fit["a"]
    assert fit["a"].df == fit.f_test().df == len(keys) - 1
    assert f"within the {len(keys)} clusters of firm" in " ".join(str(fit).split())


def test_clusters_that_cannot_serve():
    with refused("one cluster"):
        sw.fit(x=[1, 2, 3, 4], y=[1, 3, 2, 5], cluster=[7] * 4)
    fit = sw.fit(x=[1, 2, 3, 4, 5, 6, 7], y=[1, 3, 2, 5, 4, 7, 9], cluster=[*"aabbcc", None])
    assert (fit.n, fit.n_dropped) == (6, 1)
