import pytest

import slopewise as sw


@pytest.mark.parametrize(
    ("record", "sentence"),
    [
        (
            lambda f: f.slope,
            "0.184632, with standard error 0.009016 and 95% interval 0.1662 to 0.2031, so",
        ),
        (lambda f: f.slope.interval(level=0.9, alternative="less"), "90% upper bound 0.1965 (t)."),
        (
            lambda f: f.slope.test(0.17),
            "p = 0.115. At the 5% level the null hypothesis is not rejected",
        ),
        (lambda f: f.slope.test(0.1, alternative="greater"), "the true value is greater than 0.1."),
        (lambda f: f.f_test(), "F(1, 29) = 419.4"),
        (lambda f: f.predict(20, level=0.9), "with 90% prediction limits"),
        (lambda f: f.coefficients(), "with 95% confidence limits"),
        (lambda f: f.check(), "Slopes and predictions are biased."),
    ],
)
def test_in_a_notebook(trees, record, sentence):
    assert sentence in record(trees)._repr_html_()


def test_limits_far_from_0_are_told_apart():
    assert "1000000.1 to 1000000.3" in sw.Interval(1000000.1, 1000000.3, 0.95)._repr_html_()


def test_apa():
    fit = sw.fit(sw.example("trees"), "Volume ~ Girth + Height")
    assert fit.apa() == "R² = .95, F(2, 28) = 254.97, p < .001"
    assert fit.apa("Height") == "b = 0.34, 95% CI [0.07, 0.61], t(28) = 2.61, p = .014"
    tiny = sw.fit(x=sw.example("cars")["speed"] * 1000, y=-sw.example("cars")["dist"])
    assert tiny.apa().startswith("b = -0.0039, 95% CI [-0.0048, -0.0031]")
    assert sw.correlation_summary(r=-0.5, n=28).apa().startswith("r = -.50, 95% CI [-.74, -.16]")
