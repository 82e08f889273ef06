"""The columns that each term gets, given the terms before it."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping

import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.spec.formulas.expressions import Expression, Operation, is_comparison
from slopewise.spec.formulas.parse import Product
from slopewise.spec.formulas.syntax import Factor, Labels
from slopewise.spec.spec import Category, Term, require_term_count


def coded_terms(
    products: list[Product],
    intercept: bool,
    levels: Mapping[str, pl.Series],
    learned: Callable[[Expression], Expression],
) -> Iterator[Term]:
    """Code categories by R's rule for margins.

    A category loses its reference level if an earlier term spans the rest of its own. So in
    ``a:x + b:x`` every level of a has a slope, and then b's first has none.
    """
    earlier: list[frozenset[Factor]] = [frozenset()] if intercept else []
    count = 0
    for product in products:
        label = ":".join(factor.label for factor in product)
        for part in _with_margins(product, earlier):
            codings = [_codings(f, _is_relative(f, part, earlier), levels, learned) for f in part]
            for coding in itertools.product(*codings):
                factors, names = zip(*coding, strict=True)
                require_term_count(count := count + math.prod(map(len, names)))
                columns = (":".join(cell[::-1]) for cell in itertools.product(*names[::-1]))
                yield Term(label, factors, tuple(columns))
            earlier.append(frozenset(part))


def _with_margins(product: Product, earlier: list[frozenset[Factor]]) -> Iterator[Product]:
    """The product, after any margin that it needs so as not to repeat an earlier term.

    All the cells of g:h add up to the intercept, so it is coded as h and then g within h.
    """
    whole = [f for f in product if _has_levels(f) and not _is_relative(f, product, earlier)]
    rest = {*product} - {*whole}
    repeated = ([f for f in whole if f not in t] for t in earlier if _is_spanned(rest, [t]))
    if whole and (lacking := min(repeated, key=len, default=None)):
        yield from _with_margins(tuple(f for f in product if f != lacking[0]), earlier)
    yield product


def _has_levels(factor: Factor) -> bool:
    """As in R, a comparison is a category of two levels."""
    return isinstance(factor.value, Labels) or is_comparison(factor.value)


def _is_relative(factor: Factor, product: Product, earlier: list[frozenset[Factor]]) -> bool:
    return _has_levels(factor) and _is_spanned({*product} - {factor}, earlier)


def _is_spanned(margin: set[Factor], earlier: list[frozenset[Factor]]) -> bool:
    """A category's dummies add up to 1, so a term spans what is left of it without any of them."""
    return any(margin <= term and all(map(_has_levels, term - margin)) for term in earlier)


def _codings(
    factor: Factor,
    has_reference: bool,
    levels: Mapping[str, pl.Series],
    learned: Callable[[Expression], Expression],
) -> list[tuple[Expression | Category, list[str]]]:
    """The factor as a Term holds it, and its columns' names. A comparison may take two Terms."""
    label, value = factor
    if isinstance(value, Labels):
        return [_dummies(label, value.reference, levels[value.column], has_reference)]
    value = learned(value)
    if has_reference or not is_comparison(value):
        return [(value, [label])]
    return [(Operation("-", (1.0, value)), [f"{label}[False]"]), (value, [f"{label}[True]"])]


def _dummies(
    label: str, reference: str | float | None, levels: pl.Series, has_reference: bool
) -> tuple[Category, list[str]]:
    values = levels.to_list()
    coded = list(range(len(values)))
    # R spells every level as text, and an Enum's levels are text even if they are numbers.
    found = (i for i in coded if reference in (None, values[i]) or str(reference) == str(values[i]))
    if (position := next(found, None)) is None:
        raise SlopewiseError(
            f"{levels.name!r} has no level {reference!r}. Its levels are {listed(values)}."
        )
    if has_reference:
        del coded[position]
    mark = "T." if has_reference else ""
    return Category(levels.name, tuple(coded)), [f"{label}[{mark}{values[i]}]" for i in coded]
