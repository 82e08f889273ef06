"""Is the mean straight? Tests against a curve."""

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Test, general_linear_test
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.project import project
from slopewise.numerics.exact.solve import solve, solve_independent
from slopewise.numerics.groups.sparse import Matrix
from slopewise.regression.estimates.hypotheses import test_of_zeros
from slopewise.regression.model.covariance.robust import with_errors_of
from slopewise.regression.model.least_squares import by_level
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.sources.batch import Batch
from slopewise.sources.column import DOUBLE_PRECISION
from slopewise.spec.dataset import Dataset
from slopewise.spec.matrices import model_matrix, stored_precision
from slopewise.spec.spec import Term

# No more squares than this are tried, beside that of the fitted value.
_MOST_SQUARES = 20


class Curve(NamedTuple):
    """A fit with terms added to let it bend, and the test of those terms."""

    fitted: FittedRows
    test: Test

    @property
    def model(self) -> Model:
        return self.fitted.model

    @property
    def share(self) -> float:
        """The part of the straight model's SSE that the bend explains."""
        return explained_share(self.test)

    @property
    def culprit(self) -> str | None:
        """Of several columns, the one whose square alone makes most of the bend, if any does."""
        bent = self.fitted.dataset
        assert isinstance(bent, BentDataset)
        straight, first = bent.straight, bent.straight.df_regression + 1
        if _has_one_variable(straight):
            return None
        # The inverse of the recipes rebuilds each added column, and the response, in those axes.
        *added, response = np.linalg.inv(self.model.solution.recipes[first:, first:].T).T[:, :-1]
        response = response / np.abs(response).max()
        shares = {
            _squared(straight)[bend - 1]: (column @ response) ** 2 / (column @ column)
            for bend, column in zip(bent.bends, added, strict=True)
            if bend
        }
        best = max(shares, key=shares.__getitem__, default=None)
        is_main = best is not None and 2 * shares[best] > response @ response
        return straight.spec.columns[best] if best is not None and is_main else None


@dataclass(frozen=True, eq=False, kw_only=True)
class BentDataset(Dataset):
    """A fitted model's columns, followed by some that would let it bend.

    In one variable they are the next powers, by default two. Otherwise they are the squares of
    the fitted value and of each term. All are built from centred values, to be well conditioned.
    """

    straight: Model
    bends: tuple[int, ...]
    """Which of those columns are added, counting from 0."""

    @staticmethod
    def of(fitted: FittedRows, bends: Iterable[int] | None = None) -> "BentDataset":
        model, dataset = fitted.model, fitted.dataset
        if bends is None:
            bends = range(2 if _has_one_variable(model) else 1 + len(_squared(model)))
        bends = tuple(bends)
        added = Term("bend", (), tuple(f"bend {i + 1}" for i in bends))
        spec = dataclasses.replace(model.spec, terms=(*model.spec.terms, added), powers=None)
        return BentDataset(
            spec, dataset.table, dataset.selection, dataset.left_out, straight=model, bends=bends
        )

    def matrix(self, batch: Batch) -> Matrix:
        matrix = model_matrix(self.straight.spec, batch)
        if not self.bends:
            return matrix
        with np.errstate(all="ignore"):
            added = self._added(matrix)[list(self.bends)]
        high, low, places = matrix
        if low.size:
            low = np.vstack([low[:-1], np.zeros_like(added), low[-1:]])
        if places.size:
            places = np.vstack(
                [places, places[-1] + np.arange(1, len(added) + 1, dtype=np.int32)[:, None]]
            )
        return Matrix(np.vstack([high[:-1], added, high[-1:]]), low, places)

    def precision(self, batch: Batch) -> list[float]:
        *terms, response = stored_precision(self.straight.spec, batch)
        return [*terms, *[max([*terms, 2.0**-40])] * len(self.bends), response]

    def _added(self, matrix: Matrix) -> Floats:
        model, moments = self.straight, self.straight.moments
        unit = math.sqrt(moments.total_weight[0])
        if _has_one_variable(model):
            z = project(model.solution, matrix)[0, 0, 1:-1] * unit
            powers = [z[-1] * z[0]]
            for _ in range(self.bends[-1]):
                powers.append(powers[-1] * z[0])
            return np.array(powers)
        fitted = _centred_fit(model, matrix) * (
            unit / (math.sqrt(model.solution.ssr.item()) or 1.0)
        )
        squares: Floats = np.square(
            [*fitted, *(_standardized(model, matrix, j) for j in _squared(model))]
        )
        return squares


def curves(fitted: FittedRows) -> list[Curve]:
    """The simplest bend that the data could show, and in one variable also the S-shaped one."""
    model = fitted.model
    if not model.spec.columns:
        return []
    bent, intercepts = BentDataset.of(fitted), None
    tried = bent.bends
    if model.intercepts is None:
        moments = bent.moments()
    else:
        moments, intercepts, _ = by_level(bent)
    first, response = model.df_regression + 1, moments.columns
    found: list[Curve] = []
    for last in range(first if _has_one_variable(model) else response - 1, response):
        columns = [*range(1, last + 1), response]
        candidates = (moments if intercepts is None else intercepts.within).select(columns)
        solution, kept = solve_independent(candidates, intercept=model.spec.intercept)
        kept = [columns[j - 1] for j in kept]
        added = [tried[column - first] for column in kept[first - 1 : -1]]
        if len(found) < len(added) < model.df_error:
            bent = BentDataset.of(fitted, added)
            levels = intercepts and intercepts.select(kept)
            full = FittedRows(
                Model(bent.spec, moments.select(kept), solution, intercepts=levels), bent
            )
            method = ("quadratic term", "quadratic and cubic terms")[len(found)]
            method = method if model.df_regression == 1 else "added curvature terms"
            found.append(_curve(model, full, method))
    return found


def lifted(fitted: FittedRows) -> Curve | None:
    """A model through the origin with an intercept added, if the rows allow one."""
    model = fitted.model
    if model.spec.intercept or model.df_error < 2:
        return None
    solution = solve(model.moments.with_precision(DOUBLE_PRECISION))
    if solution.dependent[0]:
        return None
    dataset = BentDataset.of(fitted, ())
    dataset = dataclasses.replace(dataset, spec=dataclasses.replace(dataset.spec, intercept=True))
    full = FittedRows(Model(dataset.spec, model.moments, solution), dataset)
    return _curve(model, full, "intercept")


def robust_test(model: Model, curve: Curve) -> Test:
    """Wald's test of the added terms, with the model's own kind of standard errors."""
    full = with_errors_of(curve.fitted, model.covariance).model
    is_bent = full.df_regression > model.df_regression
    test = test_of_zeros(full, range(len(model.estimates), len(full.estimates)) if is_bent else [0])
    return dataclasses.replace(test, method=f"{curve.test.method}, {test.method}")


def _curve(model: Model, bent: FittedRows, method: str) -> Curve:
    full = bent.model
    extra = max(model.sse - full.sse, 0.0)
    return Curve(
        bent, general_linear_test(extra, full.p - model.p, full.sse, full.df_error, method)
    )


def curvature_test(fitted: FittedRows) -> Test:
    model = fitted.model
    model.require_error("a test of curvature")
    for curve in curves(fitted):
        is_classical = model.std_errors == "classical"
        return curve.test if is_classical else robust_test(model, curve)
    raise SlopewiseError(
        "A curve cannot be tested: that takes more distinct values of the predictors than the "
        "model has coefficients, and a row to spare."
    )


def explained_share(test: Test) -> float:
    assert test.sse_full is not None
    assert test.sse_reduced is not None
    return 1 - test.sse_full / test.sse_reduced


def _centred_fit(model: Model, matrix: Matrix) -> Floats:
    """Ȳ − Ŷ, or −Ŷ without an intercept, as the residual of a response that is its mean."""
    at_the_mean = matrix.with_response(model.moments.mean_y.item() * model.spec.intercept)
    residuals: Floats = project(model.solution, at_the_mean, first=-1)[0, 0]
    return residuals


def _has_one_variable(model: Model) -> bool:
    return model.df_regression == 1 or model.spec.degree > 0


def _squared(model: Model) -> list[int]:
    """The columns that have their own square tried. A dummy is its own square."""
    owners = [term for term in model.spec.terms for _ in term.columns]
    numbers = [j for j, term in enumerate(owners) if term.expressions]
    if len(numbers) > _MOST_SQUARES:
        numbers = [j for j in numbers if len(owners[j].factors) == 1]
    return numbers if len(numbers) <= _MOST_SQUARES else []


def _standardized(model: Model, matrix: Matrix, j: int) -> Floats:
    """Column j of the model, scaled to about 1, and centred if there is an intercept."""
    spec, moments = model.spec, model.moments
    row = [i for i, term in enumerate(spec.terms) for _ in term.columns][j]
    high, low = matrix.high[row], matrix.low[row] if matrix.low.size else 0.0
    if matrix.places.size:
        high, low = (np.where(matrix.places[row] == j, part, 0.0) for part in (high, low))
    least, greatest = moments.limits[0, :, j].tolist()
    centre = moments.mean(j + 1).item() * spec.intercept
    values: Floats = (high - centre + low) / max(greatest - centre, centre - least)
    return values
