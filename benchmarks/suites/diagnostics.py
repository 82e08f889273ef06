"""Diagnostics, checks and remedies, each with its fit."""

import shutil
import subprocess
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats import diagnostic, stattools

import slopewise as sw
from benchmarks.harness import Race, Reported

R_INFLUENCE = """
x <- rnorm(1e6, 50, 10); y <- 2 * x + rnorm(1e6)
cat(system.time({
  fit <- lm(y ~ x)
  hatvalues(fit); rstandard(fit); rstudent(fit); cooks.distance(fit); dffits(fit); dfbetas(fit)
})[["elapsed"]])
"""


def ols(x, y, **options):
    return sm.OLS(y, sm.add_constant(x)).fit(**options)


def influence(x, y):
    rows = ols(x, y).get_influence()
    return rows.hat_matrix_diag, rows.resid_studentized_internal, rows.cooks_distance


def checks(x, y):
    fit = ols(x, y)
    return (
        diagnostic.linear_reset(fit, power=2, use_f=True),
        diagnostic.het_breuschpagan(fit.resid, fit.model.exog),
        stattools.jarque_bera(fit.resid),
        stattools.durbin_watson(fit.resid),
        fit.get_influence().cooks_distance,
    )


def jobs(x, y):
    """Each job's name, our call, and the peer's."""
    fit, frame = (
        partial(sw.fit, x=x, y=y),
        pd.DataFrame({"x": x, "y": y, "g": np.arange(len(x)) % 3}),
    )
    formula, lags = "log(y) ~ x + I(x**2) + C(g)", fit(std_errors="hac")._model.covariance.lags
    yield "diagnostics", lambda: fit().diagnostics(), lambda: influence(x, y)
    yield "unusual", lambda: fit().unusual(), lambda: influence(x, y)
    yield "check", lambda: fit().check(), lambda: checks(x, y)
    yield "residuals", lambda: fit().residuals(), lambda: ols(x, y).resid
    yield "hc3", lambda: fit(std_errors="hc3"), lambda: ols(x, y, cov_type="HC3").bse
    yield (
        "hac",
        lambda: fit(std_errors="hac"),
        lambda: ols(x, y, cov_type="HAC", cov_kwds={"maxlags": lags}).bse,
    )
    yield (
        "breusch_pagan",
        lambda: fit().breusch_pagan(),
        lambda: diagnostic.het_breuschpagan(ols(x, y).resid, sm.add_constant(x)),
    )
    yield (
        "brown_forsythe",
        lambda: fit().brown_forsythe(),
        lambda: stats.levene((e := ols(x, y).resid)[(low := x <= np.median(x))], e[~low]),
    )
    yield (
        "durbin_watson (the peer has no p-value)",
        lambda: fit().durbin_watson(),
        lambda: stattools.durbin_watson(ols(x, y).resid),
    )
    yield (
        "normality_test",
        lambda: fit().normality_test(),
        lambda: stats.jarque_bera(ols(x, y).resid),
    )
    yield "box_cox", lambda: fit().box_cox(), lambda: stats.boxcox_normmax(y, method="mle")
    yield (
        "compare",
        lambda: sw.compare(fit(), fit(degree=2)),
        lambda: ols(np.c_[x, x * x], y).compare_f_test(ols(x, y)),
    )
    yield (
        "predict at every x",
        lambda: fit().predict(x),
        lambda: ols(x, y).get_prediction(sm.add_constant(x)).conf_int(obs=True),
    )
    yield (
        "formula",
        lambda: sw.fit(frame, formula),
        lambda: smf.ols("np." + formula, frame).fit().bse,
    )


def races(folder):
    random = np.random.default_rng(0)
    for n in 30, 10**4, 10**6:
        x = random.normal(50, 5, n)
        y = 2 * x + random.normal(size=n)
        for name, ours, peer in jobs(x, y):
            target = 1 if n < 10**6 else 3 if name == "diagnostics" else 2
            yield Race(f"{name}, {n:,} rows", ours, "statsmodels, SciPy", peer, target)
    if shutil.which("Rscript"):
        in_r = Reported(lambda: float(subprocess.check_output(["Rscript", "-e", R_INFLUENCE])))
        yield Race(
            "diagnostics, 1,000,000 rows",
            lambda: sw.fit(x=x, y=y).diagnostics(),
            "R's six calls",
            in_r,
            10,
        )
