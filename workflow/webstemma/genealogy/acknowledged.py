"""Find the parents that a child links to (section 6.3 of the genealogy paper)."""

import polars as pl

from webstemma.core.schemas import pair_name
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.redirects import resolved
from webstemma.corpus.schemas import CAPTURES, LINKS
from webstemma.corpus.settings import Identity
from webstemma.genealogy.schemas import ACKNOWLEDGED, COUNTED, RELATIONS
from webstemma.meaning.owned_pages import members

_BYTES_PER_CHILD = 30_000
"""The memory allowed for one child's links, of which there may be about a hundred."""


def _documents(
    study: Study, snapshot: str, instances: pl.Series, identity: Identity
) -> pl.DataFrame:
    own = members(study, snapshot, identity).filter(pl.col("instance").is_in(instances.implode()))
    return own.select(pl.col("instance").alias(instances.name), "url").collect()


def write_acknowledged(study: Study, pairs: list[tuple[str, str]], identity: Identity) -> None:
    with study.writer(ACKNOWLEDGED) as writer:
        for old, new in pairs:
            relations = study.scan(RELATIONS, pair_name(old, new)).filter(COUNTED).collect()
            if relations.is_empty():
                continue
            children = relations.join(_documents(study, new, relations["child"], identity), "child")
            children = children.select("old", "new", "scope", "parent", "url")
            parents = _documents(study, old, relations["parent"], identity).rename(
                {"url": "document"}
            )
            links = study.scan(LINKS, new).filter(is_among("url", children["url"]))
            links = links.join(children.lazy(), on="url").drop("snapshot", "url")
            captures = study.scan(CAPTURES, old)
            count = study.partition_count(_BYTES_PER_CHILD * len(children))
            # Partition by target, not by parent, since one parent may have any number of children.
            found = [
                partition.hstack(resolved(captures, partition["target"], identity)).join(
                    parents, on=["parent", "document"], how="semi"
                )
                for partition in partitions(study, links, "target", count)
            ]
            writer.add(pl.concat(found).unique(["scope", "parent"]).sort("scope", "parent"))
