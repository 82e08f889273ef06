"""The laboratory's jobs: method comparison, a run of many analytes, shelf life and York's line."""

from functools import partial

import numpy as np
import polars as pl
import statsmodels.api as sm
import statsmodels.formula.api as smf

import slopewise as sw
from benchmarks.harness import Race
from benchmarks.suites.planning import orthogonal_distance

LEVELS = np.repeat([0.5, 1, 2, 5, 10, 20, 50, 100], 2)


def by_all_pairs(x, y):
    """Passing and Bablok's slope and its limits."""
    (i, j), n = np.triu_indices(len(x), 1), len(x)
    with np.errstate(all="ignore"):
        slopes = (y[j] - y[i]) / (x[j] - x[i])
    slopes = np.sort(np.where(np.isinf(slopes), np.inf, slopes)[~np.isnan(slopes) & (slopes != -1)])
    margin = 1.96 * np.sqrt(n * (n - 1) * (2 * n + 5) / 18)
    return slopes[
        (len(slopes) + np.array([0, -margin, margin])).astype(int) // 2 + (slopes < -1).sum()
    ]


def passing_bablok(x, y):
    return sw.compare_methods(x=x, y=y).slope.interval()


def run_sheet(analytes, random):
    amounts = np.tile([*LEVELS, *random.uniform(1, 90, 40)], analytes)
    is_standard = np.tile(np.arange(56) < len(LEVELS), analytes)
    columns = {"analyte": np.repeat(np.arange(analytes), 56)}
    columns["x"] = np.where(is_standard, amounts, np.nan)
    return pl.DataFrame(columns | {"y": amounts * random.normal(7, 0.3, len(amounts))})


def curves_by_statsmodels(sheet):
    """The most likely of three rules, and the samples' bare amounts."""
    for rows in sheet.partition_by("analyte"):
        x, y = rows["x", "y"].to_numpy().T
        design, used = sm.add_constant(x[: len(LEVELS)]), y[: len(LEVELS)]
        fits = [sm.WLS(used, design, LEVELS**-power).fit() for power in range(3)]
        intercept, slope = max(fits, key=lambda fit: fit.llf).params
        yield (y[len(LEVELS) :] - intercept) / slope


def races(folder):
    random = np.random.default_rng(0)
    level = random.lognormal(1, 0.5, 10**5)
    x, y = (level * random.normal([[1], [1.05]], 0.04, (2, 10**5))).round(3)
    for n, target in (100, 0.2), (5000, 50):
        ours, peer = (partial(f, x[:n], y[:n]) for f in (passing_bablok, by_all_pairs))
        yield Race(f"Passing-Bablok, {n:,} rows", ours, "all pairs in NumPy", peer, target)
    ours = partial(passing_bablok, x, y)
    yield Race("Passing-Bablok, 100,000 rows", ours, "all pairs, of 5,000 rows only", peer, 0.2)

    draws = random.integers(0, 100, (999, 100))
    yield Race(
        "Passing-Bablok's bias, 100 rows",
        lambda: sw.compare_methods(x=x[:100], y=y[:100]).bias(3),
        "all pairs in NumPy, 999 times",
        lambda: [by_all_pairs(x[rows], y[rows]) for rows in draws],
        0.2,
    )

    sheet = run_sheet(300, random)
    for job, finish in ("samples", sw.CalibrationRun.samples), ("summary", str):
        yield Race(
            f"a run of 300 analytes: {job}",
            lambda finish=finish: finish(sw.calibrate(sheet, y="y", x="x", by="analyte")),
            "a statsmodels loop (no limits or checks)",
            lambda: list(curves_by_statsmodels(sheet)),
            0.2,
        )

    study = {"t": np.tile([0, 3, 6, 9, 12, 18], 3), "g": np.repeat(list("ABC"), 6)}
    study["y"] = 100 - study["t"] / 5 + random.normal(0, 0.3, 18)
    yield Race(
        "shelf_life, 3 batches",
        lambda: sw.shelf_life(study, y="y", x="t", by="g", lower=95).estimate,
        "statsmodels' tests alone",
        lambda: sm.stats.anova_lm(smf.ols("y ~ t * g", study).fit(), typ=2),
    )
    for n in 30, 10**5:
        ours = partial(sw.york, x=x[:n], y=y[:n], sd_x=1, sd_y=1)
        yield Race(
            f"york, {n:,} rows", ours, "`scipy.odr`", partial(orthogonal_distance, x[:n], y[:n])
        )
