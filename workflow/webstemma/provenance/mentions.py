"""Whether the two pages of a match link to each other, or name each other's sites.

Each shard looks through its own files of links and documents, for the pairs of all.
"""

import polars as pl

from webstemma.core import urls
from webstemma.core.shards import Round, Shard
from webstemma.core.store import Study
from webstemma.corpus.links import links_of
from webstemma.provenance.citations import MENTIONED, NAMED, citations
from webstemma.provenance.schemas import LINK, MATCHES

_SIDES = (("parent", "old", "child"), ("child", "new", "parent"))
"""Each role, the column of its snapshot, and the other role."""
_SIGNS = ("links", "mentions", "names")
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


def keep_mentions(shard: Shard, snapshot: str) -> None:
    matches = shard.study.scan(MATCHES, snapshot).filter(~pl.col("own_page"))
    pairs = matches.select(*LINK, "parent_site", "child_site").unique().collect()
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
    across = pages.filter(pl.col("site") != pl.col("other_site"))
    cited = citations(shard.reader, across.select("snapshot", "url", "site").unique())
    cited = across.join(cited, on=["snapshot", "url", "other_site"])
    found = (
        _linking(shard.reader, pages),
        cited.filter(strength=MENTIONED),
        cited.filter(strength=NAMED),
    )
    for sign, rows in zip(_SIGNS, found, strict=True):
        shard.keep("mentions", rows.select("pair", sign=pl.col("role") + f"_{sign}"))


def with_mentions(pairs: pl.DataFrame, kept: Round) -> pl.DataFrame:
    """Adds whether each role `links` to the other page, and `mentions` or `names` its site."""
    found = kept.everything("mentions").scan().collect()
    return pairs.with_columns(
        _PAIR.is_in(found.filter(sign=name)["pair"].implode()).alias(name)
        for name in (f"{role}_{sign}" for role, *_ in _SIDES for sign in _SIGNS)
    )
