import shlex

import pytest

import slopewise as sw
from tests.regression.display.report.test_page import call_in, words

TREES = ("example:trees", "-y", "Girth", "-x", "Volume")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("ending", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")]
)
def test_plot(run, tmp_path, ending, start):
    result = run("plot", *TREES, "--kind", "normal", "-o", f"plot.{ending}")
    assert (result.exit_code, result.stdout) == (0, "")
    assert (tmp_path / f"plot.{ending}").read_bytes().startswith(start)


def test_a_report_gives_its_command_and_no_path_but_the_one_typed(run, tmp_path):
    path = tmp_path / "out.html"
    run("report", *TREES, "--no-intercept", "--weights", "1/x^2", "--at", 20, "-o", path)
    page, before, call = path.read_text("utf-8"), words(path), shlex.split(call_in(path))
    assert "trees.csv" not in page and tmp_path.name not in page
    path.unlink()
    run(*call[1:])
    assert words(path) == before


@pytest.mark.parametrize(("command", "name"), [("plot", "data.svg"), ("report", "data.html")])
def test_the_data_is_never_overwritten(run, tmp_path, command, name):
    sw.example("trees").write_csv("data.csv")
    (tmp_path / name).symlink_to("data.csv")
    result = run(command, "data.csv", *TREES[1:], "-o", name)
    assert result.exit_code == 1 and "is the data itself" in result.stderr
    assert (tmp_path / "data.csv").read_text() == sw.example("trees").write_csv()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["explain"], 2),
        (["explain", *TREES, "--summary", "n=3"], 2),
        (["explain", "--summary", "n=3.5"], 2),
        (["explain", "--summary", "n=5,slope=2"], 2),
        (["explain", "--summary", "r=0.5"], 2),
        (["explain", "--summary", "n=5,r=0.5"], 2),
        (["explain", *TREES, "--at", "tall"], 1),
        (["explain", *TREES, "--null", "nan"], 2),
        (["plot", *TREES], 2),
        (["plot", *TREES, "-x", "Height", "--kind", "region", "-o", "a.png"], 1),
        (["report", *TREES, "-o", "absent/a.html"], 1),
    ],
)
def test_failures(run, tmp_path, arguments, status):
    result = run(*arguments)
    assert (result.exit_code, result.stdout, list(tmp_path.iterdir())) == (status, "", [])
    assert result.stderr.splitlines()[-1].startswith("Error: ")
