import numpy as np

import slopewise as sw


def test_a_column_that_the_sample_sees_as_constant_overflows_nothing():
    random = np.random.default_rng(0)
    x, errors = random.normal(size=(2, 50_000))
    rare = np.isin(np.arange(50_000), [7, 11, 13]) * 1.0
    errors[100] += 30
    fit = sw.fit({"x": x, "rare": rare, "y": x + 50 * rare + errors}, "y ~ x + rare")
    assert fit.check().filter(check="outliers")["rows"].to_list() == [[100]]
