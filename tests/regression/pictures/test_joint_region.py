import pytest

from slopewise.regression.pictures.joint_region import region_boundary
from tests.regression.fits import FITS
from tests.support import close


@pytest.mark.parametrize("case", ["trees", "weighted", "robust", "figures", "dated"])
def test_the_f_test_is_at_its_limit_on_the_regions_boundary(case):
    fit = FITS[case]()
    boundary = region_boundary(fit._model, 0.9).T[::20].tolist()
    close([fit.test(dict(zip(fit.terms, at, strict=True))).p_value for at in boundary], 0.1)
