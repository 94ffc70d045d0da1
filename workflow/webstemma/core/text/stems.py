"""The stemmer and the stop words."""

import functools

import Stemmer
import stopwordsiso

from webstemma.core.paths import RESOURCES
from webstemma.core.text.words import fold


def stemmer(language: str | None) -> Stemmer.Stemmer | None:
    try:
        # Callers pass distinct words, so the stemmer needs no cache.
        return Stemmer.Stemmer(language or "", 0)
    except KeyError:
        return None


def stemmed(words: list[str], language: str | None) -> list[str]:
    """Return Snowball's stems, or the words themselves in a language that it lacks."""
    return list(snowball.stemWords(words)) if (snowball := stemmer(language)) else words


@functools.cache
def stop_words(language: str | None) -> frozenset[str]:
    # The English list of stopwordsiso also holds content words, such as "web" and "research".
    if language == "en":
        return frozenset(
            (RESOURCES / "words" / "english_stop_words.txt").read_text("utf-8").split()
        )
    return frozenset(map(fold, stopwordsiso.stopwords(language or "")))
