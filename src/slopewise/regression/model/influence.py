"""What each row does to the fit: its residuals, leverage and influence, in closed form."""

import functools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.errors import require_count
from slopewise.inference.distributions import chi_squared_critical, t_multiplier
from slopewise.inference.result_table import result_table, unused_name
from slopewise.numerics.arrays import Booleans, Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.groups.vectors import Vectors
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.sources.labels import by_position
from slopewise.spec.block import LINE

Columns = dict[str, NDArray[Any]]

INFLUENTIAL_DISTANCE = 0.5
# A row is unusual if clean data of this size would hold fewer than this many like it.
_EXPECTED_ROWS = 0.5


class Influence(NamedTuple):
    """Measures of the rows of one batch. Those that need a row deleted are NaN at leverage 1."""

    basis: Vectors
    """The weighted orthonormal coordinates, whose squared length is the leverage."""

    leverage: Floats
    slack: Floats
    """1 − leverage."""

    internal: Floats
    deleted: Floats
    cooks_distance: Floats


def leverages(model: Model, rows: Residuals) -> tuple[Vectors, Floats, Floats]:
    """The weighted coordinates, the leverage h, and 1 − h, which is NaN where h is 1."""
    basis = rows.basis
    leverage = basis.squared_lengths()
    slack = 1 - leverage
    if (near := np.flatnonzero(slack < 1e-3)).size:  # at most p rows, where doubles lose digits
        weights, squares = rows.weights[near], dd.ZERO
        for z in rows.images[:, :-1, near].swapaxes(0, 1):
            squares = dd.add(squares, dd.multiply(z, z))
        exact = dd.subtract(dd.ONE, dd.multiply(squares, (weights, 0.0)))[0]
        is_exact_fit = np.abs(rows.raw[near]) * np.sqrt(weights) <= model.noise_floor
        is_pinned = (exact <= 0) | (exact < 1e-9) & is_exact_fit
        leverage[near] = np.where(is_pinned, 1.0, 1 - exact)
        slack[near] = np.where(is_pinned, math.nan, exact)
    return basis, leverage, slack


def influence_of(model: Model, rows: Residuals) -> Influence:
    basis, leverage, slack = leverages(model, rows)
    df = model.df_error
    with np.errstate(all="ignore"):
        internal = rows.weighted / (model.sigma * np.sqrt(slack))
        squared = internal * internal
        # df·SSE(i)/SSE. Below rounding, the other rows fit perfectly and the ratio is infinite.
        rest = df - squared
        rest[rest < 2e-15 * df] = 0.0
        deleted = internal * np.sqrt((df - 1 if df > 1 else math.nan) / rest)
        distance = squared * leverage / (model.p * slack)
    return Influence(basis, leverage, slack, internal, deleted, distance)


def diagnostics_batches(fitted: FittedRows, keep: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
    """The table of diagnostics, a batch at a time."""
    model, axes = fitted.model, _coefficient_axes(fitted)

    def table(rows: Residuals) -> pl.DataFrame:
        columns = _columns(model, axes, rows, influence_of(model, rows), slice(None))
        return _with_data(result_table(columns), rows.block.as_read(model.spec), further)

    fitted.require_positions("diagnostics")
    further = fitted.dataset.further_columns(keep)
    return fitted.map("diagnostics", table)


def unusual_table(fitted: FittedRows, limit: int = 20, keep: Sequence[str] = ()) -> pl.DataFrame:
    """The flagged rows in order of Cook's distance, after any of leverage 1."""
    model, axes = fitted.model, _coefficient_axes(fitted)
    require_count("limit", limit)

    def summarise(rows: Residuals) -> _Flagged:
        measures = influence_of(model, rows)
        flags = _flags(model, measures, ~rows.are_alone)
        picked = np.flatnonzero(functools.reduce(np.logical_or, flags.values()))
        pinned, distance = np.isnan(measures.slack[picked]), measures.cooks_distance[picked]
        severity = np.where(pinned, math.inf, np.nan_to_num(distance))
        worst = np.sort(worst_first(severity, limit))
        picked, severity = picked[worst], severity[worst]
        reasons = {reason: flag[picked] for reason, flag in flags.items()}
        columns = _columns(model, axes, rows, measures, picked) | reasons | {"severity": severity}
        return _Flagged(columns, rows.block.as_read(model.spec, picked)).worst(limit)

    columns, data = fitted.reduce(summarise, lambda a, b: a.joined(b).worst(limit))
    count = len(columns.pop("severity"))
    flags = {reason: columns.pop(reason) for reason in _REASONS}
    reasons = [", ".join(name for name in flags if flags[name][i]) for i in range(count)]
    table = result_table({**columns, "reason": pl.Series(reasons, dtype=pl.String)})
    return _with_data(table, data, fitted.dataset.further_columns(keep))


class _Flagged(NamedTuple):
    columns: Columns
    data: list[pl.Series]

    def worst(self, limit: int) -> "_Flagged":
        order = worst_first(self.columns["severity"], limit)
        columns = {name: values[order] for name, values in self.columns.items()}
        return _Flagged(columns, [cells.gather(order) for cells in self.data])

    def joined(self, other: "_Flagged") -> "_Flagged":
        columns = {name: np.append(a, other.columns[name]) for name, a in self.columns.items()}
        return _Flagged(columns, stacked(self.data, other.data))


def stacked(above: list[pl.Series], below: list[pl.Series]) -> list[pl.Series]:
    """The same columns of two batches, in one of which whole numbers may have become decimals."""
    if not (len(above[0]) and len(below[0])):
        return above if len(above[0]) else below
    frames = [by_position(above), by_position(below)]
    both = pl.concat(frames, how="vertical_relaxed")
    return [cells.alias(named.name) for cells, named in zip(both, above, strict=True)]


def _with_data(
    table: pl.DataFrame, data: list[pl.Series], further: list[pl.Series]
) -> pl.DataFrame:
    """The measures, then the rows' own values, and those of any further whole columns."""
    columns = {cells.name: cells for cells in table}
    shown = {cells.name: cells for cells in data}
    shown |= {
        cells.name: cells.gather(table["row"]) for cells in further if cells.name not in shown
    }
    for name, cells in shown.items():
        columns[unused_name("line" if name == LINE else name, columns)] = cells
    return pl.DataFrame(columns)


def worst_first(severity: Floats, limit: int) -> Integers:
    """The positions of the ``limit`` greatest values, the earlier first among equals."""
    candidates = np.arange(len(severity))
    if len(severity) > limit:
        candidates = np.flatnonzero(severity >= np.partition(severity, -limit)[-limit])
    return candidates[np.argsort(-severity[candidates], kind="stable")[:limit]]


def high_leverage(model: Model) -> float:
    """3p/n, raised for large n to what normally distributed predictors would reach."""
    reach = 1 + chi_squared_critical(_EXPECTED_ROWS / model.n, max(model.df_regression, 1))
    return min(max(3 * model.p, reach) / model.n, 0.99)


_REASONS = ("large residual", "high leverage", "influential")


def _flags(model: Model, measures: Influence, counts: Booleans) -> dict[str, Booleans]:
    alpha = min(_EXPECTED_ROWS / model.n, 0.05)
    cutoff = t_multiplier(alpha, float(max(model.df_error - 1, 1)))
    has_error = not model.is_perfect
    flags = (
        (np.abs(measures.deleted) > cutoff) & has_error,
        measures.leverage > high_leverage(model),
        (measures.cooks_distance > INFLUENTIAL_DISTANCE) & has_error | np.isnan(measures.slack),
    )
    return {reason: flag & counts for reason, flag in zip(_REASONS, flags, strict=True)}


def _coefficient_axes(fitted: FittedRows) -> Floats:
    """Each coefficient's direction among the rows' coordinates, as a column of length 1."""
    axes = fitted.model.coordinates(fitted.model.coefficient_images())
    directions: Floats = fitted.axes.T @ (axes / np.linalg.norm(axes, axis=0))
    return directions


def _columns(
    model: Model, axes: Floats, rows: Residuals, measures: Influence, picked: slice | Integers
) -> Columns:
    leverage, slack, internal, deleted, distance = (m[picked] for m in measures[1:])
    with np.errstate(all="ignore"):
        pull = deleted / np.sqrt(slack)
        dfbetas = measures.basis.take(picked).along(axes) * pull
        names = (f"dfbetas_{name}" for name in model.spec.coefficient_names)
        return {
            "row": rows.positions[picked],
            "fitted": rows.fitted[picked],
            "residual": rows.raw[picked].copy(),
            "semistudentized": rows.weighted[picked] / model.sigma,
            "studentized_internal": internal,
            "studentized_deleted": deleted,
            "leverage": leverage,
            "cooks_distance": distance,
            "dffits": pull * np.sqrt(leverage),
            **dict(zip(names, dfbetas, strict=True)),
        }


def press(fitted: FittedRows) -> float:
    """Σw(e/(1 − h))²: the squared errors of predicting each row from the others."""
    model = fitted.model

    def squares(rows: Residuals) -> float:
        return float(np.square(rows.weighted / leverages(model, rows)[2]).sum())

    total: float = fitted.reduce(squares, operator.add)
    return total
