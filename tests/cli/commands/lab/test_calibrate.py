import json
import math

import polars as pl
import pytest
import xlsxwriter

import slopewise as sw

CARS = ("calibrate", "example:cars", "-y", "dist", "-x", "speed")


def cars(**options):
    return sw.fit(sw.example("cars"), y="dist", x="speed", **options)


@pytest.mark.parametrize(
    ("flags", "model", "options"),
    [
        ([], {}, {}),
        (["-m", 3, "--method", "wald"], {}, {"m": 3, "method": "wald"}),
        (["--mean", "--level", 0.9], {}, {"m": math.inf, "level": 0.9}),
        (["--weights", "1/x^2"], {"weights": sw.inverse_x(power=2)}, {}),
        (["--weights", "speed", "--value-weight", 9], {"weights": "speed"}, {"weights": 9}),
    ],
)
def test_values(run, flags, model, options):
    result = run(*CARS, "--value", 50, "--value", 150.5, "--format", "json", *flags)
    expected = cars(**model).inverse_predict([50, 150.5], **options)
    assert json.loads(result.stdout) == expected.to_dicts()
    assert "outside the range" in run(*CARS, "--value", 150, *flags).stdout


def test_a_file_of_unknowns_with_replicates(run, tmp_path):
    path = tmp_path / "unknowns.csv"
    path.write_text("sample,dist\nb,40\na,70\nb,44\nb,\nc,\n,20\n,30\n")
    rows = json.loads(run(*CARS, "--unknowns", path, "--id", "sample", "--format", "json").stdout)
    samples = [(row.pop("sample"), row.pop("readings")) for row in rows]
    assert samples == [("b", 2), ("a", 1), ("c", 0), (None, 1), (None, 1)]
    assert rows == cars().inverse_predict([42, 70, None, 20, 30], m=[2, 1, 1, 1, 1]).to_dicts()
    assert "y is missing" in run(*CARS, "--unknowns", path, "--id", "sample").stdout
    assert len(json.loads(run(*CARS, "--unknowns", path, "--format", "json").stdout)) == 7


def test_replicates_are_averaged_on_the_scale_of_the_model(run, tmp_path):
    path = tmp_path / "unknowns.csv"
    path.write_text("id,dist\n007,20\n 007 ,80\n007,<LOD\n")
    model = ("example:cars", "--formula", "log(dist) ~ speed", "--missing", "<LOD")
    result = run("calibrate", *model, "--unknowns", path, "--id", "id", "--format", "json")
    (row,) = json.loads(result.stdout)
    expected = sw.fit(sw.example("cars"), "log(dist) ~ speed").inverse_predict(40, m=2)
    assert (row["id"], row["readings"]) == ("007", 2)
    assert [row["y"], row["conf_low"]] == pytest.approx([40, expected["conf_low"][0]], rel=1e-13)


def test_standards_and_unknowns_in_one_workbook(run, tmp_path):
    path = tmp_path / "run.xlsx"
    with xlsxwriter.Workbook(path) as workbook:
        sw.example("cars").write_excel(workbook, "standards")
        pl.DataFrame({"signal": [50.0]}).write_excel(workbook, "samples")
    unknowns = ("--unknowns", path, "--unknowns-sheet", "samples", "--column", "signal")
    result = run("calibrate", path, *CARS[2:], *unknowns, "--format", "json")
    assert json.loads(result.stdout) == cars().inverse_predict(50).to_dicts()


def test_unbounded_intervals_are_explained(run):
    weak = ("example:trees", "-y", "Height", "-x", "Girth", "--level", 0.999)
    text = " ".join(run("calibrate", *weak, "--value", 75, "--value", 200).stdout.split())
    assert "Two rays means that Girth is at least conf_low or at most conf_high" in text
    assert "no value of Girth is ruled out" in text


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["--mean"], 2),
        (["--value", 5, "--role", "a"], 2),
        (["--value", 5, "--id", "a"], 2),
        (["--value", 5, "--mean", "-m", 2], 2),
        (["--value", "five"], 1),
        (["--value", 5, "--degree", 3], 1),
        (["--unknowns", "no-such-file.csv"], 1),
    ],
)
def test_failures(run, flags, status):
    result = run(*CARS, *flags)
    assert (result.exit_code, result.stdout) == (status, "")


def test_a_run_from_an_untidy_workbook(run, workbook, tmp_path):
    rows = [["Std", c, 2.0 * c + (-1) ** c / 10, None] for c in range(1, 6)]
    rows += [["Spike", 3, 6.2, None], ["Unknown", None, 5.0, 10], ["Unknown", None, "<LOD", None]]
    path = workbook(["Type", "Conc", "Area", "Dil"], rows)
    flags = path, "-y", "Area", "-x", "Conc", "--role", "Type", "--dilution", "Dil"
    assert "--roles Spike=control" in run("calibrate", *flags).stderr
    flags += "--roles", "Spike=control"
    result = run("calibrate", *flags, "--format", "json", "-o", tmp_path / "run.html")
    expected = sw.calibrate(
        path, y="Area", x="Conc", role="Type", dilution="Dil", roles={"Spike": "control"}
    )
    assert json.loads(result.stdout) == expected.to_dict()
    assert expected.samples()["estimate"].to_list() == [pytest.approx(25, rel=0.02), None]
    assert "written as &lt;LOD" in (tmp_path / "run.html").read_text("utf-8")
    controls = run("calibrate", *flags, "--table", "controls", "--format", "csv").stdout
    assert pl.read_csv(controls.encode())["nominal"].to_list() == [3]


def test_detection_limits(run):
    result = run(*CARS, "--detection-limits", "iso", "--alpha", 0.01, "-m", 2, "--format", "json")
    assert json.loads(result.stdout) == cars().detection_limits("iso", alpha=0.01, m=2).to_dicts()


def test_a_value_is_not_read_off_a_curve_of_two_analytes(run, tmp_path):
    rows = "".join(
        f"{name},{x},{k * x + x % 2}\n" for name, k in (("a", 2), ("b", 9)) for x in range(1, 6)
    )
    (path := tmp_path / "run.csv").write_text("Compound,x,y\n" + rows)
    call = "calibrate", path, "-y", "y", "-x", "x", "--value", 5
    assert "--where Compound=VALUE" in run(*call).stderr
    assert "5 rows used" in run(*call, "--where", "Compound=a").stdout
