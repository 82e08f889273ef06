"""The fit on inputs of every kind, and as a script's first call."""

import sys
from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy.stats import linregress

import slopewise as sw
from benchmarks.harness import Race, fastest, first_run, python
from benchmarks.suites.diagnostics import ols

SCRIPT = "import numpy as np; x, y = np.random.default_rng(0).normal(size=(2, {n})); {call}"
OURS = "import slopewise as sw; sw.fit(x=x, y=y).slope.test()"
THEIRS = "from scipy.stats import linregress; linregress(x, y)"


def fit(**arguments):
    result = sw.fit(**arguments)
    last = result[result.terms[-1]]
    return last.interval(), last.test()


def complete_rows(x, y):
    kept = ~(np.isnan(x) | np.isnan(y))
    return linregress(x[kept], y[kept])


def jobs(n):
    """Each kind of input, our arguments, and the peers that can take it."""
    random = np.random.default_rng(n)
    table = random.normal(50, 10, (n, 11))
    x, w = table[:, 0].copy(), random.uniform(1, 9, n)
    y = 2 * x + random.normal(size=n)
    times = np.datetime64("2026-01-01", "ns") + (x * 1e13).astype("timedelta64[ns]")
    gaps = np.where(random.random(n) < 0.05, np.nan, x)
    for name, a, b in [
        ("integers with ties", x.astype(np.int64), y.astype(np.int64)),
        ("float32", x.astype(np.float32), y.astype(np.float32)),
        ("strided arrays", table[:, 0], table[:, 1]),
    ]:
        yield name, {"x": a, "y": b}, {"linregress": partial(linregress, a, b)}
    yield "5% missing", {"x": gaps, "y": y}, {"linregress": partial(complete_rows, gaps, y)}
    yield (
        "timestamps",
        {"x": times, "y": y},
        {"linregress": lambda: linregress(times.view("i8") / 864e11, y)},
    )
    yield (
        "weights",
        {"x": x, "y": y, "weights": w},
        {
            "statsmodels": lambda: sm.WLS(y, sm.add_constant(x), w).fit().pvalues,
            "polyfit": partial(np.polyfit, x, y, 1, w=w**0.5, cov=True),
        },
    )
    yield (
        "ten predictors",
        {"x": table[:, 1:], "y": y},
        {"statsmodels": lambda: ols(table[:, 1:], y).pvalues},
    )
    yield (
        "degree 3",
        {"x": x, "y": y, "degree": 3},
        {
            "statsmodels": lambda: ols(np.vander(x, 4)[:, :3], y).pvalues,
            "polyfit": partial(np.polyfit, x, y, 3, cov=True),
        },
    )


def races(folder):
    for n in 30, 10**4, 10**6, 10**7:
        for name, arguments, peers in jobs(n):
            if n < 10**7 or "linregress" in peers:
                ours = partial(fit, **arguments)
                yield Race(f"fit, {name}, {n:,} rows", ours, *fastest(peers), 1 if n < 10**6 else 2)
    for n in 30, 10**4, 10**6:
        ours, theirs = (SCRIPT.format(n=n, call=call) for call in (OURS, THEIRS))
        job = f"a script's first fit, {n:,} rows"
        yield Race(job, python(ours), "linregress", python(theirs))
        yield Race(
            f"{job}, cache cold",
            first_run(sys.executable, "-c", ours),
            "linregress",
            python(theirs),
        )
