"""Print the manual's table of how often the laboratory's intervals cover the truth."""

import sys
from collections import defaultdict

import numpy as np

import slopewise as sw

AMOUNTS = np.array([1.0, 2, 5, 10, 20, 35, 50, 100])


def covers(row, truth):
    return row["conf_low"].item() <= truth <= row["conf_high"].item()


def of_a_run(random):
    x, true = np.append(AMOUNTS, [np.nan] * 2), np.append(AMOUNTS, [15, 15])
    names = [*range(8), 8, 8]
    for rule, power in ("none", 0), ("1/x^2", 1):
        y = 3 * true + random.normal(0, 0.1 * true**power)
        for weights in rule, "auto":
            found = sw.calibrate(x=x, y=y, id=names, weights=weights).samples()
            yield f"A sample; errors as for {rule}, weights={weights}", covers(found, 15)
    y = 3 * true - true**2 / 100 + random.normal(0, 1, 10)
    curve = sw.fit(x=AMOUNTS, y=y[:8], degree=2)
    yield "A reading on a parabola", covers(curve.inverse_predict(y[8]), 15)
    yield "Its one-sided bound", covers(curve.inverse_predict(y[8], alternative="less"), 15)
    y = np.log(true) + random.normal(0, 0.1, 10)
    curve = sw.fit({"x": AMOUNTS, "y": y[:8]}, "y ~ log(x)")
    yield "A reading on log(x)", covers(curve.inverse_predict(y[8]), 15)


def of_two_methods(random):
    level = random.uniform(1, 10, 40)
    for method, size in ("passing-bablok", 0.3), ("deming", 0.3), ("weighted-deming", 0.05 * level):
        x, y = level + random.normal(0, size, (2, 40))
        found = sw.compare_methods(x=x, y=y, method=method)
        yield f"{method}: slope", 1 in found.slope.interval()
        yield f"{method}: intercept", 0 in found.intercept.interval()
        yield f"{method}: bias", covers(found.bias(8, runs=199), 0)
        if method == "passing-bablok":
            yield "The cusum test finds no curve", found.linearity().p_value > 0.05
            yield "Mean difference", covers(found.agreement()[0], 0)
            yield "Limit of agreement", covers(found.agreement()[2], 1.96 * 0.3 * 2**0.5)


def of_a_study(random):
    t, batch = np.tile([0, 3, 6, 9, 12, 18], 3), np.repeat([0, 1, 2], 6)
    for name, slopes in (
        ("alike", [0.2] * 3),
        ("near", [0.18, 0.18, 0.2]),
        ("apart", [0.1, 0.1, 0.2]),
    ):
        y = 100 - np.take(slopes, batch) * t + random.normal(0, 0.4, 18)
        found = sw.shelf_life(x=t, y=y, by=batch, lower=95).estimate
        yield f"Shelf life is not too long; slopes {name}", found <= 25


def of_known_errors(random):
    sd_x, sd_y = random.uniform(0.1, 0.5, (2, 10))
    u, v = random.normal(size=(2, 10))
    x, y = np.arange(10) + sd_x * u, 2 * np.arange(10) + sd_y * (0.6 * u + 0.8 * v)
    found = sw.york(x=x, y=y, sd_x=sd_x, sd_y=sd_y, rho=0.6)
    yield "York: slope", 2 in found.slope.interval()
    yield "York: intercept", 0 in found.intercept.interval()
    yield "York: χ² finds no fault", found.goodness_of_fit().p_value > 0.05


def coverage(job, runs):
    random, hits = np.random.default_rng(0), defaultdict(list)
    for _ in range(runs):
        for name, hit in job(random):
            hits[name].append(hit)
    return {name: np.mean(each) for name, each in hits.items()}


if __name__ == "__main__":
    for each in of_a_run, of_two_methods, of_a_study, of_known_errors:
        for name, share in coverage(each, int(sys.argv[1]) if sys.argv[1:] else 1000).items():
            print(f"| {name} | {share:.1%} |", flush=True)
