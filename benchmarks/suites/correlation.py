"""Correlations with their p-values, matrices of them, and the bivariate normal."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from scipy import stats

import slopewise as sw
from benchmarks.harness import SLOPEWISE, Race, process, python
from slopewise.sources.examples import example_path

SIZES = 30, 10**4, 10**6


def tested(method, x, y):
    return sw.correlate(x=x, y=y, method=method).test().p_value


def normal(rows, columns=2, *, ties=False):
    """Correlated columns, as the rows of a matrix. With ties, each has about 20 values."""
    random = np.random.default_rng(0)
    values = random.normal(size=(columns, rows)) + 0.5 * random.normal(size=rows)
    return np.round(2 * values) if ties else values


def pairs():
    for n, target in (31, 3), (10**4, 1), (10**6, 1), (10**7, 4):
        for ties in False, True:
            x, y = normal(n, ties=ties)
            job, peer = f"Pearson, {n:,} rows{', ties' * ties}", partial(stats.pearsonr, x, y)
            yield Race(job, partial(tested, "pearson", x, y), "pearsonr", peer, target)
    for n in SIZES:
        for ties in False, True:
            x, y = normal(n, ties=ties)
            rows, is_large = f"{n:,} rows{', ties' * ties}", n == 10**6
            ours, peer = partial(tested, "spearman", x, y), partial(stats.spearmanr, x, y)
            yield Race(f"Spearman, {rows}", ours, "spearmanr", peer)
            if is_large:
                bare = pl.corr("x", "y", method="spearman")
                peer = partial(pl.DataFrame({"x": x, "y": y}).select, bare)
                yield Race(f"Spearman, {rows}", ours, "Polars (no p-value)", peer, 2.5)
            ours, peer = partial(tested, "kendall", x, y), partial(stats.kendalltau, x, y)
            yield Race(f"Kendall, {rows}", ours, "kendalltau", peer, 3 if is_large else 1)


def matrices():
    def frame(values, gaps=0.0):
        values = np.where(np.random.default_rng(1).random(values.shape) < gaps, np.nan, values)
        return pd.DataFrame(values.T).add_prefix("x")

    for ties in False, True:
        job, values = f"matrix, 10,000 x 500{', ties' * ties}", normal(10**4, 500, ties=ties)
        data = frame(values, 0.05)
        ours = partial(sw.correlation_matrix, data)
        yield Race(f"{job}, 5% missing", ours, "pandas (r alone)", data.corr, 10)
        for kind, data in ("NumPy", values.T), ("pandas", frame(values)):
            ours, peer = partial(sw.correlation_matrix, data), partial(np.corrcoef, values)
            yield Race(f"{job}, complete, {kind}", ours, "corrcoef (r alone)", peer, 1 / 3)
    for n, columns in (30, 10), (10**4, 50), (10**6, 5):
        for ties in False, True:
            job, data = f"{n:,} x {columns}{', ties' * ties}", frame(normal(n, columns, ties=ties))
            ours = partial(sw.correlation_matrix, data, method="spearman")
            peer = partial(stats.spearmanr, data)
            yield Race(f"Spearman matrix, {job}", ours, "spearmanr (no intervals)", peer)
    for n in SIZES:
        data = frame(normal(n, 5), 0.05)
        for method in "pearson", "spearman", "kendall":
            job = f"{method.title()} matrix, {n:,} x 5, 5% missing"
            ours = partial(sw.correlation_matrix, data, method=method)
            yield Race(job, ours, "pandas (r alone)", partial(data.corr, method))


def bivariate():
    model = sw.BivariateNormal(mean_x=0, mean_y=0, sd_x=1, sd_y=1, rho=0.5)
    peer = stats.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]])
    for n in SIZES:
        x, y = normal(n)
        rows, job = np.c_[x, y], f"bivariate normal, {n:,} rows"
        ours, fit = partial(sw.bivariate_normal, x=x, y=y), stats.multivariate_normal.fit
        yield Race(f"{job}: fit", ours, "SciPy", partial(fit, rows))
        yield Race(f"{job}: pdf", partial(model.pdf, x, y), "SciPy", partial(peer.pdf, rows))
        yield Race(f"{job}: sample", partial(model.sample, n), "SciPy", partial(peer.rvs, n))


def races(folder):
    yield from pairs()
    yield from matrices()
    yield from bivariate()
    large = folder / "pairs.csv"
    pl.DataFrame(normal(10**6).T, ["Girth", "Volume"]).write_csv(large)
    for rows, path in ("trees", example_path("trees")), ("1,000,000 rows", large):
        script = (
            f"import pandas, scipy.stats; data = pandas.read_csv({str(path)!r});"
            "print(scipy.stats.pearsonr(data.Girth, data.Volume))"
        )
        command = process(SLOPEWISE, "correlate", path, "-x", "Girth", "-y", "Volume")
        yield Race(f"`slopewise correlate`, {rows}", command, "pandas + SciPy", python(script))
