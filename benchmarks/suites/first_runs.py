"""Commands just after installing, when nothing has been compiled, against scripts."""

import numpy as np
import polars as pl

from benchmarks.harness import SLOPEWISE, Race, first_run, python

READ = "import pandas as pd; data = pd.read_csv({path!r});"
FIT = "import statsmodels.formula.api as smf; print(smf.ols('y ~ x', data).fit().summary())"
GROUPS = (
    "from scipy.stats import linregress;"
    "print([linregress(part.x, part.y) for _, part in data.groupby('g')])"
)
ABSORBED = "import pyfixest; print(pyfixest.feols('y ~ x | many', data).tidy())"
TERMS = (
    "import statsmodels.api as sm, statsmodels.formula.api as smf;"
    "print(sm.stats.anova_lm(smf.ols('y ~ x * C(few)', data).fit(), typ=2))"
)
SPEARMAN = "from scipy.stats import spearmanr; print(spearmanr(data.x, data.y))"
JOBS = [
    (3000, "fit", "pandas + statsmodels", FIT, 2),
    (10**5, "fit", "pandas + statsmodels", FIT, 2),
    (10**6, "fit", "pandas + statsmodels", FIT, 2),
    (10**5, "fit --by g", "pandas + SciPy", GROUPS, 1.5),
    (500_000, "fit --by many", "pandas + SciPy", GROUPS.replace("'g'", "'many'"), 2),
    (500_000, "fit --absorb many", "pandas + pyfixest", ABSORBED, 2),
    (3000, "compare --terms --formula y~x*C(few)", "pandas + statsmodels", TERMS, 2),
    (10**5, "correlate --method spearman", "pandas + SciPy", SPEARMAN, 1.5),
]


def races(folder):
    random, path = np.random.default_rng(0), str(folder / "rows.csv")
    for n, call, peer_name, script, target in JOBS:
        x = random.normal(50, 10, n)
        rows = {"g": random.integers(0, 50, n), "x": x, "y": 2 * x + random.normal(size=n)}
        rows |= {"many": random.integers(0, 10**4, n), "few": random.integers(0, 5, n)}
        columns = ["g", "x", "y", *(name for name in ("many", "few") if name in call)]
        pl.DataFrame(rows)[columns].write_csv(path, float_precision=6)
        command, *options = call.split()
        options += [] if "--formula" in options else ["-y", "y", "-x", "x"]
        ours = first_run(SLOPEWISE, command, path, *options)
        peer = python(READ.format(path=path) + script)
        yield Race(f"first `slopewise {call}`, {n:,} rows", ours, peer_name, peer, target)
