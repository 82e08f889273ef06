import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import slopewise as sw
from scripts.browser import launch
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
def published(reference):
    """The laboratory's examples, each with its data and the answers of papers and of R."""
    return json.loads((reference / "lab" / "examples.json").read_text("utf-8"))["examples"]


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


@pytest.fixture
def snapshot(request):
    """Compare text with the file of this name beside the test. SLOPEWISE_REWRITE=1 writes it."""

    def compare(name, text):
        path = request.path.with_name("snapshots") / f"{name.replace(' ', '_')}.txt"
        if os.environ.get("SLOPEWISE_REWRITE"):
            path.parent.mkdir(exist_ok=True)
            path.write_text(text.rstrip() + "\n", "utf-8")
        assert text.rstrip() == path.read_text("utf-8").rstrip()

    return compare


@pytest.fixture(scope="module")
def browser():
    if shutil.which("chromium") is None:
        pytest.skip("chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield launch(playwright)
