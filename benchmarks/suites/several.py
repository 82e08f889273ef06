"""Several predictors: absorbed levels, clusters, a model for each group, and the bootstrap."""

from functools import partial

import numpy as np
import polars as pl
import polars_ds
import pyfixest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

import slopewise as sw
from benchmarks.harness import Race

FORMULA = "y ~ a + b"


def coefficients(frame, **options):
    return sw.fit(frame, FORMULA, **options).coefficients()


def by_group(frame):
    return frame.group_by("g").agg(polars_ds.lin_reg("a", "b", target="y", add_bias=True))


def pearson(x, y, axis):
    x, y = x - x.mean(axis, keepdims=True), y - y.mean(axis, keepdims=True)
    return (x * y).sum(axis) / np.sqrt((x * x).sum(axis) * (y * y).sum(axis))


def of_a_panel(frame):
    feols = partial(pyfixest.feols, data=frame.to_pandas(), vcov={"CRV1": "g"})
    ours = partial(sw.fit, frame, f"{FORMULA} + C(year)", absorb="g", cluster="g")
    peer = partial(feols, f"{FORMULA} | g + year")
    job = f"a panel with 20 years, {len(frame):,} rows"
    yield Race(f"{job}, hc1", partial(ours, std_errors="hc1"), "pyfixest, absorbing both", peer)
    yield Race(f"{job}, jackknife", ours, "the same sandwich", peer, 0.2)


def of_terms(large):
    formula = "y ~ a * c + b"
    for frame in large[:300], large:
        size, table = f"{len(frame):,} rows", frame.to_pandas()
        for kind, data in ("Polars", frame), ("pandas", table):
            yield Race(
                f"term_tests, {kind}, {size}",
                lambda data=data: sw.fit(data, formula).term_tests(),
                "statsmodels",
                lambda table=table: sm.stats.anova_lm(smf.ols(formula, table).fit(), typ=2),
                2,
            )
        ours, theirs = sw.fit(frame, formula), smf.ols(formula, table).fit()
        peer = partial(lambda fit, at: fit.get_prediction(at).summary_frame(), theirs, table)
        yield Race(f"predict, {size}", partial(ours.predict, frame), "statsmodels", peer, 2)
        yield Race(
            f"partial correlation, {size}",
            lambda frame=frame: sw.correlate(frame, x="a", y="y", given=["b", "c"]).test(),
            "statsmodels' t",
            lambda table=table: smf.ols("y ~ a + b + c", table).fit().pvalues,
            2,
        )
    frame = large[: 10**5].with_columns(pl.col("g") % 2000)
    ours = partial(sw.correlate, frame, x="a", y="y", by="g", method="spearman")
    job, parts = "Spearman of 2,000 groups", frame.partition_by("g")
    yield Race(
        job, ours, "a `spearmanr` loop", lambda: [stats.spearmanr(p["a"], p["y"]) for p in parts], 2
    )
    bare = pl.corr("a", "y", method="spearman")
    yield Race(job, ours, "Polars (no inference)", lambda: frame.group_by("g").agg(bare), 0.02)


def races(folder):
    random, n = np.random.default_rng(0), 10**6
    g, (a, b, e) = random.integers(0, 10**4, n), random.normal(size=(3, n))
    numbered = pl.DataFrame({"g": g, "a": a, "b": b, "y": a - b + np.sin(g) + e})
    named = numbered.with_columns(g=pl.format("firm {}", "g"))
    for kind, frame in ("integer", numbered), ("text", named):
        size, feols = (
            f"{n:,} rows, 10,000 {kind} keys",
            partial(pyfixest.feols, data=frame.to_pandas()),
        )
        ours, sandwich = partial(coefficients, frame), partial(feols, FORMULA, vcov={"CRV1": "g"})
        absorbed = partial(feols, f"{FORMULA} | g", vcov="iid")
        yield Race(f"absorb=, {size}", partial(ours, absorb="g"), "pyfixest", absorbed, 3)
        stata = partial(ours, cluster="g", std_errors="hc1")
        yield Race(f"cluster=, hc1, {size}", stata, "pyfixest", sandwich, 4)
        jackknife = partial(ours, cluster="g")
        yield Race(f"cluster=, {size}", jackknife, "pyfixest's sandwich", sandwich, 4)
        both, peer = (
            partial(stata, absorb="g"),
            partial(feols, f"{FORMULA} | g", vcov={"CRV1": "g"}),
        )
        yield Race(f"both, hc1, {size}", both, "pyfixest", peer, 2)
        groups = partial(sw.fit_groups, frame, FORMULA, by="g")
        yield Race(
            f"fit_groups, {size}", groups, "polars-ds (no inference)", partial(by_group, frame), 2
        )
    yield from of_a_panel(numbered.with_columns(year=random.integers(0, 20, n)))
    yield from of_terms(numbered.with_columns(c=pl.format("level {}", pl.col("g") % 5)))
    x, y = a[:200], a[:200] + e[:200]
    scipy = partial(stats.bootstrap, (x, y), pearson, paired=True, vectorized=True)
    yield Race(
        "bootstrap, 200 rows", lambda: sw.fit(x=x, y=y).bootstrap(), "SciPy, for r", scipy, 2
    )
