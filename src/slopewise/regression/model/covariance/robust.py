"""Standard errors that do not assume independent errors of constant variance.

In the orthonormal basis z, a sandwich has no bread: each covariance is a sum over the scores z·e.
"""

import dataclasses

import numpy as np

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError, require_choice, require_count
from slopewise.inference.records import ratio
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.lags import LagProducts
from slopewise.regression.model.covariance.clusters import clustered
from slopewise.regression.model.influence import leverages
from slopewise.regression.model.model import Covariance
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.typing import StdErrors

MAX_LAGS = 10_000
_FEWEST_DF = 3


def with_std_errors(fitted: FittedRows, kind: StdErrors, lags: int | None = None) -> FittedRows:
    """The same fit with other standard errors."""
    if lags is not None and kind != "hac":
        raise OptionError(
            "lags is for Newey-West errors. Give it with ", Option("std_errors", "hac"), "."
        )
    model = fitted.model
    if kind == "classical" and model.spec.cluster is None:
        return fitted
    require_choice("std_errors", kind, StdErrors)
    if model.spec.cluster is not None:
        covariance = clustered(fitted, kind)
    elif kind == "hac":
        fitted.dataset.table.require_order("Newey-West errors")
        covariance = _prewhitened(fitted) if lags is None else _newey_west(fitted, lags)
    else:
        (squares,) = _score_products(fitted, 0, are_deleted=kind == "hc3")
        covariance = Covariance(kind, squares * (1 if kind == "hc3" else model.n / model.df_error))
    if model.intercepts is not None:  # Coordinate 0 has mixed up all the levels' intercepts.
        blind = np.diag(np.eye(fitted.width)[0])
        blind = blind if covariance.blind is None else blind + covariance.blind
        covariance = covariance._replace(blind=blind)
    return FittedRows(dataclasses.replace(model, covariance=covariance), fitted.dataset)


def with_errors_of(fitted: FittedRows, other: Covariance) -> FittedRows:
    """The fit with the kind of standard errors that another has."""
    return with_std_errors(fitted, other.kind, other.lags)


def _score_products(fitted: FittedRows, lags: int, *, are_deleted: bool = False) -> Floats:
    """Σv(t)v(t + k)' for each lag k, where v is z·e, or z·e/(1 − h) with deleted residuals."""

    model = fitted.model

    def scores(rows: Residuals) -> LagProducts:
        basis, _, slack = leverages(model, rows)
        errors = (
            rows.weighted / np.where(rows.are_alone, 1.0, slack) if are_deleted else rows.weighted
        )
        return LagProducts.of(basis.times(errors), lags)

    products: Floats = (
        fitted.axes @ fitted.reduce(scores, LagProducts.merge).products @ fitted.axes.T
    )
    return products


def _newey_west(fitted: FittedRows, lags: int) -> Covariance:
    require_count("lags", lags, least=0)
    if lags > min(fitted.model.n - 1, MAX_LAGS):
        raise SlopewiseError(
            f"lags must be less than n = {fitted.model.n:,}, and at most {MAX_LAGS:,}."
        )
    return Covariance("hac", _under_bartletts_weights(_score_products(fitted, lags)), lags)


def _prewhitened(fitted: FittedRows) -> Covariance:
    """Newey-West errors of what is left once each score is filtered as AR(1).

    This is Andrews and Monahan's (1992) estimator with two allowances for a short series, whose
    constants were set by simulating trends: φ is raised for its bias, and the degrees of freedom
    fall as φ grows, since 1/(1 − φ)² is then ever less certain.
    """
    n, df_error = fitted.model.n, fitted.model.df_error
    lags = int(2 * (n / 100) ** (2 / 9))
    products, axes = _score_products(fitted, lags + 1), _by_smoothness(fitted)
    products = products if axes is None else axes.T @ products @ axes
    phi = np.nan_to_num(ratio(np.diagonal(products[1]), np.diagonal(products[0])))
    phi = np.clip(phi + (2 + 5 * phi) / n, -0.97, 1 - 2 / max(n, 4))
    before = np.concatenate([products[1].T[None], products[:-2]])
    filtered = products[:-1] * (1 + np.outer(phi, phi)) - before * phi - phi[:, None] * products[1:]
    robust = _under_bartletts_weights(filtered) / np.outer(1 - phi, 1 - phi) * n / df_error
    dfs = np.minimum(np.maximum(0.35 * n * (1 - phi) / (1 + phi), _FEWEST_DF), df_error)
    robust = robust if axes is None else axes @ robust @ axes.T
    return Covariance("hac", robust, dfs=dfs.round(1), axes=axes)


def _by_smoothness(fitted: FittedRows) -> Floats | None:
    """Axes in which no slope's column follows another's from row to row, if there are several.

    Each score then has a φ of its own, and unlike the model's axes these do not depend on the
    order of the terms.
    """
    axes, first = np.eye(len(fitted.axes)), int(fitted.model.spec.intercept)
    if len(axes) - first < 2:
        return None
    lagged = fitted.reduce(lambda rows: LagProducts.of(rows.basis, 1), LagProducts.merge)
    neighbours = (fitted.axes @ lagged.products[1] @ fitted.axes.T)[first:, first:]
    axes[first:, first:] = np.linalg.eigh(neighbours + neighbours.T).eigenvectors
    return axes


def _under_bartletts_weights(products: Floats) -> Floats:
    lagged = np.tensordot(1 - np.arange(1, len(products)) / len(products), products[1:], axes=1)
    total: Floats = products[0] + lagged + lagged.T
    return total
