"""How far two crawls cover the same sites and URLs."""

from collections.abc import Iterator

import polars as pl

from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.identity.redirects import RedirectResolver
from webstemma.corpus.intake.outcomes import GONE_STATUSES, IS_LIVE_PAGE, document_captures
from webstemma.corpus.schemas import CAPTURES
from webstemma.corpus.settings import Identity

LEAST_SHARE = 0.5
"""Two crawls are comparable only if this share of the old pages was crawled again, and this share
of the new pages is on known sites."""
LEAST_KNOWN_SHARE = 0.1
"""The old crawl must also have asked for this share of the new pages, or it was likely too
shallow."""

_PAGE_BYTES = 2000
_CRAWLED_AGAIN = pl.col("percent_crawled_again") >= 100 * LEAST_SHARE


def _is_dated(study: Study, snapshot: str) -> bool:
    """Tell whether most of a snapshot's documents are rows of a table that dates them."""
    share = pl.col("published_at").is_not_null().mean()
    return bool(document_captures(study, snapshot).select(share > 0.5).collect().item())


def is_collection(study: Study, snapshots: list[str], pairs: pl.DataFrame) -> bool:
    """Tell whether a study is of documents that were published once, and not of repeated crawls.

    `pairs` is its `coverage`.
    """
    if len(pairs):
        return bool(pairs["dated"].all() and not pairs.select(_CRAWLED_AGAIN.all()).item())
    return _is_dated(study, snapshots[0])


def _pages(study: Study, snapshot: str) -> pl.LazyFrame:
    return study.scan(CAPTURES, snapshot).filter(IS_LIVE_PAGE).select("address", "site")


def _answers_by_site(
    study: Study, pages: pl.LazyFrame, resolver: RedirectResolver
) -> Iterator[pl.DataFrame]:
    """Count what another crawl found at the addresses of these pages, some at a time."""
    status, count = pl.col("status"), study.partition_count(row_count(pages) * _PAGE_BYTES)
    for own in map(pl.DataFrame.unique, partitions(study, pages, "address", count)):
        yield (
            own.hstack(resolver(own["address"]).select("status"))
            .group_by("site")
            .agg(
                pages=pl.len(),
                alive=(status < 400).sum(),
                gone=status.is_in(GONE_STATUSES).sum(),
                not_crawled=status.null_count(),
            )
            .with_columns(pl.col("site") + "")  # A copy frees the strings of the pages.
        )


def _seen_from(
    study: Study, pairs: list[tuple[str, str]], identity: Identity
) -> Iterator[tuple[tuple[str, str], dict[str, int]]]:
    """For each pair (a, b), count what crawl b found at the addresses of crawl a's pages."""
    for other in dict.fromkeys(other for _, other in pairs):
        resolver = RedirectResolver(study.scan(CAPTURES, other), identity)
        sites = _pages(study, other).select("site").unique().collect(engine="streaming")["site"]
        is_shared = pl.col("site").is_in(sites.implode()).fill_null(False)
        for own in (own for own, partner in pairs if partner == other):
            counts = pl.concat(_answers_by_site(study, _pages(study, own), resolver)).select(
                pl.exclude("site").sum(),
                sites=pl.n_unique("site"),
                shared_sites=pl.col("site").filter(is_shared).n_unique(),
                covered=pl.sum("pages") - pl.col("not_crawled").filter(~is_shared).sum(),
            )
            yield (own, other), counts.row(0, named=True)
        del resolver  # The next one would otherwise be built beside it.


_SCHEMA = {
    **dict.fromkeys(["old", "new"], pl.String),
    **dict.fromkeys(["old_sites", "new_sites", "shared_sites", "old_pages"], pl.Int64),
    **dict.fromkeys(["alive", "gone", "failing", "not_crawled", "new_pages"], pl.Int64),
    **dict.fromkeys(
        ["percent_crawled_again", "percent_on_known_sites", "percent_crawled_before"], pl.Float64
    ),
}


def coverage(study: Study, pairs: list[tuple[str, str]], identity: Identity) -> pl.DataFrame:
    seen = dict(_seen_from(study, [*pairs, *((new, old) for old, new in pairs)], identity))
    rows = []
    for old, new in pairs:
        was, now = seen[old, new], seen[new, old]
        crawled = was["pages"] - was["not_crawled"]
        rows.append(
            (
                *(old, new, was["sites"], now["sites"], was["shared_sites"], was["pages"]),
                *(was["alive"], was["gone"], crawled - was["alive"] - was["gone"]),
                *(was["not_crawled"], now["pages"], 100 * crawled / was["pages"]),
                100 * now["covered"] / now["pages"],
                100 - 100 * now["not_crawled"] / now["pages"],
            )
        )
    dated = [name for name in {name for pair in pairs for name in pair} if _is_dated(study, name)]
    are_dated = pl.all_horizontal(pl.col("old", "new").is_in(dated))
    overlap = (
        _CRAWLED_AGAIN
        & (pl.col("percent_on_known_sites") >= 100 * LEAST_SHARE)
        & (pl.col("percent_crawled_before") >= 100 * LEAST_KNOWN_SHARE)
    )
    # The date of a document tells that it is new, so no earlier crawl has to show that.
    table = pl.DataFrame(rows, _SCHEMA, orient="row")
    return table.with_columns(enough=overlap | are_dated, dated=are_dated)
