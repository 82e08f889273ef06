import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest


class Served(NamedTuple):
    address: str
    scratch: Path
    process: subprocess.Popen


def start(scratch, *arguments):
    command = [sys.executable, "-m", "slopewise", "app", "--no-browser", *arguments]
    settings = os.environ | {"TMPDIR": str(scratch)}
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings)
    return Served(process.stdout.readline().strip(), scratch, process)


def stop(served):
    served.process.terminate()
    served.process.communicate(timeout=30)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    yield (server := start(tmp_path_factory.mktemp("scratch")))
    stop(server)
