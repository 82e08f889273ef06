"""The commands on a line, each as a whole process, against a script that does the same."""

import numpy as np
import polars as pl

from benchmarks.harness import SLOPEWISE, Race, process, python

START = (
    "import pandas as pd, statsmodels.formula.api as smf;"
    "data = pd.read_csv({path!r}); fit = smf.ols('y ~ x', data).fit();"
)
DRAW = (
    "from matplotlib.figure import Figure; figure = Figure(); ax = figure.subplots();"
    "ax.plot(data.x, data.y, '.'); ax.plot(data.x, fit.fittedvalues); figure.savefig({picture!r})"
)
JOBS = {
    "fit": "print(fit.summary())",
    "predict --at 50": "print(fit.get_prediction(dict(x=[50])).summary_frame())",
    "diagnose --unusual": "print(pd.Series(fit.get_influence().cooks_distance[0]).nlargest(20))",
    "explain": "print(fit.summary())",
    "compare --by g": "print(smf.ols('y ~ x * C(g)', data).fit().compare_f_test(fit))",
    "fit --by g": "print([smf.ols('y ~ x', part).fit().pvalues for _, part in data.groupby('g')])",
    "fit --cluster g": "print(fit.get_robustcov_results('cluster', groups=data.g).summary())",
    "estimate --sum x=2": "print(fit.t_test([0, 2]))",
    "plot -o {picture}": DRAW,
}


def races(folder):
    random = np.random.default_rng(0)
    places = {"path": str(folder / "rows.csv"), "picture": str(folder / "fit.png")}
    for n in 30, 10**4, 10**6:
        x = random.normal(50, 10, n)
        rows = {"g": np.arange(n) % 3, "x": x, "y": 2 * x + random.normal(size=n)}
        pl.DataFrame(rows).write_csv(places["path"], float_precision=6)
        for call, script in JOBS.items():
            command, *options = (word.format(**places) for word in call.split())
            ours = process(SLOPEWISE, command, places["path"], "-y", "y", "-x", "x", *options)
            peer = python((START + script).format(**places))
            job = f"`slopewise {call.partition(' -o')[0]}`, {n:,} rows"
            yield Race(job, ours, "pandas + statsmodels", peer)
    yield from of_the_laboratory(folder / "sheet.xlsx", random)


def of_the_laboratory(path, random):
    """From a workbook, against a script that fits the plain lines and no more."""
    x = np.tile([1.0, 2, 5, 10, 20, 50], 10)
    rows = {"g": np.arange(60) // 12, "x": x, "y": x * random.normal(1, 0.03, 60)}
    pl.DataFrame(rows).write_excel(path)
    peer = python(
        START.replace("read_csv", "read_excel").format(path=str(path)) + JOBS["fit --by g"]
    )
    for call in "calibrate --by g", "compare-methods", "shelf-life --by g --upper 60":
        command, *options = call.split()
        ours = process(SLOPEWISE, command, path, "-y", "y", "-x", "x", *options)
        yield Race(f"`slopewise {command}`, a workbook", ours, "pandas + statsmodels", peer, 2)
