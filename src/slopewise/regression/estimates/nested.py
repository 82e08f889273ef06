"""The general linear test of a reduced model against a full one."""

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Test, general_linear_test
from slopewise.numerics.arrays import Floats
from slopewise.numerics.groups.vectors import Vectors
from slopewise.regression.model.residuals import FittedRows, Residuals

# How much of a reduced model's column may lie outside the full model, from rounding alone.
_TOLERANCE = 1e-6
_PURPOSE = "comparing two fits"


def compare_models(reduced_rows: FittedRows, full_rows: FittedRows) -> Test:
    reduced, full = reduced_rows.model, full_rows.model
    for model in (reduced, full):
        if model.std_errors != "classical":
            raise SlopewiseError(
                "Comparing two fits assumes independent errors of constant variance, which ",
                model.error_option,
                " does not. Test the full fit's own terms, which gives Wald's F under its errors.",
            )
    if reduced.n != full.n:
        raise SlopewiseError(
            f"The models were fitted on different rows: {reduced.n:,} and {full.n:,}. Drop the "
            "rows with a missing value first, or use full.test() to test terms within one fit."
        )
    if reduced.p >= full.p:
        raise SlopewiseError(
            f"The models are not nested: the reduced one, given first, has {reduced.p} "
            f"coefficients and the full one {full.p}. The reduced one must have fewer."
        )
    for each in (reduced_rows, full_rows):
        each.require_positions(_PURPOSE)
    (small, own), (large, basis) = map(_gathered, (reduced_rows, full_rows))
    if not np.array_equal(small[0], large[0]):
        raise SlopewiseError(
            f"The models differ in their response ({reduced.spec.response!r} and "
            f"{full.spec.response!r}) or were fitted on different rows. Fit both to the same."
        )
    if not np.allclose(small[1], large[1], rtol=1e-14, atol=0):
        raise SlopewiseError("The models have different weights. Fit both with the same.")
    if not _spans(basis, own):
        raise SlopewiseError(
            "The models are not nested: the full one cannot reproduce every term of the reduced "
            "one. Compare them by aic or bic instead."
        )
    # The part of the reduced residuals that the full model explains: no digits cancel.
    extra = float(np.square(basis.fit_of(small[2])).sum())
    return general_linear_test(
        extra, full.p - reduced.p, full.sse, full.df_error, "general linear test"
    )


def _gathered(fitted: FittedRows) -> tuple[Floats, Vectors]:
    """Each row's response, root of its weight and residual; and the orthonormal basis."""

    def of(rows: Residuals) -> tuple[Floats, Vectors]:
        roots = rows.scaled(np.ones(rows.size))
        return np.array([rows.observed, roots, rows.weighted]), rows.whole_basis

    values, bases = zip(*fitted.map(_PURPOSE, of), strict=True)
    return np.hstack(values), Vectors.joined(bases)


def _spans(basis: Vectors, other: Vectors) -> bool:
    """Absorbed levels are tried all at once, in a mixture that lies outside if any of them does."""
    columns = [*other.rest]
    if other.groups:
        columns.append(other.own * np.random.default_rng(0).normal(size=other.groups)[other.codes])
    return all(np.linalg.norm(c - basis.fit_of(c)) <= _TOLERANCE for c in columns)
