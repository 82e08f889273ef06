import runpy
from pathlib import Path

import pytest

from tests.support import close

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["make_data.py", "5000"])
    runpy.run_path(str(EXAMPLES / "make_data.py"))
    return lambda name: runpy.run_path(str(EXAMPLES / f"{name}.py"))


def test_exercises(example, capsys):
    example("exercises")
    assert "b₁ = SCP_XY / SS_X" in capsys.readouterr().out
    assert "dist" in Path("exercises.html").read_text("utf-8")


def test_calibration(example, capsys):
    curve = example("calibration")["curve"]
    assert (curve.n, curve.n_dropped) == (21, 3)
    assert 205 in curve.slope.interval()
    assert capsys.readouterr().out.count("bounded") == 3


def test_sensors(example):
    trends = example("sensors")["trends"]
    drifting = trends.filter(trends["sensor"].str.contains(r"(-0|00)$"))
    assert (len(trends), len(drifting)) == (5000, 50)
    close(drifting["slope"].mean(), 0.2, 0.05)
