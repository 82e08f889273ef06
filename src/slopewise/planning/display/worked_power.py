"""The power of the test of a slope, step by step."""

from collections.abc import Mapping
from dataclasses import replace

from slopewise.inference.records import Estimate
from slopewise.show.document import Document
from slopewise.show.elements import Heading, Paragraph
from slopewise.show.worked.decisions import critical_value, hypotheses
from slopewise.show.worked.formula import Quantity, sqrt
from slopewise.show.worked.steps import Step, worked_document
from slopewise.typing import Alternative


def power_solution(
    figures: Mapping[str, float], df: int, alpha: float, alternative: Alternative
) -> Document:
    error, null = Quantity("σ{b₁}", figures["std_error"]), figures["null"]
    spread = None
    if "sigma" in figures:
        spread = Quantity("σ", figures["sigma"]) / sqrt(Quantity("SS_X", figures["ss_x"]))
    gap = Quantity("β₁", figures["slope"], 15) - Quantity("β₁₀", float(null), 15)
    critical = critical_value(replace(Estimate(0, 1, df).test(), alternative=alternative), alpha)
    tail = {"two-sided": "|t*| ≥", "greater": "t* ≥", "less": "t* ≤"}[alternative]
    return worked_document(
        [
            Heading("The test"),
            hypotheses("β₁", null, alternative),
            Step(critical),
            Heading("The noncentrality"),
            Paragraph("δ is how far the true slope lies from that of H₀, in standard errors."),
            Step(error, spread),
            Step(Quantity("δ", figures["noncentrality"]), gap / error),
            Heading("The power"),
            Paragraph(f"Then t* follows the noncentral t, with δ and {df:,} degrees of freedom."),
            Step(Quantity("Power", figures["power"]), f"P({tail} {critical.shown()})"),
        ]
    )
