import math

import mpmath as mp
import numpy as np
import pytest
from scipy import stats

import slopewise as sw
from tests.support import close, refused


def density_of_r(r, rho, n):
    """Hotelling's form (1953)."""
    constant = (n - 2) * mp.gamma(n - 1) / (mp.sqrt(2 * mp.pi) * mp.gamma(n - 0.5))
    body = (1 - rho**2) ** ((n - 1) / 2) * (1 - r**2) ** ((n - 4) / 2) / (1 - rho * r) ** (n - 1.5)
    return constant * body * mp.hyp2f1(0.5, 0.5, n - 0.5, (1 + rho * r) / 2)


@pytest.mark.parametrize(
    ("rho", "n", "alpha"), [(0.3, 84, 0.05), (0.6, 3, 0.05), (-0.4, 4, 0.2), (0.95, 7, 1e-4)]
)
def test_against_the_exact_density_of_r(rho, n, alpha):
    t = stats.t.isf(alpha, n - 2)
    with mp.workdps(25):
        critical = t / mp.sqrt(n - 2 + mp.mpf(t) ** 2)
        expected = mp.quad(lambda r: density_of_r(r, mp.mpf(rho), n), [critical, 1])
    close(sw.correlation_power(rho=rho, n=n, alpha=alpha, alternative="greater"), expected, 1e-10)
    close(sw.correlation_power(rho=-rho, n=n, alpha=alpha, alternative="less"), expected, 1e-10)


def test_against_simulation():
    x, noise = np.random.default_rng(3).normal(size=(2, 40_000, 10))
    rejected = stats.pearsonr(x, 0.6 * x + 0.8 * noise, axis=1).pvalue < 0.05
    assert abs(rejected.mean() - sw.correlation_power(rho=0.6, n=10)) < 3 * 0.5 / math.sqrt(40_000)


@pytest.mark.parametrize("n", [3, 50, 10**9])
def test_the_ends(n):
    close(sw.correlation_power(rho=0, n=n), 0.05)
    close(sw.correlation_power(rho=1 - 1e-15, n=n), 1)


@pytest.mark.parametrize("rho", [0.001, -0.2, 0.9])
def test_the_sample_sizes_are_the_smallest(rho):
    n = sw.correlation_sample_size(rho=rho, power=0.9)
    assert sw.correlation_power(rho=rho, n=n - 1) < 0.9 <= sw.correlation_power(rho=rho, n=n)
    n = sw.correlation_sample_size(rho=rho, width=0.1)
    margins = stats.norm.isf(0.025) / np.sqrt([n - 4, n - 3])
    wider, enough = np.tanh(np.arctanh(rho) + margins) - np.tanh(np.arctanh(rho) - margins)
    assert enough <= 0.1 < wider


def test_the_curve():
    (ax,) = sw.plot_power(rho=0.3, n=84).axes
    close(np.interp(0.3, *ax.lines[1].get_data()), sw.correlation_power(rho=0.3, n=84))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rho": 1}, "between -1 and 1"),
        ({"rho": 0}, "nothing to detect"),
        ({"rho": 0.5, "power": 0.8, "width": 0.1}, "not both"),
    ],
)
def test_refusals(options, message):
    with refused(message):
        sw.correlation_sample_size(**options)
