import re

import numpy as np
import polars as pl
import pytest
from pytest import approx

import slopewise as sw
from tests.support import refused

SHEET = """\
Type,Name,Conc,Area,Dilution
Blank,Water,,0.2,
Std,S0,0,0.1,
Std,S1,1,2.1,
Std,S2,2,3.9,
Cal 3,S3,5,10.3,
STANDARD,S4,10,19.6,
Std,S5,50,103,
Std,S6,100,196,
QC-Low,Q1,3,6.3,
QC-Low,Q1,3,5.9,
QC,Q2,80,120,
Unknown,A,,40,
Unknown,A,,42,
Unknown,B,,300,
Unknown,B,,61,5
Unknown,C,,1,10
Unknown,D,,<LOD,
Unknown,E,,30,
Unknown,E,,60,
"""
COLUMNS = {"y": "Area", "x": "Conc", "role": "Type", "id": "Name", "dilution": "Dilution"}
STANDARDS = {"x": [1, 2, 5, 10, 50, 100], "y": [2.1, 3.9, 10.3, 19.6, 103, 196]}
CURVE = sw.fit(**STANDARDS, weights=sw.inverse_x(power=2))


@pytest.fixture
def sheet(tmp_path):
    def write(text=SHEET):
        (path := tmp_path / "run.csv").write_text(text, "utf-8")
        return path

    return write


def two_analytes(second):
    head, *rows = SHEET.splitlines()
    rows = [*(f"one,{row}" for row in rows), *(f"two,{row}" for row in second)]
    return "\n".join([f"Compound,{head}", *rows])


def assert_rules(data, rules, **options):
    for rule, expected in rules.items():
        run = sw.calibrate(data, weights=rule, **options)
        assert run.fit.coefficients()["estimate"].to_list() == approx(expected["coef"], rel=1e-9)
        errors = run.weightings().filter(chosen=True)["sum_abs_error", "rse"].row(0)
        assert errors == approx(
            [expected["sum_abs_percent_error"], expected["rse_percent"]], rel=1e-9
        )


@pytest.mark.parametrize("name", ["rl95_cadmium", "din38402_b1", "din38402_b3", "din38402_b6"])
def test_published_rules_of_weights(published, name):
    *_, rules = published[name]["own_formula"].values()
    assert_rules(
        pl.DataFrame(published[name]["data"], strict=False).filter(pl.col("x") > 0),
        rules,
        x="x",
        y="y",
    )


def test_a_published_run(published):
    example = published["phenolics"]
    data = pl.DataFrame(example["data"], strict=False)
    run = sw.calibrate(data, **COLUMNS | {"x": "Spec Conc"}, by=["Compound", "Batch"])
    for name, rules in example["own_formula"]["weights_on_standards_above_0"].items():
        table = run[tuple(name.split())].weightings()
        expected = {rule: each["sum_abs_percent_error"] for rule, each in rules.items()}
        assert dict(table["weights", "sum_abs_error"].rows()) == approx(expected, rel=1e-9)


def test_only_the_standards_above_0_make_a_weighted_curve(sheet):
    run = sw.calibrate(sheet(), **COLUMNS)
    assert run.fit.slope.estimate == CURVE.slope.estimate
    assert run.blanks()["id"].to_list() == ["Water", "S0"]
    assert sw.calibrate(sheet(), **COLUMNS, weights="none").fit.n == 7


def test_the_most_likely_rule_is_chosen():
    x, random = np.repeat([1.0, 3, 10, 30, 100], 6), np.random.default_rng(0)
    for power, rule in enumerate(["none", "1/x", "1/x^2"]):
        run = sw.calibrate(x=x, y=x + random.normal(0, 0.05 * x ** (power / 2)))
        assert run.weightings().filter(chosen=True)["weights"].item() == rule


def test_samples(sheet):
    samples = sw.calibrate(sheet(), **COLUMNS, roles={"Q2": "ignore"}).samples()
    assert samples["id", "readings", "dilution", "status"].rows() == [
        ("A", 2, 1, "ok"),
        ("B", 1, 1, "above range"),
        ("B", 1, 5, "ok"),
        ("C", 1, 10, "below range"),
        ("D", 0, 1, "written as <LOD"),
        ("E", 2, 1, "replicates disagree"),
    ]
    amounts = "estimate", "conf_low", "conf_high"
    expected = CURVE.inverse_predict([41, 61], m=[2, 1])[amounts].to_numpy() * [[1], [5]]
    assert samples[amounts].to_numpy()[[0, 2]] == approx(expected)
    assert samples["estimate"][4] is None


def test_controls_and_tolerances(sheet):
    controls = sw.calibrate(sheet(), **COLUMNS).controls()
    assert controls["nominal", "readings", "passes"].rows() == [(3, 2, True), (80, 1, False)]
    assert controls["bias_percent"][1] == approx(
        100 * (CURVE.inverse_predict(120)["estimate"][0] / 80 - 1)
    )
    strict = sw.calibrate(sheet(), **COLUMNS, tolerance=0.01).standards()
    assert strict["passes"].to_list() == [True] + [False] * 5


def test_other_roles_are_mapped_and_never_guessed(sheet):
    path = sheet(SHEET + "Spike,P,10,20,\nWash,W,,3,\n")
    with pytest.raises(sw.SlopewiseError, match=r"'Spike'.*'Wash'.*roles="):
        sw.calibrate(path, **COLUMNS)
    run = sw.calibrate(path, **COLUMNS, roles={"spike": "control", "Wash": "ignore"})
    assert run.controls()["nominal"].to_list() == [3, 10, 80]
    assert run.to_dict()["n_ignored"] == 1


def test_controls_and_other_analytes_never_join_the_standards(sheet):
    with pytest.raises(sw.SlopewiseError, match="role='Type'"):
        sw.calibrate(sheet(), y="Area", x="Conc")
    with pytest.raises(sw.SlopewiseError, match="by='Compound'"):
        sw.calibrate(sheet(two_analytes(SHEET.splitlines()[1:])), **COLUMNS)


def test_one_bad_analyte_does_not_stop_the_others(sheet):
    path = sheet(two_analytes(["Std,S1,1,2,", "Unknown,A,,3,"]))
    run = sw.calibrate(path, **COLUMNS, by="Compound")
    assert run["one"].fit.slope.estimate == CURVE.slope.estimate
    assert run.samples()["status"][-1] == "no curve"
    assert "Add standards" in run.curves()["status"][1]
    assert "No curve for 1" in str(run)
    assert not hasattr(run, "fit")


def test_a_bend_is_offered_a_parabola_unless_it_turns():
    x = np.repeat(np.arange(1.0, 9), 2)
    y = x - x**2 / 30 + np.tile([0.01, -0.01], 8)
    assert "degree=2" in str(sw.calibrate(x=x, y=y))
    run = sw.calibrate(x=[*x, None, None], y=[*y, 4.8, 9], degree=2)
    assert run.samples()["estimate", "status"].rows() == [(approx(6), "ok"), (None, "above range")]
    with pytest.raises(sw.SlopewiseError, match="turns"):
        sw.calibrate(x=x, y=y - x**2 / 15, degree=2)


def test_the_plot_is_logarithmic_over_decades(sheet):
    assert [ax.get_xscale() for ax in sw.calibrate(sheet(), **COLUMNS).plot().axes] == ["log"] * 2
    narrow = sw.calibrate(x=[1, 2, 3, 4], y=[2, 4.1, 5.9, 8])
    assert narrow.plot().axes[0].get_xscale() == "linear"


def test_the_report_keeps_text_as_text(sheet, tmp_path):
    run = sw.calibrate(sheet(SHEET.replace(",A,", ",<b>A</b>,")), **COLUMNS)
    page = run.report(tmp_path / "run.html").read_text("utf-8")
    assert "&lt;b&gt;A" in page
    assert "<b>A" not in page
    assert "<img" in page or "<svg" in page


def test_dilutions_in_words(sheet):
    expected = sw.calibrate(sheet(), **COLUMNS).samples()["estimate"].to_list()
    worded = (
        SHEET.replace("61,5", "61,5x")
        .replace(",1,10", ",1,1 in 10")
        .replace(",A,", ",5x,")
        .replace(",300,", ",300,-")
    )
    samples = sw.calibrate(sheet(worded), **COLUMNS).samples()
    assert (samples["id"][0], samples["estimate"].to_list()) == ("5x", expected)
    with pytest.raises(sw.SlopewiseError, match=r"'1:5' in line 16.*Write the factor"):
        sw.calibrate(sheet(SHEET.replace("61,5", "61,1:5")), **COLUMNS)


def test_the_remedy_for_a_typing_error_leaves_the_marks_alone(sheet):
    with pytest.raises(sw.SlopewiseError, match=r"missing='4\.\.2'\."):
        sw.calibrate(sheet(SHEET.replace(",42,", ",4..2,")), **COLUMNS)
    run = sw.calibrate(sheet(SHEET.replace(",42,", ",n.a.,")), **COLUMNS)
    assert run.samples()["estimate", "status"].row(0) == (None, "written as n.a.")


def test_errors_that_cancel_do_not_pass(sheet):
    text = SHEET.replace("6.3", "3.1").replace("5.9", "9.1")
    bias, passes = sw.calibrate(sheet(text), **COLUMNS).controls()["bias_percent", "passes"].row(0)
    assert abs(bias) < 5
    assert not passes


def test_a_sample_is_no_better_than_its_curve():
    flat = sw.calibrate(x=[1, 2, 5, 10, 20, None], y=[5, 4, 6, 4.5, 5.2, 5])
    assert flat.samples()["status"].item() == "curve too uncertain"
    y = [400, 420, 510, 985, 5120, 9890, 420, 7000]
    run = sw.calibrate(x=[1, 2, 5, 10, 50, 100, None, None], y=y, weights="none")
    assert run.samples()["status"].to_list() == ["standards fail"] * 2
    y = [2, 4, 13, 20, 100, 200, 400, 15, 150]
    run = sw.calibrate(x=[1, 2, 5, 10, 50, 100, 200, None, None], y=y, weights="1/x")
    assert run.samples()["status"].to_list() == ["next to a failed standard", "ok"]


def with_controls(*readings):
    rows = [("Std", f"S{x}", x, y) for x, y in zip(*STANDARDS.values(), strict=True)]
    rows += [("CCV", f"CCV{i}", 20, y) for i, y in enumerate(readings, 1)]
    rows.append(("Unknown", "A", None, 50))
    return pl.DataFrame(rows, ["Type", "Name", "Conc", "Area"], orient="row")


@pytest.mark.parametrize(
    ("readings", "status"),
    [([40, 41, 30], "ok"), ([40, 41, 30, 50], "controls fail"), ([56, 57], "controls fail")],
)
def test_a_run_needs_two_thirds_of_its_controls(readings, status):
    run = sw.calibrate(with_controls(*readings), y="Area", x="Conc", role="Type", id="Name")
    assert run.samples()["status"].item() == status
    text = " ".join(str(run).split())
    assert ("The run fails" in text) == (status != "ok")
    assert re.search(rf"outside the tolerance.* CCV{len(readings)} 20 ", text)


def test_roles_by_name():
    data, columns = with_controls(40).drop("Type"), {"y": "Area", "x": "Conc", "id": "Name"}
    with refused("'CCV1' would be among the standards") as refusal:
        sw.calibrate(data, **columns)
    run = sw.calibrate(data, **columns, roles={**refusal.value.advice[0].value, "s100": "ignore"})
    assert (run.fit.n, len(run.controls())) == (5, 1)
    with refused("No row has the role or the name 'S1000'"):
        sw.calibrate(data, **columns, roles={"S1000": "ignore"})


def test_a_forgotten_column_of_dilutions_is_refused(sheet):
    with refused("'Dilution' has factors such as 5.*dilution='Dilution'"):
        sw.calibrate(sheet(), y="Area", x="Conc", role="Type", id="Name")
    plain = with_controls(40).with_columns(Dilution=1.0)
    assert sw.calibrate(plain, y="Area", x="Conc", role="Type").fit.n == 6


def test_detection_limits_of_each_analyte(sheet):
    path = sheet(two_analytes(["Std,S1,1,2,"]))
    run = sw.calibrate(path, **COLUMNS, by="Compound", weights="none")
    with refused("No curve has limits. For one: .*up_to=50"):
        run.detection_limits("ich")
    limits, own = (each.detection_limits("ich", up_to=50) for each in (run, run["one"].fit))
    assert limits["x"][:3].to_list() == own["x"].to_list()
    assert "two has none" in limits.summary().text()
    assert "Add standards" in limits["status"][3]
    assert run.curves().write_csv().count("\n") == 3
