import shlex

import pytest

TREES = "example:trees -y Girth -x Volume"


@pytest.mark.parametrize(
    "line", ["power --rho 0.3 -n 20", f"power {TREES} --width 1", "simulate -n 5 --runs 50"]
)
def test_plots(run, tmp_path, line):
    assert run(*shlex.split(line), "--plot", tmp_path / "plot.svg").exit_code == 0
    assert "<svg" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("power", 2),
        ("power --rho 0.3", 2),
        ("power --rho 0.3 -n 9 --sigma 1", 2),
        ("power --slope 1 --design 1,2,3", 2),
        ("power --slope 1 --sigma 1 --design 1,two", 2),
        ("power --slope 1 --sigma 1 --design a=1,2,3 --design a=1,2,4", 2),
        ("power --slope 1 --sigma 1 --design 1,2,3 -n 9", 2),
        ("power --slope 1 --sigma 1 --ss-x 4 --power 0.8", 2),
        ("power --slope nan --sigma 1 --design 1,2,3", 2),
        ("power --rho 3 -n 9", 2),
        ("simulate", 2),
        ("simulate -n 5 --design 1,2,3", 2),
        ("simulate --design 1,1,1", 1),
        (f"simulate {TREES} --degree 2", 1),
    ],
)
def test_failures(run, line, status):
    result = run(*shlex.split(line))
    assert (result.exit_code, result.stdout) == (status, "")
