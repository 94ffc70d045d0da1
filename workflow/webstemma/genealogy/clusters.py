"""Duplicate clusters, which are the instances, and the mirrors that they reveal."""

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.genealogy.schemas import CLUSTERS, MIRRORS
from webstemma.genealogy.settings import Mirroring
from webstemma.meaning.owned_pages import members


def clusters(documents: pl.LazyFrame) -> pl.LazyFrame:
    return (
        documents.sort("url")
        .group_by("instance", maintain_order=True)
        .agg(pl.col("url", "site").first(), size=pl.len())
    )


def mirrors(documents: pl.LazyFrame, mirroring: Mirroring) -> pl.LazyFrame:
    """Find the pairs of sites in which most documents of each have a duplicate on the other."""
    total, share = pl.col("total"), mirroring.mirror_share - 1e-9
    held = (
        documents.group_by("owner", "instance")
        .agg(documents=pl.len())
        .with_columns(total=pl.col("documents").sum().over("owner"))
        .filter(total >= mirroring.mirror_documents)
        .with_columns(owners=pl.len().over("instance"))
    )
    # A site's mirror must have one of its rarest documents: more of them than `mirror_share` allows
    # it to lack. Joining only on those avoids all the pairs of sites that merely share a stock
    # page.
    rarer = pl.col("documents").cum_sum().over("owner") - pl.col("documents")
    rarest = held.sort("owners", "instance").filter(total - rarer >= share * total)
    others = held.select("instance", other="owner")
    candidates = (
        rarest.join(others, on="instance")
        .filter(pl.col("owner") != pl.col("other"))
        .select("owner", "other")
        .unique()
    )
    covered = (
        candidates.join(held, on="owner")
        .join(others, on=["instance", "other"], how="semi")
        .group_by("owner", "other")
        .agg(pl.col("documents").sum(), total.first())
        .filter(pl.col("documents") >= share * total)
    )
    return (
        covered.join(covered, left_on=["owner", "other"], right_on=["other", "owner"], how="semi")
        .filter(pl.col("owner") < pl.col("other"))
        .select(site_a="owner", site_b="other")
        .sort("site_a", "site_b")
    )


def write_clusters(study: Study, snapshot: str, mirroring: Mirroring) -> None:
    documents = members(study, snapshot, mirroring).collect().lazy()
    name = pl.lit(snapshot).alias("snapshot")
    study.write(CLUSTERS, snapshot, clusters(documents).with_columns(name))
    study.write(MIRRORS, snapshot, mirrors(documents, mirroring).with_columns(name))
