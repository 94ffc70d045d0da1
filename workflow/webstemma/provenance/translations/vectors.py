"""Vectors of sentences: sums of token vectors, weighted by rarity, less their language's mean."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

from webstemma.core.arrays.buffers import Integers, bounds_of, lists
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.provenance.spans import place
from webstemma.provenance.translations.model import TOKENIZER_FILE, VECTORS_FILE
from webstemma.provenance.translations.schemas import SEARCH_DIMENSIONS

Floats = NDArray[np.float32]
Vectors = NDArray[np.int8]
"""Each row has the length `UNIT`."""

UNIT = 127

_TOKENS_PER_SENTENCE = 20
_PRIOR_WEIGHT = 300
"""A language's mean is shrunk as if this much weight of neutral text were added. Otherwise the mean
of a single short text would be its meaning."""
_PARAGRAPH_TOKENS, _WINDOW_TOKENS, _FEW_TOKENS = 150, 50, 20
"""A window grows to the first size if it opens a paragraph, and otherwise to the second. It ends
with its paragraph, unless it has fewer tokens than the third."""


@dataclass(frozen=True)
class Model:
    """A folder with a tokenizer and a vector for each token, as `model.prepared` leaves it."""

    folder: Path

    @cached_property
    def vectors(self) -> Vectors:
        return np.asarray(np.load(self.folder / VECTORS_FILE, mmap_mode="r"))

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        return Tokenizer.from_file(self.folder / TOKENIZER_FILE).compile()

    def tokens(self, texts: pl.Series) -> pl.Series:
        """Return the distinct tokens of each text, in order and without punctuation."""
        plain = texts.str.normalize("NFC").str.replace_all(r"[\p{P}\p{S}]+", " ")
        # A run of katakana is a word, which would otherwise be cut up with the letters before it.
        # And WordPiece gives up on a word of over 100 letters, such as a clause in Thai.
        plain = plain.str.replace_all(r"[\p{Katakana}ー]+", " $0 ").str.replace_all(
            r"\S{90}", "$0 "
        )
        found = self._tokenizer.encode_batch(
            plain.to_list(), add_special_tokens=False, padding=None, truncation=None
        )
        unknown = self._tokenizer.token_to_id("[UNK]")
        distinct = [[t for t in dict.fromkeys(own.ids) if t != unknown] for own in found]
        tokens = pl.Series([token for own in distinct for token in own], dtype=pl.UInt32)
        return lists(np.array([*map(len, distinct)], np.int64), tokens).alias("tokens")


def count_tokens(sentences: pl.DataFrame) -> pl.DataFrame:
    """Count the `sentences` of each `language` that have each `token`."""
    tokens = sentences.select("language", token="tokens").explode("token", empty_as_null=False)
    return tokens.group_by("language", "token").agg(sentences=pl.len())


def summed_counts(counts: pl.LazyFrame) -> pl.LazyFrame:
    return counts.group_by("language", "token").agg(pl.sum("sentences")).sort("language", "token")


class Weighted(NamedTuple):
    """Sentences as compiled code reads them. Sentence i has tokens bounds[i] to bounds[i + 1]."""

    bounds: Integers
    tokens: NDArray[np.uint32]
    weights: Floats
    languages: Integers
    means: Floats
    """The mean token vector of each language."""
    vectors: Vectors


class Weighting:
    """What the counts of tokens say about each language."""

    def __init__(self, model: Model, counts: pl.LazyFrame) -> None:
        count = pl.col("sentences").cast(pl.Int64)
        rarity = (count.sum().over("language") / _TOKENS_PER_SENTENCE / count).log1p()
        own = (
            counts.sort("language", "token").with_columns(weight=rarity.cast(pl.Float32)).collect()
        )
        self._vectors, self._languages = model.vectors, own["language"].unique().sort()
        numbers = self._numbers(own["language"])
        self._keys, self._weights = place(numbers, own["token"]), own["weight"].to_numpy()
        masses = self._weights * own["sentences"].to_numpy().astype(np.float32)
        every = np.arange(len(self._languages))
        whole_languages = Weighted(
            bounds_of(np.bincount(numbers, minlength=len(every))),
            own["token"].to_numpy(writable=True),
            masses,
            every,
            np.zeros((len(every), self._vectors.shape[1]), np.float32),
            self._vectors,
        )
        totals = np.bincount(numbers, masses, len(every)) + _PRIOR_WEIGHT
        self._means = (summed(whole_languages, 0, len(every)) / totals[:, None]).astype(np.float32)

    def _numbers(self, languages: pl.Series) -> Integers:
        return self._languages.search_sorted(languages).to_numpy().astype(np.int64)

    def weighted(self, sentences: pl.DataFrame) -> Weighted:
        """The sentences must be among those that were counted."""
        lengths = sentences["tokens"].list.len().to_numpy().astype(np.int64)
        tokens = sentences["tokens"].explode(empty_as_null=False).to_numpy(writable=True)
        languages = self._numbers(sentences["language"])
        rows = np.searchsorted(self._keys, place(languages.repeat(lengths), tokens))
        return Weighted(
            bounds_of(lengths), tokens, self._weights[rows], languages, self._means, self._vectors
        )


@inlined
def _add(total: Floats, text: Weighted, sentence: int) -> None:
    mass = np.float32(0)
    for at in range(text.bounds[sentence], text.bounds[sentence + 1]):
        vector, weight = text.vectors[text.tokens[at]], text.weights[at]
        mass += weight
        for axis in range(len(total)):
            total[axis] += weight * np.float32(vector[axis])
    mean = text.means[text.languages[sentence]]
    for axis in range(len(total)):
        total[axis] -= mass * mean[axis]


@kernel
def summed(text: Weighted, first: int, stop: int) -> Floats:
    """Return the vectors of a range of sentences. The vector of several is their sum."""
    sums = np.zeros((stop - first, text.vectors.shape[1]), np.float32)
    for sentence in range(first, stop):
        _add(sums[sentence - first], text, sentence)
    return sums


@kernel
def _windows(bounds: Integers, opens: NDArray[np.bool_], positions: Integers) -> Integers:
    """Return the first sentence of each window, and the one after its last."""
    found, count, covered = np.empty((len(opens), 2), np.int64), 0, 0
    for first in range(len(opens)):
        stop, most = first + 1, _PARAGRAPH_TOKENS if opens[first] else _WINDOW_TOKENS
        while stop < len(opens) and positions[stop] == positions[stop - 1] + 1:
            if bounds[stop] - bounds[first] >= (_FEW_TOKENS if opens[stop] else most):
                break
            stop += 1
        if bounds[stop] - bounds[first] >= _FEW_TOKENS / 2 and (opens[first] or stop > covered):
            found[count, 0], found[count, 1] = first, stop
            # A long paragraph may hold unrelated texts, so it needs the short windows too.
            is_part = opens[first] and stop < len(opens) and not opens[stop]
            count, covered = count + 1, first + 1 if is_part else stop
    return found[:count]


def embed_windows(sentences: pl.DataFrame, weighting: Weighting) -> pl.DataFrame:
    """Return a `vector` for each window, with the `number`, `position` and `language` of its start.

    A window is a few sentences in a row. One sentence alone says too little to be found among
    millions. The sentences must be sorted by page and position.
    """
    text = weighting.weighted(sentences)
    positions = place(sentences["number"], sentences["position"])
    windows = _windows(text.bounds, sentences["opens_paragraph"].to_numpy(writable=True), positions)
    vectors = np.zeros((len(windows), SEARCH_DIMENSIONS), np.int8)
    _embed(text, windows, vectors[:, : text.vectors.shape[1]])
    starts = sentences["number", "position", "language"][windows[:, 0]]
    return starts.with_columns(vector=pl.Series(vectors, dtype=pl.Array(pl.Int8, vectors.shape[1])))


@kernel
def _embed(text: Weighted, windows: Integers, vectors: Vectors) -> None:
    for row, (first, stop) in enumerate(windows):
        total = np.zeros(vectors.shape[1], np.float32)
        for sentence in range(first, stop):
            _add(total, text, sentence)
        scale = UNIT / max(np.sqrt(np.sum(total * total)), 1e-9)
        for axis in range(len(total)):
            vectors[row, axis] = round(total[axis] * scale)
