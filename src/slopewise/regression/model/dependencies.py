"""Say why a model's columns cannot be told apart, and what to do about it."""

import itertools
import operator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import Solution
from slopewise.sources.cells.series import from_days
from slopewise.sources.column import DOUBLE_PRECISION
from slopewise.spec.block import Block
from slopewise.spec.dataset import Dataset
from slopewise.spec.formulas.spelling import formula_text
from slopewise.spec.matrices import level_codes
from slopewise.spec.spec import Category, Spec, Term

_Cells = set[tuple[int, ...]]


def dependency(spec: Spec, moments: Moments, solution: Solution) -> SlopewiseError:
    """Say which column of the model cannot be estimated, and why."""
    j = int(solution.dependent[0])
    name = spec.columns[j - 1]
    if spec.absorb is not None and moments.product(j, j)[0] == 0:
        return SlopewiseError(
            f"{name!r} is constant within each level of {spec.absorb!r}, so their intercepts leave "
            "it nothing to explain. Leave it out, or give ",
            Option("cluster", spec.absorb),
            " in place of ",
            Option("absorb"),
            ".",
        )
    if moments.product(j, j)[0] == 0 and (spec.intercept or moments.mean(j)[0] == 0):
        value = spec.ranges[spec.variables[0]][0] if spec.powers else moments.least.item(j - 1)
        clock = spec.clocks.get(name)
        shown = f"{value:.15g}" if clock is None else from_days(name, np.array([value]), clock)[0]
        also = f", and so is {spec.response!r}" if moments.ss_y[0] == 0 else ""
        return SlopewiseError(
            f"{name!r} is constant (all {int(moments.n[0]):,} rows equal {shown}){also}, so it "
            "has no slope. Leave it out, or add rows where it takes other values."
        )
    if spec.powers is not None:
        return SlopewiseError(
            f"{name!r} is collinear with the lower powers: {spec.variables[0]!r} has too few "
            f"well-separated values for degree {len(spec.terms)}. Use ",
            Option("degree", j - 1),
            " or less.",
        )
    earlier = range(1, j)
    squares = np.array([moments.product(i, i).item() for i in earlier])
    if not spec.intercept:
        squares = squares + moments.total_weight * [moments.mean(i).item() ** 2 for i in earlier]
    shares = np.abs(solution.recipes[j, 1:j]) * np.sqrt(squares)
    negligible = max(*moments.precision, DOUBLE_PRECISION) ** 0.5 * shares.max(initial=0)
    others = [spec.columns[i] for i in np.flatnonzero(shares > negligible)]
    if spec.absorb is not None:
        others.append(spec.absorb)
    return SlopewiseError(
        f"{name!r} is collinear with {listed(others)}: to within rounding it can be computed from "
        f"{'it' if len(others) == 1 else 'them'}, so their effects cannot be told apart. "
        "Leave one of them out."
    )


def fault_of_categories(dataset: Dataset, moments: Moments) -> SlopewiseError | None:
    """The cause of a refusal, if a category names each row or an interaction lacks a cell."""
    spec = dataset.spec
    for name, levels in spec.levels.items():
        if len(levels) == moments.n.item():
            return SlopewiseError(
                f"{name!r} has a level for each of the {len(levels):,} rows, so it would explain "
                "everything. Leave it out of the terms."
            )
    sets = list(dict.fromkeys(_columns(term) for term in spec.terms if term.categories[1:]))
    if not sets:
        return None
    found = dataset.reduce(partial(_cells, spec, sets), lambda a, b: list(map(operator.or_, a, b)))
    empty = {}
    for names, cells in zip(sets, found, strict=True):
        every = itertools.product(*(range(len(spec.levels[name])) for name in names))
        if (cell := next((cell for cell in every if cell not in cells), None)) is not None:
            empty[names] = cell
    if not empty:
        return None
    names, cell = next(iter(empty.items()))
    values = (f"{n} = {spec.levels[n][level]!r}" for n, level in zip(names, cell, strict=True))
    simpler = _without_interactions(spec, {s: found[sets.index(s)] for s in empty})
    return SlopewiseError(
        f"No row has {' and '.join(values)}, so the interaction of {listed(names)} cannot be "
        "estimated. Leave it out, with ",
        Option("formula", formula_text(simpler)),
        ".",
    )


def _columns(term: Term) -> tuple[str, ...]:
    return tuple(category.column for category in term.categories)


def _cells(spec: Spec, sets: list[tuple[str, ...]], block: Block) -> list[_Cells]:
    """The combinations of levels that these rows have, in each set of categories."""
    codes = {n: level_codes(block.labels(n), levels) for n, levels in spec.levels.items()}
    return [set(pl.DataFrame([codes[n] for n in names]).unique().rows()) for names in sets]


def _without_interactions(spec: Spec, gapped: dict[tuple[str, ...], _Cells]) -> Spec:
    """The model with a main effect for each of those categories, unless another determines it."""
    whole = {term.label: term for term in spec.terms}.values()
    terms = [term for term in whole if _columns(term) not in gapped]
    for name in dict.fromkeys(itertools.chain(*gapped)):
        if not any(len(term.factors) == 1 and _columns(term) == (name,) for term in terms):
            terms.append(
                Term(f"C({name})", (Category(name, (*range(1, len(spec.levels[name])),)),), ())
            )
    for names, cells in gapped.items():
        finest = max(names, key=lambda name: len(spec.levels[name]))
        if len(cells) == len(spec.levels[finest]):  # It is nested in the others.
            terms = [t for t in terms if not {*_columns(t)} & ({*names} - {finest})]
    return replace(spec, terms=tuple(terms))
