"""Each job at ten times its size. The ratio is 1 if its time is linear, and 0.1 if quadratic."""

from functools import partial

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race

FORMULA = "y ~ x + z + c"
PAIR = {"x": "x", "y": "again"}
# Each with its usual size.
JOBS = {
    "summary with checks": (10**4, lambda d: str(sw.fit(d, FORMULA))),
    "remedies": (10**5, lambda d: sw.fit(d, "y ~ log(x)").remedies()),
    "term_tests": (10**5, lambda d: sw.fit(d, "y ~ x * c + z").term_tests()),
    "differences": (10**5, lambda d: sw.fit(d, "y ~ x + C(year)").differences("year")),
    "bootstrap": (10**3, lambda d: sw.fit(d, FORMULA).bootstrap()),
    "cluster=": (10**5, lambda d: sw.fit(d, FORMULA, cluster="g")),
    "absorb=, with dummies": (10**5, lambda d: sw.fit(d, "y ~ x + C(year)", absorb="g")),
    "both, with dummies": (10**5, lambda d: sw.fit(d, "y ~ x + C(year)", absorb="g", cluster="g")),
    "hac": (10**5, lambda d: sw.fit(d, "y ~ x + z", std_errors="hac")),
    "without": (10**5, lambda d: sw.fit(d, FORMULA).without([1, 2])),
    "update": (10**5, lambda d: sw.fit(d[:100], FORMULA).update(d)),
    "fit_groups": (10**5, lambda d: sw.fit_groups(d, "y ~ x + z", by="g")),
    "partial correlation": (10**5, lambda d: sw.correlate(d, **PAIR, given=["z", "c"])),
    "Spearman by group": (10**4, lambda d: sw.correlate(d, **PAIR, by="g", method="spearman")),
    "Passing-Bablok": (10**4, lambda d: str(sw.compare_methods(d, **PAIR))),
    "weighted Deming": (10**4, lambda d: sw.compare_methods(d, **PAIR, method="weighted-deming")),
    "york": (10**4, lambda d: sw.york(d, **PAIR, sd_x=0.1, sd_y=0.1)),
    "shelf_life": (10**3, lambda d: str(sw.shelf_life(d, y="y", x="year", by="c", lower=0))),
    "calibrate": (10**3, lambda d: str(sw.calibrate(d, y="again", x="amount", by="g"))),
    "inverse of a parabola": (
        10**4,
        lambda d: sw.fit(d[:50], **PAIR, degree=2).inverse_predict(d),
    ),
    "preview": (10**5, sw.preview),
}


def rows(n):
    random = np.random.default_rng(0)
    g, x, z = random.integers(0, n // 50, n), random.lognormal(1, 0.5, n), random.normal(size=n)
    columns = {"g": g, "x": x.round(3), "z": z, "y": 5 + x + z + np.sin(g) + random.normal(size=n)}
    columns |= {"c": random.choice(list("abcde"), n), "year": random.integers(0, 20, n)}
    columns["again"] = (x * random.normal(1, 0.04, n)).round(3)
    return pl.DataFrame(columns | {"amount": np.where(np.arange(n) % 3, np.nan, x)})


def ten_times(job, data):
    for _ in range(10):
        job(data)


def races(folder):
    for name, (n, job) in JOBS.items():
        peer = partial(ten_times, job, rows(n))
        yield Race(
            f"{name}, {10 * n:,} rows", partial(job, rows(10 * n)), "a tenth, ten times", peer, 0.6
        )
