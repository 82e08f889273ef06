"""Power, simulation, calibration, and the Deming and Theil-Sen lines."""

import warnings
from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy import optimize, stats

import slopewise as sw
from benchmarks.harness import SLOPEWISE, Race, process, python
from slopewise.sources.examples import example_path

SIZES = 30, 10**4, 10**6


def noncentral_t_power(delta, n):
    t = stats.t.isf(0.025, n - 2)
    return stats.nct.sf(t, n - 2, delta) + stats.nct.sf(t, n - 2, -delta)


def power_of_levels(x):
    return noncentral_t_power(0.01 * np.sqrt(len(x) * np.var(x)), len(x))


def sample_size():
    return optimize.brentq(lambda n: noncentral_t_power(0.1 * (n - 1) ** 0.5, n) - 0.8, 3, 1e4)


def fisher_power(rho, n):
    shift, z = np.arctanh(rho) * np.sqrt(n - 3), stats.norm.isf(0.025)
    return stats.norm.sf(z - shift) + stats.norm.sf(z + shift)


def linregress_loop(x, runs):
    random = np.random.default_rng(0)
    return [stats.linregress(x, x + random.normal(size=len(x))) for _ in range(runs)]


def fieller(fit, x, y):
    (intercept, slope), t = fit.params, stats.t.isf(0.025, fit.df_resid)
    ss_x, estimate = len(x) * x.var(), (y - intercept) / slope
    g, distance = (t * fit.bse[1] / slope) ** 2, estimate - x.mean()
    scale = np.sqrt(fit.scale) / abs(slope)
    margin = t * scale * np.sqrt(distance**2 / ss_x + (1 - g) * (1 + 1 / len(x)))
    error = scale * np.sqrt(distance**2 / ss_x + 1 + 1 / len(x))
    limits = [x.mean() + (distance + side * margin) / (1 - g) for side in (-1, 1)]
    return estimate, error, limits, (estimate < x.min()) | (estimate > x.max())


def orthogonal_distance(x, y):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        from scipy import odr

    return odr.ODR(odr.RealData(x, y, sx=1, sy=1), odr.unilinear, beta0=[2, 0]).run()


def theil_sen(x, y):
    return sw.theil_sen(x=x, y=y).slope.interval()


def races(folder):
    yield from planning()
    yield from estimators()
    yield from commands()


def planning():
    for n in SIZES:
        x = np.linspace(0, 1, n)
        ours = partial(sw.slope_power, slope=0.01, sigma=1, x=x)
        yield Race(f"slope_power, {n:,} rows", ours, "`stats.nct`", partial(power_of_levels, x), 2)
    ours = partial(sw.slope_sample_size, slope=0.1, sigma=1, sd_x=1)
    yield Race("slope_sample_size", ours, "`stats.nct`, `brentq`", sample_size, 2)
    ours, peer = partial(sw.correlation_power, rho=0.3, n=84), partial(fisher_power, 0.3, 84)
    yield Race("correlation_power", ours, "Fisher's z by `stats.norm` (approximate)", peer)
    for n, runs, target in (30, 10**4, 50), (10**4, 300, 2), (10**6, 10, 2):
        x = np.arange(float(n))
        ours, peer = partial(sw.simulate, x=x, runs=runs), partial(linregress_loop, x, runs)
        yield Race(f"simulate, {runs:,} runs of {n:,} rows", ours, "linregress", peer, target)


def estimators():
    random = np.random.default_rng(0)
    standards = np.arange(30.0)
    readings = 2 * standards + random.normal(size=30)
    curve, peer_curve = (
        sw.fit(x=standards, y=readings),
        sm.OLS(readings, sm.add_constant(standards)),
    )
    for n in SIZES:
        x = random.normal(50, 10, n)
        y = 2 * x + random.normal(size=n)
        ours, peer = (
            partial(curve.inverse_predict, x),
            partial(fieller, peer_curve.fit(), standards, x),
        )
        yield Race(f"inverse_predict, {n:,} unknowns", ours, "the formula in NumPy", peer)
        ours = partial(sw.deming, x=x, y=y, sd_x=1, sd_y=1)
        yield Race(
            f"deming, {n:,} rows", ours, "`scipy.odr`", partial(orthogonal_distance, x, y), 2
        )
    for n, target in (30, 2), (5000, 50):
        ours, peer = partial(theil_sen, x[:n], y[:n]), partial(stats.theilslopes, y[:n], x[:n])
        yield Race(f"theil_sen, {n:,} rows", ours, "theilslopes", peer, target)
    # SciPy would need terabytes for all of these rows.
    for kind, rows in ("", (x, y)), (" with ties", (x.round(), y.round())):
        job = f"theil_sen, 1,000,000 rows{kind}"
        yield Race(job, partial(theil_sen, *rows), "theilslopes, on 5,000 rows only", peer, 0.1)


def commands():
    ours = process(SLOPEWISE, "power", "--slope", 1.5, "--sigma", 50, "-n", 25, "--ss-x", 19800)
    script = "from scipy.stats import nct, t; print(nct.sf(t.isf(0.025, 23), 23, 4.22))"
    yield Race("`slopewise power`", ours, "a SciPy script", python(script), 2)

    script = (
        "import numpy as np; from scipy.stats import linregress; x = np.arange(30);"
        "[linregress(x, x + np.random.normal(size=30)) for _ in range(10000)]"
    )
    ours = process(SLOPEWISE, "simulate", "-n", 30)
    yield Race("`slopewise simulate`", ours, "a SciPy script", python(script), 2)

    cars = example_path("cars")
    script = (
        "import pandas as pd, statsmodels.formula.api as smf;"
        f"a, b = smf.ols('dist ~ speed', pd.read_csv({str(cars)!r})).fit().params;"
        "print((50 - a) / b)"
    )
    ours = process(SLOPEWISE, "calibrate", cars, "-y", "dist", "-x", "speed", "--value", 50)
    yield Race("`slopewise calibrate`", ours, "pandas + statsmodels", python(script), 2)
