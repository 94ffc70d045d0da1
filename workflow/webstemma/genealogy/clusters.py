"""Duplicate clusters, which are the instances, and the mirrors that they reveal."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.storage.partitions import sorted_partitions
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENT_KEYS, DOCUMENTS
from webstemma.genealogy.schemas import CLUSTERS, MIRRORS
from webstemma.genealogy.settings import Mirroring
from webstemma.meaning.owned_pages import members

_CLUSTER_BYTES = 600


def _clusters(study: Study, snapshot: str) -> Iterator[pl.DataFrame]:
    """Yield each instance with its `size` and its first `url`, in the order of those URLs."""
    documents = study.scan(DOCUMENTS, snapshot).select("snapshot", "instance", "url", "site")
    keys = study.scan(DOCUMENT_KEYS, snapshot).select("number").collect()
    rows = keys.hstack(documents.select("instance").collect()).with_row_index("row")
    rows = rows.drop_nulls().sort("number")
    instances, sizes = Factorization(rows["instance"]), np.zeros(len(keys), np.uint32)
    sizes[rows["row"].to_numpy()[instances.firsts]] = instances.counts
    sized = pl.concat([documents, keys.with_columns(size=sizes).lazy()], how="horizontal")
    count = study.partition_count(len(keys) * _CLUSTER_BYTES)
    return sorted_partitions(study, sized.filter(pl.col("size") > 0), "number", len(keys), count)


def _mirrors(documents: pl.LazyFrame, repeated: pl.Series, mirroring: Mirroring) -> pl.LazyFrame:
    """Find the pairs of sites in which most documents of each have a duplicate on the other.

    Only the `repeated` instances can be on two sites.
    """
    total, share = pl.col("total"), mirroring.mirror_share - 1e-9
    held = (
        documents.filter(pl.col("instance").is_in(repeated.implode()))
        .group_by("owner", "instance")
        .agg(documents=pl.len())
        .join(documents.group_by("owner").len("total"), on="owner")
        .filter(total >= mirroring.mirror_documents)
        .with_columns(owners=pl.len().over("instance"))
        .collect()
        .lazy()
    )
    # A site's mirror must have one of its rarest documents: more of them than `mirror_share` allows
    # it to lack. Joining only on those avoids all the pairs of sites that merely share a stock
    # page.
    as_common = pl.col("documents").cum_sum(reverse=True).over("owner")
    rarest = held.sort("owners", "instance").filter(as_common >= share * total)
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
    study.write(CLUSTERS, snapshot, _clusters(study, snapshot))
    repeated = study.scan(CLUSTERS, snapshot).filter(pl.col("size") > 1).select("instance")
    found = _mirrors(members(study, snapshot, mirroring), repeated.collect().to_series(), mirroring)
    study.write(MIRRORS, snapshot, found.with_columns(snapshot=pl.lit(snapshot)))
