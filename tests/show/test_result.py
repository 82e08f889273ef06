"""Every result gives plain data and one Document."""

import io
import json
import pickle

import polars as pl
import pytest

import slopewise as sw

CARS, TREES = sw.example("cars"), sw.example("trees")
PAIR = {"y": "dist", "x": "speed"}
RUNS = {"g": list("aaaabbbbcc"), "x": [1, 2, 3, 4] * 2 + [1, 2]}
RUNS["y"] = [1.1, 1.9, 3.2, 3.9, 3.0, 4.1, 4.9, 6.1, 2.0, 3.1]


def cars():
    return sw.fit(CARS, **PAIR)


def penguins(formula="mass ~ flipper * species + sex", **options):
    return sw.fit(sw.example("penguins"), formula, **options)


RESULTS = {
    "absorbed": lambda: penguins("mass ~ flipper + depth", absorb="species", cluster="island"),
    "whole term": lambda: penguins().test("species"),
    "side by side": lambda: sw.side_by_side(
        {
            "Line": penguins("mass ~ flipper"),
            "Within": penguins("mass ~ flipper + sex", absorb="species", std_errors="hc3"),
        }
    ),
    "partial": lambda: sw.correlate(TREES, x="Height", y="Volume", given="Girth"),
    "fit": cars,
    "diagnosis": lambda: cars().diagnose(every_row=False),
    "comparison": lambda: sw.compare(cars(), sw.fit(CARS, **PAIR, degree=2)),
    "hypothesis": lambda: cars().test({"Intercept": 0, "speed": 3}),
    "pearson": lambda: sw.correlate(CARS, **PAIR),
    "falling kendall": lambda: sw.correlate(x=CARS["speed"], y=-CARS["dist"], method="kendall"),
    "bivariate": lambda: sw.bivariate_normal(CARS, **PAIR),
    "deming": lambda: sw.deming(CARS, **PAIR, sd_x=1, sd_y=10),
    "theil sen": lambda: sw.theil_sen(CARS, **PAIR),
    "york": lambda: sw.york(CARS, **PAIR, sd_x=1, sd_y=10),
    "methods": lambda: sw.compare_methods(RUNS, x="x", y="y"),
    "shelf life": lambda: sw.shelf_life(RUNS, x="x", y="y", by="g", upper=9),
    "run": lambda: sw.calibrate(x=[1, 2, 5, 10, 20, None], y=[2.1, 3.9, 10.3, 19.6, 41.0, 15.0]),
    "runs": lambda: sw.calibrate(RUNS, x="x", y="y", by="g"),
    "plan": lambda: sw.plan_study(slope=0.5, sigma=4, x=[0, 5, 10], power=0.9),
    "width": lambda: sw.plan_study(rho=0.3, width=0.2),
}
TABLES = {
    "terms in turn": lambda: penguins().term_tests(sequential=True),
    "means of levels": lambda: penguins().means("species"),
    "differences": lambda: penguins().differences("species", adjust="holm"),
    "slopes": lambda: penguins().slopes("flipper", by="species"),
    "bootstrap": lambda: cars().bootstrap(),
    "models by group": lambda: sw.fit_groups(RUNS, "y ~ log(x)", by="g"),
    "predictions": lambda: cars().predict([10, 30], m=2),
    "means": lambda: cars().mean_response([10, 20], simultaneous="working-hotelling"),
    "readings": lambda: cars().inverse_predict([50, 120]),
    "detection": lambda: cars().detection_limits(),
    "groups": lambda: sw.fit_groups(RUNS, y="y", x="x", by="g"),
    "lines": lambda: sw.compare_lines(RUNS, y="y", x="x", by="g"),
    "r by group": lambda: sw.correlate(RUNS, y="y", x="x", by="g"),
    "matrix": lambda: sw.correlation_matrix(TREES),
    "designs": lambda: sw.compare_designs({"a": [0, 0, 9, 9], "b": [0, 3, 6, 9]}, slope=1, sigma=3),
}
RECORDS = {
    "ratio": lambda: cars().ratio("Intercept", "speed"),
    "estimate": lambda: cars().slope,
    "interval": lambda: cars().slope.interval(),
    "test": lambda: cars().durbin_watson(),
    "sums": lambda: cars().sums,
    "mean squares": lambda: cars().expected_mean_squares(),
    "box-cox": lambda: cars().box_cox(),
    "ellipse": lambda: sw.bivariate_normal(CARS, **PAIR).ellipse(),
    "rank estimate": lambda: sw.theil_sen(CARS, **PAIR).slope,
    "simulation": lambda: sw.simulate(x=range(5), runs=10),
    "worked solution": lambda: cars().explain(),
}


@pytest.mark.parametrize("name", RESULTS | TABLES)
def test_the_summary(name, snapshot):
    document = (RESULTS | TABLES)[name]().summary()
    snapshot(name, document.text())
    assert document.markdown().startswith("### ")
    assert document.html().startswith("<div")


@pytest.mark.parametrize("name", RESULTS | RECORDS)
def test_plain_data(name):
    result, exported = (RESULTS | RECORDS)[name](), io.StringIO()
    sw.export(result, exported, format="json")
    assert json.loads(json.dumps(result.to_dict())).keys() == json.loads(exported.getvalue()).keys()


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_still_a_polars_frame(name):
    table = TABLES[name]()
    plain = pickle.loads(pickle.dumps(table))
    assert type(plain) is pl.DataFrame
    assert plain.equals(table)
    assert table.to_dict(as_series=False) == plain.to_dict(as_series=False)


def test_a_derived_table_claims_nothing_of_its_parent():
    derived = cars().predict([10, 30]).head(1)
    assert derived.summary().text().split()[:2] == ["speed", "estimate"]
