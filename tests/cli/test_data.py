import json

import pytest

from tests.support import close

TABLE = "x,y\n1,3\n2,5.5\n4,9\n"


@pytest.fixture
def fitted(run):
    def fit(*arguments, **options):
        result = run("fit", *arguments, "--format", "json", **options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return fit


def test_standard_input_and_columns_by_number(fitted):
    fit = fitted("-", "-y", 2, "-x", 1, input=TABLE)
    assert [row["term"] for row in fit["coefficients"]] == ["Intercept", "x"]


def test_files_that_a_shell_has_expanded(fitted, tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in paths:
        path.write_text(TABLE)
    assert fitted(*paths, "-y", "y", "-x", "x")["n"] == 6
    assert fitted(tmp_path / "*.csv", "-y", "y", "-x", "x")["n"] == 6


def test_every_option_of_a_text_file(fitted):
    text = "é:é\nd:y\n01/02/2024:1.000\n02/02/2024:?\n03/02/2024:3.000\n04/02/2024:4.000,0\nend\n"
    options = "--separator : --decimal , --thousands . --header 2 --footer 1 --missing ?"
    more = "--encoding cp1252 --date-format %d/%m/%Y"
    fit = fitted(
        "-", "-y", "y", "-x", "d", *f"{options} {more}".split(), input=text.encode("cp1252")
    )
    assert (fit["n"], fit["n_dropped"]) == (3, 1)
    close(fit["coefficients"][1]["estimate"], 1000)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("absent.csv", 1, "There is no file 'absent.csv'"),
        ("-", 1, "standard input is empty"),
        ("example:trees --sheet 2", 1, "not a workbook"),
        ("example:trees --decimal x", 2, "decimal must be"),
    ],
)
def test_refusals_and_wrong_calls(run, arguments, status, message):
    result = run("fit", *arguments.split(), "-y", "y", "-x", "x", input="")
    assert result.exit_code == status
    assert message in result.stderr


def predict(run, *arguments, text=TABLE):
    return run("predict", "-", "-y", "y", "-x", "x", "--format", "json", *arguments, input=text)


def test_points_from_a_file(run, tmp_path):
    (tmp_path / "new.csv").write_text("x\n3\n5\n")
    from_file = predict(run, "--at", tmp_path / "new.csv")
    assert from_file.stdout == predict(run, "--at", 3, "--at", 5).stdout
    assert [row["x"] for row in json.loads(from_file.stdout)] == [3, 5]


def test_points_are_written_as_the_data_is(run):
    text = "x,y\n01/02/2024,1\n02/02/2024,2\n04/02/2024,4\n"
    result = predict(run, "--date-format", "%d/%m/%Y", "--at", "03/02/2024", text=text)
    (row,) = json.loads(result.stdout)
    assert (row["x"], row["estimate"]) == ("2024-02-03", 3)


def test_a_list_of_points_is_not_taken_for_a_decimal_comma(run):
    result = predict(run, "--at", "10,20")
    assert result.exit_code == 2
    assert "repeat --at" in result.stderr
