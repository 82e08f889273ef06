"""Spec: plain data that says what is modelled. Every column in it is a name."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats
from slopewise.numerics.binning import Range
from slopewise.sources.column import Clock
from slopewise.spec.formulas.back_transform import original_scale
from slopewise.spec.formulas.expressions import (
    STATEFUL,
    Expression,
    Operation,
    columns_in,
    parts,
    substituted,
)
from slopewise.spec.weights import InverseX

INTERCEPT = "Intercept"
MAX_TERMS = 1000


class Category(NamedTuple):
    """A column of labels in a term, which gives one dummy for each of the ``coded`` levels."""

    column: str
    coded: tuple[int, ...]
    """Positions among the column's levels. A reference level is not among them."""


class Term(NamedTuple):
    """A product of numbers and categories, such as ``dose:C(batch)``.

    A formula's term may need several, which share its label. The last has all its factors.
    """

    label: str
    factors: tuple[Expression | Category, ...]
    columns: tuple[str, ...]
    """The columns of the model that it spans: one for each combination of its coded levels."""

    @property
    def expressions(self) -> list[Expression]:
        return [factor for factor in self.factors if not isinstance(factor, Category)]

    @property
    def categories(self) -> list[Category]:
        return [factor for factor in self.factors if isinstance(factor, Category)]

    def cells(self) -> Iterator[dict[str, int]]:
        """The level of each category in each of its columns. The first varies fastest."""
        slowest_first = self.categories[::-1]
        for levels in itertools.product(*(category.coded for category in slowest_first)):
            yield {c.column: level for c, level in zip(slowest_first, levels, strict=True)}


class WholeTerm(NamedTuple):
    """A term as its formula spells it."""

    label: str
    factors: frozenset[Expression | Category]
    """A category among them has no coding."""
    positions: tuple[int, ...]
    """Where its columns are among the model's, from 0 and without the intercept."""

    @property
    def names(self) -> set[str]:
        """The data's columns that it is made of."""
        each = ([f.column] if isinstance(f, Category) else columns_in(f) for f in self.factors)
        return set(itertools.chain.from_iterable(each))


class Powers(NamedTuple):
    """A polynomial is fitted in powers of (x − centre)·scale, and mapped back exactly.

    Raw powers of a variable with an offset, such as a time, would be collinear even in
    double-double.
    """

    centre: float
    scale: float


@dataclass(frozen=True, eq=False)
class Spec:
    """The response, the terms, and the role of any other column."""

    response: str
    """The response as it is shown: a column's name, or a label such as ``log(y)``."""

    outcome: Expression
    """How the response is computed."""

    terms: tuple[Term, ...]
    intercept: bool = True

    weights: str | InverseX | None = None
    """The column of weights, or their rule."""

    by: tuple[str, ...] = ()
    """The columns whose labels divide the rows into groups, each with a fit of its own."""

    clocks: Mapping[str, Clock] = field(default_factory=dict)
    """The clock of each column of dates or times."""

    levels: Mapping[str, pl.Series] = field(default_factory=dict)
    """The sorted levels of each category."""

    ranges: Mapping[str, Range] = field(default_factory=dict)
    """The least and greatest of each column of numbers, unless the Moments show them."""

    powers: Powers | None = None
    cluster: str | None = None
    """The column whose labels name sets of rows that may have correlated errors."""

    absorb: str | None = None
    """The column whose levels each have an intercept of their own, which is no coefficient."""

    means: Mapping[str, float] = field(default_factory=dict)
    """The unweighted mean of each column of numbers, unless each is a term as it stands."""

    @cached_property
    def shows_intercept(self) -> bool:
        """Whether the first coefficient is the intercept."""
        return self.intercept and self.absorb is None

    @cached_property
    def whole_terms(self) -> tuple[WholeTerm, ...]:
        found: dict[str, WholeTerm] = {}
        positions = itertools.count()
        for label, factors, columns in self.terms:
            earlier = found[label].positions if label in found else ()
            plain = (f._replace(coded=()) if isinstance(f, Category) else f for f in factors)
            own = itertools.islice(positions, len(columns))
            found[label] = WholeTerm(label, frozenset(plain), (*earlier, *own))
        return tuple(found.values())

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns of the model but for the intercept. Each has one coefficient."""
        return tuple(column for term in self.terms for column in term.columns)

    @cached_property
    def coefficient_names(self) -> tuple[str, ...]:
        if not self.shows_intercept:
            return self.columns
        return (INTERCEPT, *(name + "_" if name == INTERCEPT else name for name in self.columns))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The data's columns of numbers that the terms are made of."""
        expressions = (expression for term in self.terms for expression in term.expressions)
        return tuple(dict.fromkeys(name for each in expressions for name in columns_in(each)))

    @property
    def categories(self) -> tuple[str, ...]:
        """The data's columns of labels that the terms are made of."""
        return tuple(self.levels)

    @cached_property
    def numbers(self) -> tuple[str, ...]:
        """The variables, and then any other columns that the response is made of."""
        return tuple(dict.fromkeys([*self.variables, *columns_in(self.outcome)]))

    @property
    def used_columns(self) -> tuple[str, ...]:
        """Every column of the data in which a gap drops the row."""
        weights = [self.weights] if isinstance(self.weights, str) else []
        return tuple(dict.fromkeys([*self.numbers, *self.categories, *weights, *self.keys]))

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The columns of labels that are in no term, but that every row needs."""
        return tuple(
            dict.fromkeys(name for name in (self.cluster, self.absorb) if name is not None)
        )

    @cached_property
    def plain_terms(self) -> tuple[str, ...] | None:
        """The column that each term is, if every term is a column as it stands."""
        products = [term.factors for term in self.terms]
        names = tuple(f[0] for f in products if len(f) == 1 and isinstance(f[0], str))
        return names if len(names) == len(products) else None

    @property
    def is_line(self) -> bool:
        """Whether the one term is the one variable, as it stands."""
        return len(self.terms) == 1 and self.plain_terms is not None and self.absorb is None

    @property
    def is_stateful(self) -> bool:
        """Whether a row's values depend on the other rows, through center() or scale()."""
        expressions = [self.outcome, *(each for term in self.terms for each in term.expressions)]
        operations = (p for each in expressions for p in parts(each) if isinstance(p, Operation))
        return any(operation.name in STATEFUL for operation in operations)

    @cached_property
    def degree(self) -> int:
        """k, if the terms are the powers 1 to k of one expression, and otherwise 0."""
        if not self.terms or any(len(t.factors) > 1 or t.categories for t in self.terms):
            return 0
        first, *others = (term.factors[0] for term in self.terms)
        higher = [("**", (first, float(k))) for k in range(2, len(self.terms) + 1)]
        return len(self.terms) if others == higher else 0

    @property
    def is_transformed(self) -> bool:
        """Whether the response is computed from the data, and not one of its columns."""
        return not isinstance(self.outcome, str)

    @property
    def x_clock(self) -> Clock | None:
        """The clock of the first variable, if that is a date or a time."""
        return self.clocks.get(self.variables[0]) if self.variables else None

    @property
    def y_clock(self) -> Clock | None:
        """The clock of the response, if that is a date or a time as it stands."""
        return self.clocks.get(self.outcome) if isinstance(self.outcome, str) else None

    def containing(self, terms: Sequence[WholeTerm]) -> list[WholeTerm]:
        """The other terms that have all the factors of one of these."""
        others = (other for other in self.whole_terms if other not in terms)
        return [other for other in others if any(term.factors < other.factors for term in terms)]

    def original_scale(self, values: Floats) -> Floats:
        """Values of the response, in the units of the column that it was computed from."""
        if not self.is_transformed:
            return values
        is_positive = all(self.ranges[name][0] > 0 for name in columns_in(self.outcome))
        return original_scale(self.outcome, values, is_positive=is_positive)

    def coefficient_vectors(self) -> list[list[Fraction]] | None:
        """Each coefficient as a combination of those that are fitted, unless they are the same."""
        if self.powers is None:
            return None
        shift, scale = Fraction(-self.powers.centre), Fraction(self.powers.scale)
        count = len(self.columns) + self.intercept
        padding = [] if self.intercept else [Fraction(0)]
        return [
            padding + [math.comb(i, j) * shift ** max(i - j, 0) * scale**i for i in range(count)]
            for j in range(count - len(self.coefficient_names), count)
        ]

    def reading(self, names: Mapping[str, str]) -> "Spec":
        """The same model of a source that spells the columns otherwise. No label changes."""

        def respelled(factor: Expression | Category) -> Expression | Category:
            if isinstance(factor, Category):
                return factor._replace(column=names[factor.column])
            return substituted(factor, names)

        return replace(
            self,
            outcome=substituted(self.outcome, names),
            terms=tuple(t._replace(factors=tuple(map(respelled, t.factors))) for t in self.terms),
            weights=names[self.weights] if isinstance(self.weights, str) else self.weights,
            clocks={names[name]: clock for name, clock in self.clocks.items()},
            levels={names[name]: levels for name, levels in self.levels.items()},
            ranges={names[name]: ends for name, ends in self.ranges.items()},
            means={names[name]: mean for name, mean in self.means.items()},
        )


# Making a Spec would take a fifth of the time of a small fit, and loops ask for the same one.
@functools.lru_cache(maxsize=64)
def plain_spec(
    variables: tuple[str, ...],
    response: str,
    intercept: bool = True,
    weights: str | InverseX | None = None,
    clocks: tuple[tuple[str, Clock], ...] = (),
) -> Spec:
    """The model in which each variable is a term as it stands."""
    terms = tuple(Term(name, (name,), (name,)) for name in variables)
    modelled = {name: clock for name, clock in clocks if name == response or name in variables}
    return Spec(response, response, terms, intercept, weights, clocks=modelled)


def require_term_count(count: int) -> None:
    if count > MAX_TERMS:
        raise SlopewiseError(f"The model has more than {MAX_TERMS:,} terms, which is the limit.")


def require_distinct_response(spec: Spec) -> None:
    """Beside other predictors, its perfect fit would be easy to miss."""
    if len(spec.terms) > 1 and spec.outcome in spec.variables:
        raise SlopewiseError(
            f"The response {spec.response!r} is also among the predictors. Remove it from them."
        )
