"""The fit, with the slope's interval and p-value."""

from functools import partial

import numpy as np
import polars as pl
import statsmodels.api as sm
from scipy.stats import linregress

import slopewise as sw
from benchmarks.harness import SLOPEWISE, Race, process, python
from slopewise.sources.examples import example_path


def slopewise(x, y):
    slope = sw.fit(x=x, y=y).slope
    return slope.interval(), slope.test().p_value


def statsmodels(x, y):
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    return fit.conf_int(), fit.pvalues


def races(folder):
    random = np.random.default_rng(0)
    for n, target in (31, 3), (10**3, 1), (10**5, 1), (10**7, 4):
        x = random.normal(50, 10, n)
        y = 2 * x + random.normal(size=n)
        ours = partial(slopewise, x, y)
        yield Race(f"fit, {n:,} rows", ours, "linregress", partial(linregress, x, y), target)
    job = "fit, 10,000,000 rows"
    yield Race(job, ours, "statsmodels", partial(statsmodels, x, y), 50)
    bare = partial(pl.DataFrame({"x": x, "y": y}).select, cov=pl.cov("x", "y"), var=pl.var("x"))
    yield Race(job, ours, "Polars `cov`, `var` (no inference)", bare, 1)

    trees = example_path("trees")
    script = (
        "import pandas as pd, statsmodels.formula.api as smf;"
        f"print(smf.ols('Girth ~ Volume', pd.read_csv({str(trees)!r})).fit().summary())"
    )
    command = process(SLOPEWISE, "fit", trees, "-y", "Girth", "-x", "Volume")
    yield Race("`slopewise fit`, trees", command, "pandas + statsmodels", python(script), 2.5)
