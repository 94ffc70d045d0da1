"""The steps that decide which side of a hit is the parent, since likeness cannot tell."""

from collections.abc import Sequence

import polars as pl

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.store import gathered
from webstemma.provenance.categories.citations import Credits, citations
from webstemma.provenance.matching.precedence import in_order_of_dates, in_precedence
from webstemma.provenance.translations.regions import page_of
from webstemma.provenance.translations.search.hits import Neighbours
from webstemma.provenance.translations.search.pages import DATES, Pages


class Citations(Outputs):
    citations = Rows()


class Precedence(Outputs):
    pages = Rows()
    """The `place` of each page, sorted by `key`. A page's sources have lower places than it."""


class OrientedHits(Outputs):
    hits = Rows()
    """Addressed by the child's page. The parent `is_earlier` if it is not one of the children."""


def read_credits(shard: Shard, pages: Pages, found: Neighbours) -> Citations:
    """Read which sites are credited by the pages that have a neighbour in their own snapshot."""
    read = Citations(shard)
    if (pairs := found.pairs.all()).files:
        ids = pl.concat(pairs.scan().select(id=side) for side in ("parent", "child")).unique()
        own = pages.children.all().scan().select("id", "snapshot", "url", "site")
        read.citations.keep(citations(shard.reader, own.join(ids, on="id").sort("id").collect()))
    return read


def order_pages(
    shard: Shard,
    pages: Pages,
    found: Neighbours,
    read: Citations,
    snapshot: str,
    earlier: list[str],
    references: Sequence[str],
    later: Sequence[str],
) -> Precedence:
    """Order the pages by their dates and credits, as the search for other passages does."""
    ordered = Precedence(shard)
    if (pairs := found.pairs.all()).files:
        children = in_precedence(
            pages.children.all().collect(),
            pairs.scan().unique().collect(),
            Credits(read.citations.all().collect()),
        )
        both = pages.sources.all().scan(), children.lazy()
        every = pl.concat(own.select("key", *DATES) for own in both).collect()
        every = in_order_of_dates(every, snapshot, references, [*earlier, snapshot, *later])
        ordered.pages.keep(every.select("key").with_row_index("place").sort("key"))
    return ordered


def orient_hits(shard: Shard, found: Neighbours, ordered: Precedence) -> OrientedHits:
    """Make the later page of each hit its child.

    A hit in a source that turns out to be the later page is left to that snapshot's own search.
    """
    oriented = OrientedHits(shard)
    for is_earlier, rows in ((True, found.in_sources), (False, found.among_children)):
        for hits in gathered(rows.of(shard)):
            places = ordered.pages.all().collect()
            child, parent = (
                places["place"][places["key"].search_sorted(keys)]
                for keys in hits.select(page_of("child"), page_of("parent"))
            )
            turned = hits.filter((parent > child) & (not is_earlier))
            turned = turned.select(child="parent", parent="child", cosine="cosine")
            both = pl.concat([hits.filter(parent < child), turned])
            both = both.with_columns(is_earlier=is_earlier)
            oriented.hits.send(both, shard.owner(page_of("child")))
    return oriented
