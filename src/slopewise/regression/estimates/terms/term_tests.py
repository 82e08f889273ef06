"""A test of each whole term."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from slopewise.inference.records import Test, ratio
from slopewise.inference.result_table import result_table
from slopewise.regression.estimates.hypotheses import Restrictions
from slopewise.regression.estimates.terms.inflation import variance_inflation
from slopewise.regression.model.model import Model
from slopewise.spec.spec import WholeTerm


def term_test(model: Model, *terms: WholeTerm) -> Test:
    """Type II: the terms are added to all the others but those that contain one of them."""
    restrictions, part = _after_its_interactions(model, *terms)
    test = restrictions.test(part)
    # The F of a term that is in an interaction is not that of the fit without it.
    is_last = len(restrictions.gaps) == -part.start
    return test if is_last else replace(test, sse_reduced=None, sse_full=None)


def term_table(model: Model, *, sequential: bool = False) -> pl.DataFrame:
    terms = model.spec.whole_terms
    each = _in_turn(model) if sequential else (_after_its_interactions(model, t) for t in terms)
    found = [(restrictions.extra(part), restrictions.test(part)) for restrictions, part in each]
    ss = np.array([extra for extra, _ in found])
    return result_table(
        {
            "term": pl.Series([term.label for term in terms], dtype=pl.String),
            "df": np.array([len(term.positions) for term in terms], np.int64),
            "ss": ss,
            "statistic": np.array([test.statistic for _, test in found]),
            "p_value": np.array([test.p_value for _, test in found]),
            "partial_r_squared": ratio(
                ss, (np.cumsum(ss[::-1])[::-1] if sequential else ss) + model.sse
            ),
            "vif": np.array([variance_inflation(model, term.positions) for term in terms]),
        }
    )


def _after_its_interactions(model: Model, *terms: WholeTerm) -> tuple[Restrictions, slice]:
    own = sum(len(term.positions) for term in terms)
    return _of_terms(model, [*model.spec.containing(terms), *terms]), slice(-own, None)


def _in_turn(model: Model) -> Iterator[tuple[Restrictions, slice]]:
    """Type I: each term is added to those before it, so it is dropped after those that follow."""
    if not (terms := model.spec.whole_terms):
        return
    restrictions = _of_terms(model, list(reversed(terms)))
    stop = len(model.spec.columns)
    for term in terms:
        yield restrictions, slice(stop - len(term.positions), stop)
        stop -= len(term.positions)


def _of_terms(model: Model, terms: list[WholeTerm]) -> Restrictions:
    columns = itertools.chain.from_iterable(term.positions for term in terms)
    return Restrictions.of(model, model.coefficient_images([model.leading + j for j in columns]))
