"""Whether the two pages of a match link to each other, or the parent mentions the child's site.

Each shard looks through its own files of links and documents, for the pairs of all.
"""

import polars as pl

from webstemma.core import urls
from webstemma.core.jobs.outputs import Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.links import links_of
from webstemma.provenance.categories.citations import mentioned_sites
from webstemma.provenance.schemas import LINK, MATCHES

_SIDES = (("parent", "old", "child"), ("child", "new", "parent"))
"""Each role, the column of its snapshot, and the other role."""
_SIGNS = ("parent_links", "parent_mentions", "child_links")
_PAIR_BYTES = 1500
_PAIR = pl.struct(LINK).hash().alias("pair")


def _linking(study: Study, pages: pl.DataFrame) -> pl.DataFrame:
    """The rows whose page links to their `other_url`."""
    pages = pages.with_columns(key=urls.page_key(pl.col("other_url")))
    found = [pages.clear()]
    for (name,), own in pages.partition_by("snapshot", as_dict=True).items():
        for links in links_of(study, name, own["url"]):
            keys = links.select(pl.col("target").unique()).with_columns(
                key=urls.page_key(pl.col("target"))
            )
            found.append(own.join(links.join(keys, on="target"), on=["url", "key"], how="semi"))
    return pl.concat(found)


def keep_mentions(shard: Shard, snapshot: str, mentions: Rows) -> None:
    matches = shard.study.scan(MATCHES, snapshot).filter(~pl.col("own_page"))
    across = matches.filter(pl.col("parent_site") != pl.col("child_site"))
    sites = across.select(other_site="child_site").unique().collect()
    count = shard.study.partition_count(_PAIR_BYTES * row_count(matches))
    pairs = matches.select(*LINK, "parent_site", "child_site")
    for own in partitions(shard.study, pairs, "child_url", count):
        for name, rows in _mentions(shard.reader, own.unique(), sites).items():
            mentions.keep(rows.select("pair", sign=pl.col("role") + f"_{name}"))


def _mentions(study: Study, pairs: pl.DataFrame, sites: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """For each sign, the `pair` and the `role` of the pages that show it."""
    pages = pl.concat(
        pairs.select(
            _PAIR,
            role=pl.lit(role),
            snapshot=when,
            url=f"{role}_url",
            site=f"{role}_site",
            other_url=f"{other}_url",
            other_site=f"{other}_site",
        )
        for role, when, other in _SIDES
    )
    across = pages.filter(pl.col("site") != pl.col("other_site"), role="parent")
    cited = mentioned_sites(study, across.select("snapshot", "url", "site").unique(), sites)
    cited = across.join(cited, on=["snapshot", "url", "other_site"])
    return {"links": _linking(study, pages), "mentions": cited}


def with_mentions(pairs: pl.DataFrame, mentions: Rows) -> pl.DataFrame:
    """Adds the `_SIGNS`: a role `links` to the other page, or `mentions` its site."""
    found = mentions.all().collect()
    return pairs.with_columns(
        _PAIR.is_in(found.filter(sign=name)["pair"].implode()).alias(name) for name in _SIGNS
    )
