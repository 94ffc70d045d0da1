"""The translated passages of two texts, for `align` and `compare`."""

import functools
import tempfile
from pathlib import Path

import polars as pl

from webstemma.corpus.language import languages
from webstemma.provenance.spans import place
from webstemma.provenance.translations import neighbours
from webstemma.provenance.translations.page_languages import LOOSE_KINDS
from webstemma.provenance.translations.passages import as_passages, choose_beads, weighed_beads
from webstemma.provenance.translations.regions import find_regions
from webstemma.provenance.translations.sentences import split_sentences
from webstemma.provenance.translations.unclaimed import unclaimed_stretches
from webstemma.provenance.translations.vectors import Model, Weighting, count_tokens, embed_windows

_model = functools.lru_cache(1)(Model)


def _hits(sentences: pl.DataFrame, weighting: Weighting) -> pl.DataFrame:
    windows = embed_windows(sentences, weighting)
    windows = windows.with_columns(id=place(windows["number"], windows["position"]))
    parents, children = (windows.filter(number=number) for number in range(2))
    if parents.is_empty() or children.is_empty():
        return pl.DataFrame(schema=neighbours.HITS)
    space = neighbours.train_space(windows)
    with tempfile.TemporaryDirectory() as folder:
        neighbours.write_index(parents, space, index := Path(folder, "index"))
        return neighbours.nearest(children, space, [index])[0]


def with_translations(
    found: pl.DataFrame, parent: str, child: str, model: Path, min_words: int
) -> pl.DataFrame:
    """Add the translated passages to those `found` by their wording, as a study does."""
    texts = pl.Series([text.encode(errors="replace").decode() for text in (parent, child)])
    documents = pl.DataFrame(
        {"number": [0, 1], "text": texts, "navigation": [[], []]},
        schema_overrides={"navigation": pl.List(pl.UInt32)},
    ).with_columns(languages(pl.Series([None, None]), texts))
    is_loose = pl.col("kind").is_in(LOOSE_KINDS) & (documents["language"].n_unique() > 1)
    claimed = found.remove(is_loose).select(
        number=pl.lit(1, pl.Int64), start="child_start", end="child_end"
    )
    sentences = split_sentences(unclaimed_stretches(documents, claimed.clear(), claimed))
    sentences = sentences.with_columns(
        _model(model).tokens(sentences["text"]),
        id=place(sentences["number"], sentences["position"]),
        is_earlier=True,
    )
    weighting = Weighting(_model(model), count_tokens(sentences).lazy())
    regions = find_regions(_hits(sentences, weighting).with_columns(is_earlier=True))
    text = weighting.weighted(sentences)
    beads = choose_beads(weighed_beads(sentences, text, regions), sentences, text, min_words)
    translated = as_passages(beads, sentences)
    for start, end in translated["child_start", "child_end"].rows():
        found = found.remove(pl.col("child_start") < end, pl.col("child_end") > start)
    columns = [*found.columns, "parent_language", "child_language"]
    return pl.concat([found, translated[columns]], how="diagonal_relaxed").sort("child_start")
