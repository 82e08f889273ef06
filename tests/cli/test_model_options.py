import json

import pytest

import slopewise as sw

CARS = ("fit", "example:cars", "-y", "dist", "-x", "speed", "--level", 0.9, "--method")


@pytest.mark.parametrize(
    ("flags", "function", "options"),
    [
        (["deming", "--sd-x", 1, "--sd-y", 10], "deming", {"sd_x": 1, "sd_y": 10}),
        (["theil-sen"], "theil_sen", {}),
    ],
)
def test_methods(run, flags, function, options):
    line = getattr(sw, function)(sw.example("cars"), x="speed", y="dist", **options)
    record = json.loads(run(*CARS, *flags, "--format", "json").stdout)
    assert record["coefficients"] == line.coefficients(level=0.9).to_dicts()
    assert "90% low" in run(*CARS, *flags).stdout


@pytest.mark.parametrize(
    "flags",
    [
        ["deming", "--sd-x", 1],
        ["theil-sen", "--sd-x", 1],
        ["theil-sen", "--weights", "1/x"],
        ["theil-sen", "--degree", 2],
    ],
)
def test_options_that_do_not_apply_are_a_wrong_call(run, flags):
    assert run(*CARS, *flags).exit_code == 2
