"""The seeds that survive rewriting: three stems in a row, in any order."""

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Keys
from webstemma.core.arrays.kernels import kernel
from webstemma.provenance.aligner.words import BLANK

FIRST_PHRASE = np.uint64(1 << 63)
"""Only phrases that hash to this or more are kept. The kept shingles all hash to less, so a seed's
hash also tells which of the two it is."""

_SPREAD = np.uint64(0xD6E8FEB86659FD93)


@kernel
def hash_phrases(
    stems: NDArray[np.uint16], bounds: Integers
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], Keys]:
    """Return the text of each kept phrase, its first word in that text, and its hash."""
    texts, firsts = np.empty(len(stems), np.uint32), np.empty(len(stems), np.uint32)
    hashes, places = np.empty(len(stems), np.uint64), np.empty(len(stems), np.int64)
    count = 0
    for text in range(len(bounds) - 1):
        size = 0
        for at in range(bounds[text], bounds[text + 1]):
            places[size] = at
            size += int(stems[at] != BLANK)
        for at in range(size - 2):
            a, b, c = stems[places[at]], stems[places[at + 1]], stems[places[at + 2]]
            in_order = np.int64(min(a, b, c)) << 40 | np.int64(max(a, b, c)) << 20 | a + b + c
            mixed = np.uint64(in_order) * _SPREAD
            mixed = (mixed ^ mixed >> np.uint64(32)) * _SPREAD
            texts[count], firsts[count] = text, places[at] - bounds[text]
            hashes[count] = mixed ^ mixed >> np.uint64(32)
            count += int(mixed >= FIRST_PHRASE)
    return texts[:count], firsts[:count], hashes[:count]
