"""Give each word of a page's content one account: a passage, kept, a template or original."""

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Bytes, Integers, bounds_of, ranges
from webstemma.core.storage.store import Study
from webstemma.core.text.lengths import in_words, word_weights
from webstemma.core.text.tokens import split_words
from webstemma.corpus.documents import numbered_texts, text_batches
from webstemma.provenance.matching.excluded_words import menu_words
from webstemma.provenance.schemas import KEPT, TEMPLATE_SPANS
from webstemma.provenance.spans import place

_ACCOUNTS = ("original", "template", "kept")
_FIRST_PASSAGE, _MENU = len(_ACCOUNTS), -1


def _accounts(
    documents: pl.DataFrame, layers: list[tuple[pl.DataFrame, bool]]
) -> tuple[Integers, Integers, Bytes]:
    """Return the document, account and weight of each word outside menus.

    Later layers cover earlier ones.
    """
    words, numbers = split_words(documents["text"]), documents["number"]
    row = words.owners().astype(np.int64)
    account = np.zeros(len(row), np.int64)
    characters = place(row, words.character_edges()[::2])
    rows = numbers.to_frame().with_row_index("row")
    for layer, in_characters in layers:
        own = layer.join(rows, on="number")
        start, end = (
            np.searchsorted(characters, place(own["row"], own[edge]))
            if in_characters
            else words.bounds[own["row"].to_numpy()] + own[edge].to_numpy()
            for edge in ("start", "end")
        )
        account[ranges(start, end - start)] = np.repeat(own["account"].to_numpy(), end - start)
    start, end = menu_words(words, documents["navigation"]).reshape(-1, 2).T
    account[ranges(start, end - start)] = _MENU
    content = account != _MENU
    return row[content], account[content], word_weights(words.data, words.edges[::2])[content]


def count_words(
    study: Study, snapshot: str, pages: pl.DataFrame, matches: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Some rows of `HISTORY` with their `kept`, `template` and `original` words; and the passages.

    These are the matches, less those with the child's own earlier capture, which are kept text.
    They gain `content_words` and `page_share`, and their child's `number`, `page_words` and
    `page_kept`. Counts whose names start with `counted_` weigh each word by its script, and are
    those that the results report.
    """
    pages = pages.sort("number")
    is_own = pl.col("number").is_in(pages["number"].implode())
    template, kept = (pl.lit(_ACCOUNTS.index(name), pl.Int64) for name in ("template", "kept"))
    children = pages.select("number", child_url="url", page_words="words")
    matches = matches.join(children, on="child_url", maintain_order="left")
    matched = matches.select(
        "number",
        start="child_start",
        end="child_end",
        account=pl.when("own_page").then(kept).otherwise(pl.row_index() + _FIRST_PASSAGE),
    )
    kept_runs = study.scan(KEPT, snapshot).select(
        number="child", start="child_start", end="child_end", account=kept
    )
    templates = study.scan(TEMPLATE_SPANS, snapshot).with_columns(account=template)
    own_templates, own_runs = (rows.filter(is_own).collect() for rows in (templates, kept_runs))
    layers = [(own_templates, False), (own_runs, True), (matched, True)]

    by_page, weighted = np.zeros((2, len(pages), len(_ACCOUNTS)), np.int64)
    lengths, weighted_lengths = np.zeros((2, len(matches)), np.int64)
    changed = pages.filter(~pl.col("unchanged"))
    for chunk in numbered_texts(study, snapshot, changed["url", "number"]):
        own = [(spans.join(chunk, on="number", how="semi"), unit) for spans, unit in layers]
        for documents in text_batches(chunk):
            row, account, weight = _accounts(documents, own)
            cells = (row * len(_ACCOUNTS) + account)[account < _FIRST_PASSAGE]
            counts = np.bincount(cells, minlength=len(documents) * len(_ACCOUNTS))
            rows = pages["number"].search_sorted(documents["number"]).to_numpy()
            by_page[rows] = counts.reshape(len(documents), -1)
            sums = np.bincount(cells, weight[account < _FIRST_PASSAGE], len(counts))
            weighted[rows] = in_words(sums).reshape(len(documents), -1)
            runs = pl.Series(account).rle().struct.unnest().to_numpy().astype(np.int64).T
            length, first, passage = runs[0], bounds_of(runs[0])[:-1], runs[1] - _FIRST_PASSAGE
            length, first, passage = (column[passage >= 0] for column in (length, first, passage))
            lengths[passage] = length
            so_far = bounds_of(weight)
            weighted_lengths[passage] = in_words(so_far[first + length] - so_far[first])
    columns = [*_ACCOUNTS, *(f"counted_{name}" for name in _ACCOUNTS)]
    counted = pages.hstack(pl.DataFrame(np.hstack((by_page, weighted)), columns, orient="row"))
    counted = counted.with_columns(
        counted_kept=pl.when("unchanged").then("counted_words").otherwise("counted_kept")
    )
    counted = counted.with_columns(kept=pl.when("unchanged").then("words").otherwise("kept"))
    passages = matches.with_columns(
        page_kept=counted["kept"].gather(counted["number"].search_sorted(matches["number"])),
        content_words=pl.Series(lengths),
        counted_words=pl.Series(weighted_lengths),
    ).with_columns(page_share=pl.col("content_words") / pl.col("page_words"))
    return counted, passages.filter(~pl.col("own_page"))
