"""Every run of text that a page gained and another page has, credited to its best source."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization, Numbers, factorize_strings
from webstemma.core.jobs.shards import Round, Shard, sharded
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Study, gathered
from webstemma.provenance.aligner.words import ON_OWN_SITE, ON_SEVERAL_PAGES
from webstemma.provenance.categories.citations import Credits, citations
from webstemma.provenance.history.versions import settled_spans
from webstemma.provenance.matching.aligning import align_shard
from webstemma.provenance.matching.candidates import find_hits, find_windows
from webstemma.provenance.matching.precedence import by_date, in_precedence, sharing
from webstemma.provenance.matching.seeds import SeedFilters, page_seeds, seed_filter
from webstemma.provenance.matching.source_choice import contested
from webstemma.provenance.matching.sources import borrowings, by_id, candidate_pages, earlier_seeds
from webstemma.provenance.matching.word_files import write_words
from webstemma.provenance.schemas import HISTORY, MATCHES
from webstemma.provenance.settings import PassageSettings
from webstemma.provenance.spans import place

_BYTES_PER_HIT, _WINDOWS_AT_ONCE = 200, 200_000
_LIBRARY_BYTES = 300 * 10**6


def write_matches(
    study: Study, snapshot: str, earlier: list[str], settings: PassageSettings
) -> None:
    """`earlier` names all snapshots before this one, oldest first."""
    study = replace(study, memory=max(study.memory - _LIBRARY_BYTES, study.memory // 4))
    with sharded(study) as scatter:
        added = scatter(_send_added_seeds, snapshot)
        compared = scatter(_compare_added_seeds, added)
        old = scatter(_read_sources, added, compared, earlier)
        listed = scatter(_list_pages, added, compared, old, earlier)
        hits = scatter(_send_hits, added, old, listed, [*earlier, snapshot])
        windows = scatter(_find_windows, hits, listed, snapshot)
        read = scatter(_read_candidates, windows, listed)
        scatter(align_shard, windows, read, listed, snapshot, settings).publish(MATCHES, snapshot)


def _pages(kept: Round, *columns: str) -> pl.DataFrame:
    return kept.everything("pages").scan().select(columns).collect()


def _cite(shard: Shard, kept: Round, ids: pl.LazyFrame) -> None:
    pages = _pages(kept, "id", "snapshot", "url", "site")
    wanted = ids.select(pl.first().unique().sort()).collect().to_series()
    shard.keep("cited", citations(shard.reader, pages[wanted]))


def _send_added_seeds(shard: Shard, snapshot: str) -> None:
    study = shard.reader
    changed = study.scan(HISTORY, snapshot).filter(~pl.col("unchanged"))
    if shard.number == shard.count - 1:  # whose share of files is the smallest
        shard.keep("pages", by_date(changed.drop("^old.*$").collect()))
    pages, settled = changed.select("url", "number").collect(), settled_spans(study, snapshot)
    for seeds in gathered(page_seeds(study, snapshot, pages, settled)):
        shard.send("seeds", seeds, shard.owner("shingle"))


def _compare_added_seeds(shard: Shard, added: Round) -> None:
    if added.everything("seeds").rows:
        study, seeds = shard.study, added.received("seeds", shard)
        bits = seed_filter(seeds, study.memory // 8 // shard.count)
        shard.keep("filter", pl.DataFrame({"bits": bits}))
        pages = _pages(added, "id", "snapshot", "number", "site")
        shard.keep("pairs", sharing(study, pages, seeds))


def _read_sources(shard: Shard, added: Round, compared: Round, earlier: list[str]) -> None:
    """Those of earlier snapshots for their seeds, and those of this one for whom they credit."""
    if not (pairs := compared.everything("pairs")).files:
        return
    _cite(shard, added, pl.concat(pairs.scan().select(id=role) for role in ("parent", "child")))
    if earlier:
        filters = [own["bits"].to_numpy() for own in compared.everything("filter")]
        owner = shard.owner("shingle")
        for seeds in earlier_seeds(shard.reader, earlier, SeedFilters(filters, owner)):
            shard.send("seeds", seeds, owner)


def _list_pages(
    shard: Shard, added: Round, compared: Round, old: Round, earlier: list[str]
) -> None:
    if shard.number == 0 and (pairs := compared.everything("pairs")).files:
        children = in_precedence(
            added.everything("pages").scan().collect(),
            pairs.scan().unique().collect(),
            Credits(old.everything("cited").scan().collect()),
        )
        shard.keep("borrowed", borrowed := borrowings(shard.study, earlier))
        pages = candidate_pages(shard.study, earlier, children, borrowed)
        shard.keep(
            "pages", pages.with_columns(site_number=factorize_strings(pages["site"]).numbers)
        )


def _send_hits(shard: Shard, added: Round, old: Round, listed: Round, snapshots: list[str]) -> None:
    new_seeds, old_seeds = (own.received("seeds", shard) for own in (added, old))
    if not new_seeds.rows:
        return
    pages = _pages(listed, "id", "snapshot", "number", "is_source", "site_number")
    count = partition_count(shard.study, old_seeds.rows + new_seeds.rows)
    seeds = by_id(old_seeds, pages, snapshots[:-1]), by_id(new_seeds, pages, snapshots[-1:])
    olds, news = (partitions(shard.study, side, "shingle", count) for side in seeds)
    sites, is_source = pages["site_number"].to_numpy(), pages["is_source"].rechunk()
    hits = (
        find_hits(next(olds, ours.clear()), ours.with_columns(is_source[ours["id"]]), sites)
        for ours in news
    )
    for some in gathered(hits):
        shard.send("hits", some, shard.owner("child"))


def _find_windows(shard: Shard, found: Round, listed: Round, snapshot: str) -> None:
    if not (hits := found.received("hits", shard)).rows:
        return
    pages = _pages(listed, "snapshot", "site_number")
    sites, earlier_pages = pages["site_number"].to_numpy(), len(pages.remove(snapshot=snapshot))
    count = partition_count(shard.study, hits.rows, _BYTES_PER_HIT)

    def windows() -> Iterator[pl.DataFrame]:
        for piece in filter(len, partitions(shard.study, hits, "child", count)):
            yield (own := find_windows(piece, earlier_pages))
            shard.keep("attested", _attested(piece, own, sites))

    for some in gathered(windows(), _WINDOWS_AT_ONCE):
        shard.keep("windows", some)
        shard.keep("contested", pl.DataFrame({"id": contested(some, sites)}))
        shard.keep("aligned", pl.concat([some["child"], some["parent"]]).unique().to_frame("id"))


def _read_candidates(shard: Shard, found: Round, listed: Round) -> None:
    """Each file of documents is read once, whichever shards align its pages."""
    if (ids := found.everything("aligned")).rows:
        _cite(shard, listed, found.everything("contested").scan())
        pages = _pages(listed, "id", "snapshot", "url", "number")
        write_words(shard, pages[ids.scan().unique().collect().to_series()])


def _attested(hits: pl.DataFrame, windows: pl.DataFrame, sites: Numbers) -> pl.DataFrame:
    """The phrases that look like formulas, in the children that will be aligned."""
    wanted = pl.col("child").is_in(windows["child"].unique().implode())
    hits = hits.filter(pl.col("is_phrase") > 0, wanted)
    phrases = Factorization(place(hits["child"], hits["child_word"]))
    at_home = phrases.sums(sites[hits["child"].to_numpy()] == sites[hits["parent"].to_numpy()])
    signs = ON_SEVERAL_PAGES * (phrases.counts > 1) | ON_OWN_SITE * (at_home > 0)
    places = hits["child", "child_word"][phrases.firsts]
    return places.with_columns(signs=signs.astype(np.uint8)).filter(signs > 0)
