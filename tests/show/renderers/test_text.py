import os
import shutil
import sys

import pytest

import slopewise as sw


@pytest.mark.parametrize("columns", [60, 110])
def test_text_follows_the_terminal(trees, monkeypatch, columns):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(shutil, "get_terminal_size", lambda: os.terminal_size((columns, 30)))
    assert columns - 10 < max(map(len, str(trees).splitlines())) <= columns


def test_a_wide_table_keeps_an_estimate_with_its_limits_and_p():
    name = "the girth of the tree as it was measured at breast height"
    fit = sw.fit(sw.example("trees").rename({"Girth": name}), y="Volume", x=[name, "Height"])
    (header,) = (line for line in str(fit).splitlines() if "Estimate" in line)
    assert header.split()[-6:] == ["Estimate", "p", "95%", "low", "95%", "high"]
