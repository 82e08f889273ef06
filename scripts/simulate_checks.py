"""How often check() raises a concern, on clean data and on faulty. Prints the manual's table."""

import numpy as np

import slopewise as sw


def autocorrelated(noise, rho):
    for row in range(1, len(noise)):
        noise[row] += rho * noise[row - 1]
    return noise


# From x, which is uniform on (0, 10), and a random generator, to the departures from a line.
ERRORS = {
    "clean": lambda x, random: random.normal(size=len(x)),
    "linearity": lambda x, random: 0.08 * (x - 5) ** 2 + random.normal(size=len(x)),
    "constant_variance": lambda x, random: (1 + x) * random.normal(size=len(x)),
    "independence": lambda x, random: autocorrelated(random.normal(size=len(x)), 0.5),
    "normality": lambda x, random: random.exponential(size=len(x)),
}


def concerns(errors, n, runs, seed=0):
    """The concerns of each run. Half of the samples are sorted by x."""
    random = np.random.default_rng(seed)
    for run in range(runs):
        x = random.uniform(0, 10, n)
        x = np.sort(x) if run % 2 else x
        fit = sw.fit(x=x, y=1 + 2 * x + ERRORS[errors](x, random))
        yield set(fit.check().filter("concern")["check"])


if __name__ == "__main__":
    print("| Errors | Rows | Runs | The right concern | Any other concern |\n|:--|--:|--:|--:|--:|")
    cases = [("clean", 10, 4000), ("clean", 40, 4000), ("clean", 1000, 2000), ("clean", 10**5, 300)]
    for errors, n, runs in cases + [(name, 100, 2000) for name in list(ERRORS)[1:]]:
        found = list(concerns(errors, n, runs))
        right = "" if errors == "clean" else f"{np.mean([errors in run for run in found]):.1%}"
        others = np.mean([bool(run - {errors}) for run in found])
        print(f"| {errors} | {n:,} | {runs:,} | {right} | {others:.1%} |", flush=True)
