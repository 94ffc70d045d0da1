"""How the full-text index respells each character, for searches that do not use the index."""

import functools

from webstemma.core.text.accents import without_accents
from webstemma.core.text.words import GAP, fold, kind_of

_ALPHABETS = (range(0x80, 0x2190), range(0x2C60, 0x2C80), range(0xFB00, 0xFFF0))
"""The blocks with accents, vowel marks, ligatures and width variants. Chinese is handled apart."""


@functools.cache
def spellings() -> dict[str, str]:
    """Map each character to its spelling in the index, where that is not just its lower case.

    A character that the index ignores, such as an Arabic vowel mark, has an empty spelling.
    """
    characters = (chr(code) for block in _ALPHABETS for code in block)
    spelled = {
        # A letter alone would be taken for the end of a word, where Greek has another sigma.
        one: "".join(without_accents([fold(one)])).replace("ς", "σ")
        for one in characters
        if kind_of(one) != GAP
    }
    combining_accents = dict.fromkeys(map(chr, range(0x300, 0x370)), "")
    return {
        one: plain for one, plain in spelled.items() if plain != one.lower()
    } | combining_accents
