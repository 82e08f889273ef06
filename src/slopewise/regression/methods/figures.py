"""What a fit holds, and the single figures that describe it."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from slopewise.advice import Option
from slopewise.errors import (
    MissingAttributeError,
    SlopewiseError,
)
from slopewise.inference.records import Estimate
from slopewise.numerics.arrays import Floats
from slopewise.regression.estimates import coefficients
from slopewise.regression.estimates.coefficients import Sums
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.show.elements import Elements
from slopewise.show.result import Result, ResultTable, described
from slopewise.spec.dataset import Dataset
from slopewise.spec.formulas.lookup import coefficient_named, find_coefficient

COMPARED = ("n", "df_error", "sigma", "r_squared", "adj_r_squared", "aic", "bic")
FIGURES = ("n", "n_dropped", *COMPARED[1:])


class FitFigures(Result):
    __slots__ = ("_dataset", "_model", "_paths")

    # Python would otherwise iterate by asking for fit[0], fit[1] and so on.
    __iter__ = None

    def __init__(self, model: Model, dataset: Dataset | None, paths: tuple[Path, ...] = ()) -> None:
        self._model, self._dataset = model, dataset
        self._paths = paths if dataset is None else dataset.paths

    def __contains__(self, term: object) -> bool:
        return find_coefficient(self._model.spec, term) is not None

    def __getitem__(self, term: str) -> Estimate:
        """The coefficient of a term."""
        return self._model.coefficient(coefficient_named(self._model.spec, term))

    @property
    def terms(self) -> tuple[str, ...]:
        """The names of the coefficients, in the order of ``coefficients()`` and ``vcov``."""
        return self._model.spec.coefficient_names

    @property
    def slope(self) -> Estimate:
        """b₁ = SCP_XY / SS_X, with standard error √(MSE / SS_X)."""
        self._model.require_one_term("slope")
        return self._model.coefficient(-1)

    @property
    def intercept(self) -> Estimate:
        """b₀ = Ȳ − b₁X̄."""
        self._model.require_one_intercept("intercept")
        if not self._model.spec.intercept:
            raise MissingAttributeError(
                "This model goes through the origin and has no intercept. Fit with ",
                Option("intercept", True),
                " to estimate one.",
            )
        return self._model.coefficient(0)

    @property
    def n(self) -> int:
        """The number of rows used."""
        return self._model.n

    @property
    def n_dropped(self) -> int:
        """The number of rows left out for a missing value or a weight of zero."""
        return self._model.n_dropped

    @property
    def df_error(self) -> int:
        """n − p, for p coefficients."""
        return self._model.df_error

    @property
    def sse(self) -> float:
        """Σw(Y − Ŷ)²."""
        return self._model.sse

    @property
    def ssr(self) -> float:
        """SSTO − SSE."""
        return self._model.ssr

    @property
    def ssto(self) -> float:
        """Σw(Y − Ȳ)², or ΣwY² without an intercept."""
        return self._model.ssto

    @property
    def mse(self) -> float:
        """SSE / (n − p)."""
        return self._model.mse

    @property
    def sigma(self) -> float:
        """s = √MSE."""
        return self._model.sigma

    @property
    def r(self) -> float:
        """√R², with the sign of the slope."""
        return self._model.r

    @property
    def r_squared(self) -> float:
        """SSR / SSTO. NaN without an intercept."""
        return self._model.r_squared

    @property
    def r_squared_uncentered(self) -> float:
        """1 − SSE / ΣwY², which R prints as R² when there is no intercept."""
        return self._model.r_squared_uncentered

    @property
    def adj_r_squared(self) -> float:
        """1 − MSE / (SSTO / (n − 1))."""
        return self._model.adj_r_squared

    @property
    def aic(self) -> float:
        """Akaike's criterion. As in R, σ counts as a parameter."""
        return self._model.information_criterion(2.0)

    @property
    def bic(self) -> float:
        """Schwarz's criterion. As in R, σ counts as a parameter."""
        return self._model.information_criterion(math.log(self.n))

    @property
    def vcov(self) -> Floats:
        """The estimated covariance matrix of the coefficients."""
        return self._model.vcov

    @property
    def sums(self) -> Sums:
        """A line's means, sums of squares and products, and standard deviations."""
        return coefficients.sums(self._model)

    @property
    def call(self) -> str:
        """The Python that made this fit. Data that was in memory is called ``data``."""
        return self._origin.code

    @property
    def _fitted(self) -> FittedRows | None:
        return None if self._dataset is None else FittedRows(self._model, self._dataset)

    def _rows(self, purpose: str) -> FittedRows:
        if (fitted := self._fitted) is not None:
            return fitted
        why = (
            "is from summary figures"
            if self._model.is_from_figures
            else "was saved or updated without them"
        )
        raise SlopewiseError(
            f"The rows are needed for {purpose}, and this fit {why}. Use sw.fit on the data."
        )

    def _table(
        self, table: pl.DataFrame, describe: Callable[..., Elements], **options: Any
    ) -> ResultTable:
        return described(table, partial(describe, model=self._model, **options))
