import numpy as np
import pytest

import slopewise as sw
from slopewise.show.worked.steps import Step
from tests.support import X, Y

CARS = sw.example("cars")

CORRELATIONS = {
    "pearson": sw.correlate(x=X, y=-Y),
    "figures": sw.correlation_summary(r=-0.61, n=200),
    "spearman, exact": sw.correlate(x=X, y=Y, method="spearman"),
    "kendall, exact": sw.correlate(x=X, y=Y, method="kendall"),
    "spearman, ties": sw.correlate(CARS, x="speed", y="dist", method="spearman"),
    "kendall, ties": sw.correlate(CARS, x="speed", y="dist", method="kendall"),
    "kendall, untied": sw.correlate(x=range(60), y=np.sin(range(60)), method="kendall"),
    "perfect order": sw.correlate(x=range(20), y=range(20), method="spearman"),
}


@pytest.mark.parametrize("name", CORRELATIONS)
@pytest.mark.parametrize("question", [{}, {"null": 0.3, "alternative": "less", "level": 0.9}])
def test_a_calculator_repeats_every_step(name, question):
    worked = CORRELATIONS[name].explain(**question)
    steps = [step for step in worked.elements if isinstance(step, Step)]
    assert len(steps) > 5 and all(step.digits() for step in steps)
    assert "<math" in worked.html() and "$$" in worked.markdown()
    assert max(map(len, worked.text().splitlines())) <= 80
