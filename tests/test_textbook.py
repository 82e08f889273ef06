"""The worked examples of Kutner, Nachtsheim, Neter and Li, as R computes them."""

import pytest

import slopewise as sw
from tests.support import book, close


def figures(fit, inputs):
    """Every figure of a line that the examples mention, under their names for it."""
    level = inputs.get("family_level", inputs.get("level", 0.95))
    slope, f = fit.slope, fit.f_test()
    test = slope.test(inputs.get("null", 0), alternative=inputs.get("alternative", "two-sided"))
    found = {
        "n": fit.n,
        "x_mean": fit.sums.mean_x,
        "sxx": fit.sums.ss_x,
        "b1": slope.estimate,
        "se_b1": slope.std_error,
        "residual_sd": fit.sigma,
        "multiplier": slope.test().critical_value(alpha=1 - level),
        "b1_interval": list(slope.interval(level=level)),
        "t": test.statistic,
        "df": test.df,
        "p": test.p_value,
        "p_two_sided": test.p_value,
        "p_greater": slope.test(alternative="greater").p_value,
        "df_regression": f.df_numerator,
        "f": f.statistic,
        "f_critical_95": f.critical_value(),
        "adjusted_r_squared": fit.adj_r_squared,
        "residual_sum": fit.residuals().sum(),
    }
    found["lower"], found["upper"] = found["b1_interval"]
    if "Intercept" in fit.terms:
        found["b0"], found["se_b0"] = fit.intercept.estimate, fit.intercept.std_error
        found["b0_interval"] = list(fit.intercept.interval(level=level))
    plain = ("ssr", "sse", "ssto", "df_error", "mse", "r_squared", "r")
    return found | {name: getattr(fit, name) for name in plain}


@pytest.fixture
def example(reference):
    def load(name):
        entry = book(reference)[name]
        inputs = entry["inputs"]
        fit = sw.fit(
            reference / "kutner" / entry["data"],
            y=inputs["y"],
            x=inputs["x"],
            intercept=inputs.get("intercept", True),
        )
        return fit, inputs, entry["computed"]

    return load


@pytest.mark.parametrize(
    "name",
    [
        "toluca_fit",
        "toluca_slope_ci",
        "toluca_slope_test",
        "toluca_anova",
        "toluca_r_squared",
        "warehouse_through_origin",
        "copier_slope",
        "airfreight_fit",
    ],
)
def test_figures(example, name):
    fit, inputs, computed = example(name)
    found = figures(fit, inputs)
    for key, value in computed.items():
        close(found[key], value)


def test_intercept_interval(example):
    fit, _, computed = example("toluca_intercept_ci")
    close(list(fit.intercept.interval(level=0.9)), [computed["lower"], computed["upper"]])


def test_joint_intervals(example):
    fit, _, computed = example("toluca_bonferroni_coefficients")
    table = fit.coefficients(level=0.9, simultaneous="bonferroni")
    close(table.select("conf_low", "conf_high"), [computed["b0"], computed["b1"]])


@pytest.mark.parametrize(
    ("name", "method", "options"),
    [
        ("toluca_mean_65", "mean_response", {}),
        ("toluca_mean_100", "mean_response", {}),
        ("toluca_prediction_100", "predict", {}),
        ("toluca_mean_of_3_new", "predict", {"m": 3}),
        ("airfreight_mean_of_3_new", "predict", {"m": 3}),
        ("toluca_working_hotelling_100", "band", {}),
        ("toluca_working_hotelling_means", "mean_response", {"simultaneous": "working-hotelling"}),
        ("toluca_bonferroni_means", "mean_response", {"simultaneous": "bonferroni"}),
        ("toluca_bonferroni_predictions", "predict", {"simultaneous": "bonferroni"}),
        ("toluca_scheffe_predictions", "predict", {"simultaneous": "scheffe"}),
    ],
)
def test_new_points(example, name, method, options):
    fit, inputs, computed = example(name)
    level = inputs.get("family_level", inputs.get("level"))
    table = getattr(fit, method)(inputs["at"], level=level, **options)
    columns = {"fit": "estimate", "se": "std_error", "lower": "conf_low", "upper": "conf_high"}
    for key, value in computed.items():
        close(table[columns.get(key, key)], value)
