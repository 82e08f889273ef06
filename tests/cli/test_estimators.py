import json

import click
import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.cli.estimators import show_estimate
from slopewise.cli.model import model_options

CARS = ["example:cars", "-y", "dist", "-x", "speed"]


def shown(arguments, method, sd_x=None, sd_y=None, form="text"):
    @click.command()
    @model_options()
    def command(model):
        show_estimate(model, method, sd_x, sd_y, 0.9, form)

    return CliRunner().invoke(command, arguments, catch_exceptions=False)


def test_both_methods():
    columns = {"data": sw.example("cars"), "x": "speed", "y": "dist"}
    for line, method in (
        (sw.deming(**columns, sd_x=1, sd_y=10), ("deming", 1, 10)),
        (sw.theil_sen(**columns), ("theil-sen",)),
    ):
        record = json.loads(shown(CARS, *method, form="json").stdout)
        assert record["coefficients"] == line.coefficients(level=0.9).to_dicts()
        assert "90% low" in shown(CARS, *method).stdout


@pytest.mark.parametrize(
    ("flags", "method"),
    [
        ([], ("deming", 1)),
        ([], ("theil-sen", 1, 1)),
        (["--weights", "1/x"], ("theil-sen",)),
        (["--degree", "2"], ("deming", 1, 1)),
    ],
)
def test_options_that_do_not_apply_are_a_wrong_call(flags, method):
    assert shown([*CARS, *flags], *method).exit_code == 2
