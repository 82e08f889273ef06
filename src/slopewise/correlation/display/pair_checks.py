"""The checks of Pearson's r, in words."""

from typing import Any

from slopewise.advice import Option
from slopewise.correlation.checks.doubts import Doubts
from slopewise.regression.checks.verdicts import Check
from slopewise.regression.display.named_rows import RowNames
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.numbers import in_a_list, p_roughly, share

_TITLES = {
    "tails": "Tails",
    "linearity": "Linearity",
    "influence": "Influence",
    "independence": "Independence",
}


def checks_as_data(doubts: Doubts) -> list[dict[str, Any]]:
    found = [_tails(doubts), _curve(doubts), _rows(doubts)]
    found += [] if doubts.drift is None else [(True, _drift(doubts.drift))]
    return [
        {"check": name, "concern": concern, "finding": text}
        for name, (concern, text) in zip(_TITLES, found, strict=False)
    ]


def checks_elements(doubts: Doubts) -> Elements:
    checks = checks_as_data(doubts)
    rows = [["!" if c["concern"] else "", _TITLES[c["check"]], c["finding"]] for c in checks]
    has_concern = any(check["concern"] for check in checks)
    elements: Elements = [
        Heading("Checks (! marks a concern)" if has_concern else "Checks"),
        Grid(["", "", ""], rows, labels=2, prose=True),
    ]
    if has_concern and doubts.drift is None:
        ranks = Option("method", "spearman")
        elements.append(
            Paragraph(
                "Look at the plot. Ranks resist all three, for a steady rise or fall: ", ranks, "."
            )
        )
    return elements


def _tails(doubts: Doubts) -> tuple[bool, str]:
    seen = "r varies more from row to row than it would for normal pairs"
    if names := list(doubts.heavy):
        evidence = p_roughly(min(doubts.heavy.values()))
        seen = f"{in_a_list(names)} {'have' if names[1:] else 'has'} a heavy tail ({evidence})"
    if doubts.needs_jackknife:
        return True, f"{seen}, so Fisher's interval and the test are in doubt. Use the jackknife's."
    if names:
        return False, f"{seen}, but the jackknife's standard error is no larger than Fisher's."
    return False, "No sign of tails heavier than a normal curve's."


def _curve(doubts: Doubts) -> tuple[bool, str]:
    curve = doubts.curve
    if curve.verdict == "cannot tell":
        return False, "Cannot tell: too few distinct values to show a curve."
    evidence = p_roughly(curve.p_value)
    if curve.concern:
        return True, f"The relation is curved ({evidence}), and r measures only its straight part."
    return False, f"{'A slight' if curve.verdict == 'note' else 'No'} sign of a curve ({evidence})."


def _rows(doubts: Doubts) -> tuple[bool, str]:
    if not doubts.rows:
        return False, "No sign of a few rows that make r."
    named = RowNames(doubts.fitted, [doubts.rows])(doubts.rows)
    return True, f"Without {named}, r is {share(doubts.r_without)}."


def _drift(check: Check) -> str:
    return (
        f"In row order both columns drift, and neighbouring residuals have correlation "
        f"{check.effect:.2f}. That is harmless if the rows were only sorted by a third column. If "
        "they are a series in time, the interval and the test do not hold, since unrelated series "
        "that drift often correlate: correlate the changes from row to row."
    )
