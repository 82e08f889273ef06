import numpy as np
from scipy import stats

from slopewise.regression.pictures.probability_plot import probability_plot
from tests.regression.fits import FITS, large
from tests.support import close


def test_selected_quantiles_are_the_order_statistics():
    fit = large(300_000)
    cloud = probability_plot(fit._fitted, [17], 0.95).cloud
    ranks = np.rint(stats.norm.cdf(cloud.x) * (fit.n + 1 / 4) + 3 / 8).astype(int)
    ordered = fit.diagnostics()["studentized_internal"].sort().to_numpy()
    assert (cloud.rows[0], ranks[0], ranks[1], ranks[-1]) == (17, 1, 1, fit.n)
    close(cloud.y, ordered[ranks - 1], 1e-3, 2e-4)


def test_the_envelope_holds_normal_order_statistics_at_its_level():
    plot = probability_plot(FITS["trees"]()._fitted, [], 0.9)
    samples = np.sort(np.random.default_rng(0).normal(size=(20_000, 31)), axis=1)
    close([(samples < plot.low).mean(axis=0), (samples > plot.high).mean(axis=0)], 0.05, 0.12)
