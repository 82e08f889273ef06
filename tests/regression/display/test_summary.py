"""Whole summaries, word for word. The figures in them are tested against R elsewhere."""

import pytest

import slopewise as sw
from tests.regression.fits import FITS
from tests.support import X, Y

SHOWN = (
    "trees", "origin", "rule", "two predictors", "quadratic", "mean", "figures", "perfect",
    "leverage 1", "dated", "logs", "categories", "robust",
)  # fmt: skip


@pytest.mark.parametrize("name", SHOWN)
def test_a_fit(name, snapshot):
    snapshot(name, str(FITS[name]()))


def test_a_falling_line_with_gaps_and_a_test(snapshot):
    fit = sw.fit({"dose": [*X, None], "count": [*-Y, 1]}, y="count", x="dose")
    snapshot("falling", fit.summary(level=0.9, null=-1, alternative="greater").text())


def test_a_fit_without_its_rows(snapshot):
    cars = sw.example("cars")
    snapshot("updated", str(sw.fit(cars[:30], y="dist", x="speed").update(cars[30:])))
