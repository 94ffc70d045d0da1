"""Find the parents that a child links to (section 6.3 of the genealogy paper)."""

import polars as pl

from webstemma.core.schemas import pair_name
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.redirects import RedirectResolver
from webstemma.corpus.schemas import CAPTURES, LINKS
from webstemma.corpus.settings import Identity
from webstemma.genealogy.schemas import ACKNOWLEDGED, COUNTED, RELATIONS
from webstemma.meaning.owned_pages import members

_BYTES_PER_CHILD = 30_000
"""The memory allowed for one child's links, of which there may be about a hundred."""


def write_acknowledged(study: Study, pairs: list[tuple[str, str]], identity: Identity) -> None:
    with study.writer(ACKNOWLEDGED) as writer:
        for old, new in pairs:
            children = (
                study.scan(RELATIONS, pair_name(old, new))
                .filter(COUNTED)
                .join(members(study, new, identity), left_on="child", right_on="instance")
                .select("old", "new", "scope", "parent", "url")
                .collect()
            )
            parents = members(study, old, identity).select(parent="instance", document="url")
            links = study.scan(LINKS, new).join(children.lazy(), on="url").drop("snapshot", "url")
            resolver = RedirectResolver(study.scan(CAPTURES, old), identity)
            count = study.partition_count(_BYTES_PER_CHILD * len(children))
            # Partition by target, not by parent, since one parent may have any number of children.
            found = [
                partition.hstack(resolver(partition["target"]))
                .lazy()
                .join(parents, on=["parent", "document"], how="semi")
                .collect()
                for partition in partitions(study, links, "target", count)
            ]
            writer.add(pl.concat(found).unique(["scope", "parent"]).sort("scope", "parent"))
