"""What the tests of commands share."""

import json
import shlex

import pytest


@pytest.fixture
def record(run):
    """Run a command, and give what it prints as JSON."""
    return lambda line: json.loads(run(*shlex.split(line), "--format", "json").stdout)
