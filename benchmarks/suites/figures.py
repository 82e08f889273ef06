"""Calls that take summary figures and no rows, against the same formulas typed with SciPy."""

import math

import numpy as np
from scipy import optimize, stats

import slopewise as sw
from benchmarks.harness import Race

DESIGNS = {"ends": [0] * 5 + [9] * 5, "even": list(range(10))}


def slope_test(n, ss_x, ss_y, scp_xy):
    slope = scp_xy / ss_x
    t = slope / math.sqrt((ss_y - slope * scp_xy) / (n - 2) / ss_x)
    return 2 * stats.t.sf(abs(t), n - 2), stats.t.ppf(0.975, n - 2)


def power(x):
    t, delta = stats.t.ppf(0.975, len(x) - 2), math.sqrt(np.var(x) * len(x)) / 3
    return stats.nct.sf(t, len(x) - 2, delta) + stats.nct.cdf(-t, len(x) - 2, delta)


def fishers_size(rho):
    z = stats.norm.ppf(0.975)
    return optimize.brentq(
        lambda n: stats.norm.sf(z - math.atanh(rho) * (n - 3) ** 0.5) - 0.8, 4, 1e6
    )


def races(folder):
    sums = {"n": 10, "ss_x": 10, "ss_y": 177.6, "scp_xy": 40}
    a, b = sw.correlation_summary(r=0.7, n=103), sw.correlation_summary(r=0.5, n=103)
    jobs = {
        "fit_summary": (
            lambda: (
                (slope := sw.fit_summary(mean_x=1, mean_y=14, **sums).slope).test(),
                slope.interval(),
            ),
            lambda: slope_test(**sums),
        ),
        "correlation_summary": (
            lambda: sw.correlation_summary(r=0.6, n=18).test(),
            lambda: 2 * stats.t.sf(0.6 * 4 / 0.8, 16),
        ),
        "compare_correlations": (
            lambda: sw.compare_correlations(a, b),
            lambda: 2 * stats.norm.sf((math.atanh(0.7) - math.atanh(0.5)) / 0.02**0.5),
        ),
        "compare_designs": (
            lambda: sw.compare_designs(DESIGNS, slope=1, sigma=3),
            lambda: list(map(power, DESIGNS.values())),
        ),
        "correlation_sample_size": (
            lambda: sw.correlation_sample_size(rho=0.3),
            lambda: fishers_size(0.3),
        ),
    }
    for job, (ours, peer) in jobs.items():
        yield Race(job, ours, "the formula with SciPy", peer)
