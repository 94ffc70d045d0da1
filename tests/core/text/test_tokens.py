import re

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from webstemma.core.text.tokens import spaced_words, split_words, word_lists

WORD = re.compile(r"[語の𠀀]|[^\W語の𠀀]+")


@given(st.lists(st.text("aAb1_ éÉԱա.,-'’語の。𠀀🙂\n", max_size=20), max_size=6))
def test_words_match_a_regular_expression(texts):
    series = pl.Series(texts, dtype=pl.String)
    matches = [list(WORD.finditer(text)) for text in texts]
    expected = [[match[0].lower().replace("語", "语") for match in found] for found in matches]
    assert word_lists(series).to_list() == expected
    assert spaced_words(series).to_list() == [" ".join([*text, ""]) for text in expected]

    words = split_words(series)
    edges = [edge for found in matches for match in found for edge in match.span()]
    assert words.character_edges().tolist() == edges
    assert words.characters(np.arange(len(edges))[::-3]).tolist() == edges[::-3]
    flat = [word for text in expected for word in text]
    assert (
        len(set(zip(flat, words.hashes, strict=True))) == len(set(flat)) == len(set(words.hashes))
    )


def test_marks_stay_in_their_word():
    assert word_lists(pl.Series(["हिन्दी भाषा", None])).to_list() == [["हिन्दी", "भाषा"], []]
