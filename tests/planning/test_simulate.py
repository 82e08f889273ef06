import math
from typing import get_args

import numpy as np
import polars as pl
import pytest
from scipy import stats

import slopewise as sw
from slopewise.planning.theory import sampling as simulation
from slopewise.sources.engines import threads as local
from tests.support import W, X, Y, close, refused

TRUTH = {"x": X, "intercept": 2, "slope": -0.4, "sigma": 1.5}


def coverage(found):
    return dict(found.coverage.select("interval", "coverage").iter_rows())


def test_every_run_is_what_a_single_fit_gives():
    runs, at, level = 150, 12.0, 0.6
    found = sw.simulate(**TRUTH, runs=runs, at=at, level=level, seed=7)
    errors = 1.5 * np.random.default_rng([7, 0]).standard_normal((runs, len(X) + 1))
    line = np.tan(np.linspace(-1.57, 1.57, 2001)) * 3 + X.mean()
    held, rejected = [], []
    for run, (*noise, new) in zip(found.draws.iter_rows(), errors, strict=True):
        fit = sw.fit(x=X, y=2 - 0.4 * X + noise)
        slope, band = fit.slope, fit.band(line, level=level)
        expected = [fit.intercept.estimate, slope.estimate, slope.test(-0.4).statistic, fit.mse]
        close(
            run,
            [
                *expected,
                fit.ssr,
                fit.mean_response(at)["estimate"][0],
                *slope.interval(level=level),
            ],
            1e-12,
        )
        mean, one = (
            method(at, level=level).select("conf_low", "conf_high").row(0)
            for method in (fit.mean_response, fit.predict)
        )
        held.append(
            [
                2 in fit.intercept.interval(level=level),
                -0.4 in slope.interval(level=level),
                mean[0] <= 2 - 0.4 * at <= mean[1],
                one[0] <= 2 - 0.4 * at + new <= one[1],
                (
                    (band["conf_low"] <= pl.Series(2 - 0.4 * line))
                    & (band["conf_high"] >= pl.Series(2 - 0.4 * line))
                ).all(),
            ]
        )
        rejected.append(slope.test().rejects(alpha=1 - level))
    close(found.coverage["coverage"], np.mean(held, axis=0))
    close(found.rejection_rate, np.mean(rejected))


def test_normal_errors_bear_the_theory_out():
    runs = 200_000
    found = sw.simulate(**TRUTH | {"x": np.tile(X, 2)}, runs=runs, level=0.9)
    close(found.coverage["coverage"], 0.9, 0, 3.5 * math.sqrt(0.09 / runs))
    close(found.rejection_rate, found.power, 0, 3.5 * 0.5 / math.sqrt(runs))
    table, draws = found.distributions, found.draws[:, :6].to_numpy()
    close((table["mean"] - table["expected_mean"]) / table["sd"], 0, 0, 3.5 / math.sqrt(runs))
    close(table["sd"], table["expected_sd"], 0.01)
    close(table.select("mean", "sd"), np.c_[draws.mean(axis=0), draws.std(axis=0, ddof=1)])
    assert "Every coverage is within simulation error" in str(found)


@pytest.mark.parametrize("errors", get_args(simulation.Errors))
def test_errors_are_what_they_are_said_to_be(errors):
    truth = sw.simulate(x=range(40), errors=errors, runs=2)._experiment
    drawn, new = simulation._draw(truth, 20_000, np.random.default_rng(0))
    drawn = drawn.T
    close([drawn.mean(), drawn.std()], [0, 1], 0, 0.03)
    close(
        np.corrcoef(drawn[[30, 31, 35]])[0, 1:],
        0.7 ** np.array([1, 5]) * (errors == "autocorrelated"),
        0,
        0.03,
    )
    spread = stats.iqr([drawn[0], drawn[-1], new], axis=1)
    close(spread[1:] / spread[0], 10 if errors == "unequal-variance" else 1, 0.05)
    law = {"heavy-tailed": stats.t(3, scale=3**-0.5), "skewed": stats.expon(-1)}
    assert stats.kstest(drawn[5], law.get(errors, stats.norm(0, drawn[5].std())).cdf).pvalue > 0.001


def test_departures_that_matter_and_one_that_does_not():
    found = {
        errors: sw.simulate(x=range(30), errors=errors) for errors in get_args(simulation.Errors)
    }
    close(coverage(found["skewed"])["slope"], 0.95, 0, 0.01)
    assert coverage(found["autocorrelated"])["slope"] < 0.65
    assert coverage(found["unequal-variance"])["prediction"] < 0.75
    assert found["autocorrelated"].coverage["departs"].all()


def test_the_seed_alone_decides(monkeypatch):
    first = sw.simulate(**TRUTH, runs=30_000)
    monkeypatch.setattr(local, "cores", lambda: 5)
    assert first.draws.equals(sw.simulate(**TRUTH, runs=30_000).draws)
    assert first.draws["slope"].n_unique() == 30_000
    assert not first.draws.equals(sw.simulate(**TRUTH, runs=30_000, seed=1).draws)


def test_only_so_many_runs_are_kept_but_all_count(monkeypatch):
    whole = sw.simulate(**TRUTH, runs=30_000)
    monkeypatch.setattr(simulation, "MOST_KEPT", 100)
    bounded = sw.simulate(**TRUTH, runs=30_000)
    assert bounded.draws.equals(whole.draws[:100])
    assert bounded.distributions.equals(whole.distributions)


def test_a_fit_is_taken_for_the_truth(trees):
    expected = sw.simulate(x=trees, runs=2).distributions
    close(expected["expected_mean"][[0, 1, 3]], [*trees.coefficients()["estimate"], trees.mse])
    close(expected["expected_sd"][:2], trees.coefficients()["std_error"])
    close(expected["expected_mean"][4], trees.expected_mean_squares().msr)


def test_the_curves_of_the_plot_follow_its_histograms():
    *panels, intervals = sw.simulate(**TRUTH | {"slope": 1}, runs=100_000).plot().axes
    for ax in panels:
        heights, edges, _ = ax.patches[0].get_data()
        curve = np.interp((edges[1:] + edges[:-1]) / 2, *ax.lines[0].get_data())
        close(heights, curve, 0, 0.06 * curve.max())
    assert len(intervals.collections[0].get_segments()) == 50


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": [1, 2]}, "at least 3"),
        ({"x": sw.fit(x=X, y=Y, weights=W)}, "plain straight line"),
        ({"errors": "cauchy"}, "'heavy-tailed'"),
        ({"sigma": 1e-20}, "nearer origins"),
        ({"runs": 1}, "at least 2"),
        ({"runs": 10**10}, "fewer runs"),
        ({"seed": -1}, "seed must be"),
        ({"at": math.nan}, "finite"),
    ],
)
def test_refusals(options, message):
    with refused(message):
        sw.simulate(**TRUTH | options)
