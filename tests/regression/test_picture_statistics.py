"""The statistics that only pictures need."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.nonparametric.smoothers_lowess import lowess

import slopewise as sw
from slopewise.regression.estimates.joint_region import region_boundary
from slopewise.regression.pictures.measures import clouds
from slopewise.regression.pictures.probability_plot import probability_plot
from slopewise.regression.pictures.trend import trend
from tests.present.fits import FITS, large
from tests.support import close

PAIR = ("fitted", "residual")


@pytest.mark.parametrize("case", ["trees", "weighted", "robust", "figures", "dated"])
def test_the_f_test_is_at_its_limit_on_the_regions_boundary(case):
    fit = FITS[case]()
    boundary = region_boundary(fit._model, 0.9).T[::20].tolist()
    close([fit.test(dict(zip(fit.terms, at, strict=True))).p_value for at in boundary], 0.1)


def test_counts_over_several_batches_are_numpys():
    fit = large(300_000)
    cloud = clouds(fit._model, [PAIR], [17])[PAIR]
    expected = np.histogram2d(fit.residuals(), fit.fitted(), cloud.counts.shape)[0]
    assert np.array_equal(cloud.counts, expected)
    assert (cloud.rows.tolist(), cloud.y.tolist()) == ([17], [fit.residuals()[17]])


def test_rows_keep_their_numbers_when_some_are_dropped():
    fit = sw.fit(x=[1, None, 3, 4, 6], y=[2, 5, 3, None, 9])
    (cloud,) = clouds(fit._model, [("x", "observed")], []).values()
    close([cloud.rows, cloud.x, cloud.y], [[0, 2, 4], [1, 3, 6], [2, 3, 9]], 0)


def test_selected_quantiles_are_the_order_statistics():
    fit = large(300_000)
    cloud = probability_plot(fit._model, [17], 0.95).cloud
    ranks = np.rint(stats.norm.cdf(cloud.x) * (fit.n + 1 / 4) + 3 / 8).astype(int)
    ordered = fit.diagnostics()["studentized_internal"].sort().to_numpy()
    assert (cloud.rows[0], ranks[0], ranks[1], ranks[-1]) == (17, 1, 1, fit.n)
    close(cloud.y, ordered[ranks - 1], 1e-3, 2e-4)


def test_the_envelope_holds_normal_order_statistics_at_its_level():
    plot = probability_plot(FITS["trees"]()._model, [], 0.9)
    samples = np.sort(np.random.default_rng(0).normal(size=(20_000, 31)), axis=1)
    close([(samples < plot.low).mean(axis=0), (samples > plot.high).mean(axis=0)], 0.05, 0.12)


def test_the_trend_follows_lowess():
    random = np.random.default_rng(1)
    x = random.uniform(0, 10, 400)
    fit = sw.fit(x=x, y=x**2 + random.standard_t(2, 400))
    knots, heights = trend(clouds(fit._model, [PAIR], [])[PAIR])
    close(heights, lowess(fit.residuals(), fit.fitted(), it=2, xvals=knots), 0, 0.05)


def test_no_trend_is_drawn_through_few_values():
    assert trend(clouds(FITS["leverage 1"]()._model, [PAIR], [])[PAIR]) is None
