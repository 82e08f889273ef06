"""Time Slopewise beside a peer, in turns, and report the ratio."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SLOPEWISE = Path(sys.executable).with_name("slopewise")
_SETTLING = 0.1  # seconds for which the other side's BLAS threads may go on spinning


class Race(NamedTuple):
    """One job done both ways. ``target`` is the least acceptable peer time over ours."""

    job: str
    ours: Callable[[], object]
    peer_name: str
    peer: Callable[[], object]
    target: float = 1.0


class Reported(NamedTuple):
    """A peer in another process that times itself, so that its start-up does not count."""

    seconds: Callable[[], float]


def process(*command):
    """A whole command as a callable."""
    return lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True)


def first_run(*command):
    """A whole command, as it runs just after installing: with nothing compiled."""

    def run():
        with tempfile.TemporaryDirectory() as cache:
            settings = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run(list(map(str, command)), check=True, capture_output=True, env=settings)

    return run


def python(script):
    return process(sys.executable, "-c", script)


def best_times(race, rounds=4, patience=4.0):
    """The best seconds for a call of each side, after a call to warm up."""
    sides = (race.ours, race.peer)
    first = [_seconds(side, 1) for side in sides]
    # A slow peer's only call stands, since warming up is nothing beside it.
    best = [float("inf"), first[1]]
    loops = [max(1, int(0.05 / max(_seconds(race.ours, 1), 1e-6))), max(1, int(0.05 / first[1]))]
    for turn in range(rounds):
        for i, side in enumerate(sides):
            if i == 0 or first[i] * (turn + 1) < patience:
                best[i] = min(best[i], _seconds(side, loops[i]))
    return best


def _seconds(function, loops):
    if isinstance(function, Reported):
        return function.seconds()
    time.sleep(_SETTLING)
    start = time.perf_counter()
    for _ in range(loops):
        function()
    return (time.perf_counter() - start) / loops


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def fastest(peers):
    """The name and the callable of the fastest of several peers."""
    return min(peers.items(), key=lambda peer: min(_seconds(peer[1], 1) for _ in range(2)))
