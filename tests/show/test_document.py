import pytest
from rich.cells import cell_len

import slopewise as sw
from tests.support import X, Y


@pytest.mark.parametrize("name", ["温度" * 40, "a very long name " * 8, "\x1b[31mred\n", "x" * 200])
@pytest.mark.parametrize("scale", [1e-90, 1, 1e90])
def test_the_summary_fits_80_columns(name, scale):
    text = str(sw.fit({name: X, "y": Y * scale}, y="y", x=name))
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "\x1b" not in text


def test_names_stay_text():
    fit = sw.fit({"<script>|*a*": X, "y": Y}, y="y", x="<script>|*a*")
    assert "<script>" not in fit._repr_html_()
    assert r"| \<script\>\|\*a\* |" in fit.summary().markdown()
