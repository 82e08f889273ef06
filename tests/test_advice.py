"""Advice is an option and its value, which each front end words its own way."""

import pickle

import pytest

import slopewise as sw
from tests.support import W, X, Y


def test_a_refusal_offers_an_option_that_works(tmp_path, run):
    path = tmp_path / "assay.csv"
    path.write_text("x,y\n1,2\n2,<LOD\n3,7\n4,8\n")
    with pytest.raises(sw.SlopewiseError, match=r"with missing='<LOD'\.$") as caught:
        sw.fit(path, y="y", x="x")
    (option,) = pickle.loads(pickle.dumps(caught.value)).advice
    assert sw.fit(sw.read(path, **{option.name: option.value}), y="y", x="x").n == 3
    assert run("fit", path, "-y", "y", "-x", "x").stderr.endswith("with --missing '<LOD'.\n")


@pytest.mark.parametrize(
    ("command", "flag"),
    [(["predict", "--at", 2], "--at-weight"), (["calibrate", "--value", 2], "--value-weight")],
)
def test_one_name_can_be_a_different_flag_in_each_command(command, flag, tmp_path, run):
    saved = sw.fit(x=X, y=Y, weights=W).save(tmp_path / "fit.json")
    refusal = run(*command, "--model", saved).stderr
    assert f"as {flag}, or fit with a rule such as --weights '1/x^2'." in refusal
    assert run(*command, "--model", saved, flag, 1).exit_code == 0


def test_a_summary_words_its_advice_for_the_front_end(run):
    formula = "log(dist) ~ speed"
    assert "back_transform=True" in str(sw.fit(sw.example("cars"), formula))
    assert "--back-transform" in run("fit", "example:cars", "--formula", formula).stdout
