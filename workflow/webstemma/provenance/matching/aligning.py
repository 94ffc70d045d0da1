"""Align the windows that two pages share, and credit each stretch to its best source."""

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers, ranges
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.threads import in_threads, pieces_at_once
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Spill, Study, gathered
from webstemma.meaning.dates import DATED_BY_TABLE
from webstemma.provenance.aligner.boxes import Boxes, boxes, in_characters
from webstemma.provenance.aligner.claims import align_windows, merit
from webstemma.provenance.aligner.words import blank_out, mark_stock_phrases
from webstemma.provenance.categories.citations import Credits
from webstemma.provenance.history.versions import settled_spans
from webstemma.provenance.matching.outputs import (
    AddedSeeds,
    CandidatePages,
    Matches,
    Windows,
    WindowWords,
)
from webstemma.provenance.matching.page_rows import with_addresses
from webstemma.provenance.matching.source_choice import Rivals, promoted
from webstemma.provenance.matching.word_files import WORD_BYTES, WordFiles
from webstemma.provenance.schemas import LANGUAGES, matches_of_wording
from webstemma.provenance.settings import PassageSettings

_BYTES_PER_WINDOW, _MATCHES_AT_ONCE = 1000, 100_000
_MOST_WORDS = 2**27
"""The most words in one piece, on average, since the aligner counts them in 32 bits."""


def _piece_count(study: Study, windows: Spill, lengths: Integers) -> int:
    """Return how many pieces are needed for each to fit in memory with the words of its pages."""
    pairs = windows.scan().select("child", "parent").unique().collect()
    words = int(lengths[pairs["parent"]].sum() + lengths[pairs["child"].unique()].sum())
    working_bytes = _BYTES_PER_WINDOW * windows.rows + 2 * WORD_BYTES * words
    return max(study.partition_count(working_bytes * pieces_at_once()), words // _MOST_WORDS + 1)


def _matches(
    windows: pl.DataFrame,
    stock: pl.DataFrame,
    settled: pl.DataFrame,
    pages: pl.DataFrame,
    files: WordFiles,
    rivals: Rivals,
    settings: PassageSettings,
) -> pl.DataFrame:
    windows = windows.sort(windows.columns)
    pair = windows.select(pl.struct("child", "parent").rle_id()).to_series().to_numpy()
    words, within, limits = {}, boxes(len(pair), pair=pair), boxes(len(pair))
    for role in ("parent", "child"):
        words[role], starts, ends = files.words(windows[role].cast(pl.Int64).to_numpy())
        limits[f"{role}_start"], limits[f"{role}_end"] = starts, ends
        for edge in (f"{role}_start", f"{role}_end"):
            within[edge] = (starts + windows[edge].to_numpy()).clip(starts, ends)

    def in_child(rows: pl.DataFrame, word: str) -> Integers:
        starts = limits["child_start"][windows["child"].search_sorted(rows["child"], "left")]
        return np.asarray(starts + rows[word].to_numpy(), np.int64)

    mark_stock_phrases(words["child"], in_child(stock, "child_word"))
    start, end = in_child(settled, "start"), in_child(settled, "end")
    blank_out(words["child"], ranges(start, end - start))
    ids = windows["child", "parent"].unique(maintain_order=True)
    child, parent = pages[ids["child"]], pages[ids["parent"]]
    same_snapshot, own_page, own_site = (
        (parent[name] == child[name]).to_numpy() for name in ("snapshot", "page", "site")
    )

    # Between documents that a table dates, it must not matter how they were cut into snapshots.
    comes_last = same_snapshot & ~parent.select(DATED_BY_TABLE).to_series().to_numpy()
    deferrals = rivals.deferrals(windows.with_columns(pair=pair))

    def ranking(found: Boxes) -> Integers:
        """Order the passages by their claim to the child's words: those from earlier snapshots
        first, then by worth, then from the same page or site, and then by the pair's total worth.
        """
        of, worth = found["pair"], merit(found)
        in_all = np.bincount(of, worth)[of]
        worth = promoted(found, worth, deferrals)
        return np.lexsort((-in_all, ~own_site[of], ~own_page[of], -worth, comes_last[of]))

    found = align_windows(words["child"], words["parent"], within, limits, settings, ranking)
    links = ids.with_columns(child_is_new=child["is_new"], own_page=own_page & ~same_snapshot)
    return links[found["pair"]].hstack(in_characters(words["child"], words["parent"], found))


def _named(study: Study, matches: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """Add the snapshot, URL and site of each `parent` and `child`."""
    for role, name in (("parent", "old"), ("child", "new")):
        own = with_addresses(study, pages["snapshot", "number"][matches[role]])
        columns = {name: "snapshot", f"{role}_url": "url", f"{role}_site": "site"}
        matches = matches.hstack(own.select(**columns))
    return matches.with_columns(**dict.fromkeys(LANGUAGES)).sort("child_url", "child_start")


def align_passages(
    shard: Shard,
    added: AddedSeeds,
    found: Windows,
    read: WindowWords,
    candidates: CandidatePages,
    snapshot: str,
    settings: PassageSettings,
    translations: bool,
) -> Matches:
    """Align the windows word by word, and give each word of a child to its best source."""
    study, aligned = shard.study, Matches(shard)
    windows, stock = found.windows.of(shard), found.stock_phrases.of(shard)
    if not windows.rows:
        return aligned
    pages = candidates.pages.all().collect()
    credits = Credits(read.citations.all().collect())
    rivals = Rivals(pages, credits, candidates.borrowed.all().collect())
    files = WordFiles([added, read], pages)
    ids = windows.scan().select(pl.col("child").unique()).collect()
    settled = settled_spans(study, snapshot).join(
        ids.with_columns(pages["number"].gather(ids["child"])), on="number"
    )
    count = _piece_count(study, windows, files.lengths)
    pieces = (partitions(study, rows, "child", count) for rows in (windows, stock, settled.lazy()))
    matches = in_threads(
        lambda piece: _matches(*piece, pages, files, rivals, settings),
        ((own, phrases, kept) for own, phrases, kept in zip(*pieces, strict=True) if len(own)),
    )
    for some in gathered(matches, _MATCHES_AT_ONCE):
        aligned.writer(matches_of_wording(translations)).add(_named(study, some, pages))
    return aligned
