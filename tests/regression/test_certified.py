"""NIST's Statistical Reference Datasets for linear least squares."""

import json
import math
from fractions import Fraction

import polars as pl
import pytest

import slopewise as sw

SETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
SETS += [f"Wampler{number}" for number in range(1, 6)]


def correct_digits(values, certified):
    errors = [
        abs(Fraction(value) - truth) / (abs(truth) or 1)
        for value, truth in zip(values, map(Fraction, certified), strict=True)
    ]
    return -math.log10(max(*errors, 1e-15))


@pytest.mark.parametrize("name", SETS)
def test_every_digit_that_doubles_allow(reference, name):
    certified = json.loads((reference / "nist" / "certified.json").read_text())[name]
    path = reference / "nist" / f"{name}.csv"
    predictors = pl.read_csv(path, infer_schema=False).columns[1:]
    degree = certified["degree"] if len(predictors) == 1 else 1
    table = sw.fit(
        path, y="y", x=predictors, degree=degree, intercept=certified["intercept"]
    ).coefficients()
    for column, key in (("estimate", "coefficients"), ("std_error", "std_errors")):
        assert correct_digits(table[column], certified[key]) >= certified["ceiling"][key] - 0.3
