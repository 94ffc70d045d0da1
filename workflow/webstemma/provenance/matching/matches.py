"""Every run of text that a page gained and another page has, credited to its best source.

The search is seed and extend. Seeds of the added text are looked up among the seeds of all possible
sources, hits that lie close together become windows, and only those are aligned word by word.
`write_matches`, at the end, lists the steps.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.jobs.outputs import Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import uncut, with_steps
from webstemma.core.jobs.threads import in_threads, pieces_at_once
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Study, gathered
from webstemma.corpus.documents import page_texts
from webstemma.provenance.aligner.words import WordRows
from webstemma.provenance.categories.citations import Credits, citations
from webstemma.provenance.history.versions import settled_spans
from webstemma.provenance.matching.aligning import align_passages
from webstemma.provenance.matching.candidates import find_hits, find_windows, stock_phrases
from webstemma.provenance.matching.excluded_words import Spans, template_spans
from webstemma.provenance.matching.other_sources import other_pages
from webstemma.provenance.matching.outputs import (
    AddedSeeds,
    CandidatePages,
    Hits,
    Matches,
    SeedOverlap,
    SourceSeeds,
    Windows,
    WindowWords,
)
from webstemma.provenance.matching.page_rows import narrow, with_addresses
from webstemma.provenance.matching.precedence import (
    by_date,
    in_order_of_dates,
    in_precedence,
    sharing,
)
from webstemma.provenance.matching.seeds import SeedFilters, seed_filter, seeds_outside
from webstemma.provenance.matching.source_choice import contested
from webstemma.provenance.matching.sources import (
    borrowings,
    by_id,
    candidate_pages,
    first_duplicates,
    source_seeds,
)
from webstemma.provenance.matching.word_codes import WordCodes
from webstemma.provenance.matching.word_files import split_for_aligner, write_words
from webstemma.provenance.schemas import HISTORY, matches_of_wording
from webstemma.provenance.settings import PassageSettings

_BYTES_PER_SEED, _BYTES_PER_HIT, _WINDOWS_AT_ONCE = 100, 200, 200_000
_BYTES_PER_CITING_PAGE, _FEWEST_CITING_PAGES = 4000, 100
_BYTES_PER_COMMON_SEED = 3000
_LIBRARY_BYTES = 300 * 10**6


def _columns(pages: Rows, *columns: str) -> pl.DataFrame:
    return pages.all().scan().select(columns).collect()


def _citations(shard: Shard, pages: Rows, ids: pl.LazyFrame) -> pl.DataFrame:
    """Return the sites that these pages credit, as far as the shard's files have the pages."""
    wanted = ids.select(pl.first().unique().sort()).collect().to_series()
    study, own = shard.reader, _columns(pages, "id", "snapshot", "number")[wanted]
    slices = own.iter_slices(max(study.memory // _BYTES_PER_CITING_PAGE, _FEWEST_CITING_PAGES))
    with study.spilled(with_addresses(study, some) for some in [*slices] or [own]) as addresses:
        sites = addresses.scan().select(other_site="site").unique().collect(engine="streaming")
        cited = (citations(study, some, sites) for some in addresses)
        hashes = pl.col("url", "site", "other_site").hash()
        return pl.concat(some.select("id", hashes, "strength") for some in cited)


def _other_sources(
    study: Study, snapshot: str, references: Sequence[str], later: Sequence[str]
) -> pl.DataFrame:
    return first_duplicates(narrow(other_pages(study, snapshot, references, later)))


def seed_added_text(shard: Shard, snapshot: str) -> AddedSeeds:
    """Split the changed pages into words, and make the seeds of the text that they added."""
    study, added = shard.reader, AddedSeeds(shard)
    changed = study.scan(HISTORY, snapshot).filter(~pl.col("unchanged"))
    if shard.number == shard.count - 1:  # The last shard has the fewest files to read.
        added.pages.keep(by_date(study, snapshot, narrow(changed)))
    templates, settled = template_spans(study, snapshot), Spans(settled_spans(study, snapshot))

    def split(documents: pl.DataFrame) -> tuple[WordCodes, WordRows, pl.DataFrame]:
        words, rows = split_for_aligner(templates, documents)
        return words, rows, seeds_outside(settled, words)

    def seeds() -> Iterator[pl.DataFrame]:
        numbers = changed.select("number").collect()["number"].to_numpy()
        for words, rows, own in in_threads(split, page_texts(study, snapshot, numbers)):
            write_words(shard, added, snapshot, words, rows)
            yield own

    for some in gathered(seeds()):
        added.seeds.send(some, shard.owner("shingle"))
    return added


def index_added_seeds(shard: Shard, added: AddedSeeds) -> SeedOverlap:
    """Make a filter of the added seeds, and find the changed pages that share some."""
    overlap = SeedOverlap(shard)
    if added.seeds.all().rows:
        study, seeds = shard.study, added.seeds.of(shard)
        bits = seed_filter(seeds, study.memory // 8 // shard.count)
        overlap.filters.keep(pl.DataFrame({"bits": bits}))
        pages = _columns(added.pages, "id", "snapshot", "number", "site")
        overlap.pairs.keep(sharing(study, pages, seeds))
    return overlap


def seed_sources(
    shard: Shard,
    added: AddedSeeds,
    overlap: SeedOverlap,
    snapshot: str,
    earlier: list[str],
    references: Sequence[str],
    later: Sequence[str],
) -> SourceSeeds:
    """Read the sources for the seeds that added text may have, and this snapshot for credits."""
    sources = SourceSeeds(shard)
    if (pairs := overlap.pairs.all()).files:
        ids = pl.concat(pairs.scan().select(id=role) for role in ("parent", "child"))
        sources.citations.keep(_citations(shard, added.pages, ids))
        if names := [*references, *later, *earlier]:
            filters = [own["bits"].to_numpy() for own in overlap.filters.all()]
            wanted = SeedFilters(filters, owner := shard.owner("shingle"))
            others = _other_sources(shard.study, snapshot, references, later)
            for seeds in source_seeds(shard.reader, earlier, others, names, wanted):
                sources.seeds.send(seeds, owner)
    return sources


def order_pages(
    shard: Shard,
    added: AddedSeeds,
    overlap: SeedOverlap,
    sources: SourceSeeds,
    snapshot: str,
    earlier: list[str],
    references: Sequence[str],
    later: Sequence[str],
    translations: bool,
) -> CandidatePages:
    """Put all pages in one order, so that a page can take text only from those before it."""
    candidates = CandidatePages(shard)
    if (pairs := overlap.pairs.all()).files:
        children = in_precedence(
            added.pages.all().collect(),
            pairs.scan().unique().collect(),
            Credits(sources.citations.all().collect()),
        )
        candidates.borrowed.keep(borrowed := borrowings(shard.study, earlier, translations))
        others = _other_sources(shard.study, snapshot, references, later)
        pages = candidate_pages(shard.study, earlier, children, others, borrowed)
        pages = in_order_of_dates(pages, snapshot, references, [*earlier, snapshot, *later])
        sites = Factorization(pages["site"]).numbers
        candidates.pages.keep(pages.with_columns(site_number=sites).with_row_index("id"))
    return candidates


def join_seeds(
    shard: Shard,
    added: AddedSeeds,
    sources: SourceSeeds,
    candidates: CandidatePages,
    snapshot: str,
    earlier: list[str],
    references: Sequence[str],
    later: Sequence[str],
) -> Hits:
    """Find, for each added seed, the first few pages before its own that have it."""
    found, new_seeds, old_seeds = Hits(shard), added.seeds.of(shard), sources.seeds.of(shard)
    if not new_seeds.rows:
        return found
    pages = _columns(candidates.pages, "id", "snapshot", "number", "is_source", "site_number")
    count = partition_count(
        shard.study, old_seeds.rows + new_seeds.rows, _BYTES_PER_SEED * pieces_at_once()
    )
    names = [*references, *later, *earlier]
    seeds = by_id(old_seeds, pages, names), by_id(new_seeds, pages, [snapshot])
    olds, news = (partitions(shard.study, side, "shingle", count) for side in seeds)
    sites, is_source = pages["site_number"].to_numpy(), pages["is_source"].rechunk()

    def sides() -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        for ours in news:
            theirs = pl.concat([next(olds, ours.clear()), ours.filter(is_source[ours["id"]])])
            # A seed that is on most pages makes its partition far larger than the others.
            for some in ours.iter_slices(max(1, shard.study.memory // _BYTES_PER_COMMON_SEED)):
                yield theirs, some

    for some in gathered(in_threads(lambda both: find_hits(*both, sites), sides())):
        found.hits.send(some, shard.owner("child"))
    return found


def cluster_hits(shard: Shard, joined: Hits, candidates: CandidatePages, snapshot: str) -> Windows:
    """Join the hits that lie close together in both pages into windows."""
    found = Windows(shard)
    if not (hits := joined.hits.of(shard)).rows:
        return found
    pages = _columns(candidates.pages, "snapshot", "site_number")
    sites, earlier_pages = (
        pages["site_number"].to_numpy(),
        (pages["snapshot"] == snapshot).arg_max() or 0,
    )
    count = partition_count(shard.study, hits.rows, _BYTES_PER_HIT * pieces_at_once())

    def cluster(piece: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        own = find_windows(piece, earlier_pages)
        return own, stock_phrases(piece, own)

    def windows() -> Iterator[pl.DataFrame]:
        pieces = filter(len, partitions(shard.study, hits, "child", count))
        for own, phrases in in_threads(cluster, pieces):
            yield own
            found.stock_phrases.keep(phrases)

    for some in gathered(windows(), _WINDOWS_AT_ONCE):
        found.windows.keep(some)
        found.contested.keep(pl.DataFrame({"id": contested(some, sites)}))
        found.pages.keep(pl.concat([some["child"], some["parent"]]).unique().to_frame("id"))
    return found


def read_words(
    shard: Shard, found: Windows, candidates: CandidatePages, snapshot: str
) -> WindowWords:
    """Split the sources that have a window into words, once for all the shards that align them."""
    study, read = shard.reader, WindowWords(shard)
    if (ids := found.pages.all()).rows:
        read.citations.keep(_citations(shard, candidates.pages, found.contested.all().scan()))
        pages = _columns(candidates.pages, "snapshot", "number")
        sources = pages[ids.scan().unique().collect().to_series()].remove(snapshot=snapshot)
        for (name,), own in sources.partition_by("snapshot", as_dict=True).items():
            split = partial(split_for_aligner, template_spans(study, name))
            for batch in in_threads(split, page_texts(study, name, own["number"].to_numpy())):
                write_words(shard, read, name, *batch)
    return read


@with_steps(
    seed_added_text,
    index_added_seeds,
    seed_sources,
    uncut(order_pages),
    join_seeds,
    cluster_hits,
    read_words,
    align_passages,
    reserve=_LIBRARY_BYTES,
)
def write_matches(
    study: Study,
    snapshot: str,
    earlier: list[str],
    settings: PassageSettings,
    references: Sequence[str] = (),
    later: Sequence[str] = (),
    translations: bool = False,
    *,
    aligned: Matches,
) -> None:
    """`earlier` names all snapshots before this one, oldest first.

    The `references` are sources too, and so are the documents of the `later` snapshots that a table
    dates before those of this one.
    """
    aligned.publish(matches_of_wording(translations), snapshot)
