"""The changes to a model that are worth trying, and the dataset that each gives."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, get_args

from slopewise.regression.model.absorbed import dense_width
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.spec.changes import transforming
from slopewise.spec.changes.transforming import Transformation
from slopewise.spec.dataset import Dataset
from slopewise.spec.formulas.expressions import Expression, Operation, columns_in
from slopewise.spec.spec import Category, Spec
from slopewise.spec.weights import InverseX

HIGHEST_POWER = 3
_MOST_COEFFICIENTS = 60  # beyond which only the response is transformed


class Change(NamedTuple):
    response: Transformation | None = None
    variables: tuple[tuple[str, Transformation], ...] = ()
    base: Expression | None = None
    """The term whose ``powers`` are added."""
    powers: range = range(0)
    weights: InverseX | None = None
    adds_intercept: bool = False

    def applied(self, fitted: FittedRows) -> Dataset:
        model = fitted.model
        spec = model.spec
        if self.response or self.variables or self.base is not None:
            spec = transforming.as_formula(
                spec, {name: model.range_of(name) for name in spec.numbers}, model.means
            )
        if self.response:
            spec = transforming.with_response(spec, self.response)
        for name, how in self.variables:
            spec = transforming.with_variable(spec, name, how)
        if self.base is not None:
            spec = transforming.with_powers(spec, self.base, self.powers)
        spec = replace(
            spec,
            weights=self.weights or spec.weights,
            intercept=spec.intercept or self.adds_intercept,
        )
        return replace(fitted.dataset, spec=spec)


def candidates(model: Model) -> Iterator[Change]:
    """One change at a time; and the few pairs that are a usual model of their own."""
    spec = model.spec
    bends = list(_bends(spec)) if dense_width(spec) <= _MOST_COEFFICIENTS else []
    yield from bends
    if not spec.intercept and not spec.levels:
        yield Change(adds_intercept=True)
    if (
        spec.weights is None
        and len(spec.variables) == 1
        and _allows(model, spec.variables[0], "log")
    ):
        for power in 1, 2:
            yield Change(weights=InverseX(power))
            yield from (
                bend._replace(weights=InverseX(power)) for bend in bends if bend.powers.stop == 3
            )
    if not spec.intercept:  # A line through the origin is one only on its own scales.
        return
    plain = [name for name in spec.variables if _stands_plain(spec, name)] if bends else []
    singles = [
        Change(variables=((name, how),))
        for name, how in itertools.product(plain, get_args(Transformation))
        if _allows(model, name, how)
    ]
    yield from singles
    logs = [change for change in singles if change.variables[0][1] == "log"]
    if len(logs) > 1:
        logs.append(Change(variables=tuple(change.variables[0] for change in logs)))
        yield logs[-1]
    # Weights describe the variance of the response as it is, and of no transformation of it.
    if isinstance(spec.outcome, str) and spec.weights is None:
        for how in get_args(Transformation):
            if _allows(model, spec.outcome, how):
                yield Change(response=how)
        if _allows(model, spec.outcome, "log"):
            squares = (bend for bend in bends if bend.powers.stop == 3)
            yield from (change._replace(response="log") for change in (*logs, *squares))


def _bends(spec: Spec) -> Iterator[Change]:
    """For each term that is no power of another, its next powers up to the cube."""
    alone = [term.factors[0] for term in spec.terms if len(term.factors) == 1]
    for base in alone:
        if isinstance(base, Category) or (isinstance(base, Operation) and base.name == "**"):
            continue
        has = {k for k in (2, 3) if Operation("**", (base, float(k))) in alone}
        for last in range(max(has, default=1) + 1, HIGHEST_POWER + 1):
            yield Change(base=base, powers=range(max(has, default=1) + 1, last + 1))


def _stands_plain(spec: Spec, name: str) -> bool:
    """Whether the variable is in no expression but as it is."""
    expressions = (each for term in spec.terms for each in term.expressions)
    return name not in columns_in(spec.outcome) and all(
        each == name or name not in columns_in(each) for each in expressions
    )


def _allows(model: Model, name: str, how: Transformation) -> bool:
    """A date has no true zero, and so no logarithm."""
    least, clock = model.range_of(name)[0], model.spec.clocks.get(name)
    return not (clock and clock.is_calendar) and (least > 0 or (least == 0 and how == "sqrt"))
