import json
import math

import polars as pl

from slopewise.show.export import as_csv, as_json


def test_csv_cannot_hold_a_formula():
    table = pl.DataFrame({"=name": ["=1+1", " @a", "plain", None], "value": [-1.5] * 4})
    assert as_csv(table) == "'=name,value\n'=1+1,-1.5\n' @a,-1.5\nplain,-1.5\n,-1.5\n"


def test_json_is_strict():
    assert json.loads(as_json([math.nan, math.inf, -math.inf, 0.1])) == [None, "inf", "-inf", 0.1]
