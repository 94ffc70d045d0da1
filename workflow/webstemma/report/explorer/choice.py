"""Which passages the report holds, which of them with their text, and which whole pages."""

import polars as pl

from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.lookup import PAGE
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.schemas import FAMILIES, HISTORY, LINK, PASSAGES
from webstemma.report.explorer.lookup import batches, detached, rows_of
from webstemma.report.explorer.texts import CONTEXT

PASSAGES_A_LINK = 5
"""The most passages held per link, on average. It limits studies whose pages share hundreds
each."""

_BYTES_PER_PASSAGE = 1_000
_BYTES_PER_CAPTURE = 300

_SITES = ["parent_site", "child_site"]


def _first_links(links: pl.DataFrame, most: int) -> pl.DataFrame:
    """Choose the first links by tier. Within a tier, pairs of sites take turns, so none dominates.

    It can be applied piece by piece: choosing again among the pieces' choices gives the same links.
    """
    return (
        links.sort(-pl.col("words"), *LINK)
        .sort("tier", pl.int_range(pl.len()).over("tier", *_SITES), maintain_order=True)
        .head(most)
    )


def _is_cited(study: Study, families: list[int], most: int) -> pl.Expr:
    """Select some passages of the families that a finding links to, so that those links work."""
    keys = pl.DataFrame({"family": families}, {"family": pl.UInt32})
    urls = rows_of(study, PASSAGES, keys, "child_url")["child_url"].sort().head(most)
    return pl.col("family").is_in(families) & pl.col("child_url").is_in(urls.implode())


def _links(study: Study, most: int, cited: list[int]) -> pl.DataFrame:
    passages, is_reuse = study.scan(PASSAGES), pl.col("category") == "reuse"
    reused = passages.filter(is_reuse).select("family").collect()["family"].unique()
    tier = (
        pl.when(_is_cited(study, cited, 1 + most // 10))
        .then(-1)
        .when(is_reuse)
        .then(pl.col("same_owner").cast(pl.Int32))
        .when(pl.col("family").is_in(reused.implode()))
        .then(2)
        .otherwise(3)
    )
    read = batches(study, PASSAGES, [*LINK, *_SITES, "words", "category", "same_owner", "family"])
    rows = (some.select(*LINK, *_SITES, pl.col("words").cast(pl.Int64), tier=tier) for some in read)
    count = partition_count(study, row_count(passages), _BYTES_PER_PASSAGE)
    links = pl.DataFrame()
    for some in partitions(study, rows, "child_url", count):
        more = some.group_by(*LINK, *_SITES).agg(pl.min("tier"), pl.sum("words"), passages=pl.len())
        links = detached(_first_links(pl.concat([links, more], how="diagonal"), most))
    return links.filter(_fitting(links["passages"], PASSAGES_A_LINK * most))


def _fitting(costs: pl.Series, budget: float) -> pl.Series:
    """Mark, in order, each cost that still fits the budget.

    One that does not fit is only skipped.
    """
    fits = []
    for cost in costs:
        fits.append(cost <= budget)
        budget -= cost * fits[-1]
    return pl.Series(fits, dtype=pl.Boolean)


def choose(study: Study, most_links: int, text_mb: float, cited: list[int]) -> pl.DataFrame:
    """Return all passages of the chosen pairs of pages.

    `has_text` marks those whose text is held.
    """
    links = _links(study, most_links, cited).select(LINK).with_row_index("link")
    held = rows_of(
        study, PASSAGES, links.select(LINK), *(c for c in PASSAGES.columns if c not in LINK)
    )
    origin = ("first_snapshot", "origin_url", "origin_start", "origin_end")
    origins = rows_of(study, FAMILIES, held.select("family"), *origin)
    held = held.join(links, on=LINK).join(origins, on="family").sort("link", "child_start")
    parent, child, first = (
        pl.col(f"{text}_end") - pl.col(f"{text}_start") for text in ("parent", "child", "origin")
    )
    # Text that both sides share is stored once, and the origin only if it differs from the parent.
    own_origin = pl.col("family").is_first_distinct() & (first != parent)
    shared = pl.col("similarity") * pl.col("kind").ne_missing("translation")
    cost = child + parent * (1 - shared) + first * own_origin + 4 * CONTEXT
    return held.with_columns(has_text=_fitting(held.select(cost).to_series(), text_mb * 1e6))


def choose_pages(study: Study, urls: pl.Series, pages_mb: float) -> pl.DataFrame:
    """Return all captures of as many of the pages at these URLs as fit, in the order given.

    `repeats` marks a capture that is identical to an earlier one among them.
    """
    ranked = urls.unique(maintain_order=True).to_frame("url").with_row_index("rank")
    pages = rows_of(study, HISTORY, ranked.select("url"), "page").join(ranked, on="url")
    captures = rows_of(study, HISTORY, pages.select("page"), *PAGE, "old", "old_url", "identical")
    sizes = rows_of(study, DOCUMENTS, captures.select(PAGE), "text_bytes")
    cost = pl.col("text_bytes").cast(pl.Int64) * ~pl.col("identical") + _BYTES_PER_CAPTURE
    costs = (
        captures.join(sizes, on=PAGE)
        .group_by("page")
        .agg(cost=cost.sum())
        .join(pages.group_by("page").agg(pl.min("rank")), on="page")
        .sort("rank", "page")
    )
    chosen = costs.filter(_fitting(costs["cost"], pages_mb * 1e6))
    captures = captures.join(chosen, on="page", how="semi")
    earlier = captures.select("page", old="snapshot", old_url="url", has_earlier=True)
    return (
        captures.join(earlier, on=["page", "old", "old_url"], how="left")
        .select(*PAGE, repeats=pl.col("identical") & pl.col("has_earlier").is_not_null())
        .sort(PAGE)
    )
