"""Each site's links, and how many clicks its pages are from its home page."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from webstemma.core import urls
from webstemma.core.arrays.factorize import Factorization, pair_keys
from webstemma.core.hashing import stable_hash
from webstemma.core.jobs.shards import Shard
from webstemma.core.statistics.shares import ratio
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.document_keys import scan_numbered, site_numbers
from webstemma.corpus.identity.redirects import RedirectResolver
from webstemma.corpus.intake.outcomes import document_captures
from webstemma.corpus.links import followed_links
from webstemma.corpus.schemas import CAPTURES
from webstemma.corpus.settings import Identity
from webstemma.meaning.owned_pages import identified
from webstemma.survey.measuring.outputs import PageCounts, SiteMeasures
from webstemma.survey.regrouping import regrouped
from webstemma.survey.schemas import OUTSIDE, PAGES, REDIRECTS

EDGE_BYTES = 80

_PATH = urls.spelling(pl.col("address")).str.replace(r"^[^/]*", "")
_PLACE = pl.col("site") + pl.col("path")


def count_links(shard: Shard, counts: PageCounts, snapshot: str, identity: Identity) -> None:
    """Leave with each site's shard its documents, its folders and the counts of its links."""
    study, is_own = shard.study, shard.owns("site")
    for documents in _own_documents(shard, snapshot, identity):
        counts.documents.keep(documents)
    captures = study.scan(CAPTURES, snapshot)
    resolver = RedirectResolver(captures, identity)
    counts.indexes.keep(_indexes(captures.filter(is_own), resolver))
    redirects = captures.filter(is_own, pl.col("redirect").is_not_null())
    counts.redirects.keep(redirects.select("site", key=identified(identity)["key"]).collect())
    _send_links(shard, counts, snapshot, resolver)


def measure_structure(
    shard: Shard, counts: PageCounts, measured: SiteMeasures, snapshot: str
) -> pl.DataFrame:
    """Write the pages and the outside sites, and return a row of measures for each site."""
    if not counts.documents.of(shard).rows:
        return pl.DataFrame()
    documents = counts.documents.of(shard).collect().sort("number").with_row_index("row")
    documents = documents.with_columns(node=_nodes(documents))
    homes = _homes(counts.indexes.of(shard).collect(), documents)
    redirects = counts.redirects.of(shard).collect()
    measured.writer(REDIRECTS).add(redirects.with_columns(snapshot=pl.lit(snapshot)))
    links, edges, outside = (
        rows.of(shard) for rows in (counts.links, counts.edges, counts.outside)
    )
    for partition in regrouped(shard.study, outside, "site"):
        measured.writer(OUTSIDE).gather(
            partition.group_by("site", "target_site")
            .agg(pl.col("count").cast(pl.Int64).sum())
            .sort("site", -pl.col("count"), "target_site")
            .with_columns(
                snapshot=pl.lit(snapshot), rank=pl.int_range(1, pl.len() + 1).over("site")
            )
        )
    distances = _distances(shard.study, edges.scan(), documents, homes["node"])
    pages = documents.with_columns(distance=distances)
    pages = pages.filter(pl.col("node") == pl.col("row"))
    measured.writer(PAGES).add(pages.with_columns(snapshot=pl.lit(snapshot)))

    distance, others = pl.col("distance"), pl.len() - 1
    reach = (
        pages.group_by("site")
        .agg(
            mean_distance=ratio(distance.sum(), distance.count() - 1).first(),
            unreachable_share=ratio(distance.null_count(), others).first(),
        )
        .join(homes.select("site", "home"), on="site")
    )
    return (
        documents.group_by("site")
        .agg(pl.sum("bytes"), pages=pl.len(), largest_page=pl.max("bytes"))
        .join(links.scan().group_by("site").sum().collect(), on="site", how="left")
        .join(reach, on="site", how="left")
    )


def _own_documents(shard: Shard, snapshot: str, identity: Identity) -> Iterator[pl.DataFrame]:
    """Yield the documents of the shard's sites, in chunks."""
    study, is_own = shard.study, shard.owns("site")
    versions = (
        scan_numbered(study, snapshot, "site", "content_hash")
        .filter(is_own)
        .select("url_key", "number", version="content_hash")
        .collect(engine="streaming")
    )
    known = Factorization(versions.drop_in_place("url_key"))
    captures = document_captures(study, snapshot).filter(is_own)
    listed = captures.select("site", "url", "bytes", path=_PATH, **identified(identity))
    for own in listed.drop("owner").collect_batches():
        yield own.hstack(versions[known.find(own.select(stable_hash(pl.col("url"))).to_series())])


def _nodes(documents: pl.DataFrame) -> pl.Series:
    """Return, for each document, the row of the first spelling of its page."""
    pages = Factorization(documents.select("site", "key").hash_rows())
    return pl.Series(pages.firsts[pages.numbers], dtype=pl.UInt32)


def _indexes(captures: pl.LazyFrame, resolver: RedirectResolver) -> pl.DataFrame:
    indexes = (
        captures.select("site", "address", path=_PATH)
        .filter(pl.col("path").str.contains(r"^[^?]*/$"))
        .select("site", "address", key=_PLACE)
        .unique()
        .collect(engine="streaming")
    )
    return indexes.select("site", "key", url=resolver(indexes["address"])["document"])


def _homes(indexes: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Find each site's home page.

    It is where the root leads, or else the index of the top folder that holds most of the site's
    pages.
    """
    key = pl.col("key")
    is_root = key.str.contains(r"^[^/]*/$")
    # A folder's pages lie side by side among the sorted keys.
    keys = documents.select(_PLACE.sort()).to_series()
    inside = keys.search_sorted(indexes["key"] + "\x7f") - keys.search_sorted(indexes["key"])
    reached = documents.select("site", "url", "node").filter(is_among("url", indexes["url"]))
    return (
        indexes.with_columns(inside=inside)
        .join(reached, on=["site", "url"])
        .join(documents.group_by("site").len(), on="site")
        .filter(is_root | (2 * pl.col("inside") > pl.col("len")))
        .sort(~is_root, key.str.len_bytes(), "key", "url")
        .unique("site", keep="first", maintain_order=True)
        .select("site", "node", home="url")
    )


def _send_links(
    shard: Shard, counts: PageCounts, snapshot: str, resolver: RedirectResolver
) -> None:
    """Send each site's shard the `links`, `outside` and `edges` of this shard's pages."""
    names, sites = site_numbers(shard.study, snapshot)
    count, status, owner = pl.col("count"), pl.col("status"), shard.owner("site")
    owners = pl.Series(names.to_frame().select(owner).to_numpy()[sites, 0])
    internal = pl.col("site") == pl.col("target_site")
    for links, ends in followed_links(shard.reader, snapshot, resolver):
        site, end = sites.take(links.pages), ends["document"].to_numpy().take(links.numbers)
        own = np.flatnonzero((end >= 0) & (site == sites.take(end)))
        edges = pl.DataFrame({"source": links.pages[own], "end": end[own]})
        counts.edges.send(edges, pl.lit(owners).gather("source"))

        pairs = Factorization(pair_keys(site, links.numbers))
        targets = ends.rename({"site": "target_site"})
        tally = targets[links.numbers[pairs.firsts]].with_columns(
            names.gather(site[pairs.firsts]), count=pairs.counts.astype(np.int64)
        )
        kinds = tally.group_by("site").agg(
            links=count.sum(),
            internal_links=(count * internal).sum(),
            external_links=(count * ~internal).sum(),
            link_errors=(count * (status >= 400)).sum(),
            uncrawled_links=(count * status.is_null()).sum(),
        )
        counts.links.send(kinds, owner)
        outside = tally.filter(~internal).group_by("site", "target_site").agg(count.sum())
        counts.outside.send(outside, owner)


def _distances(
    study: Study, edges: pl.LazyFrame, documents: pl.DataFrame, homes: pl.Series
) -> pl.Series:
    """Return the fewest clicks from a home page to each node, or null if there is no path.

    Edges that do not fit in memory at once are swept in turns, until no distance changes.
    """
    total, size = row_count(edges), len(documents)
    nodes = np.zeros(documents["number"][-1] + 1, np.int32)
    nodes[documents["number"].to_numpy()] = documents["node"].to_numpy()
    turns = study.partition_count(total * EDGE_BYTES)
    step = total // turns + 1
    clicks = np.full(size, np.inf)
    clicks[homes.to_numpy()] = 0
    while True:
        before = clicks
        for turn in range(turns):
            source, end = nodes.take(edges.slice(turn * step, step).collect().to_numpy().T)
            links = sparse.csr_array((np.ones(len(end), bool), (source, end)), (size, size + 1))
            # An extra start node links to each page with its known distance as the weight, plus 1,
            # since a weight of 0 would mean no link.
            start = sparse.csr_array(np.append(np.nan_to_num(clicks + 1, posinf=0), 0)[None, :])
            clicks = dijkstra(sparse.vstack([links, start], "csr"), indices=size)[:-1] - 1
        if turns == 1 or np.array_equal(before, clicks):
            return pl.Series(clicks).cast(pl.Int64, strict=False)
