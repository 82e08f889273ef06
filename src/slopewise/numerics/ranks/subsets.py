"""Carry the distribution of a whole-numbered sum from one set of states to the next."""

from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.kernels.runner import kernel


class Partials(NamedTuple):
    """``ways[state, k]`` paths reach a state with the sum ``least[state] + k``."""

    ways: Floats
    least: Integers
    widths: Integers
    """How much of each row of ``ways`` is in use."""

    @staticmethod
    def start() -> "Partials":
        return Partials(np.ones((1, 1)), np.zeros(1, np.int64), np.ones(1, np.int64))


def extended(partials: Partials, source: Integers, target: Integers, gains: Integers) -> Partials:
    """Take every move from a ``source`` state to a ``target`` state, which adds its gain."""
    states = target.max() + 1
    starts, spans = partials.least[source] + gains, partials.widths[source]
    least, widths = np.full(states, starts.max()), np.zeros(states, np.int64)
    np.minimum.at(least, target, starts)
    starts -= least[target]
    np.maximum.at(widths, target, starts + spans)
    ways = np.zeros((states, widths.max()))
    _add_moves(partials.ways, source, target, starts, spans, ways)
    return Partials(ways, least, widths)


@kernel(lambda _, source, *rest: 2 * len(source))
def _add_moves(
    before: Floats,
    source: Integers,
    target: Integers,
    starts: Integers,
    spans: Integers,
    after: Floats,
) -> None:
    for move in range(len(source)):
        start, span = starts[move], spans[move]
        reached = after[target[move], start : start + span]
        np.add(reached, before[source[move], :span], reached)
