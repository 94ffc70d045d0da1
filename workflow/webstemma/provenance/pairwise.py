"""The passages that two texts share."""

import polars as pl

from webstemma.core.text.tokens import split_words
from webstemma.provenance.aligner.boxes import SIDES, boxes, in_characters
from webstemma.provenance.aligner.claims import align_windows
from webstemma.provenance.aligner.words import word_rows
from webstemma.provenance.settings import PassageSettings

_DEFAULT = PassageSettings()


def align(
    parent_text: str,
    child_text: str,
    *,
    min_words: int = _DEFAULT.min_words,
    min_similarity: float = _DEFAULT.min_similarity,
) -> pl.DataFrame:
    """The passages of the child that are copied or rewritten from the parent, in its order.

    A row has `parent_start`, `parent_end`, `child_start` and `child_end`, so that the passage is
    `child_text[child_start:child_end]`, and its `similarity`, which is 1 for a verbatim copy.
    """
    settings = PassageSettings(min_words=min_words, min_similarity=min_similarity)
    # Half a surrogate pair has no UTF-8, and becomes one other character.
    parent, child = (
        word_rows(split_words(pl.Series([text.encode(errors="replace").decode()])))
        for text in (parent_text, child_text)
    )
    whole = boxes(1, child_end=len(child), parent_end=len(parent))
    found = in_characters(
        child, parent, align_windows(child, parent, whole, whole, settings, summaries=True)
    )
    return found.select(*SIDES, "similarity")
