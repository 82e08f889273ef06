"""Standard errors that do not assume constant variance: HC3, and Newey and West's."""

import dataclasses

import numpy as np

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError, require_choice, require_count
from slopewise.numerics.exact.lags import LagProducts
from slopewise.regression.model.influence import leverages
from slopewise.regression.model.model import Covariance
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.typing import StdErrors

MAX_LAGS = 10_000


def with_std_errors(fitted: FittedRows, kind: StdErrors, lags: int | None = None) -> FittedRows:
    """The same fit with other standard errors.

    In the orthonormal basis the sandwich has no bread. HC3 is Σzz'e²/(1 − h)²; Newey-West is
    Σzz'e² and its lagged products, under Bartlett's weights.
    """
    if lags is not None and kind != "hac":
        raise OptionError(
            "lags is for Newey-West errors. Give it with ", Option("std_errors", "hac"), "."
        )
    if kind == "classical":
        return fitted
    require_choice("std_errors", kind, StdErrors)
    model = fitted.model
    reach = _reach(fitted, lags) if kind == "hac" else 0

    def scores(rows: Residuals) -> LagProducts:
        basis, _, slack = leverages(model, rows)
        return LagProducts.of(basis * (rows.weighted / (slack if kind == "hc3" else 1)), reach)

    products = fitted.reduce(scores, LagProducts.merge).products
    lagged = np.tensordot(1 - np.arange(1, reach + 1) / (reach + 1), products[1:], axes=1)
    covariance = Covariance(kind, products[0] + lagged + lagged.T, reach if kind == "hac" else None)
    return FittedRows(dataclasses.replace(model, covariance=covariance), fitted.dataset)


def _reach(fitted: FittedRows, lags: int | None) -> int:
    """The lags asked for, or ⌊4(n/100)^(2/9)⌋ (Newey and West, 1994)."""
    model = fitted.model
    fitted.dataset.table.require_order("Newey-West errors")
    if lags is None:
        return int(4 * (model.n / 100) ** (2 / 9))
    require_count("lags", lags, least=0)
    if lags > min(model.n - 1, MAX_LAGS):
        raise SlopewiseError(f"lags must be less than n = {model.n:,}, and at most {MAX_LAGS:,}.")
    return lags
