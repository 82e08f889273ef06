import json

import pytest

import slopewise as sw

ROWS = [[i / 2, i * 0.55 + (-1) ** i / 10] for i in range(2, 20)]


@pytest.mark.parametrize("method", ["passing-bablok", "deming", "weighted-deming"])
def test_it_gives_what_python_does(run, workbook, tmp_path, method):
    path, page = workbook(["Old", "New"], ROWS), tmp_path / "methods.html"
    flags = "-x", "Old", "-y", "New", "--method", method, "--at", 4, "--scale", "percent"
    result = run("compare-methods", path, *flags, "--format", "json", "-o", page)
    expected = sw.compare_methods(path, x="Old", y="New", method=method)
    assert json.loads(result.stdout) == expected.to_dict(at=4, scale="percent")
    assert "Bias at decision levels" in page.read_text("utf-8")
