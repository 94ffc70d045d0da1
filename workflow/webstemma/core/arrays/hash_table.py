"""The hash table of the compiled loops: open addressing with linear probing.

The table is an index into an array of keys that the caller keeps. Each slot holds the position of
a key in that array plus one, or 0 if it is empty. Values go in other arrays, at the same position.
"""

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.kernels import inlined

Keys = NDArray[np.uint64]
Slots = NDArray[np.uint32]

SLOTS_PER_KEY = 3
"""A table stays at most a third full, so that most look-ups read a single slot."""

_MULTIPLIER, _HALF, _ONE = np.uint64(0x9E3779B97F4A7C15), np.uint64(32), np.uint64(1)


@inlined
def empty_table(most_keys: int) -> Slots:
    return np.zeros(SLOTS_PER_KEY * most_keys + 1, np.uint32)


@inlined
def slot_of(slots: Slots, keys: Keys, key: np.uint64) -> np.uint64:
    """Return the slot that holds the key, or else the empty slot where it belongs."""
    slot = ((key ^ key >> _HALF) * _MULTIPLIER >> _HALF) * np.uint64(len(slots)) >> _HALF
    while slots[slot] and keys[slots[slot] - _ONE] != key:
        slot = slot + _ONE if slot + _ONE < len(slots) else np.uint64(0)
    return slot


@inlined
def position_of(slots: Slots, keys: Keys, key: np.uint64) -> int:
    """Return the key's position in `keys`, or -1 if the table lacks it."""
    return int(np.int64(slots[slot_of(slots, keys, key)])) - 1


@inlined
def index_keys(keys: Keys) -> Slots:
    """Return a table that leads from each key to its first position in `keys`."""
    slots = empty_table(len(keys))
    for position in range(len(keys) - 1, -1, -1):
        slots[slot_of(slots, keys, keys[np.uintp(position)])] = position + 1
    return slots
