import numpy as np
import pytest

import slopewise as sw
from tests.support import close, exact_fit, refused

X, Y = [1.0, 2, 3, 4, 5], [5.0, 1, 9, 2, 7]


@pytest.mark.parametrize("huge", [1e10, 1e16, 1e19])
def test_one_huge_row_does_not_make_a_fit_perfect(huge, tmp_path):
    x, y = [*X, huge], [*Y, huge]
    fit = sw.fit(x=x, y=y)
    later = sw.fit(x=X, y=Y).update({"x": [huge], "y": [huge]})
    for each in fit, later, sw.load(fit.save(tmp_path / "fit.json")):
        close(each.sse, exact_fit([[1] * 6, x], y)[2], rtol=1e-10)
        assert "perfect" not in str(each)


@pytest.mark.parametrize("huge", [[1e25], [1e36], [1e24, 1e48], [-1e100]])
def test_errors_that_are_lost_are_refused(huge):
    x, y = X + huge, Y + huge
    for attempt in sw.fit, sw.correlate:
        with refused("'y' reaches .* errors are lost"):
            attempt(x=x, y=y)
    with refused("errors are lost"):
        sw.fit(x=X, y=Y).update({"x": huge, "y": huge})
    groups = sw.fit_groups(x=x + X, y=y + Y, by=[0] * len(x) + [1] * 5)
    assert groups["status"].to_list() == ["beyond the limits of magnitude", "ok"]


@pytest.mark.parametrize("x", [np.arange(50.0), np.logspace(-12, 12, 50), np.linspace(-1, 1, 51)])
def test_a_perfect_fit_over_many_decades_stays_perfect(x):
    assert "perfect fit" in str(sw.fit(x=x, y=0.3 * x))
