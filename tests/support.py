"""Outside truth, and ways to compare with it."""

import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import slopewise as sw
from slopewise.numerics.kernels import runner

ORACLES = Path(__file__).with_name("oracles")

X = np.array([1.0, 2, 3, 5, 6, 8, 9])
Y = np.array([2.3, 3.9, 3.4, 5.1, 7.2, 6.6, 10.4])
W = np.array([100.0, 100, 25, 25, 4, 4, 1])


def oracle(name):
    """Values recorded in ``oracles/NAME.json``, by the R script beside it if there is one."""
    return json.loads((ORACLES / f"{name}.json").read_text())


def book(reference):
    return json.loads((reference / "kutner" / "book.json").read_text())


def close(actual, expected, rtol=1e-9, atol=0):
    assert_allclose(np.asarray(actual, float), np.asarray(expected, float), rtol=rtol, atol=atol)


def refused(match):
    return pytest.raises(sw.SlopewiseError, match=match)


def case_values(case, axis):
    """One column of a case of ``oracles/arrays.json``, in the container that it asks for."""
    values, dtype = case[axis], case.get(f"{axis}_dtype", "float64")
    if case.get("container") == "masked":
        return np.ma.masked_equal([-9999 if value is None else value for value in values], -9999)
    if case.get("container") == "pandas-nullable":
        import pandas as pd

        return pd.Series(values, dtype=dtype.capitalize())
    if dtype == "float64":
        return [None if value is None else float(value) for value in values]
    return np.array(values, dtype)


def at_both_speeds(monkeypatch, compute):
    """The results of ``compute`` with interpreted kernels and with compiled ones."""
    results = []
    for patience in (math.inf, 0.0):
        with monkeypatch.context() as patch:
            patch.setattr(runner, "PATIENCE", patience)
            results.append(compute())
    return results


def exact_fit(columns, y, weights=None):
    """Least squares in rationals: the coefficients, the inverse of X'WX, and SSE."""
    rows = np.array([[Fraction(value) for value in column] for column in columns]).T
    y = np.array([Fraction(value) for value in y])
    w = np.array([Fraction(value) for value in ([1] * len(y) if weights is None else weights)])
    p = len(columns)
    work = np.hstack([rows.T * w @ rows, np.eye(p, dtype=int).astype(object)])
    for j in range(p):
        work[j] = work[j] / work[j, j]
        for i in set(range(p)) - {j}:
            work[i] = work[i] - work[i, j] * work[j]
    inverse = work[:, p:]
    coefficients = inverse @ (rows.T * w @ y)
    return coefficients, inverse, w @ (y - rows @ coefficients) ** 2
