import numpy as np

import slopewise as sw


def test_the_intercept_of_values_of_both_signs(monkeypatch):
    """The usual limits cover a third of the time here, and often miss their own estimate."""
    monkeypatch.setattr("slopewise.lab.lines.passing_bablok.USUAL_RUNS", 99)
    random, covered = np.random.default_rng(0), 0
    for _ in range(30):
        x, y = random.uniform(-10, 10, 30) + random.normal(size=(2, 30))
        intercept = sw.compare_methods(x=x, y=y).intercept
        assert intercept.estimate in intercept.interval()
        covered += 0 in intercept.interval()
    assert covered >= 25
