"""Parents from outside the study (section 6.5)."""

from dataclasses import replace

import polars as pl

from webstemma.core.schemas import pair_name
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.genealogy.parents import best_parents, overlap
from webstemma.genealogy.schemas import CLASSES, IS_NEW, REFERENCE_RELATIONS
from webstemma.genealogy.settings import Method
from webstemma.genealogy.shared_shingles import own_shingles
from webstemma.meaning.owned_pages import instances_among, live_pages, members


def write_reference_relations(
    study: Study, snapshot: str, previous: str, references: list[str], method: Method
) -> None:
    """Write each new instance's best parent in each reference collection."""
    outside = replace(study, results=study.results / "references")
    crawl_end = study.scan(DOCUMENTS, snapshot).select(pl.max("captured_at")).collect().item()
    new_pages = study.scan(CLASSES, pair_name(previous, snapshot)).filter(IS_NEW)
    with study.writer(REFERENCE_RELATIONS, snapshot) as writer:
        for name in references:
            # A page cannot descend from itself, nor from one that was first seen after it.
            itself = instances_among(
                members(study, snapshot, method), live_pages(outside, [name], method)
            )
            children = new_pages.filter(~itself).select(child="instance", child_url="url").collect()
            later = (pl.col("captured_at") > pl.lit(crawl_end)).fill_null(False)
            parents = (
                outside.scan(DOCUMENTS, name)
                .filter(pl.col("instance").is_not_null() & ~later)
                .group_by(parent="instance")
                .agg(parent_url=pl.min("url"))
                .sort("parent_url")
                .collect()
            )
            old = own_shingles(outside, name, parents["parent"])
            new = own_shingles(study, snapshot, children["child"])
            writer.add(
                best_parents(overlap(study, old, new), parents["parent"], method)
                .join(parents, on="parent")
                .join(children, on="child")
                .with_columns(old=pl.lit(name), new=pl.lit(snapshot))
                .sort("child_url")
            )
