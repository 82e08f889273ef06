"""NIST's Statistical Reference Datasets for linear least squares."""

import pytest

from scripts.nist_digits import SETS, digits


@pytest.mark.parametrize("name", SETS)
def test_every_digit_that_doubles_allow(reference, name):
    for ours, ceiling in digits(reference, name):
        assert ours >= ceiling - 0.3
