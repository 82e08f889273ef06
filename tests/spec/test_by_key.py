from dataclasses import replace

import polars as pl

import slopewise as sw
from slopewise.sources.opening import open_source
from slopewise.spec.by_key import summarise_groups
from slopewise.spec.dataset import Dataset
from tests.support import close, oracle


def test_a_model_can_have_categories_and_groups():
    cars = pl.DataFrame(oracle("margins")["cars"], strict=False)
    spec = replace(sw.fit(cars, "mpg ~ b")._model.spec, by=("a",))
    keys, moments = summarise_groups(Dataset(spec, open_source(cars).select(["mpg"], ["a", "b"])))
    alone = [sw.fit(cars.filter(a=key), "mpg ~ b").slope.estimate for key in keys["a"]]
    close(moments.scp_xy / moments.ss_x, alone)
