import datetime as dt
import math

import numpy as np
import pytest
from scipy import stats

import slopewise as sw
from tests.support import X, Y, close, refused

PARAMETERS = {"mean_x": 50, "mean_y": -2, "sd_x": 3, "sd_y": 4, "rho": -0.6}
MODEL = sw.BivariateNormal(**PARAMETERS)
COVARIANCE = np.array([[9, -7.2], [-7.2, 16]])
PEER = stats.multivariate_normal([50, -2], COVARIANCE)


def test_density_is_scipys():
    x, y = np.meshgrid(np.linspace(40, 60, 5), np.linspace(-30, 30, 4))
    close(MODEL.pdf(x, y), PEER.pdf(np.dstack([x, y])), 1e-13)
    close(MODEL.logpdf(500, [0, 1]), PEER.logpdf([[500, 0], [500, 1]]), 1e-13)
    assert isinstance(MODEL.pdf(50, 0), float)
    assert MODEL.pdf(math.inf, -math.inf) == 0


def test_a_conditional_density_is_the_joint_over_the_marginal():
    close(MODEL.y_given(53).pdf(1), PEER.pdf([53, 1]) / stats.norm(50, 3).pdf(53), 1e-13)
    close(MODEL.x_given(1).pdf(53), PEER.pdf([53, 1]) / stats.norm(-2, 4).pdf(1), 1e-13)
    line = MODEL.x_on_y
    close([line.intercept, line.slope, line.sd], [49.1, -0.45, 2.4], 1e-15)


def test_the_fitted_conditionals_are_the_two_regressions():
    model = sw.bivariate_normal(x=X, y=Y)
    for line, fit in (model.y_on_x, sw.fit(x=X, y=Y)), (model.x_on_y, sw.fit(x=Y, y=X)):
        expected = [fit.intercept.estimate, fit.slope.estimate, math.sqrt(fit.sse / 6)]
        close([line.intercept, line.slope, line.sd], expected, 1e-13)


@pytest.mark.parametrize(("divisor", "ddof", "words"), [("n-1", 1, "n − 1"), ("n", 0, "n (max")])
def test_the_divisor_is_chosen_and_stated(divisor, ddof, words):
    model = sw.bivariate_normal(x=X, y=Y, divisor=divisor)
    found = [[model.sd_x**2, model.covariance], [model.covariance, model.sd_y**2]]
    close(found, np.cov(X, Y, ddof=ddof), 1e-14)
    assert (model.n, model.divisor) == (7, divisor) and f"divisor {words}" in repr(model)


def test_the_conditional_spread_survives_a_correlation_that_rounds_to_one():
    y = X + 1e-10 * Y
    model = sw.bivariate_normal(x=X, y=y)
    assert model.rho == 1
    close(model.y_given(3).std(), math.sqrt(sw.fit(x=X, y=y).sse / 6), 1e-13)


def test_dates_are_given_as_dates():
    days = [dt.date(2024, 1, int(day)) for day in X]
    mean = sw.bivariate_normal(x=days, y=Y).y_given(dt.date(2024, 1, 4)).mean()
    close(mean, 4.83125, 1e-11)


def test_the_ellipse_is_a_contour_with_the_covariances_axes():
    ellipse = MODEL.ellipse(0.9)
    variances, vectors = np.linalg.eigh(COVARIANCE)
    close([ellipse.semi_minor, ellipse.semi_major], np.sqrt(stats.chi2(2).ppf(0.9) * variances))
    close(math.tan(math.radians(ellipse.angle)), vectors[1, 1] / vectors[0, 1])
    close(MODEL.pdf(*ellipse.points(9)), [0.1 * MODEL.pdf(*ellipse.center)] * 9)


def test_samples_repeat_and_follow_the_model():
    sample = MODEL.sample(100_000)
    assert sample.equals(MODEL.sample(100_000)) and not sample.equals(MODEL.sample(100_000, seed=1))
    close(np.cov(sample.to_numpy().T), COVARIANCE, 0.02)
    inside = MODEL.pdf(sample["x"], sample["y"]) > MODEL.pdf(*MODEL.ellipse().points())[0]
    close(inside.mean(), 0.95, 0.003)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sw.BivariateNormal(**PARAMETERS | {"rho": 1}), "strictly between"),
        (lambda: sw.BivariateNormal(**PARAMETERS | {"sd_y": 0}), "sd_y must be greater than 0"),
        (lambda: sw.bivariate_normal(x=X, y=[1] * 7), "'y' is constant"),
        (lambda: sw.bivariate_normal(x=X, y=2 * X), "lie on a line"),
        (lambda: sw.bivariate_normal(x=X, y=Y, divisor="n-2"), "'n-1' or 'n'"),
        (lambda: MODEL.ellipse(95), "give 0.95"),
        (lambda: MODEL.pdf([1, 2], [1, 2, 3]), "a y for each x"),
        (lambda: MODEL.y_given("tall"), "'tall'"),
        (lambda: MODEL.y_given(dt.date(2024, 1, 1)), "not a date"),
        (lambda: MODEL.sample(0), "at least 1"),
    ],
)
def test_refusals(call, message):
    with refused(message):
        call()
