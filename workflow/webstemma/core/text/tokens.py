"""The words of many texts at once, as hashes and offsets. `words` says what a word is."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Bytes, Integers, lists, stretches, strings, utf8
from webstemma.core.arrays.factorize import factorize_strings
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.core.text import words
from webstemma.core.text.spans import content_edges
from webstemma.core.text.words import ALONE, GAP, JOINER, LETTER

_SEED, _MULTIPLIER = np.uint64(0xCBF29CE484222325), np.uint64(0x9E3779B97F4A7C15)

# A character's traits are its kind in the two lowest bits, a bit for each script, and these.
_KIND, _FIRST_SCRIPT, _SCRIPTS, _IRREGULAR, _KNOWN = 3, 4, 28, 32, 64
_HIGH_BITS = np.uint64(0x8080808080808080)
# These tables are indexed by code point. They are filled as characters turn up, since a text
# uses few of the million that there are.
_TRAITS = np.zeros(0x110000, np.uint8)
_LOWER, _SKELETON = np.zeros((2, 0x110000), np.uint32)


@dataclass(frozen=True)
class Words:
    """The words of many texts, end to end. Text i has words bounds[i] to bounds[i + 1]."""

    bounds: NDArray[np.int64]
    hashes: NDArray[np.uint64]
    """The hash of each folded word, which is the same on every machine."""
    edges: NDArray[np.int64]
    """start, end, start, end, ... of each word, as bytes of `data`."""
    data: NDArray[np.uint8]
    text_starts: NDArray[np.int64]
    irregular: NDArray[np.bool_]
    """Whether folding may do more to the word than put it in lower case."""

    def owners(self) -> NDArray[np.uint32]:
        """The number of each word's text."""
        return np.repeat(np.arange(len(self.bounds) - 1, dtype=np.uint32), np.diff(self.bounds))

    def strings(self, which: NDArray[np.int64] | None = None) -> pl.Series:
        """The folded words with these numbers, which must ascend, or all of them."""
        chosen = slice(None) if which is None else which
        written = pl.Series("word", stretches(self.data, self.edges.reshape(-1, 2)[chosen]))
        rows = np.flatnonzero(self.irregular[chosen])
        folded, numbers = _folded(written[rows])
        return written.str.to_lowercase().scatter(rows, folded[numbers])

    def character_edges(self) -> NDArray[np.int64]:
        """`edges` as characters of each word's own text."""
        continuations = np.append(self._continuations(), 1 << 62)
        return _in_characters(continuations, self.text_starts, self.bounds, self.edges)

    def characters(self, edges: Integers) -> Integers:
        """`character_edges()[edges]`, without converting all the other edges."""
        starts = self.text_starts[np.searchsorted(self.bounds, edges // 2, "right") - 1]
        places = np.stack((starts, self.edges[edges]))
        start, place = places - np.searchsorted(self._continuations(), places)
        return np.asarray(place - start)

    def _continuations(self) -> Integers:
        """The positions of UTF-8's continuation bytes."""
        return np.flatnonzero(self.data.view(np.int8) < -64)


def split_words(
    texts: pl.Series, navigation: pl.Series | None = None, *, by_script: bool = False
) -> Words:
    """Split texts into words, leaving out any `navigation`. It takes six times their memory.

    A word of nothing but look-alike letters, such as a Cyrillic "a", gets the hash of the Latin
    one, which does no harm where runs of words are matched. To count single words, pass
    `by_script`, which keeps the two apart.
    """
    data, text_starts = utf8(texts)
    if navigation is None:
        spans, by_text = text_starts.repeat(2)[1:-1], np.arange(len(text_starts))
    else:
        spans, by_text = content_edges(text_starts, navigation)
    letters = _LOWER if by_script else _SKELETON
    _learn(data[text_starts[0] : text_starts[-1]])
    bounds, hashes, edges, traits = _split(data, spans, _TRAITS, letters)
    scripts = traits & _SCRIPTS
    # A word that mixes scripts is irregular too.
    irregular = (traits & _IRREGULAR | scripts & scripts - 1) > 0
    if len(rows := np.flatnonzero(irregular)):
        folded, numbers = _folded(pl.Series(stretches(data, edges.reshape(-1, 2)[rows])))
        spelled, word_bounds = utf8(folded)
        _learn(spelled)
        hashes[rows] = _hash(spelled, word_bounds, letters)[numbers]
    return Words(bounds[by_text], hashes, edges, data, text_starts, irregular)


def word_lists(texts: pl.Series) -> pl.Series:
    """Each text as a list of its words."""
    found = split_words(texts)
    return lists(np.diff(found.bounds), found.strings()).alias(texts.name)


def spaced_words(texts: pl.Series) -> pl.Series:
    """Each text as its words with a space after each."""
    found = split_words(texts)
    edges, rows = found.edges.reshape(-1, 2), np.flatnonzero(found.irregular)
    folded, bounds = utf8(found.strings(rows))
    edges[rows] = len(found.data) + np.column_stack((bounds[:-1], bounds[1:]))
    spaced, starts = _spaced(np.concatenate((found.data, folded)), edges)
    return pl.Series(texts.name, strings(spaced, starts[found.bounds])).str.to_lowercase()


def _folded(written: pl.Series) -> tuple[pl.Series, NDArray[np.int32]]:
    """The distinct words folded, and which of them each word is."""
    distinct = factorize_strings(written)
    folded = [*map(words.fold, written[distinct.firsts].to_list())]
    return pl.Series(folded, dtype=pl.String), distinct.numbers


def _learn(data: Bytes) -> None:
    """Fill in the tables for the characters of this text that they still lack."""
    for code in _unknown(data, _TRAITS).tolist():
        character = chr(code)
        kind, script, lower = (
            words.kind_of(character),
            words.script_of(character),
            character.lower(),
        )
        traits = _KNOWN | kind | (_FIRST_SCRIPT << words.SCRIPTS.index(script) if script else 0)
        # What becomes of a joiner, a final sigma or a Korean jamo depends on its neighbours.
        depends = kind == JOINER or character == "ς" or 0x1100 <= code < 0x1200
        irregular = kind != GAP and (depends or words.fold(character) != lower)
        _LOWER[code], _SKELETON[code] = ord(lower[0]), ord(words.skeleton(lower[0]))
        _TRAITS[code] = traits | _IRREGULAR * irregular


@inlined
def _decode(data: Bytes, position: int) -> tuple[int, int]:
    """The code point there, and its width in bytes."""
    code, width = int(np.int64(data[np.uintp(position)])), 1
    if code >= 0x80:
        width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        code &= 0xFF >> (width + 1)
        for following in range(position + 1, position + width):
            code = code << 6 | int(data[np.uintp(following)] & 0x3F)
    return code, width


@kernel
def _unknown(data: Bytes, traits: Bytes) -> Integers:
    found = [code for code in range(0x80) if not traits[code]]
    listed = np.zeros(len(traits), np.bool_)
    eights = data[: len(data) // 8 * 8].view(np.uint64)
    for block in range(len(eights) + 1):
        if block < len(eights) and not eights[np.uintp(block)] & _HIGH_BITS:
            continue
        for position in range(8 * block, min(8 * block + 8, len(data))):
            if data[position] >= 0xC0:
                code, _ = _decode(data, position)
                if not (traits[code] or listed[code]):
                    listed[code] = True
                    found.append(code)
    return np.array(found, np.int64)


@kernel
def _spaced(data: Bytes, edges: Integers) -> tuple[Bytes, Integers]:
    """The stretches in these rows with a space after each, and where each then starts."""
    spaced, starts = np.empty(len(data) + len(edges), np.uint8), np.zeros(len(edges) + 1, np.int64)
    size = 0
    for word in range(len(edges)):
        for position in range(edges[word, 0], edges[word, 1]):
            spaced[np.uintp(size)] = data[np.uintp(position)]
            size += 1
        spaced[size], size = 0x20, size + 1
        starts[word + 1] = size
    return spaced[:size], starts


@kernel
def _hash(data: Bytes, bounds: Integers, letters: NDArray[np.uint32]) -> NDArray[np.uint64]:
    hashes = np.full(len(bounds) - 1, _SEED)
    for word in range(len(hashes)):
        position = bounds[word]
        while position < bounds[word + 1]:
            code, width = _decode(data, position)
            hashes[word] = (hashes[word] ^ np.uint64(letters[code])) * _MULTIPLIER
            position += width
    return hashes


@kernel
def _split(
    data: Bytes, spans: Integers, traits: Bytes, letters: NDArray[np.uint32]
) -> tuple[Integers, NDArray[np.uint64], Integers, Bytes]:
    """The `bounds`, `hashes` and `edges` of `Words`, and the traits of each non-ASCII word."""
    most = 2 * (len(data) // 2 + len(spans) + 1)
    # `count` is odd inside a word. Its hash and traits are stored at the index of its end edge.
    hashes, edges, count = np.empty(most, np.uint64), np.empty(most, np.int64), 0
    bounds, seen = np.zeros(len(spans) // 2 + 1, np.int64), np.zeros(most, np.uint8)
    in_ascii = (letters[:0x80] * (traits[:0x80] & _KIND != GAP)).astype(np.uint64)
    for span in range(len(spans) // 2):
        position, end, word = spans[2 * span], spans[2 * span + 1], _SEED
        inside = is_alone = False
        while position < end:
            if data[np.uintp(position)] < 0x80 and not is_alone:
                # This path has no branches, since a processor cannot predict where words end.
                letter = in_ascii[data[np.uintp(position)]]
                edges[np.uintp(count)], hashes[np.uintp(count)] = position, word
                count += int(inside != (letter != 0))
                inside = letter != 0
                word = (word ^ letter) * _MULTIPLIER if inside else _SEED
                position += 1
                continue
            code, width = _decode(data, position)
            kind = traits[np.uintp(code)] & _KIND
            if kind != JOINER:  # A word with a joiner is irregular, and is hashed again later.
                if inside and (is_alone or kind != LETTER):
                    edges[count], hashes[count], count = position, word, count + 1
                    inside, word = False, _SEED
                if kind != GAP:
                    if not inside:
                        edges[count], count, inside = position, count + 1, True
                    word = (word ^ np.uint64(letters[np.uintp(code)])) * _MULTIPLIER
                is_alone = kind == ALONE
            seen[np.uintp(count)] |= traits[np.uintp(code)]
            position += width
        edges[count], hashes[count], count = end, word, count + int(inside)
        bounds[span + 1] = count // 2
    for edge in range(1, count, 2):
        hashes[np.uintp(edge // 2)] = hashes[np.uintp(edge)]
        if seen[np.uintp(edge)]:
            for byte in data[edges[edge - 1] : edges[edge]]:
                seen[edge] |= traits[byte] * (byte < 0x80)
        seen[np.uintp(edge // 2)] = seen[np.uintp(edge)]
    return bounds, hashes[: count // 2], edges[:count], seen[: count // 2]


@kernel
def _in_characters(
    ahead: Integers, text_starts: Integers, bounds: Integers, edges: Integers
) -> Integers:
    """`ahead` has the positions of the continuation bytes, and then one beyond all text."""
    characters, passed = np.empty(len(edges), np.int64), 0
    for text in range(len(bounds) - 1):
        while ahead[passed] < text_starts[text]:
            passed += 1
        start = text_starts[text] - passed
        for edge in range(2 * bounds[text], 2 * bounds[text + 1]):
            place = edges[np.uintp(edge)]
            while ahead[np.uintp(passed)] < place:
                passed += 1
            characters[np.uintp(edge)] = place - passed - start
    return characters


@kernel
def hash_runs(
    units: NDArray[np.uint64], bounds: NDArray[np.int64], size: int, keep_one_in: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uint64]]:
    """Hash every run of `size` units, and keep about one in `keep_one_in`, chosen by its hash.

    Returns each kept run's text, the index of its first unit in that text, and its hash.
    """
    texts, firsts = np.empty(len(units), np.uint32), np.empty(len(units), np.uint32)
    hashes = np.empty(len(units), np.uint64)
    base, leaving = np.uint64(0xD6E8FEB86659FD93), np.uint64(1)
    for _ in range(size):
        leaving *= base
    ceiling = np.uint64(0xFFFFFFFFFFFFFFFF) // np.uint64(keep_one_in)
    count = 0
    for text in range(len(bounds) - 1):
        start, rolling = bounds[text], np.uint64(0)
        for last in range(start, bounds[text + 1]):
            rolling = rolling * base + (units[last] ^ units[last] >> np.uint64(29))
            if last - start >= size:
                gone = units[last - size]
                rolling -= leaving * (gone ^ gone >> np.uint64(29))
            if last - start >= size - 1:
                # Mixed, so that neighbouring runs are kept or dropped independently.
                mixed = (rolling ^ rolling >> np.uint64(32)) * base
                mixed = (mixed ^ mixed >> np.uint64(32)) * base
                texts[count], firsts[count], hashes[count] = text, last - start - size + 1, mixed
                count += int(mixed <= ceiling)
    return texts[:count], firsts[:count], hashes[:count]
