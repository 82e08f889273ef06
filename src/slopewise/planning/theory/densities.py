"""What normal theory says of the shape of each simulated statistic."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from slopewise.numerics.arrays import Floats
from slopewise.planning.theory.sampling import STATISTICS, Experiment, Tally

_BINS, _POINTS, _TAIL = 45, 200, 0.002


class Histogram(NamedTuple):
    """A histogram of the draws, and the density that theory gives, both of total area 1."""

    edges: Floats
    heights: Floats
    grid: Floats
    density: Floats


def shapes(experiment: Experiment, outcome: Tally) -> dict[str, Histogram]:
    means, spreads = experiment.theory()
    df, variance = experiment.design.df, experiment.sigma**2
    laws = {
        "intercept": stats.norm(means[0], spreads[0]).pdf,
        "slope": stats.norm(means[1], spreads[1]).pdf,
        "studentized_slope": stats.t(df).pdf,
        "mse": stats.chi2(df, scale=variance / df).pdf,
        "msr": lambda msr: _msr_density(msr, experiment.slope / spreads[1], variance),
        "mean_response": stats.norm(means[-1], spreads[-1]).pdf,
    }
    found = {}
    for name in STATISTICS:
        draws = outcome.draws[name].to_numpy()
        tail = 10 * _TAIL if df < 3 or experiment.errors == "heavy-tailed" else _TAIL
        ends = np.quantile(draws, [tail, 1 - tail])
        counts, edges = np.histogram(draws, _BINS, (ends[0], ends[1]))
        grid = np.linspace(edges[0], edges[-1], _POINTS)
        found[name] = Histogram(edges, counts / len(draws) / np.diff(edges), grid, laws[name](grid))
    return found


def _msr_density(msr: Floats, noncentrality: float, variance: float) -> Floats:
    """MSR/σ² is the square of a normal variable with mean δ."""
    root = np.sqrt(msr / variance)
    both = stats.norm.pdf(root - noncentrality) + stats.norm.pdf(root + noncentrality)
    density: Floats = both / (2 * root * variance)
    return density
