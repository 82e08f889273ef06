import slopewise as sw

TREES = "example:trees -y Girth -x Volume"


def test_simulate(record, trees):
    found = record(f"simulate {TREES} --errors skewed --runs 50 --seed 3")
    expected = sw.simulate(x=trees, errors="skewed", runs=50, seed=3)
    assert found["coverage"] == expected.coverage.to_dicts()
    assert found["distributions"] == expected.distributions.to_dicts()
    assert record("simulate --design 1,2 --repeat 3 --runs 9")["n"] == 6
