"""Carry offsets from a study's text of a document back to the text that the labels count in."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS


def _solid(text: str) -> tuple[str, NDArray[np.intp]]:
    """Return the text without white space, and where each of its characters stood."""
    characters = np.frombuffer(text.encode("utf-32-le"), "<U1")
    places = np.flatnonzero(~np.strings.isspace(characters))
    return characters[places].tobytes().decode("utf-32-le"), places


def given_places(read: str, given: str) -> NDArray[np.intp]:
    """Return the place in `given` of each character of `read`.

    Reading a text changes its white space, and may drop line numbers and hyphens.
    """
    (ours, our_places), (theirs, their_places) = _solid(read), _solid(given)
    places = np.zeros(len(read), np.intp)
    for block in Levenshtein.opcodes(ours, theirs, score_hint=1).as_matching_blocks():
        places[our_places[block.a :][: block.size]] = their_places[block.b :][: block.size]
    return np.maximum.accumulate(places)


def in_given_texts(study: Study, passages: pl.DataFrame, given: Mapping[str, str]) -> pl.DataFrame:
    """Return the passages with offsets into the `given` text of each URL."""
    read = dict(study.scan(DOCUMENTS).select("url", "text").collect().rows())
    urls = {*passages["parent_url"], *passages["child_url"]}
    places = {url: given_places(read[url], given[url]) for url in urls}
    for side in ("parent", "child"):
        rows = passages[f"{side}_url", f"{side}_start", f"{side}_end"].rows()
        passages = passages.with_columns(
            pl.Series(f"{side}_start", [places[url][start] for url, start, _ in rows], pl.Int64),
            pl.Series(f"{side}_end", [places[url][end - 1] + 1 for url, _, end in rows], pl.Int64),
        )
    return passages
