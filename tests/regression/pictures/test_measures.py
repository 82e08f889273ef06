"""The statistics that only pictures need."""

import numpy as np
from statsmodels.nonparametric.smoothers_lowess import lowess

import slopewise as sw
from slopewise.regression.pictures.measures import row_clouds
from slopewise.regression.pictures.trend import trend
from tests.regression.fits import FITS, large
from tests.support import close

PAIR = ("fitted", "residual")


def test_counts_over_several_batches_are_numpys():
    fit = large(300_000)
    cloud = row_clouds(fit._fitted, [PAIR], [17])[PAIR]
    expected = np.histogram2d(fit.residuals(), fit.fitted(), cloud.counts.shape)[0]
    assert np.array_equal(cloud.counts, expected)
    assert (cloud.rows.tolist(), cloud.y.tolist()) == ([17], [fit.residuals()[17]])


def test_rows_keep_their_numbers_when_some_are_dropped():
    fit = sw.fit(x=[1, None, 3, 4, 6], y=[2, 5, 3, None, 9])
    (cloud,) = row_clouds(fit._fitted, [("x", "observed")], []).values()
    close([cloud.rows, cloud.x, cloud.y], [[0, 2, 4], [1, 3, 6], [2, 3, 9]], 0)


def test_the_trend_follows_lowess():
    random = np.random.default_rng(1)
    x = random.uniform(0, 10, 400)
    fit = sw.fit(x=x, y=x**2 + random.standard_t(2, 400))
    knots, heights = trend(row_clouds(fit._fitted, [PAIR], [])[PAIR])
    close(heights, lowess(fit.residuals(), fit.fitted(), it=2, xvals=knots), 0, 0.05)


def test_no_trend_is_drawn_through_few_values():
    assert trend(row_clouds(FITS["leverage 1"]()._fitted, [PAIR], [])[PAIR]) is None
