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

_BYTES_PER_HIT, _BYTES_PER_SENTENCE = 400, 1500


class Translations(Outputs):
    passages = Rows()


def _regions(study: Study, hits: Spill) -> Iterator[pl.DataFrame]:
    """Yield the regions in batches that fit in memory. A batch has all those of its children."""
    count = study.partition_count(hits.rows * _BYTES_PER_HIT)
    pieces = partitions(study, hits.scan(), page_of("child"), count)
    regions = pl.concat(find_regions(piece.unique(["child", "parent"])) for piece in pieces)
    spanned = sum(pl.col(f"{side}_stop") - pl.col(side) for side in ("child", "parent"))
    count = study.partition_count(regions.select(spanned).sum().item() * _BYTES_PER_SENTENCE)
    return filter(len, partitions(study, regions.lazy(), page_of("child_stop"), count))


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
        for regions in _regions(shard.study, hits):
            sentences = pages.sentences(regions)
            text = weighting.weighted(sentences)
            beads = weighed_beads(sentences, text, regions)
            beads = choose_beads(beads, sentences, text, settings.min_words)
            aligned.passages.keep(_with_pages(as_passages(beads, sentences), pages))
    return aligned
