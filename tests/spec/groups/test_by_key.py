from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.sources.opening import open_source
from slopewise.spec.dataset import Dataset
from slopewise.spec.groups.by_key import summarise_groups
from tests.support import close, exact_fit, oracle


def test_a_model_can_have_categories_and_groups():
    cars = pl.DataFrame(oracle("margins")["cars"], strict=False)
    spec = replace(sw.fit(cars, "mpg ~ b")._model.spec, by=("a",))
    keys, moments = summarise_groups(
        Dataset(spec, open_source(cars).select(["mpg"], ["a", "b"])), ["a"]
    )
    alone = [sw.fit(cars.filter(a=key), "mpg ~ b").slope.estimate for key in keys["a"]]
    close(moments.scp_xy / moments.ss_x, alone)


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)], ids=["rising", "falling"])
@pytest.mark.parametrize("decades", [18, 40])
def test_weights_of_many_decades_in_any_order(order, decades):
    x = np.logspace(0, decades / 2, 12)
    y, weights = x * (1 + np.sin(np.arange(12)) / 20), 1 / x**2
    (_, slope), _, sse = exact_fit([np.ones(12), x], y, weights)
    rows = {"x": x[order], "y": y[order], "weights": weights[order]}
    many = {name: np.tile(values, 40) for name, values in rows.items()}
    groups = sw.fit_groups(**many, by=np.repeat(np.arange(40), 12))
    close(groups["slope", "sigma"].row(39), [slope, float(sse / 10) ** 0.5], rtol=1e-13)
