import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import slopewise as sw
from slopewise.cli.main import slopewise

# Any example may be the one that sets off the compiler, so none has a deadline.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of NIST's and the textbook's data, which are not ours to distribute."""
    folder = os.environ.get("SLOPEWISE_REFERENCE")
    if not folder:
        pytest.skip("SLOPEWISE_REFERENCE is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def trees():
    return sw.fit(sw.example("trees"), y="Girth", x="Volume")


@pytest.fixture
def run():
    """Run the command line. An exception that would be a traceback fails the test."""

    def invoke(*arguments, **options):
        return CliRunner().invoke(
            slopewise, list(map(str, arguments)), catch_exceptions=False, **options
        )

    return invoke
