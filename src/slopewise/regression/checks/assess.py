"""The six checks of a fit. Those about single rows are made here, and the rest in ``verdicts``."""

import itertools
import math
from typing import Any, NamedTuple, get_args

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.regression.checks import verdicts
from slopewise.regression.checks.evidence import gather_evidence
from slopewise.regression.checks.outliers import ExtremeRow, Extremes, bonferroni_test, row_p_value
from slopewise.regression.checks.sample import Sample
from slopewise.regression.checks.strays import Strays, find_strays
from slopewise.regression.checks.verdicts import (
    ALPHA,
    AUTOCORRELATION,
    FEWEST_DF,
    Assumption,
    Check,
    Name,
    judged,
)
from slopewise.regression.model.influence import INFLUENTIAL_DISTANCE
from slopewise.regression.model.model import Covariance, Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.spec.changes.leaving_out import without_rows

# Stray rows matter if they make this share of SSE, or one is so many standard deviations out.
STRAY_SHARE, GROSS_ERROR = 0.01, 30.0
DECISIVE_LEVERAGE = 0.995


class Assessment(NamedTuple):
    fitted: FittedRows
    checks: list[Check]
    sample: Sample | None = None
    trimmed: FittedRows | None = None
    """The fit, with classical errors, without the rows that stand apart, if it can be made."""
    strays: int = 0
    """How many stray rows there are, of which the check names only the worst thousand."""
    drift: float = 0.0
    """The autocorrelation of the errors, so far as the predictors share it and can mimic it."""

    @property
    def concerns(self) -> list[Name]:
        return [check.name for check in self.checks if check.concern]

    @property
    def doubtful_rows(self) -> list[int]:
        """The rows that the trimmed fit leaves out, worst first."""
        named = dict.fromkeys(row for check in self.checks for row in check.rows)
        left_out = set(() if self.trimmed is None else self.trimmed.dataset.left_out)
        return [row for row in named if row in left_out]


def assess(fitted: FittedRows, order_by: Any = None) -> Assessment:
    model = fitted.model
    if model.is_perfect:
        unknown = (
            Check(name, "cannot tell", "none", detail="perfect fit")
            for name in get_args(Assumption)
        )
        return Assessment(fitted, list(unknown))
    seen = gather_evidence(fitted, order_by)
    strays = find_strays(fitted, seen.sample)
    outliers, influence = _outliers(model, seen.extremes, strays), _influence(model, seen.extremes)
    rows = set((strays.apart if strays.total else outliers.rows) if outliers.concern else ())
    if not strays.total:  # Beside strays, good rows may be off the line that those have pulled.
        rows.update(_steering_rows(model, seen.extremes, influence))
    trimmed = _without(fitted, rows)
    if (
        trimmed is not None
        and outliers.concern
        and not (influence.concern and rows <= {*influence.rows})
    ):
        influence = _joint_influence(
            model, trimmed.model, [r for r in outliers.rows if r in rows], influence
        )
    checks = [
        verdicts.linearity(fitted, seen),
        verdicts.constant_variance(model, seen),
        verdicts.normal_errors(model, seen),
        verdicts.independence(fitted, seen),
        outliers,
        influence,
    ]
    if model.df_error < FEWEST_DF:
        checks = list(map(_unproven, checks))
    checks = allowing(checks, model.covariance, are_together=3 * seen.together > model.n)
    drift = 0.0
    if checks[3].verdict in ("concern", "allowed for"):
        drift = seen.neighbours.autocorrelation * seen.neighbours.smoothness(model)
    count = max(strays.total, len(outliers.rows))
    return Assessment(fitted, checks, seen.sample, trimmed, count, drift)


def allowing(
    checks: list[Check], covariance: Covariance, *, are_together: bool = False
) -> list[Check]:
    """The checks, given what these standard errors allow for. That is never a curve or a row.

    Clusters allow for correlated neighbours only if those often ``are_together`` in one.
    """

    def is_allowed(check: Check) -> bool:
        if check.name != "independence":
            return check.name == "constant_variance" and covariance.kind != "classical"
        if covariance.lags is not None:  # Correlation must have died away by the last lag.
            return bool(abs(check.effect) ** (covariance.lags + 1) < AUTOCORRELATION)
        return covariance.kind == "hac" or are_together

    return [c._replace(verdict="allowed for") if c.concern and is_allowed(c) else c for c in checks]


def _unproven(check: Check) -> Check:
    """So few rows can raise a concern, but cannot reassure."""
    is_reassuring = check.verdict == "no sign" or (check.detail == "weak" and check.p_value > ALPHA)
    return check._replace(verdict="cannot tell", detail="few rows") if is_reassuring else check


def _outliers(model: Model, extremes: Extremes, strays: Strays) -> Check:
    if not (ranked := extremes.by_residual):
        return Check("outliers", "cannot tell", "Bonferroni outlier test", detail="few rows")
    found = itertools.takewhile(lambda row: bonferroni_test(model, row).p_value <= ALPHA, ranked)
    sizes = dict(zip(strays.positions.tolist(), np.abs(strays.distances).tolist(), strict=True))
    sizes = sizes or {row.position: abs(row.deleted) for row in found}
    matters = (
        math.hypot(*sizes.values()) ** 2 >= STRAY_SHARE * model.n
        or max(sizes.values(), default=0) >= GROSS_ERROR
    )
    check = judged("outliers", bonferroni_test(model, ranked[0]), math.nan, matters)
    if strays.total and check.p_value > ALPHA:  # They hide each other from the test of one row.
        hidden = Check("outliers", "concern", "least trimmed squares", strays.distances.item(0))
        check = hidden if matters else hidden._replace(verdict="note", detail="slight")
    if not sizes and check.verdict == "note":
        sizes = {row.position: 0 for row in ranked if row.deleted == ranked[0].deleted}
    return check._replace(rows=tuple(sizes))


def _influence(model: Model, extremes: Extremes) -> Check:
    """The effect is the leverage of the first row.

    In a small sample some Cook's distance is often large by chance, and is then a note. For a
    concern, the row must also be off the line, or the whole fit must rest on it.
    """
    rows = [row for row in extremes.by_distance if row.cooks_distance > INFLUENTIAL_DISTANCE]
    positions, (lever,) = tuple(row.position for row in rows), extremes.by_leverage
    # A heavy weight gives leverage by design.
    is_telling = model.df_error >= max(FEWEST_DF, 3 * model.p) and not model.is_weighted
    if lever.leverage == 1 or (lever.leverage > DECISIVE_LEVERAGE and is_telling):
        check = Check("influence", "concern", "leverage", lever.leverage, effect=lever.leverage)
        return check._replace(
            detail="leverage", rows=tuple(dict.fromkeys([lever.position, *positions]))
        )
    worst = extremes.by_distance[0]
    check = Check(
        "influence", "no sign", "Cook's distance", worst.cooks_distance, effect=worst.leverage
    )
    if not rows:
        return check
    is_off = any(_is_off_the_line(model, extremes, row) for row in rows)
    return check._replace(verdict="concern" if is_off else "note", rows=positions)


def _is_off_the_line(model: Model, extremes: Extremes, row: ExtremeRow) -> bool:
    """A Bonferroni test that spends its level in proportion to squared leverage."""
    return row_p_value(model, row) <= ALPHA * row.leverage**2 / extremes.squared_leverages


def _steering_rows(model: Model, extremes: Extremes, influence: Check) -> list[int]:
    """The rows that make influence a concern, without those that it merely names beside them."""
    rows = (row for row in extremes.by_distance if row.position in influence.rows)
    off = [row.position for row in rows if _is_off_the_line(model, extremes, row)]
    return [influence.rows[0], *off] if influence.detail == "leverage" else off


def _joint_influence(model: Model, trimmed: Model, strays: list[int], influence: Check) -> Check:
    """Cook's distance of all the stray rows together, in the slopes alone."""
    if trimmed.p != model.p:
        return influence
    axes = model.coordinates(model.coefficient_images())
    moves = np.linalg.lstsq(
        (axes / np.linalg.norm(axes, axis=0)).T,
        (model.estimates - trimmed.estimates) / np.linalg.norm(axes, axis=0),
    )[0]
    distance = float(np.square(moves[model.leading :] / model.sigma).sum() / model.p)
    if distance <= INFLUENTIAL_DISTANCE or (
        influence.concern and distance < 2 * influence.statistic
    ):
        return influence
    rows = tuple(dict.fromkeys([*influence.rows, *strays]))
    return Check("influence", "concern", "Cook's distance of the stray rows", distance, rows=rows)


def _without(fitted: FittedRows, rows: set[int]) -> FittedRows | None:
    if not rows:
        return None
    try:
        return FittedRows.of(without_rows(fitted.dataset, rows))
    except SlopewiseError:  # The other rows do not determine the model.
        return None
