"""Compute the genealogy paper's statistics. Relations between mirrors count in none of them."""

import polars as pl

from webstemma.core.statistics.shares import PAIR, fill, pair_frame, percent, ratio
from webstemma.genealogy.schemas import COUNTED, IS_NEW, PARENT_COMPONENTS, SCOPES, TREE_COMPONENTS


def _by_scope(frame: pl.LazyFrame) -> pl.LazyFrame:
    return pl.LazyFrame({"scope": SCOPES}).join(frame, how="cross", maintain_order="left_right")


def collections(snapshots: list[str], documents: pl.LazyFrame) -> pl.LazyFrame:
    """Summarise each snapshot's size and dates, as in the paper's Table 1."""
    counts = documents.group_by("snapshot").agg(
        first_capture=pl.min("captured_at").dt.date(),
        last_capture=pl.max("captured_at").dt.date(),
        sites=pl.n_unique("site"),
        documents=pl.len(),
        compared=pl.count("instance"),
        instances=pl.col("instance").drop_nulls().n_unique(),
        text_mb=pl.sum("text_bytes") / 1e6,
    )
    return pl.LazyFrame({"snapshot": snapshots}).join(counts, on="snapshot", maintain_order="left")


def populations(pairs: list[tuple[str, str]], classes: pl.LazyFrame) -> pl.LazyFrame:
    """Count, for each pair of snapshots, the instances and documents that shares are taken of."""
    counts = classes.group_by(PAIR).agg(
        old_instances=(pl.col("snapshot") == pl.col("old")).sum(),
        instances=(pl.col("snapshot") == pl.col("new")).sum(),
        new_instances=IS_NEW.sum(),
        new_documents=(pl.col("size") * IS_NEW).sum(),
    )
    return fill(pair_frame(pairs), counts, PAIR)


def headline(populations: pl.LazyFrame, relations: pl.LazyFrame) -> pl.LazyFrame:
    """Count the new instances that have a parent, for each pair of snapshots and for all
    together."""
    counts = (
        relations.filter(COUNTED)
        .group_by(PAIR)
        .agg(
            children=pl.len(),
            moved=(pl.col("kind") == "moved").sum(),
            inter_site=(pl.col("scope") == "inter").sum(),
            on_new_sites=pl.sum("new_site"),
        )
    )
    pairs = fill(populations.select(*PAIR, "instances", "new_instances"), counts, PAIR)
    total = pairs.group_by(old=pl.lit("all"), new=pl.lit("all")).agg(pl.exclude(PAIR).sum())
    return pl.concat([pairs, total.filter(pl.col("instances") > 0)]).with_columns(
        percent_of_new=percent("children", "new_instances"),
        percent_of_new_without_moves=percent(
            pl.col("children") - pl.col("moved"), pl.col("new_instances") - pl.col("moved")
        ),
        percent_of_all=percent("children", "instances"),
    )


def families(populations: pl.LazyFrame, relations: pl.LazyFrame) -> pl.LazyFrame:
    """Count parents and children in each scope, for the paper's Table 2 and Figure 5."""
    counts = (
        relations.filter(COUNTED)
        .group_by(*PAIR, "scope")
        .agg(parents=pl.n_unique("parent"), children=pl.len(), documents=pl.sum("child_documents"))
    )
    return fill(_by_scope(populations), counts, [*PAIR, "scope"]).select(
        *("scope", *PAIR, "parents", "children"),
        child_documents="documents",
        children_per_parent=ratio("children", "parents"),
        documents_per_parent=ratio("documents", "parents"),
        percent_parents=percent("parents", "old_instances"),
        percent_children=percent("children", "new_instances"),
        percent_child_documents=percent("documents", "new_documents"),
    )


def linkage(families: pl.LazyFrame, acknowledged: pl.LazyFrame) -> pl.LazyFrame:
    """Count the parents that a child links to, as in the paper's Table 3."""
    keys = ["scope", *PAIR]
    counts = acknowledged.group_by(keys).agg(acknowledged=pl.len())
    return fill(families.select(*keys, "parents"), counts, keys).with_columns(
        parents_per_acknowledged=ratio("parents", "acknowledged")
    )


def with_means(frame: pl.LazyFrame, *columns: str) -> pl.LazyFrame:
    """Add each scope's mean of the pairs' ratios. As in the paper, it is not a ratio of sums."""
    means = frame.group_by("scope", maintain_order=True).agg(pl.mean(*columns))
    return pl.concat([frame, means.with_columns(old=pl.lit("mean"))], how="diagonal")


def component_sizes(snapshots: list[str], components: pl.LazyFrame) -> pl.LazyFrame:
    """Count the components of each snapshot but the first and last, which cannot have them all."""
    counts = components.group_by("scope", "snapshot").agg(
        instances=pl.len(),
        EPP=pl.sum("was_parent"),
        **{name: (pl.col("component") == name).sum() for name in TREE_COMPONENTS},
    )
    between = pl.LazyFrame({"snapshot": snapshots[1:-1]}, {"snapshot": pl.String})
    return fill(_by_scope(between), counts, ["scope", "snapshot"])


def parent_shares(sizes: pl.LazyFrame) -> pl.LazyFrame:
    """Divide the parents among their three components, as in the paper's Table 4."""
    parents = pl.sum_horizontal(PARENT_COMPONENTS)
    return sizes.select(
        "scope",
        "snapshot",
        parents=parents,
        **{f"percent_{name}": percent(name, parents) for name in PARENT_COMPONENTS},
    )


def fertility(sizes: pl.LazyFrame) -> pl.LazyFrame:
    """Give the chance that an earlier parent, a child or another instance becomes a parent (Table
    5)."""
    children = pl.col("CnP") + pl.col("StC")
    return sizes.select(
        *("scope", "snapshot", "EPP"),
        p_OlP=ratio("OlP", "EPP"),
        p_CnP=ratio("CnP", children),
        p_OrP=ratio("OrP", pl.col("instances") - pl.col("EPP") - children),
    )


def beyond(
    populations: pl.LazyFrame, relations: pl.LazyFrame, outside: pl.LazyFrame, share: float | None
) -> pl.LazyFrame:
    """Count the children of the references, and extrapolate to the whole web (section 6.5).

    `share` is the part of the outside web that the references are.
    """
    inside = relations.filter(COUNTED).select("new", "child", inside=True)
    counts = (
        outside.select("new", "child")
        .unique()
        .with_columns(outside=True)
        .join(inside, on=["new", "child"], how="full", coalesce=True)
        .group_by("new")
        .agg(
            children=pl.count("inside"),
            also_from_references=(pl.col("inside") & pl.col("outside")).sum(),
            only_from_references=pl.col("inside").is_null().sum(),
        )
    )
    only = pl.col("only_from_references")
    found = pl.col("children") + only
    unseen = only * (1 / share - 1) if share else pl.lit(None, pl.Float64)
    # No more pages can be children than are new.
    unseen = unseen.clip(upper_bound=pl.col("new_instances") - found)
    return fill(populations.select("new", "new_instances"), counts, ["new"]).with_columns(
        extrapolated=unseen.round().cast(pl.Int64),
        percent_found=percent(found, "new_instances"),
        percent_extrapolated=percent(found + unseen, "new_instances"),
    )
