"""``python -m benchmarks [SUITE ...] [-k WORDS]``: print a Markdown table of ratios to the peers.

A suite is a module of ``benchmarks.suites`` whose ``races(folder)`` yields ``Race`` records. The
folder is a scratch one, for any files that it needs.
"""

import argparse
import compileall
import importlib
import pkgutil
import tempfile
from pathlib import Path

import slopewise
from benchmarks import suites
from benchmarks.harness import best_times, duration
from slopewise.numerics.kernels import runner

names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(names))
parser.add_argument("-k", default="", help="run only the jobs whose names hold these words")
arguments = parser.parse_args()

compileall.compile_dir(Path(slopewise.__file__).parent, quiet=1)  # as installing does
runner.PATIENCE = 0.0  # as in a process that has been at work for a while
print("| Job | Slopewise | Peer | Peer's time | Ratio | Target |\n|:--|--:|:--|--:|--:|--:|")
for name in arguments.suites or names:
    with tempfile.TemporaryDirectory() as folder:
        for race in importlib.import_module(f"benchmarks.suites.{name}").races(Path(folder)):
            if arguments.k in race.job:
                ours, peer = best_times(race)
                target = f"{race.target:.3g}" + " **missed**" * (peer / ours < race.target)
                cells = [race.job, duration(ours), race.peer_name, duration(peer)]
                print("|", " | ".join([*cells, f"{peer / ours:.3g}", target]), "|", flush=True)
