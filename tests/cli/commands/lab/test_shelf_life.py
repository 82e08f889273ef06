import json

import slopewise as sw

ROWS = [[b, t, 100 + b - t / 5 + (-1) ** t / 10] for b in (1, 2) for t in (0, 3, 6, 9, 12)]
FLAGS = "-y", "Assay", "-x", "Month", "--by", "Lot"


def test_it_gives_what_python_does(run, workbook, tmp_path):
    path, plot = workbook(["Lot", "Month", "Assay"], ROWS), tmp_path / "life.svg"
    result = run("shelf-life", path, *FLAGS, "--lower", 95, "--format", "json", "--plot", plot)
    expected = sw.shelf_life(path, y="Assay", x="Month", by="Lot", lower=95)
    assert json.loads(result.stdout) == expected.to_dict()
    assert "Specification" in plot.read_text("utf-8")


def test_it_asks_for_the_specification(run, workbook):
    result = run("shelf-life", workbook(["Lot", "Month", "Assay"], ROWS), *FLAGS)
    assert result.exit_code == 2
    assert "--lower" in result.stderr
