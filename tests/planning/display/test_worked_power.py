import pytest
from scipy import stats

import slopewise as sw
from tests.support import refused


def test_from_a_given_standard_error():
    plan, t = sw.plan_study(slope=0.25, std_error=0.1, n=10), stats.t.isf(0.025, 8)
    power = stats.nct.sf(t, 8, 2.5) + stats.nct.cdf(-t, 8, 2.5)
    assert plan.to_dict()["power"] == pytest.approx(power)
    assert "δ = (β₁ − β₁₀) / σ{b₁} = (0.25 − 0) / 0.1 = 2.5" in str(plan.explain())
    assert f"P(|t*| ≥ 2.306) = {power:.6g}" in str(plan.explain())


def test_one_step_alone():
    plan = sw.plan_study(slope=1.5, sigma=50, n=25, ss_x=19800)
    text = str(plan.explain(step="noncentral"))
    assert text == str(plan.explain(step=2))
    assert "50 / √(19800)" in text
    assert "Power" not in text
    with refused("must name one of these: 1. The test; 2."):
        plan.explain(step="the")
