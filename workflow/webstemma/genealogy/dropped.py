"""Whether a parent has given up the text that its child has, as when a page is split."""

import polars as pl

from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.genealogy.schemas import SHINGLES
from webstemma.genealogy.settings import Method
from webstemma.meaning.owned_pages import identified


def _shingles(study: Study, snapshot: str, instances: pl.Series) -> pl.LazyFrame:
    own = study.scan(SHINGLES, snapshot).filter(pl.col("instance").is_in(instances.implode()))
    return own.select("instance", "shingle")


def dropped(study: Study, relations: pl.DataFrame, old: str, new: str, method: Method) -> pl.Series:
    """Tell for each relation within a site whether the parent's page has lost most of the shared
    text."""
    before, after = (
        study.scan(DOCUMENTS, name).select("url", "instance", "truncated", **identified(method))
        for name in (old, new)
    )
    within = relations.filter(pl.col("parent_site") == pl.col("child_site"))
    if within.is_empty():
        return pl.repeat(False, len(relations), eager=True)
    keys = (
        before.filter(is_among("url", within["parent_url"]))
        .select("key", parent_url="url")
        .collect()
    )
    after = after.filter(is_among("key", keys["key"]), ~pl.col("truncated"))
    pairs = (
        within.join(keys, on="parent_url")
        .lazy()
        .join(after.select("key", now="instance"), on="key")
        .filter(pl.col("now").ne_missing(pl.col("parent")))
        .select("child", "parent", "now")
        .unique()
        .collect()
    )
    sides = [_shingles(study, *own) for own in zip((new, old, new), pairs, strict=True)]
    count = partition_count(study, max(map(row_count, sides)))
    pieces = (partitions(study, side, "shingle", count) for side in sides)
    counts = (
        pairs.join(child, left_on="child", right_on="instance")
        .join(parent.rename({"instance": "parent"}), on=["parent", "shingle"], how="semi")
        .join(now.select("shingle", now="instance", has=True), on=["now", "shingle"], how="left")
        .group_by("child", "now")
        .agg(shared=pl.len(), kept=pl.count("has"))
        for child, parent, now in zip(*pieces, strict=True)
    )
    # The parent's page may have several URLs, and the text is lost only if all of them lost it.
    lost = (
        pl.concat(counts)
        .group_by("child", "now")
        .agg(lost=2 * pl.sum("kept") < pl.sum("shared"))
        .filter(pl.all("lost").over("child"))
    )
    return relations["child"].is_in(lost["child"].implode())
