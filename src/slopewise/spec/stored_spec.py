"""A Spec as the lists, numbers and text of JSON, and back.

This is part of a stored format. Reading checks each name against a fixed list, and runs nothing.
Whatever does not fit raises one of ``MALFORMED``.
"""

import math
from typing import Any

import numpy as np
import polars as pl

from slopewise.sources.cells.dates import TICKS_PER_DAY
from slopewise.sources.cells.series import clock_of_type, from_days, type_of_clock
from slopewise.sources.column import Clock
from slopewise.spec.formulas.expressions import (
    ARITHMETIC,
    COMPARISONS,
    FUNCTIONS,
    STATEFUL,
    Expression,
    Operation,
    columns_in,
)
from slopewise.spec.spec import MAX_TERMS, Category, Powers, Spec, Term
from slopewise.spec.specify import MAX_DEGREE
from slopewise.spec.weights import InverseX

MALFORMED = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)

_ARITY = {
    **dict.fromkeys(FUNCTIONS, 1),
    **dict.fromkeys([*ARITHMETIC, *COMPARISONS], 2),
    **dict.fromkeys(STATEFUL, 3),
}
_LEVEL_TYPES = {"text": pl.String, "integer": pl.Int128, "real": pl.Float64, "boolean": pl.Boolean}


def spec_to_plain(spec: Spec) -> dict[str, Any]:
    weights = spec.weights
    return {
        "response": spec.response,
        "outcome": _factor_to_plain(spec.outcome),
        "terms": [
            {"label": label, "factors": list(map(_factor_to_plain, factors)), "columns": columns}
            for label, factors, columns in spec.terms
        ],
        "intercept": spec.intercept,
        "weights": {"power": float(weights.power)} if isinstance(weights, InverseX) else weights,
        "cluster": spec.cluster,
        "absorb": spec.absorb,
        "clocks": {name: clock._asdict() for name, clock in spec.clocks.items()},
        "levels": [levels_to_plain(name, levels) for name, levels in spec.levels.items()],
        "ranges": dict(spec.ranges),
        "means": dict(spec.means),
        "powers": spec.powers and spec.powers._asdict(),
    }


def spec_from_plain(plain: dict[str, Any]) -> Spec:
    weights, powers = plain["weights"], plain["powers"]
    spec = Spec(
        response=_checked(plain["response"], str),
        outcome=_expression(plain["outcome"]),
        terms=tuple(map(_term, plain["terms"])),
        intercept=_checked(plain["intercept"], bool),
        weights=weights if isinstance(weights, str | None) else InverseX(float(weights["power"])),
        cluster=None if plain["cluster"] is None else _checked(plain["cluster"], str),
        absorb=None if plain.get("absorb") is None else _checked(plain["absorb"], str),
        means={name: float(mean) for name, mean in plain.get("means", {}).items()},
        clocks={name: _clock(clock) for name, clock in plain["clocks"].items()},
        levels={levels.name: levels for levels in map(levels_from_plain, plain["levels"])},
        ranges={name: (float(a), float(b)) for name, (a, b) in plain["ranges"].items()},
        powers=None if powers is None else Powers(float(powers["centre"]), float(powers["scale"])),
    )
    _require_consistent(spec)
    return spec


def _factor_to_plain(factor: Expression | Category) -> Any:
    if isinstance(factor, Category):
        return {"category": factor.column, "coded": factor.coded}
    if isinstance(factor, Operation):
        return [factor.name, *map(_factor_to_plain, factor.arguments)]
    return factor


def levels_to_plain(name: str, levels: pl.Series) -> dict[str, Any]:
    dtype, clock = levels.dtype, clock_of_type(levels.dtype)
    if clock is not None:
        kind, levels = "integer", levels.to_physical()
    elif dtype.is_numeric():
        kind = "integer" if dtype.is_integer() else "real"
    else:
        kind = "boolean" if dtype == pl.Boolean else "text"
    values = levels.cast(_LEVEL_TYPES[kind]).to_list()
    return {"column": name, "type": kind, "clock": clock and clock._asdict(), "values": values}


def _term(plain: dict[str, Any]) -> Term:
    factors = (
        Category(factor["category"], tuple(_checked(level, int) for level in factor["coded"]))
        if isinstance(factor, dict)
        else _expression(factor)
        for factor in plain["factors"]
    )
    columns = (_checked(name, str) for name in plain["columns"])
    return Term(_checked(plain["label"], str), tuple(factors), tuple(columns))


def _expression(plain: Any) -> Expression:
    if isinstance(plain, str | float):
        return plain
    name, *arguments = _checked(plain, list)
    if len(arguments) != _ARITY[name]:
        raise ValueError(name)
    return Operation(name, tuple(map(_expression, arguments)))


def _clock(plain: dict[str, Any]) -> Clock:
    clock = Clock(plain["kind"], plain["ticks_per_day"], plain["time_zone"])
    is_known = clock.ticks_per_day in (1, *TICKS_PER_DAY.values())
    if not (is_known and clock.kind in ("date", "datetime", "duration", "time")):
        raise ValueError(clock)
    from_days("", np.zeros(1), clock)  # Polars refuses a time zone that it does not know.
    return clock


def levels_from_plain(plain: dict[str, Any]) -> pl.Series:
    values = [float(v) for v in plain["values"]] if plain["type"] == "real" else plain["values"]
    levels = pl.Series(_checked(plain["column"], str), values, _LEVEL_TYPES[plain["type"]])
    if levels.has_nulls() or levels.is_duplicated().any():
        raise ValueError(levels.name)
    if plain["clock"] is None:
        return levels
    return levels.cast(pl.Int64).cast(type_of_clock(_clock(plain["clock"])))


def _require_consistent(spec: Spec) -> None:
    is_plain = spec.plain_terms is not None and not spec.is_transformed
    categories = [category for term in spec.terms for category in term.categories]
    conditions = [
        len(spec.columns) <= MAX_TERMS,
        columns_in(spec.outcome),
        set(spec.levels) == {category.column for category in categories},
        all(set(c.coded) <= set(range(len(spec.levels[c.column]))) for c in categories),
        all(len(t.columns) == math.prod(len(c.coded) for c in t.categories) for t in spec.terms),
        set(spec.variables) <= set(spec.ranges) if spec.ranges else is_plain,
        not spec.is_transformed or set(spec.numbers) <= set(spec.ranges),
        set(spec.ranges) <= set(spec.numbers),
        set(spec.means) <= set(spec.numbers),
        spec.intercept or spec.absorb is None,
        not isinstance(spec.weights, InverseX) or len(spec.variables) == 1,
        spec.powers is None or (len(spec.variables) == 1 and len(spec.terms) <= MAX_DEGREE),
    ]
    if not all(conditions):
        raise ValueError("its parts disagree")


def _checked(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(value)
    return value
