"""The job that embeds a snapshot's added text, as far as no passage has claimed it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import ranges
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.store import Study
from webstemma.core.text.tokens import split_words
from webstemma.corpus.documents import text_batches
from webstemma.corpus.paragraphs import in_paragraphs, with_block_edges
from webstemma.provenance.history.versions import settled_spans
from webstemma.provenance.matching.excluded_words import menu_words
from webstemma.provenance.matching.sources import first_duplicates
from webstemma.provenance.schemas import HISTORY, MATCHES, TEMPLATE_SPANS
from webstemma.provenance.spans import place
from webstemma.provenance.translations.page_languages import wording_matches
from webstemma.provenance.translations.schemas import (
    PAGE_LANGUAGES,
    SENTENCES,
    TOKEN_COUNTS,
    WINDOW_VECTORS,
)
from webstemma.provenance.translations.sentences import split_sentences
from webstemma.provenance.translations.vectors import (
    Model,
    Weighting,
    count_tokens,
    embed_windows,
    summed_counts,
)

_LEAST_WORDS = 10
"""A shorter stretch is no side of a passage, even in the tersest language."""

_OPENERS = "([«„“‘¿¡「『（"


def unclaimed_stretches(
    documents: pl.DataFrame, in_words: pl.DataFrame, in_characters: pl.DataFrame
) -> pl.DataFrame:
    """Return the documents' stretches outside menus and two sets of `number`, `start` and `end`."""
    words = split_words(documents["text"])
    page, (starts, ends) = words.owners(), words.character_edges().reshape(-1, 2).T
    rows = documents.select("number").with_row_index("row")
    by_word, by_character = (spans.join(rows, on="number") for spans in (in_words, in_characters))
    edges = [
        menu_words(words, documents["navigation"]).reshape(-1, 2),
        by_word["start", "end"].to_numpy() + words.bounds[by_word["row"].to_numpy(), None],
        np.searchsorted(
            place(page, starts),
            place(by_character["row"].to_numpy()[:, None], by_character["start", "end"].to_numpy()),
        ),
    ]
    low, high = np.concatenate(edges).astype(np.int64).T
    is_free = np.ones(len(page), np.bool_)
    is_free[ranges(low, high - low)] = False
    goes_on = np.append(False, is_free[:-1] & is_free[1:] & (page[:-1] == page[1:]))
    first = np.flatnonzero(is_free & ~goes_on[: len(page)])
    last = np.flatnonzero(is_free & ~np.append(goes_on[1:], False)[: len(page)])
    first, last = (own[last - first + 1 >= _LEAST_WORDS] for own in (first, last))
    texts, found = documents["text"].to_list(), []
    for row, start, end in zip(page[first], starts[first], ends[last], strict=True):
        # The punctuation around the first and last word belongs to their sentences.
        text = texts[row]
        while start and text[start - 1] in _OPENERS:
            start -= 1
        while end < len(text) and not (text[end].isalnum() or text[end].isspace()):
            if text[end] in _OPENERS:
                break
            end += 1
        found.append((int(start), text[start:end]))
    stretches = pl.DataFrame(found, {"start": int, "text": str}, orient="row")
    return documents["number", "language"][page[first]].hstack(stretches)


class Sentences(Outputs):
    sentences = Rows()
    counts = Rows()


class Embedded(Outputs):
    tables = (SENTENCES, WINDOW_VECTORS)


def _stretches(shard: Shard, snapshot: str, sources: list[str] | None) -> Iterator[pl.DataFrame]:
    study = shard.study
    history = study.scan(HISTORY, snapshot).remove("unchanged")
    if sources is None:
        history, matches = first_duplicates(history.collect()).lazy(), MATCHES.empty().lazy()
    else:
        matches = wording_matches(study, snapshot, sources).remove("is_loose")
    pages = history.select("url", "number")
    changed = pages.join(study.scan(PAGE_LANGUAGES, snapshot), on="url").collect()
    spans = [study.scan(TEMPLATE_SPANS, snapshot).collect(), settled_spans(study, snapshot)]
    settled = pl.concat(spans, how="vertical_relaxed")
    claimed = (
        matches.join(pages, left_on="child_url", right_on="url")
        .select("number", start="child_start", end="child_end")
        .collect()
    )
    for some in with_block_edges(shard, changed):
        texts = map(in_paragraphs, some["text"], some["edges"])
        some = some.select("url", "navigation", text=pl.Series([*texts], dtype=pl.String))
        for documents in text_batches(some.join(changed, on="url").sort("number")):
            yield unclaimed_stretches(documents, settled, claimed)


def split_unclaimed_text(
    shard: Shard, snapshot: str, sources: list[str] | None, model: str
) -> Sentences:
    """Split the unclaimed text into sentences and tokens, and count the tokens."""
    found, tokenizer = Sentences(shard), Model(Path(model))
    counts = TOKEN_COUNTS.empty()
    for stretches in filter(len, _stretches(shard, snapshot, sources)):
        sentences = split_sentences(stretches)
        sentences = sentences.with_columns(tokenizer.tokens(sentences["text"])).drop("text")
        found.sentences.keep(sentences)
        counts = summed_counts(pl.concat([counts, count_tokens(sentences)]).lazy()).collect()
    found.counts.keep(counts)
    return found


def _counts_so_far(study: Study, split: Sentences, earlier: list[str]) -> pl.LazyFrame:
    before = [study.scan(TOKEN_COUNTS, name) for name in earlier[-1:]]
    return summed_counts(pl.concat([split.counts.all().scan(), *before]))


def embed_sentences(shard: Shard, split: Sentences, earlier: list[str], model: str) -> Embedded:
    """Embed each window of sentences, with the weights that all text so far gives its tokens."""
    embedded = Embedded(shard)
    if (own := split.sentences.of(shard)).rows:
        weighting = Weighting(Model(Path(model)), _counts_so_far(shard.study, split, earlier))
        for sentences in own:
            embedded.writer(SENTENCES).gather(sentences)
            embedded.writer(WINDOW_VECTORS).gather(embed_windows(sentences, weighting))
    return embedded


@with_steps(split_unclaimed_text, embed_sentences)
def write_sentences(
    study: Study,
    snapshot: str,
    earlier: list[str],
    sources: list[str] | None,
    model: str,
    *,
    split: Sentences,
    embedded: Embedded,
) -> None:
    """`sources` names the other snapshots and the references in which its matches have parents.

    It is None for a reference, which has no matches. `model` is the folder of a prepared model.
    """
    study.write(TOKEN_COUNTS, snapshot, _counts_so_far(study, split, earlier))
    embedded.publish(SENTENCES, snapshot)
    embedded.publish(WINDOW_VECTORS, snapshot)
