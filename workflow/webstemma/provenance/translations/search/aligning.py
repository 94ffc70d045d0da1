"""The step that aligns the sentences around the hits, and makes passages of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Spill, Study
from webstemma.provenance.settings import PassageSettings
from webstemma.provenance.translations.passages import as_passages, choose_beads, weighed_beads
from webstemma.provenance.translations.regions import find_regions, page_of
from webstemma.provenance.translations.schemas import TOKEN_COUNTS
from webstemma.provenance.translations.search.pages import Pages
from webstemma.provenance.translations.search.precedence import OrientedHits
from webstemma.provenance.translations.vectors import Model, Weighting, summed_counts

_BYTES_PER_HIT, _BYTES_PER_SENTENCE = 400, 2000
_SENTENCES_AT_ONCE = 50_000
_BLOCK = 8
"""Sentences are fetched in blocks of this many. A region also gets the block after it, since the
end of a passage is judged by what follows."""


class Translations(Outputs):
    passages = Rows()


def _regions(study: Study, hits: Spill) -> pl.DataFrame:
    count = study.partition_count(hits.rows * _BYTES_PER_HIT)
    pieces = partitions(study, hits.scan(), page_of("child"), count)
    return pl.concat(find_regions(piece.unique(["child", "parent"])) for piece in pieces)


def _batches(
    study: Study, regions: pl.DataFrame, pages: Pages
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Yield regions with their sentences, in batches that fit in memory and split no child."""
    sides = ("child", "parent")
    spanned = sum(pl.col(f"{side}_stop") - pl.col(side) for side in sides)
    count = study.partition_count(regions.select(spanned).sum().item() * _BYTES_PER_SENTENCE)
    regions = regions.with_columns(batch=page_of("child_stop") % count)
    blocks = (pl.int_ranges(pl.col(s) // _BLOCK, pl.col(f"{s}_stop") // _BLOCK + 2) for s in sides)
    wanted = pl.concat(regions.lazy().select("batch", block=own) for own in blocks)
    needs = wanted.explode("block", empty_as_null=False).unique().collect(engine="streaming")
    block = pl.col("id") // _BLOCK
    sent = (
        some.with_columns(block=block).join(needs, on="block")
        for rows in pages.sentences()
        for some in rows.iter_slices(_SENTENCES_AT_ONCE)
    )
    for batch, sentences in enumerate(partitions(study, sent, "batch", count)):
        if len(sentences):
            yield regions.filter(batch=batch), sentences.sort("id")


def _with_pages(passages: pl.DataFrame, pages: Pages) -> pl.DataFrame:
    parent, child = (pages.of(passages[f"{side}_id"]) for side in ("parent", "child"))
    links = {"old": parent["snapshot"], "new": child["snapshot"]}
    for side, page in (("parent", parent), ("child", child)):
        links |= {f"{side}_url": page["url"], f"{side}_site": page["site"]}
        links[f"{side}_share"] = passages[f"{side}_words"] / page["words"]
    return passages.with_columns(**links, child_is_new=child["is_new"], own_page=False)


def align_sentences(
    shard: Shard,
    pages: Pages,
    oriented: OrientedHits,
    snapshot: str,
    references: Sequence[str],
    later: Sequence[str],
    model: str,
    settings: PassageSettings,
) -> Translations:
    """Align the regions around the hits, and give each sentence to its best source."""
    aligned = Translations(shard)
    if (hits := oriented.hits.of(shard)).rows:
        # A snapshot's counts include those of all snapshots before it.
        counts = shard.study.scan(TOKEN_COUNTS, *references, [snapshot, *later][-1])
        weighting = Weighting(Model(Path(model)), summed_counts(counts))
        for regions, sentences in _batches(shard.study, _regions(shard.study, hits), pages):
            text = weighting.weighted(sentences)
            beads = weighed_beads(sentences, text, regions)
            beads = choose_beads(beads, sentences, text, settings.min_words)
            aligned.passages.keep(_with_pages(as_passages(beads, sentences), pages))
    return aligned
