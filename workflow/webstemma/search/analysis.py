"""From words to index terms, the same way for documents and for queries."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from webstemma.core.arrays.buffers import bounds_of
from webstemma.core.text.accents import without_accents
from webstemma.core.text.stems import stemmed, stemmer, stop_words
from webstemma.core.text.tokens import split_words, word_lists
from webstemma.core.text.words import is_unspaced

MOST_QUERY_WORDS = 32
"""Later words are ignored, so that a pasted page costs no more than a long query."""

_CHUNK = 50_000


def _in_chunks(function: Callable[[pl.Series], pl.Series], values: pl.Series) -> pl.Series:
    """Apply a function chunk by chunk, for steps that need far more memory than their result."""
    return pl.concat(
        function(values.slice(at, _CHUNK)) for at in range(0, len(values) or 1, _CHUNK)
    )


def _stem_hashes(words: pl.Series, language: str) -> pl.Series:
    return pl.Series(stemmed(without_accents(words.to_list()), language), dtype=pl.String).hash()


def _are_stop_words(words: pl.Series, language: str) -> pl.Series:
    """Mark the stop words. Outside English, only listed words of up to three letters count.

    The lists of other languages also hold words that people search for, such as "trabajo".
    """
    listed = stop_words(language)
    short = [word for word in listed if len(word) <= 3 and not is_unspaced(word)]
    return words.is_in(listed if language == "en" else short)


@dataclass(frozen=True)
class _Terms:
    """The index terms that the queries' words become in one language."""

    stems: NDArray[np.uint64]
    """The sorted hashes of the stems. A term's number is its position here."""
    of_words: NDArray[np.int32]


class Vocabulary:
    """Numbers the terms, which are stems in a language, that some query asks for.

    All other words count only towards a document's length. So the vocabulary is as
    large as the queries', whatever the size of the corpus.
    """

    def __init__(self, queries: pl.Series, main_language: str) -> None:
        self._queries, self._main_language = queries, main_language

        def distinct_words(some: pl.Series) -> pl.Series:
            words = word_lists(some).explode().drop_nulls().unique()
            return words.filter(~_are_stop_words(words, main_language))

        self._words = _in_chunks(distinct_words, queries).unique().sort()
        self._languages: dict[str, _Terms] = {}

    def __len__(self) -> int:
        return len(self._words)

    def queries(self, size: int) -> Iterator[tuple[NDArray[np.int64], NDArray[np.uint32]]]:
        """Yield `size` queries at a time, as each query's bounds in one array of word numbers."""
        for start in range(0, len(self._queries) if len(self) else 0, size):
            words = _in_chunks(word_lists, self._queries.slice(start, size))
            words = words.list.head(MOST_QUERY_WORDS)
            flat = words.explode(empty_as_null=False)
            places = self._words.search_sorted(flat).clip(0, len(self) - 1)
            known = (self._words.gather(places) == flat).to_numpy()
            yield bounds_of(known)[bounds_of(words.list.len().to_numpy())], places.to_numpy()[known]

    def _terms(self, language: str) -> _Terms:
        language = language if stemmer(language) else ""
        if language not in self._languages:
            hashes = _in_chunks(lambda words: _stem_hashes(words, language), self._words)
            stems, places = np.unique(hashes.to_numpy(), return_inverse=True)
            self._languages[language] = _Terms(stems, places.astype(np.int32))
        return self._languages[language]

    def terms(self, language: str) -> NDArray[np.int32]:
        """Return the number of each query word's term in a language."""
        return self._terms(language).of_words

    def count(self, texts: pl.Series, language: str) -> tuple[csr_array, NDArray[np.int32]]:
        """Return a matrix of how often each text has each term, and each text's length in words."""
        stems, words = self._terms(language).stems, split_words(texts, by_script=True)
        # Each distinct word is stemmed once. Words are numbered as they first occur, so a new word
        # stands wherever the highest number rises.
        kinds = pa.array(words.hashes).dictionary_encode().indices.to_numpy()
        highest = np.maximum.accumulate(kinds)
        distinct = words.strings(np.searchsorted(highest, np.arange(kinds.max(initial=-1) + 1)))
        hashes = _stem_hashes(distinct, language).to_numpy()
        kept = ~_are_stop_words(distinct, self._main_language).to_numpy()
        terms = np.searchsorted(stems, hashes)
        asked = kept & (np.searchsorted(stems, hashes, "right") > terms)
        words_of_texts = _ones(kinds, words.bounds, len(distinct))
        terms_of_words = _ones(terms[asked], bounds_of(asked), len(stems))
        return words_of_texts @ terms_of_words, words_of_texts @ kept


def _ones(columns: NDArray[np.integer], bounds: NDArray[np.int64], width: int) -> csr_array:
    places = (columns.astype(np.int32, copy=False), bounds.astype(np.int32))
    return csr_array((np.ones(len(columns), np.int32), *places), (len(bounds) - 1, width))
