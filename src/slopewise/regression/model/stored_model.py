"""A Model as one JSON file, which holds its Spec, its Moments and its covariance, and no rows.

The solution is not stored, since solving the Moments again gives the same bits. Only SSE is, which
may have been summed from the residuals.
"""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, require_choice
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.groups.level_means import LevelMeans
from slopewise.regression.model.least_squares import require_resolved, solved
from slopewise.regression.model.model import CLASSICAL, Covariance, Intercepts, Model
from slopewise.spec.spec import Spec
from slopewise.spec.stored_spec import (
    MALFORMED,
    levels_from_plain,
    levels_to_plain,
    spec_from_plain,
    spec_to_plain,
)
from slopewise.typing import StdErrors

FORMAT, VERSION = "slopewise fit", 1
MAX_BYTES = 2**27


def model_to_json(model: Model) -> str:
    kind, robust, lags, dfs, clusters, blind, needed, axes = model.covariance
    contents = _finite(
        {
            "spec": spec_to_plain(model.spec),
            "moments": _arrays_to_plain(model.moments),
            "sse": model.sse,
            "is_perfect": model.is_perfect,
            "gaps": dict(model.gaps),
            "std_errors": kind,
            "robust_covariance": None if robust is None else robust.tolist(),
            "lags": None if lags is None else int(lags),
            "dfs": None if dfs is None else dfs.tolist(),
            "clusters": clusters,
            "blind": None if blind is None else blind.tolist(),
            "needed": needed,
            "axes": None if axes is None else axes.tolist(),
            "left_out": model.left_out,
            "intercepts": model.intercepts and _intercepts_to_plain(model.intercepts),
        }
    )
    header = {"format": FORMAT, "version": VERSION, "checksum": _checksum(contents)}
    text = json.dumps(header | {"model": contents}, allow_nan=False) + "\n"
    if len(text) > MAX_BYTES:
        raise SlopewiseError(
            f"This fit would take {len(text) >> 20} MB, and the limit of a saved one is "
            f"{MAX_BYTES >> 20} MB. Pickle it, or export its tables."
        )
    return text


def read_model(path: Path) -> Model:
    name = repr(str(path))
    try:
        with path.open("rb") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SlopewiseError(f"Cannot open {name}: {error.strerror}.") from error
    if len(text) > MAX_BYTES:
        raise SlopewiseError(f"{name} is past the limit of a saved fit, {MAX_BYTES >> 20} MB.")
    try:
        return _model(_contents(json.loads(text), name))
    except _NewerVersionError:
        raise
    except (*MALFORMED, pl.exceptions.PolarsError) as error:
        raise SlopewiseError(
            f"{name} is damaged, or is not a saved fit. Copy it again, or fit the data and save it "
            "again."
        ) from error


class _NewerVersionError(SlopewiseError):
    pass


def _contents(stored: Any, name: str) -> Any:
    if (
        stored["format"] == FORMAT
        and type(stored["version"]) is int
        and stored["version"] > VERSION
    ):
        raise _NewerVersionError(
            f"{name} is a saved fit of format version {stored['version']}, and this Slopewise "
            f"reads up to version {VERSION}. Upgrade to a newer Slopewise."
        )
    if (stored["format"], stored["version"]) != (FORMAT, VERSION):
        raise ValueError("another format")
    if stored["checksum"] != _checksum(stored["model"]):
        raise ValueError("wrong checksum")
    return stored["model"]


def _model(contents: Any) -> Model:
    spec = spec_from_plain(contents["spec"])
    moments = _moments(contents["moments"], spec)
    intercepts = None if spec.absorb is None else _intercepts(contents["intercepts"], spec)
    sse, kind, lags = float(contents["sse"]), contents["std_errors"], contents["lags"]
    require_choice("std_errors", kind, StdErrors)
    solution = solved(spec, moments if intercepts is None else intercepts.within)
    if not (0 <= sse < math.inf and solution.ssr.item() >= 0 and solution.ssto.item() >= 0):
        raise ValueError("impossible sums of squares")
    solution.sse[:] = sse
    if solution.looks_perfect.item() and not contents["is_perfect"]:
        solution.deny_perfection(np.arange(1))
        require_resolved(spec, moments, solution)
    gaps = {name: int(count) for name, count in contents["gaps"].items()}
    left_out = tuple(map(int, contents["left_out"]))
    if kind == "classical":
        return Model(spec, moments, solution, CLASSICAL, gaps, left_out, intercepts)
    robust = _array(contents["robust_covariance"], (len(spec.columns) + spec.intercept,) * 2)
    blind, axes = (
        None if contents.get(name) is None else _array(contents[name], robust.shape)
        for name in ("blind", "axes")
    )
    needed = None if contents.get("needed") is None else str(contents["needed"])
    dfs = None if contents["dfs"] is None else _array(contents["dfs"], robust.shape[:1])
    if dfs is not None and not (dfs >= 1).all():
        raise ValueError("impossible degrees of freedom")
    lags, clusters = (
        None if count is None else int(count) for count in (lags, contents["clusters"])
    )
    if clusters is not None and clusters < 2:
        raise ValueError("impossible clusters")
    covariance = Covariance(kind, robust, lags, dfs, clusters, blind, needed, axes)
    return Model(spec, moments, solution, covariance, gaps, left_out, intercepts)


def _arrays_to_plain(record: Moments | LevelMeans) -> dict[str, Any]:
    return {name: array.tolist() for name, array in record._asdict().items()}


def _intercepts_to_plain(intercepts: Intercepts) -> dict[str, Any]:
    keys, means, within = intercepts
    plain = {"levels": levels_to_plain(keys.name, keys), "within": _arrays_to_plain(within)}
    return plain | _arrays_to_plain(means)


def _moments(plain: Any, spec: Spec) -> Moments:
    shapes = Moments.empty(len(spec.columns) + 1)._asdict()
    moments = Moments(*(_array(plain[name], array.shape) for name, array in shapes.items()))
    if not (np.isfinite(moments.sums).all() and np.isfinite([moments.n, moments.n_dropped]).all()):
        raise ValueError("impossible sums")
    return moments


def _intercepts(plain: Any, spec: Spec) -> Intercepts:
    keys, within = levels_from_plain(plain["levels"]), _moments(plain["within"], spec)
    if keys.name != spec.absorb or not 0 < len(keys) < within.n.item() - len(spec.columns):
        raise ValueError("impossible levels")
    means = _array(plain["means"], (2, within.columns, len(keys)))
    return Intercepts(keys, LevelMeans(means, _array(plain["unit_errors"], (2, len(keys)))), within)


def _array(plain: Any, shape: tuple[int, ...]) -> Floats:
    array = np.array(plain, float)
    if array.shape != shape:
        raise ValueError("wrong shape")
    return array


def _checksum(contents: Any) -> str:
    """A digest of the values, which a change of indentation or of line ends leaves as it is."""
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()


def _finite(value: Any) -> Any:
    """JSON has no infinity and no NaN, so they are written as the text that ``float`` reads."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
