"""Number distinct 64-bit keys in order of first appearance, across any number of batches."""

import numpy as np

from slopewise.numerics.arrays import Codes, Integers
from slopewise.numerics.kernels.primitives import prefetch
from slopewise.numerics.kernels.runner import helper, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST_SLOTS = 2**12
_AHEAD = 24
_WORTH_SORTING = 64


class Codebook:
    """A hash table with linear probing. A slot holds a key and its code plus 1, or zeros."""

    def __init__(self) -> None:
        self.size = 0
        self._slots = np.zeros((_FIRST_SLOTS, 2), np.int64)

    def encode(self, keys: Integers) -> tuple[Codes, Integers]:
        """The code of each key, and the positions of the keys that had none before."""
        if len(keys) < _WORTH_SORTING or _encode.is_worth_compiling(0.08 * len(keys)):
            return self._look_up(keys)
        # Uncompiled, a sort finds the distinct keys sooner, and only they need be looked up.
        distinct, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        order, codes = firsts.argsort(), np.empty(len(distinct), np.int32)
        codes[order], new = self._look_up(distinct[order])
        return codes[places], firsts[order[new]]

    def _look_up(self, keys: Integers) -> tuple[Codes, Integers]:
        codes, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        done, known = 0, self.size
        while True:
            done, self.size = _encode(keys, done, self._slots, self.size, known, codes, firsts)
            if done == len(keys):
                return codes, firsts[: self.size - known].copy()
            larger = np.zeros((4 * len(self._slots), 2), np.int64)
            _move(self._slots, larger)
            self._slots = larger


@kernel(lambda keys, start, *_: 3 * (len(keys) - start), borrows="array")
def _encode(
    keys: Integers,
    start: int,
    slots: Integers,
    size: int,
    known: int,
    codes: Codes,
    firsts: Integers,
) -> tuple[int, int]:
    """Encode until the table is half full. Give the position reached and the new size."""
    for row in range(start, len(keys)):
        if len(slots) > _FIRST_SLOTS and row + _AHEAD < len(keys):
            prefetch(slots, _home(slots, keys[row + _AHEAD]), 0)
        slot = _find(slots, keys[row])
        if slots[slot, 1] == 0:
            if 2 * size >= len(slots):
                return row, size
            firsts[size - known] = row
            size += 1
            slots[slot, 0], slots[slot, 1] = keys[row], size
        codes[row] = slots[slot, 1] - 1
    return len(keys), size


@kernel(lambda slots, _: slots.size)
def _move(slots: Integers, larger: Integers) -> None:
    for old in range(len(slots)):
        if slots[old, 1]:
            slot = _find(larger, slots[old, 0])
            larger[slot, 0], larger[slot, 1] = slots[old, 0], slots[old, 1]


@helper
def _home(slots: Integers, key: int) -> np.uint64:
    """Fibonacci hashing (Knuth), which spreads consecutive keys evenly."""
    half = np.uint64(32)
    return (((np.uint64(key) * _GOLDEN) >> half) * np.uint64(len(slots))) >> half


@helper
def _find(slots: Integers, key: int) -> np.uint64:
    """The key's slot, or the free one that it should take."""
    slot = _home(slots, key)
    while slots[slot, 1] != 0 and slots[slot, 0] != key:
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot
