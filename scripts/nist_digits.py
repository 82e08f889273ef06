"""Print the correct digits on NIST's linear regression sets. Needs SLOPEWISE_REFERENCE."""

import json
import math
import os
from fractions import Fraction
from pathlib import Path

import polars as pl

import slopewise as sw

SETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
SETS += [f"Wampler{number}" for number in range(1, 6)]


def correct_digits(values, certified):
    errors = [
        abs(Fraction(value) - truth) / (abs(truth) or 1)
        for value, truth in zip(values, map(Fraction, certified), strict=True)
    ]
    return -math.log10(max(*errors, 1e-15))


def digits(reference, name):
    """Ours and the ceiling, for the coefficients and for their standard errors."""
    certified = json.loads((reference / "nist" / "certified.json").read_text())[name]
    path = reference / "nist" / f"{name}.csv"
    x = pl.read_csv(path, infer_schema=False).columns[1:]
    degree = certified["degree"] if len(x) == 1 else 1
    table = sw.fit(path, y="y", x=x, degree=degree, intercept=certified["intercept"]).coefficients()
    return [
        (correct_digits(table[column], certified[key]), certified["ceiling"][key])
        for column, key in (("estimate", "coefficients"), ("std_error", "std_errors"))
    ]


if __name__ == "__main__":
    print("| Set | Coefficients | Ceiling | Standard errors | Ceiling |\n|:--|--:|--:|--:|--:|")
    for name in SETS:
        pairs = digits(Path(os.environ["SLOPEWISE_REFERENCE"]), name)
        print(f"| {name} |", " | ".join(f"{figure:.1f}" for pair in pairs for figure in pair), "|")
