import math

import pytest
from scipy import special, stats

from slopewise.inference.studentized_range import StudentizedRange
from tests.support import close


@pytest.mark.parametrize("df", [1, 3, 9.5, 40, 2000])
@pytest.mark.parametrize("means", [3, 8, 200])
def test_agreement_with_scipy(means, df):
    ours, theirs = StudentizedRange(means, df), stats.studentized_range(means, df)
    for t in (0.4, 2.2, 4.0):
        close(ours.p_value(t), theirs.sf(t * math.sqrt(2)), 1e-9, 1e-11)
    close(theirs.sf(math.sqrt(2) * ours.multiplier(0.05)), 0.05, 1e-8)


def test_a_tiny_p_value_keeps_its_digits():
    """Far out and with σ all but known, two pairs are never extreme at once."""
    close(StudentizedRange(5, 1e7).p_value(25), 10 * 2 * special.stdtr(1e7, -25), 1e-9)


def test_the_ends():
    ranges = StudentizedRange(4, 12)
    assert (ranges.p_value(0.0), ranges.p_value(math.inf)) == (1, 0)
    assert math.isnan(ranges.p_value(math.nan))
