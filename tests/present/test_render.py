import json
import math

import polars as pl
import pytest
from rich.cells import cell_len

import slopewise as sw
from slopewise.show.export import as_csv, as_json
from slopewise.show.render import as_markdown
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
    assert r"| \<script\>\|\*a\* |" in as_markdown(fit._document())


def test_csv_cannot_hold_a_formula():
    table = pl.DataFrame({"=name": ["=1+1", " @a", "plain", None], "value": [-1.5] * 4})
    assert as_csv(table) == "'=name,value\n'=1+1,-1.5\n' @a,-1.5\nplain,-1.5\n,-1.5\n"


def test_json_is_strict():
    assert json.loads(as_json([math.nan, math.inf, -math.inf, 0.1])) == [None, "inf", "-inf", 0.1]
