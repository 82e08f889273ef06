"""Remedies in words: what each clears and leaves, and how to ask for it."""

import math

import polars as pl

from slopewise.advice import Option, Words, joined
from slopewise.regression.checks.verdicts import Name
from slopewise.regression.display.findings import TITLES, Findings, leading_name
from slopewise.regression.model.model import Model
from slopewise.regression.remedies.trials import Remedy
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.numbers import counted, digits_to_resolve, in_a_list, number
from slopewise.sources.places import opening_words
from slopewise.spec.formulas.expressions import columns_in
from slopewise.spec.formulas.spelling import factor_text, formula_text

_MOST_ROWS_TYPED = 12
_TRANSFORMATIONS = {"log": "logarithm", "sqrt": "square root", "reciprocal": "reciprocal"}
_ERRORS = {"hc3": "HC3 standard errors", "hac": "Newey-West standard errors"}
_SERIES_OR_GROUPS = (
    "Newey-West errors are for a series in time. For rows that come in groups, give the groups as ",
    Option("cluster"),
    ". Rows that are sorted by the response or by group, or along a curve, look the same.",
)


def remedy_table(remedies: list[Remedy]) -> pl.DataFrame:
    models = [remedy.fitted.model for remedy in remedies]
    columns = {
        "remedy": list(map(in_words, remedies)),
        "formula": [formula_text(model.spec) for model in models],
        "weights": [model.spec.weights and str(model.spec.weights) for model in models],
        "std_errors": [r.std_errors or r.fitted.model.std_errors for r in remedies],
        "without": [sorted(remedy.without) for remedy in remedies],
        "concerns_left": [remedy.concerns for remedy in remedies],
        "cluster": [r.cluster or r.fitted.model.spec.cluster for r in remedies],
    }
    types = [*[pl.String()] * 4, pl.List(pl.Int64), pl.List(pl.String), pl.String()]
    return pl.DataFrame(columns, dict(zip(columns, types, strict=True)))


def table_elements(table: pl.DataFrame) -> Elements:
    """The table of remedies for a terminal, in which a row would not fit on a line."""
    rows = [
        [str(i), f"{words}: {formula}. Concerns left: {', '.join(left) or 'none'}."]
        for i, (words, formula, left) in enumerate(
            table["remedy", "formula", "concerns_left"].rows()
        )
    ]
    none = Paragraph("None: there is no concern, or nothing that was tried helps.")
    return [Heading("Remedies, best first"), Grid(["", ""], rows, prose=True) if rows else none]


def in_words(remedy: Remedy) -> str:
    """Such as ``taking the logarithms of brain and body``."""
    change, spec, parts = remedy.change, remedy.fitted.model.spec, []
    responses = [(columns_in(spec.outcome)[0], change.response)] if change.response else []
    for how, noun in _TRANSFORMATIONS.items():
        if names := [name for name, each in (*responses, *change.variables) if each == how]:
            parts.append(f"taking the {noun}{'s' if names[1:] else ''} of {in_a_list(names)}")
    if change.base is not None:
        powers = " and ".join({2: "square", 3: "cube"}[power] for power in change.powers)
        parts.append(f"adding the {powers} of {factor_text(change.base, quoted=False)}")
    if change.adds_intercept:
        parts.append("adding an intercept")
    if change.weights:
        parts.append(f"weighting by {change.weights}")
    if remedy.without:
        parts.append(f"leaving out {counted(len(remedy.without), 'row')}")
    if remedy.std_errors:
        parts.append(f"using {_errors(remedy)}")
    return in_a_list(parts)


def remedy_elements(findings: Findings, remedies: list[Remedy]) -> Elements:
    """What to try: the best one or two remedies."""
    assessment = findings.assessment
    if not assessment.concerns:
        return []
    shown = remedies[:1]
    if shown and (rival := _rival(remedies[0], remedies[1:])):
        shown.append(rival)
    paragraphs: Elements = [
        _paragraph(findings, remedy, remedies.index(remedy), before)
        for remedy, before in zip(shown, [None, *shown], strict=False)
    ]
    concerns = set(assessment.concerns)
    cleared = {name for remedy in shown for name in concerns - set(remedy.concerns)}
    if not cleared or ("linearity" in concerns - cleared and shown[0].fitted is assessment.fitted):
        nothing = (
            f"Nothing that was tried clears {'linearity' if cleared else 'a concern'}. Look at the "
            "plots, and for a variable that the model lacks."
        )
        paragraphs.insert(0, Paragraph(nothing))
    paragraphs += _on_neighbours(shown, remedies, concerns)
    sample, n = assessment.sample, assessment.fitted.model.n
    if sample is not None and sample.size < n:
        sampled = (
            f"Remedies were ranked on a fixed sample of {sample.size:,} rows, and checked on all."
        )
        paragraphs.append(Paragraph(sampled))
    return [Heading("What to try"), *paragraphs]


def options_of(remedy: Remedy) -> list[Option]:
    """What to give the original fit for this one, but for the rows to leave out."""
    change, options = remedy.change, []
    if change.response or change.variables or change.base is not None:
        options.append(Option("formula", formula_text(remedy.fitted.model.spec)))
    if change.adds_intercept:
        options.append(Option("intercept", True))
    if change.weights:
        options.append(Option("weights", change.weights))
    if remedy.std_errors:
        options.append(_option_of_errors(remedy))
    return options


def _option_of_errors(remedy: Remedy) -> Option:
    if remedy.cluster is not None:
        return Option("cluster", remedy.cluster)
    return Option("std_errors", remedy.std_errors)


def _errors(remedy: Remedy) -> str:
    if remedy.cluster is not None:
        return f"standard errors clustered by {remedy.cluster}"
    return _ERRORS[str(remedy.std_errors)]


def _kept(model: Model) -> Words:
    """A formula alone would be another model."""
    spec, kept = model.spec, list[Option]()
    if spec.absorb is not None:
        kept.append(Option("absorb", spec.absorb))
    if spec.weights is not None:
        kept.append(Option("weights"))
    if model.std_errors != "classical":
        kept.append(model.error_option)
    return (", and keep ", *joined(kept, " and ")) if kept else ()


def _on_neighbours(shown: list[Remedy], remedies: list[Remedy], concerns: set[Name]) -> Elements:
    """Correlated errors do most harm to the intervals, so their remedy is always told."""
    if any(remedy.std_errors == "hac" for remedy in shown):
        return [Paragraph(*_SERIES_OR_GROUPS)]
    robust = next((r for r in remedies if r.std_errors and "independence" not in r.concerns), None)
    is_left = all("independence" in names for names in (concerns, *(r.concerns for r in shown)))
    if robust is None or not is_left:
        return []
    advice = (
        "While neighbours are correlated, trust no interval without ",
        _option_of_errors(robust),
    )
    return [Paragraph(*advice, ".", *(() if robust.cluster else (" ", *_SERIES_OR_GROUPS)))]


def _rival(best: Remedy, others: list[Remedy]) -> Remedy | None:
    """A second remedy, if one leaves fewer concerns, or as few in quite another way."""

    def kind(remedy: Remedy) -> tuple[bool, bool]:
        return bool(remedy.change.weights), bool(remedy.without)

    # No standard errors help a fit that is still bent.
    sound = [r for r in others if not (r.std_errors and "linearity" in r.concerns)]
    better = [r for r in sound if len(r.concerns) < len(best.concerns)]
    as_good = [r for r in sound if r.concerns == best.concerns and kind(r) != kind(best)]
    # Weights beside a curve are no other way: they are the same way, and more.
    as_good = [r for r in as_good if not (r.without or r.std_errors)]
    as_good = [r for r in as_good if not (r.change.weights and r.change.powers)]
    return min(better or as_good, key=lambda remedy: len(remedy.concerns), default=None)


def _paragraph(findings: Findings, remedy: Remedy, index: int, after: Remedy | None) -> Paragraph:
    """``after`` is the remedy that was told just before."""
    assessment, options = findings.assessment, options_of(remedy)
    outcome = _outcome(assessment.concerns, remedy.concerns) + _slope(
        assessment.fitted.model, remedy
    )
    if remedy.std_errors and after is not None and remedy.fitted is after.fitted:
        opening = f"Using {_errors(remedy)} as well"
        return Paragraph(f"{opening} {outcome} Add ", options[-1], ".")
    if not remedy.without:
        opening = opening_words(in_words(remedy))
        kept = _kept(assessment.fitted.model) if options[0].name == "formula" else ()
        return Paragraph(f"{opening} {outcome} Fit with ", *joined(options, " and "), *kept, ".")
    rows, named = sorted(remedy.without), findings.names(remedy.without)
    leave: Words = Option("without", rows, is_method=True), ", which counts rows from 0"
    if len(rows) > _MOST_ROWS_TYPED:
        options, leave = [], (Option("remedied", index, is_method=True),)
    errors = f" and using {_errors(remedy)}" if remedy.std_errors else ""
    question, them = (
        (f"Are {named} mistakes", "them") if rows[1:] else (f"Is {named} a mistake", "it")
    )
    return Paragraph(
        f"{question}, or of another kind than the rest? Leaving {them} out{errors} {outcome} ",
        "Only if the answer is yes, use ",
        *(word for option in options for word in (option, " and ")),
        *leave,
        ".",
    )


def _outcome(before: list[Name], after: list[Name]) -> str:
    def titles(names: list[Name]) -> str:
        return in_a_list([TITLES[name].lower() for name in names])

    if not after:
        return "clears every concern."
    cleared = [name for name in before if name not in after]
    left, new = (
        [name for name in after if name in before],
        [name for name in after if name not in before],
    )
    drawbacks = [
        f"{verb} {titles(names)}" for verb, names in (("leaves", left), ("raises", new)) if names
    ]
    opening = f"clears {titles(cleared)}" if cleared else "fits better"
    return f"{opening}, but {', and '.join(drawbacks)}."


def _slope(model: Model, remedy: Remedy) -> str:
    """The leading coefficient under a remedy that leaves its meaning as it was."""
    spec = remedy.fitted.model.spec
    if (spec.response, spec.columns) != (model.spec.response, model.spec.columns):
        return ""
    old, new = (
        model.coefficient(model.leading),
        remedy.fit().model.coefficient(remedy.fitted.model.leading),
    )
    digits = digits_to_resolve(new.estimate, new.std_error) - 2
    low, high = (number(end, digits) for end in new.interval())
    name = opening_words(leading_name(model))
    if math.isnan(new.std_error):
        return ""
    if new.estimate == old.estimate:
        return f" {name} then has the 95% interval {low} to {high}."
    then, now = number(new.estimate, digits), number(old.estimate, digits)
    return f" {name} is then {then} (95% interval {low} to {high}), not {now}."
