import pytest

import slopewise as sw

TREES = "example:trees -y Girth -x Volume"


@pytest.mark.parametrize(
    ("flags", "design"),
    [
        ("-n 6 --ss-x 100", {"n": 6, "ss_x": 100}),
        ("-n 5 --sd-x 5", {"n": 5, "ss_x": 100}),
        ("--design 0,5,10 --repeat 2", {"x": [0, 5, 10] * 2}),
    ],
)
def test_power(record, flags, design):
    found = record(f"power --slope -1 --null 1 --sigma 5 --alpha 0.1 --alternative less {flags}")
    test = {"null": 1, "alpha": 0.1, "alternative": "less"}
    assert found["power"] == sw.slope_power(slope=-1, sigma=5, **test, **design)
    assert found["noncentrality"] == -4


def test_sample_sizes(record, trees):
    found = record("power --slope 0.5 --sigma 4 --design 0,5,10 --power 0.9")
    assert found["n"] == sw.slope_sample_size(slope=0.5, sigma=4, x=[0, 5, 10], power=0.9)
    assert found["power"] == sw.slope_power(slope=0.5, sigma=4, x=[0, 5, 10] * (found["n"] // 3))
    found = record(f"power {TREES} --width 0.02")
    assert found["n"] == sw.slope_sample_size(x=trees, width=0.02)
    assert 0.0195 < found["width"] <= 0.02
    assert record("power --rho 0.3 --power 0.8")["n"] == 84
    assert record("power --rho 0.3 --width 0.2")["n"] == 320


def test_designs(record):
    found = record("power --slope 1 --sigma 3 --design ends=0,0,9,9 --design 0,3,6,9")
    designs = {"ends": [0, 0, 9, 9], "0,3,6,9": [0, 3, 6, 9]}
    assert found == sw.compare_designs(designs, slope=1, sigma=3).to_dicts()
