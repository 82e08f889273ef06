import contextlib
import json

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from scripts.simulate_checks import autocorrelated, shares
from tests.regression.fits import untidy
from tests.support import X, Y, close

NAMED_TESTS = {
    "linearity": ["curvature_test", "lack_of_fit"],
    "constant_variance": ["breusch_pagan"],
    "normality": ["normality_test"],
    "independence": ["durbin_watson"],
    "outliers": ["outlier_test"],
}


def concerns(fit, column="finding", **options):
    return dict(fit.check(**options).filter("concern").select("check", column).rows())


def verdicts(fit):
    return dict(fit.check()["check", "verdict"].rows())


@pytest.fixture
def random():
    return np.random.default_rng(8)


@pytest.mark.parametrize(
    ("pair", "expected"),
    [(1, {}), (2, {"linearity": []}), (3, {"outliers": [2]}), (4, {"influence": [7]})],
)
def test_anscombes_quartet(pair, expected):
    found = concerns(sw.fit(sw.example("anscombe"), y=f"y{pair}", x=f"x{pair}"), "rows")
    assert expected.items() <= found.items()
    assert bool(found) == bool(expected)


def test_the_classic_sets(reference):
    for case in json.loads((reference / "classic" / "verdicts.json").read_text()):
        table = sw.fit(reference / "classic" / case["file"], case["formula"]).check()
        assert set(case.get("concerns", ())) <= set(table.filter("concern")["check"]), case
        assert set(case.get("rows", ())) <= {row for rows in table["rows"] for row in rows}, case
        assert not (case.get("clear") and table["concern"].any())


def test_the_trees_curve_and_the_largest_tree(trees):
    curve, *_, influence = trees.check().to_dicts()
    assert (curve["verdict"], influence["verdict"], influence["rows"]) == ("concern", "note", [30])
    close([curve["statistic"], curve["p_value"]], [12.95, 0.0012], 0.02)


@pytest.mark.parametrize(("n", "runs"), [(5, 300), (10, 500), (40, 500), (1000, 200)])
def test_few_false_alarms(n, runs):
    assert shares("Clean", n, runs)[0] <= 0.1


def test_clean_data_of_unusual_design(random):
    pairs = {"subject": np.repeat(range(20), 2), "time": [0, 1] * 20}
    levels, rule = np.array([1.0, 10, 20, 50, 100, 200, 500, 1000]), sw.inverse_x(power=2)
    designs = [
        lambda: sw.fit(pairs | {"y": random.normal(size=40)}, "y ~ time + C(subject)"),
        lambda: sw.fit(x=levels, y=levels * random.normal(2, 0.1, 8), weights=rule),
        lambda: sw.fit(x=random.lognormal(0, 2, 30), y=random.normal(size=30)),
        lambda: sw.fit(x=np.arange(60), y=np.round(random.normal(size=60) / 2)),
    ]
    for number, design in enumerate(designs):
        checks = ["outliers"] if number == 3 else [*NAMED_TESTS, "influence"]
        assert np.mean([bool(concerns(design()).keys() & checks) for _ in range(200)]) <= 0.1


def test_what_holds_on_any_data(random):
    for _ in range(120):
        data = untidy(random)
        model = {"y": "y", "x": data.columns[:-1]}
        try:
            fit = sw.fit(data, **model)
        except sw.SlopewiseError:
            continue
        table, found = fit.check(), verdicts(fit)
        for check, tests in NAMED_TESTS.items():
            for test in tests if found[check] == "no sign" else ():
                with contextlib.suppress(sw.SlopewiseError):
                    assert not getattr(fit, test)().p_value < 0.001
        steering = fit.diagnostics().filter(pl.col("cooks_distance") > 0.5)["row"]
        assert set(steering) <= set(table["rows"][5])
        for kind in "hc3", "hac":
            robust = concerns(sw.fit(data, **model, std_errors=kind))
            assert concerns(fit).keys() - robust.keys() <= {"constant_variance", "independence"}
        order = random.permutation(len(data))
        shuffled = sw.fit(data[order], **model).check()
        for a, b in zip(table.to_dicts(), shuffled.to_dicts(), strict=True):
            if a["check"] != "independence":
                assert (a["verdict"], a["rows"]) == (b["verdict"], sorted(order[b["rows"]]))


def test_the_order_of_many_rows_does_not_matter_either(random):
    x = random.integers(0, 30, 20_000)
    y = x + random.integers(-3, 4, 20_000) + 40 * (random.random(20_000) < 0.02)
    order = random.permutation(20_000)
    first, second = sw.fit(x=x, y=y), sw.fit(x=x[order], y=y[order])
    assert concerns(first, "rows")["outliers"] == np.flatnonzero(y - x > 20).tolist()
    assert concerns(first, "rows")["outliers"] == sorted(
        order[concerns(second, "rows")["outliers"]]
    )
    assert first.remedies()["formula"].equals(second.remedies()["formula"])


@pytest.mark.parametrize("n", [99_990, 100_010, 600_000])
def test_lack_of_fit_is_seen_at_any_size(n, random):
    x = np.arange(n) % 40
    row = sw.fit(x=x, y=x + x % 2 + random.normal(size=n)).check().row(0, named=True)
    assert (row["verdict"], row["method"]) == ("concern", "lack of fit")


def test_slight_departures_in_large_data_are_notes(random):
    x = random.uniform(0, 1, 300_000)
    noise = np.convolve(random.standard_t(30, 300_001), [1, 0.03], "valid")
    table = sw.fit(x=x, y=x + 0.3 * x**2 + (1 + 0.05 * x) * noise).check()
    assert table["verdict"][:4].to_list() == ["note"] * 4
    assert not table["concern"].any()


def test_what_robust_errors_allow_for(random):
    x = np.linspace(1, 10, 400)
    values = {"x": x, "y": x + x * autocorrelated(random.normal(size=400), 0.85)}
    for options, expected in [
        ({"std_errors": "hc3"}, ["allowed for", "concern"]),
        ({"std_errors": "hac"}, ["allowed for", "allowed for"]),
        ({"std_errors": "hac", "lags": 2}, ["allowed for", "concern"]),
    ]:
        found = verdicts(sw.fit(**values, **options))
        assert [found["constant_variance"], found["independence"]] == expected


def test_independence_is_judged_in_the_order_asked_for(random):
    time = random.permutation(200)
    x, noise = random.normal(size=200), autocorrelated(random.normal(size=200), 0.7)[time]
    fit = sw.fit({"x": x, "y": x + noise, "time": time + 2**62}, y="y", x="x")
    assert "row order" in fit.check()["finding"][3]
    assert not fit.check()["concern"][3]
    assert "order of time" in concerns(fit, order_by="time")["independence"]
    in_order = sw.fit(x=x[np.argsort(time)], y=(x + noise)[np.argsort(time)])
    close(fit.durbin_watson(order_by=time).p_value, in_order.durbin_watson().p_value)


def test_rows_sorted_by_the_response_are_said_to_be():
    fit = sw.fit(sw.example("trees"), y="Girth", x="Height")
    assert "sorted by Girth" in concerns(fit)["independence"]


@pytest.mark.parametrize("n", [3, 4, 5])
def test_too_few_rows_cannot_reassure(n):
    assert set(verdicts(sw.fit(x=X[:n], y=Y[:n])).values()) <= {"cannot tell", "note"}


def test_rounding_error_is_not_diagnosed():
    x = np.arange(100.0)
    fit = sw.fit(x=x, y=100 + 0.1 * x)
    assert fit.check()["finding"].str.contains("perfect").all()
    assert fit.unusual().is_empty()
    assert fit.remedies().is_empty()
    constant = sw.fit(x=np.arange(30), y=[0.1 + 0.2] * 15 + [0.3] * 15)
    assert "constant to within rounding" in str(constant)
    assert not concerns(constant)


def test_any_small_fit_can_be_printed(random):
    """Ties, replicates and exact fits of parts make every test degenerate in turn."""
    printed = 0
    for _ in range(600):
        n, predictors = random.integers(2, 16), random.integers(0, 3)
        x = random.integers(0, 3, (n, predictors))
        try:
            fit = sw.fit(
                x={f"x{j}": column for j, column in enumerate(x.T)},
                y=random.integers(0, 3, n) ** random.choice([1, 9]),
                intercept=random.random() < 0.8,
                std_errors=str(random.choice(["classical", "hc3", "hac"])),
            )
        except sw.SlopewiseError:
            continue
        assert "nan" not in str(fit).split()
        assert len(fit.unusual()) <= len(fit.diagnostics())
        printed += 1
    assert printed > 400


@pytest.mark.parametrize(
    ("n", "faults"),
    [
        (50, dict.fromkeys([5, 17, 24, 30, 41], -999)),
        (50, {3: 9999, 20: 81}),
        (40, dict.fromkeys(range(32, 40), 20)),
        (1000, dict.fromkeys(range(7, 1000, 40), -99999)),
    ],
)
def test_outliers_that_hide_each_other(n, faults, random):
    x = np.arange(float(n))
    y = 1 + 2 * x + random.normal(size=n)
    y[list(faults)] = list(faults.values())
    assert concerns(sw.fit(x=x, y=y), "rows")["outliers"] == list(faults)


def test_bad_values_of_x_that_hide_each_other(random):
    x = np.arange(50.0)
    y = 1 + 2 * x + random.normal(size=50)
    x[[5, 30]] = -999
    assert concerns(sw.fit(x=x, y=y), "rows")["influence"] == [5, 30]


def test_spread_that_grows_at_both_ends(random):
    x = np.linspace(-5, 5, 300)
    found = concerns(sw.fit(x=x, y=x + x * random.normal(size=300)))
    assert "middle and the ends" in found["constant_variance"]


def test_a_fill_value_among_categories(random):
    data = {"x": np.arange(30), "g": ["a", "b"] * 15, "y": [*random.normal(size=29), 1e18]}
    assert "Row 29 (y 1e+18, x 29, g b)" in concerns(sw.fit(data, "y ~ x * g"))["outliers"]


@pytest.mark.parametrize("levels", [3, 25, 60])
def test_a_curve_is_seen_and_named_beside_any_category(levels):
    x, z, errors = np.random.default_rng(0).normal(size=(3, 1200))
    data = {"x": x, "z": z, "g": np.arange(1200) % levels, "y": 3 * z + x * x + errors}
    assert "curved in x" in concerns(sw.fit(data, "y ~ z + x + C(g)"))["linearity"]
    assert "curved in x" in concerns(sw.fit(data, "y ~ z + x", absorb="g"))["linearity"]


def test_levels_that_do_not_add_up_are_not_called_a_curve():
    a, b = np.divmod(np.arange(90) % 9, 3)
    data = {"a": a, "b": b, "y": a * b + np.random.default_rng(0).normal(0, 0.3, 90)}
    assert "interaction" in concerns(sw.fit(data, "y ~ C(a) + C(b)"))["linearity"]


def test_the_errors_of_clusters_are_not_taken_for_a_curve():
    random, g, alarms = np.random.default_rng(1), np.arange(600) // 20, 0
    for _ in range(30):
        x = random.normal(size=30)[g] + 0.2 * random.normal(size=600)
        data = {"g": g, "x": x, "y": x + random.normal(size=30)[g] + random.normal(size=600)}
        alarms += "linearity" in concerns(sw.fit(data, "y ~ x", cluster="g"))
    assert alarms <= 2
    assert "linearity" in concerns(
        sw.fit(data | {"y": data["y"] + 2 * x * x}, "y ~ x", cluster="g")
    )


def test_a_panel_is_judged_within_its_levels_however_it_is_sorted():
    random = np.random.default_rng(0)
    x, errors = random.normal(size=(2, 15, 20)).cumsum(axis=2)
    firm, year = np.indices((15, 20))
    panel = pl.DataFrame(
        {"firm": firm.ravel(), "year": year.ravel(), "x": x.ravel(), "y": errors.ravel()}
    )
    by_firm, by_year = (
        sw.fit(panel.sort(k, maintain_order=True), "y ~ x", absorb="firm") for k in ("firm", "year")
    )
    assert concerns(by_year)["independence"] == concerns(by_firm)["independence"]
    assert "cluster='firm'" in str(by_year)
    index = by_year.remedies().select("cluster", "formula").rows().index(("firm", "y ~ x"))
    clustered = sw.fit(panel.sort("year"), "y ~ x", absorb="firm", cluster="firm")
    assert by_year.remedied(index).slope.std_error == pytest.approx(clustered.slope.std_error)
    assert verdicts(clustered)["independence"] == "allowed for"


def test_a_row_of_a_pandas_frame_is_named_by_its_index_too():
    frame = sw.example("anscombe").to_pandas().iloc[::-1]
    assert "Row 8 (index 2, y3 12.74" in concerns(sw.fit(frame, y="y3", x="x3"))["outliers"]
