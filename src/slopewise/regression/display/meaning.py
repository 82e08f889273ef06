"""What a model's coefficients say, in sentences that are true of that model."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from slopewise.advice import Option, Words
from slopewise.errors import SlopewiseError
from slopewise.regression.display.variables import reference_of
from slopewise.regression.estimates.terms.marginal import Combinations, slope_along
from slopewise.regression.estimates.terms.term_tests import term_test
from slopewise.regression.model.model import Model
from slopewise.show.elements import Paragraph
from slopewise.show.numbers import digits_to_resolve, in_a_list, number, percent
from slopewise.spec.formulas.expressions import LOG_BASES, Expression, Operation, is_comparison
from slopewise.spec.formulas.spelling import factor_text
from slopewise.spec.spec import Category, Spec, WholeTerm

_MOST_SENTENCES, MOST_LEVELS = 5, 3


class _Logarithm(NamedTuple):
    name: str
    """What it is the logarithm of."""
    natural: float
    """What turns it into a natural logarithm."""

    @staticmethod
    def of(expression: Expression | Category) -> "_Logarithm | None":
        if not (isinstance(expression, Operation) and expression.name in LOG_BASES):
            return None
        (inner,) = expression.arguments
        name = (
            inner if isinstance(inner, str) else factor_text(inner, quoted=False).removeprefix("I")
        )
        return _Logarithm(name, math.log(LOG_BASES[expression.name]))


class _Difference(NamedTuple):
    """How the response changes, in its own units or in percent."""

    sign: float
    size: str
    limits: str
    could_be_none: bool


def meaning(model: Model, level: float) -> list[Paragraph]:
    spec = model.spec
    if model.is_constant or spec.powers is not None:
        return []
    if not spec.columns:
        mean = _change(model, 0, level, float, is_signed=True)
        return [Paragraph(f"The mean of {spec.response} is {mean.size}{mean.limits}.")]
    families = _families(spec)
    alone = [family[0] for family in families if len(family) == len(family[0].factors) == 1]
    few = [term for term in alone if len(term.positions) <= MOST_LEVELS]
    if len(few) > _MOST_SENTENCES or len(alone) > 2 * _MOST_SENTENCES:
        sentences = _in_general(spec, alone)
    else:
        sentences = [_of_term(model, term, level) for term in alone]
    if sentences := [sentence for sentence in sentences if sentence]:
        sentences += _held_fixed(spec, families, len(sentences))
        sentences += _unproven(model, few, level) if len(spec.columns) > 1 else []
    tangled = [family for family in families if len(family) > 1 or len(family[0].factors) > 1]
    paragraphs = [Paragraph(" ".join(sentences))] if sentences else []
    return paragraphs + [Paragraph(*_of_family(spec, f)) for f in tangled[:_MOST_SENTENCES]]


def _families(spec: Spec) -> list[list[WholeTerm]]:
    """Terms that share a column cannot change one at a time, and so are told together."""
    family_of: dict[str, list[WholeTerm]] = {}
    for term in spec.whole_terms:
        related = {id(family_of[n]): family_of[n] for n in sorted(term.names & family_of.keys())}
        family = [*(other for each in related.values() for other in each), term]
        family_of |= {name: family for member in family for name in member.names}
    families = {id(family): family for family in family_of.values()}.values()
    in_order = (sorted(family, key=lambda term: term.positions) for family in families)
    return sorted(in_order, key=lambda family: family[0].positions)


def _held_fixed(spec: Spec, families: list[list[WholeTerm]], count: int) -> list[str]:
    conditions = [] if spec.absorb is None else [f"within a level of {spec.absorb}"]
    if len(families) > 1:
        conditions.append("with the other predictors held fixed")
    opening = "That is" if count == 1 and len(families) <= _MOST_SENTENCES else "Each is"
    return [f"{opening} {', '.join(conditions)}."] if conditions else []


def _unproven(model: Model, terms: list[WholeTerm], level: float) -> list[str]:
    names = [term.label for term in terms if term_test(model, term).p_value > 1 - level]
    if not names or model.is_perfect or not model.spec.intercept:
        return []
    if len(names) > _MOST_SENTENCES:
        return [f"For {len(names):,} of the terms, the data are also consistent with no effect."]
    return [f"The data are also consistent with no effect of {', or of '.join(names)}."]


def _in_general(spec: Spec, terms: list[WholeTerm]) -> list[str]:
    response, factors = _Logarithm.of(spec.outcome), [next(iter(term.factors)) for term in terms]
    categories = [factor for factor in factors if isinstance(factor, Category)]
    sentences = []
    if len(categories) < len(terms):
        change = f"the change in mean {spec.response} per unit of its term"
        if response is not None:
            multiple = number(100 * response.natural, 3)
            change += f"; if small, {multiple} times it is about the percentage in {response.name}"
        is_all = len(terms) == len(spec.whole_terms)
        sentences.append(f"A slope {'' if is_all else 'of a predictor with one term '}is {change}.")
    if any(map(_Logarithm.of, factors)):
        sentences.append(
            "That of a logarithm of the same base is an elasticity."
            if response
            else "A unit of a logarithm is a multiplication by its base."
        )
    references = ((c.column, reference_of(spec, c.column)) for c in categories)
    if named := [f"{name} {level}" for name, level in references if level is not None]:
        sentences.append(f"Levels are compared with {in_a_list(named)}.")
    return sentences


def _of_term(model: Model, term: WholeTerm, level: float) -> str:
    spec, (factor,) = model.spec, term.factors
    if isinstance(factor, Category):
        return _of_category(model, term, factor.column, level)
    response, position = _Logarithm.of(spec.outcome), model.leading + term.positions[0]
    opening = f"Typically, {response.name}" if response else f"On average, {spec.response}"
    if len(term.positions) > 1:
        return ""
    if is_comparison(factor) or (len(spec.columns) > 1 and model.is_indicator(term.positions[0])):
        change = _in_response(model, position, level)
        where = f"{term.label} is 1"
        where = factor_text(factor, quoted=False)[2:-1] if is_comparison(factor) else where
        return f"{opening} is {change.size} {_side(change)} where {where}{change.limits}."
    per, step = f"per {'day' if factor in spec.clocks else f'unit of {term.label}'}", 1.0
    if (predictor := _Logarithm.of(factor)) is not None:
        per, step = f"for 10% more {predictor.name}", math.log(1.1) / predictor.natural
    change = _in_response(model, position, level, step, is_signed=True)
    direction = "rises" if change.sign > 0 else "changes"
    sentence = f"{opening} {direction} by {change.size} {per}{change.limits}."
    if response and predictor:
        elasticity = model.estimates[position] * response.natural / predictor.natural
        sentence += f" The elasticity is {number(elasticity, 4)}."
    is_open = change.could_be_none and len(spec.columns) == 1
    return f"{sentence} The data are also consistent with no slope." if is_open else sentence


def _of_category(model: Model, term: WholeTerm, name: str, level: float) -> str:
    spec, response = model.spec, _Logarithm.of(model.spec.outcome)
    if (reference := reference_of(spec, name)) is None:
        own = f"mean {spec.response}" if len(spec.whole_terms) == 1 else "intercept"
        return f"Each coefficient of {name} is that level's own {own}."
    if len(term.positions) > MOST_LEVELS:
        return f"Each coefficient of {name} is that level's difference from {name} {reference}."
    levels = (each for each in spec.levels[name] if each != reference)
    changes = (_in_response(model, model.leading + j, level) for j in term.positions)
    parts = [
        f"{change.size} {_side(change)} for {each}{change.limits}"
        for each, change in zip(levels, changes, strict=True)
    ]
    subject = f"{response.name} is typically" if response else f"mean {spec.response} is"
    return f"Compared with {name} {reference}, {subject} {in_a_list(parts)}."


def _of_family(spec: Spec, family: list[WholeTerm]) -> Words:
    names = [
        n
        for n in dict.fromkeys([*spec.variables, *spec.categories])
        if any(n in t.names for t in family)
    ]
    if len(names) == 1:
        return (
            f"{names[0]} is in several terms, so no one coefficient is its effect: that changes "
            f"along {names[0]}.",
        )
    if len(names) > _MOST_SENTENCES:
        return ("Many of the predictors share terms, so no one coefficient is the effect of any.",)
    products = [term for term in family if len(term.factors) > 1]
    if not products:
        return (f"{in_a_list(names)} share terms, so no one coefficient is the effect of any.",)
    words: Words = (
        f"{in_a_list(names)} interact, so the effect of each depends on "
        f"{'another' if names[2:] else 'the other'}.",
    )
    if margins := list(_where_margins_hold(spec, family)):
        (name, where), *rest = margins
        parts = [
            f"of {name} holds only where {where}",
            *(f"that of {n} where {w}" for n, w in rest),
        ]
        words += (f" The main effect {'; '.join(parts)}.",)
    for product in products:
        if advice := _advice(spec, product):
            return *words, *advice
    return words


def _advice(spec: Spec, product: WholeTerm) -> Words:
    """The call that makes sense of an interaction in which there is a category."""
    steps = {
        t.label: t.names
        for t in spec.whole_terms
        if t.factors < product.factors and all(map(is_comparison, t.factors))
    }
    numbers = [n for n in spec.variables if n in product.names.difference(*steps.values())]
    categories = [*(name for name in spec.categories if name in product.names), *steps]
    try:
        Combinations.of(spec, categories)
        for name in numbers[:1]:
            slope_along(spec, name)
    except SlopewiseError:
        return ()
    if categories and numbers:
        by = Option("by", categories if categories[1:] else categories[0])
        slopes = Option("slopes", numbers[0], is_method=True, options=(by,))
        return " For each level's slope, use ", slopes, "."
    means = Option("means", categories, is_method=True)
    return (" For each combination, use ", means, ".") if categories else ()


def _where_margins_hold(spec: Spec, family: list[WholeTerm]) -> Iterator[tuple[str, str]]:
    """Each main effect that is in an interaction, and where that interaction adds nothing to it."""
    for term in (term for term in family if len(term.factors) == 1):
        higher = {other.label for other in spec.containing([term])}
        if any(t is not term and t.label not in higher and t.names & term.names for t in family):
            continue  # as beside its own square, which moves with it
        partners = (f for other in spec.terms if other.label in higher for f in other.factors)
        conditions = {}
        for factor in partners:
            if isinstance(factor, Category):
                if factor.column not in term.names:
                    conditions[factor.column] = reference_of(spec, factor.column)
            elif factor not in term.factors:
                conditions[factor_text(factor, quoted=False)] = 0
        if conditions and None not in conditions.values():
            yield term.label, in_a_list([f"{name} is {at}" for name, at in conditions.items()])


def _in_response(
    model: Model, position: int, level: float, step: float = 1.0, *, is_signed: bool = False
) -> _Difference:
    """For a step in the coefficient's column."""
    if (response := _Logarithm.of(model.spec.outcome)) is None:
        return _change(model, position, level, lambda b: b * step, is_signed=is_signed)
    factor = step * response.natural
    return _change(
        model,
        position,
        level,
        lambda b: 100 * math.expm1(min(b * factor, 700)),
        "%",
        is_signed=is_signed,
    )


def _change(
    model: Model,
    position: int,
    level: float,
    scaled: Callable[[float], float],
    unit: str = "",
    *,
    is_signed: bool = False,
) -> _Difference:
    found = model.coefficient(position)
    interval = found.interval(level=level)
    digits = digits_to_resolve(found.estimate, found.std_error) - 2
    size, low, high = (number(scaled(v), digits) + unit for v in (found.estimate, *interval))
    ends = f"{low} to {high}"
    if not is_signed and interval.high < 0:
        ends = f"{high.lstrip('-')} to {low.lstrip('-')} lower"
    elif not is_signed and interval.low < 0:
        ends = f"{low.lstrip('-')} lower to {high} higher"
    has_limits = found.std_error > 0 and not model.is_perfect
    limits = f" ({percent(level)} interval {ends})" if has_limits else ""
    return _Difference(
        found.estimate, size if is_signed else size.lstrip("-"), limits, 0 in interval
    )


def _side(change: _Difference) -> str:
    return "lower" if change.sign < 0 else "higher"
