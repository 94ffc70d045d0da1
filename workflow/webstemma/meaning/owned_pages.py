"""A snapshot's pages as a method sees them: which page each URL is, and whose."""

import polars as pl

from webstemma.core import urls
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.page_keys import common_key
from webstemma.corpus.intake.outcomes import IS_CHALLENGE, IS_LIVE_PAGE
from webstemma.corpus.schemas import CAPTURES, DOCUMENTS
from webstemma.corpus.settings import Identity


def identified(identity: Identity) -> dict[str, pl.Expr]:
    if identity.urls == "exact":
        return {"key": pl.col("url"), "ambiguous": pl.lit(False), "owner": urls.host(pl.col("url"))}
    return {"key": pl.col("key"), "ambiguous": pl.col("ambiguous"), "owner": pl.col("site")}


def members(study: Study, snapshot: str, identity: Identity) -> pl.LazyFrame:
    """The documents that are long enough to compare."""
    return (
        study.scan(DOCUMENTS, snapshot)
        .drop_nulls("instance")
        .select("instance", "url", "site", "truncated", **identified(identity))
    )


def live_pages(study: Study, snapshots: list[str], identity: Identity) -> pl.LazyFrame:
    """Every page that was there, however short. `stays` is false if it sends its readers on."""
    return (
        study.scan(CAPTURES, *snapshots)
        .filter(IS_LIVE_PAGE | IS_CHALLENGE)  # a challenge must make no page look new or moved
        .select("url", stays=pl.col("redirect").is_null(), **identified(identity))
    )


def among(members: pl.LazyFrame, others: pl.LazyFrame, on: str = "key") -> pl.LazyFrame:
    """The members whose page (or owner) the others have too."""
    same = (common_key(members, others) if on == "key" else pl.col(on)).hash().alias("same")
    found = members.drop_nulls(on).with_columns(same).join(others.select(same), "same", "semi")
    return found.drop("same")


def instances_among(members: pl.LazyFrame, others: pl.LazyFrame, on: str = "key") -> pl.Expr:
    """Whether an instance has a document that is `among` the others."""
    found = among(members, others, on).select("instance").collect()
    return pl.col("instance").is_in(found["instance"].implode())
