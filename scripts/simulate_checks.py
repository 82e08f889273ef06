"""How often the checks and the first remedy are right. Prints the manual's table."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import slopewise as sw

STANDARDS = np.repeat([1.0, 2, 5, 10, 50, 100, 500, 1000], 2)


def autocorrelated(noise, rho):
    for row in range(1, len(noise)):
        noise[row] += rho * noise[row - 1]
    return noise


def line(errors, predictors=1):
    """Rows about a line or a plane. x is uniform on (1, 10), and sorted in half of the runs."""

    def draw(n, random):
        x = random.uniform(1, 10, (n, predictors))
        x = x[np.argsort(x[:, 0])] if random.random() < 0.5 else x
        return x, 10 + 2 * x.sum(axis=1) + errors(x[:, 0], random)

    return draw


def normal(x, random):
    return random.normal(size=len(x))


def curved(x, random):
    return 0.1 * (x - 5.5) ** 2 + normal(x, random)


def with_outliers(x, random):
    return normal(x, random) + 8 * (random.permutation(len(x)) < len(x) // 20)


def with_far_rows(n, random):
    x, y = line(normal)(n, random)
    x[random.choice(n, 3, replace=False)] += 25
    return x, y


def calibration(n, random):
    return STANDARDS[:, None], STANDARDS * random.normal(2, 0.1, len(STANDARDS))


def has_square(remedy):
    return "**2" in remedy["formula"] and not remedy["without"]


def leaves_out(remedy):
    return bool(remedy["without"])


def is_weighted(remedy):
    return remedy["weights"] is not None or remedy["formula"] == "log(y) ~ log(x)"


class Case(NamedTuple):
    draw: Callable
    concern: str | None = None
    is_true_remedy: Callable | None = None


CASES = {
    "Clean": Case(line(normal)),
    "Clean, four predictors": Case(line(normal, 4)),
    "The curve 0.1(x − 5.5)²": Case(line(curved), "linearity", has_square),
    "The same, in one of four predictors": Case(
        line(curved, 4), "linearity", lambda remedy: "I(x1**2)" in remedy["formula"]
    ),
    "σ = x/3": Case(line(lambda x, r: x / 3 * normal(x, r)), "constant_variance", is_weighted),
    "AR(1) errors, ρ = 0.5": Case(
        line(lambda x, r: autocorrelated(normal(x, r), 0.5)),
        "independence",
        lambda remedy: (remedy["std_errors"], remedy["formula"]) == ("hac", "y ~ x"),
    ),
    "Exponential errors": Case(line(lambda x, r: r.exponential(size=len(x))), "normality"),
    "5% of y too high by 8σ": Case(line(with_outliers), "outliers", leaves_out),
    "The same, with four predictors": Case(line(with_outliers, 4), "outliers", leaves_out),
    "Three x too high by 25": Case(with_far_rows, "influence", leaves_out),
    "Duplicate standards, 1 to 1,000, CV 5%": Case(calibration, "constant_variance", is_weighted),
}


def outcomes(name, n, runs, seed=0):
    """For each run, the concerns and the first remedy, if there is one."""
    random = np.random.default_rng(seed)
    for _ in range(runs):
        x, y = CASES[name].draw(n, random)
        fit = sw.fit(x=x, y=y)
        concerns = set(fit.check().filter("concern")["check"])
        wanted = concerns and CASES[name].concern
        yield concerns, next(iter(fit.remedies().to_dicts()), None) if wanted else None


def shares(name, n, runs):
    """How often there is any concern, the right one, the true remedy first, and rows left out."""
    case, found = CASES[name], list(outcomes(name, n, runs))
    firsts = [first for _, first in found if first]
    return (
        np.mean([bool(concerns) for concerns, _ in found]),
        case.concern and np.mean([case.concern in concerns for concerns, _ in found]),
        case.is_true_remedy and sum(map(case.is_true_remedy, firsts)) / runs,
        case.concern and sum(map(leaves_out, firsts)) / runs,
    )


if __name__ == "__main__":
    print("| Data | Rows | Any concern | The right one | True remedy first | Rows out first |")
    print("|:--|--:|--:|--:|--:|--:|")
    sizes = {"Clean": [6, 10, 20, 40, 100, 1000, 100_000], "Clean, four predictors": [20, 100]}
    for name, case in CASES.items():
        for n in sizes.get(name, [16 if case.draw is calibration else 100]):
            found = shares(name, n, 200 if n > 1000 else 1000)
            cells = ("" if share is None else f"{share:.1%}" for share in found)
            print(f"| {name} | {n:,} | {' | '.join(cells)} |", flush=True)
