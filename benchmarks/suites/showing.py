"""Plots, the worked solution and the report, each from the rows to the finished output."""

import io
from functools import partial

import numpy as np
import polars as pl
import statsmodels.api as sm

import slopewise as sw
from benchmarks.harness import SLOPEWISE, Race, process
from slopewise.sources.examples import example_path

from matplotlib.figure import Figure

R_PLOTS = """
d <- data.table::fread("{data}"); f <- lm({y} ~ {x}, d); print(summary(f)); print(anova(f))
png("{folder}/r%d.png", 1280, 920); plot({y} ~ {x}, d); abline(f); plot(f, which = {which})
"""


def as_png(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=100)


def plot(kind, x, y):
    as_png(sw.fit(x=x, y=y).plot(kind))


def peer_fit(x, y):
    fit, grid = sm.OLS(y, sm.add_constant(x)).fit(), np.linspace(x.min(), x.max(), 101)
    limits = fit.get_prediction(sm.add_constant(grid)).summary_frame()
    figure = Figure(figsize=(6.4, 4.6), layout="constrained")
    ax = figure.add_subplot(xlabel="x", ylabel="y", title=str(fit.params))
    ax.plot(x, y, ".", label="Rows")
    ax.plot(grid, limits[["mean", "obs_ci_lower", "obs_ci_upper"]], label=["Line", "Low", "High"])
    ax.fill_between(grid, limits["mean_ci_lower"], limits["mean_ci_upper"], label="Confidence")
    figure.legend(loc="outside lower center", ncols=3)
    as_png(figure)


def peer_diagnostics(x, y):
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    influence = fit.get_influence()
    studentized = influence.resid_studentized_internal
    figure = Figure(figsize=(12, 7.2), layout="constrained")
    normal, *axes = figure.subplot_mosaic("abc;dee").values()
    sm.qqplot(studentized, line="45", ax=normal)
    pairs = [
        (fit.fittedvalues, fit.resid),
        (fit.fittedvalues, np.sqrt(np.abs(studentized))),
        (influence.hat_matrix_diag, studentized),
        (np.arange(len(x)), fit.resid),
    ]
    for ax, pair in zip(axes, pairs, strict=True):
        ax.plot(*pair, ".")
        ax.set(xlabel="x", ylabel="y", title="Residuals")
    as_png(figure)


def races(folder):
    random = np.random.default_rng(0)
    for n in 31, 10**4, 10**6:
        x = random.normal(50, 10, n)
        y = 2 * x + random.normal(0, 8, n)
        for kind, peer in ("fit", peer_fit), ("diagnostics", peer_diagnostics):
            ours, name = partial(plot, kind, x, y), "statsmodels + Matplotlib"
            yield Race(f"plot {kind}, {n:,} rows", ours, name, partial(peer, x, y))
        yield Race(
            f"explain, {n:,} rows",
            lambda x=x, y=y: str(sw.fit(x=x, y=y).explain()),
            "statsmodels' summary (no working)",
            lambda x=x, y=y: str(sm.OLS(y, sm.add_constant(x)).fit().summary()),
        )

    fit = sw.fit(x=x[: 10**4], y=y[: 10**4])
    for ending in "docx", "xlsx", "tex":
        ours, page = (partial(fit.report, folder / f"report.{each}") for each in (ending, "html"))
        yield Race(f"a report as .{ending}, 10,000 rows", ours, "Slopewise's own page", page, 0.5)

    large = folder / "large.csv"
    pl.DataFrame({"Volume": x, "Girth": y}).write_csv(large)
    # To keep the run short, on a million rows R draws only one of its diagnostic plots.
    for data, rows, which in (example_path("trees"), 31, "c(1:3, 5)"), (large, 10**6, "2"):
        report = process(
            SLOPEWISE, "report", data, "-y", "Girth", "-x", "Volume", "-o", folder / "report.html"
        )
        script = R_PLOTS.format(data=data, folder=folder, y="Girth", x="Volume", which=which)
        name, peer = "R's tables and plots (no page)", process("Rscript", "-e", script)
        yield Race(f"`slopewise report`, {rows:,} rows", report, name, peer)
