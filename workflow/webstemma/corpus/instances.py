"""The text that a method compares, and the instance that it makes."""

import polars as pl

from webstemma.core.hashing import stable_hash
from webstemma.core.text.lengths import letter_count
from webstemma.corpus.settings import Comparison

SENTENCE = r"[^ .][^.]{0,148}.?"
"""A sentence ends at a period, or at its 150th character."""

FEWEST_SHINGLES = 3


def instance(text: pl.Expr, comparison: Comparison) -> pl.Expr:
    """Return the hash of a compared text, or null if the text is too short to compare."""
    floor = comparison.min_characters
    opening = text.str.head(floor + 1)
    # The paper, whose unit is the sentence, counts the characters of every script alike.
    length = letter_count(opening) if comparison.unit == "word" else opening.str.len_chars()
    long_enough = length > floor
    if comparison.unit == "sentence":
        sentences = comparison.shingle_size + FEWEST_SHINGLES - 1
        # No sentence is longer than 150 characters, so the start of a long text settles it.
        start = text.str.head(400 * sentences)
        long_enough &= start.str.count_matches(SENTENCE) >= sentences
    return pl.when(long_enough).then(stable_hash(text))
