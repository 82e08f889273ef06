"""What all worked tests and intervals share.

A test is ``hypotheses(...)``, then the ``Step`` of its statistic, then ``decision(...)``.
"""

import math

from slopewise.inference.records import Interval, Test
from slopewise.inference.sentences import symbol_and_dfs
from slopewise.show.elements import Elements, Paragraph
from slopewise.show.numbers import digits_to_resolve, number, p_value
from slopewise.show.worked.formula import Formula, Quantity
from slopewise.show.worked.steps import Statement, Step
from slopewise.typing import Alternative

_RELATIONS = {"two-sided": ("=", "≠"), "less": ("≥", "<"), "greater": ("≤", ">")}


def hypotheses(parameter: str, null: float, alternative: Alternative = "two-sided") -> Statement:
    """
    >>> hypotheses("β₁", 0, "greater").notation
    'H₀: β₁ ≤ 0  "against"  Hₐ: β₁ > 0'
    """
    holds, fails = _RELATIONS[alternative]
    value = Quantity("", float(null), 15).shown()
    return Statement(f'H₀: {parameter} {holds} {value}  "against"  Hₐ: {parameter} {fails} {value}')


def critical_value(test: Test, alpha: float) -> Quantity:
    """Under a name such as ``t(0.975; 29)``. It is also the multiplier of the matching interval."""
    area = {"two-sided": 1 - alpha / 2, "less": alpha, "greater": 1 - alpha}[test.alternative]
    letter, dfs = symbol_and_dfs(test)
    name = f"{letter}({area:.12g}; {dfs})" if dfs else f"{letter}({area:.12g})"
    return Quantity(name, test.critical_value(alpha=alpha))


def decision(test: Test, statistic: Quantity, alpha: float, claim: str) -> Elements:
    """The critical value, the rule, the p-value and the conclusion of a t, z, F or χ² test.

    ``claim`` is Hₐ in words, and may hold users' names: "Girth is linearly related to Volume".
    """
    if math.isnan(test.p_value):
        return [Paragraph("The statistic is undefined, so there is no test.")]
    critical = critical_value(test, alpha)
    letter, _ = symbol_and_dfs(test)
    name, observed = statistic.name, statistic.shown()
    beyond = "≤" if test.alternative == "less" else "≥"
    tail = f"P({letter} {beyond} {observed})"
    if test.alternative == "two-sided":
        name, observed = f"|{name}|", observed.removeprefix("−")
        tail = f"2·P({letter} ≥ {observed})"
    p = p_value(test.p_value).replace("e-", "e−")
    verdict = (
        f"so reject H₀: the data show that {claim}."
        if test.rejects(alpha=alpha)
        else f"so do not reject H₀: the data do not show that {claim}. Nor does that prove H₀."
    )
    return [
        Step(critical),
        Statement(f'"Reject"  H₀  "if"  {name} {beyond} {critical.shown()}'),
        Statement(f"p = {tail} {p if p.startswith('<') else '= ' + p}"),
        Paragraph(
            f"Here {name} = {observed}, and p is "
            f"{'at most' if test.rejects(alpha=alpha) else 'above'} α = {number(alpha)}, {verdict}"
        ),
    ]


def interval_steps(estimate: Quantity, margin: Formula, interval: Interval) -> Elements:
    """The limits estimate ∓ margin. An end that a one-sided interval leaves open is left out."""
    low, high = limit_quantities(interval)
    steps = [Step(low, estimate - margin), Step(high, estimate + margin)]
    return [step for step in steps if not math.isinf(step.result.value)]


def limit_quantities(interval: Interval) -> tuple[Quantity, Quantity]:
    """The two ends, with enough digits to tell them apart."""
    low, high = interval
    digits = digits_to_resolve(max(abs(low), abs(high)), high - low)
    return Quantity("lower", low, digits), Quantity("upper", high, digits)
