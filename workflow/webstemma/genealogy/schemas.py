"""The tables of who copied whom."""

import polars as pl

from webstemma.core.schemas import HASH, Columns, Table

_INSTANCE: Columns = {"snapshot": pl.String, "instance": HASH}
_PAIR: Columns = {"old": pl.String, "new": pl.String}

SHINGLES = Table(
    "shingles",
    "snapshot",
    {
        **_INSTANCE,
        "shingle": HASH,
        "template": pl.Boolean,  # the instance's site repeats it on unrelated pages
    },
)

CLUSTERS = Table(
    "clusters",
    "snapshot",
    {**_INSTANCE, "url": pl.String, "size": pl.UInt32, "site": pl.String},
)

MIRRORS = Table(
    "mirrors", "snapshot", {"snapshot": pl.String, "site_a": pl.String, "site_b": pl.String}
)

_RELATION: Columns = {
    **_PAIR,
    "parent_url": pl.String,
    "child_url": pl.String,
    "scope": pl.String,
    "shared": pl.UInt32,
    "child_shingles": pl.UInt32,
    "kind": pl.String,
    "mirror": pl.Boolean,
    "new_site": pl.Boolean,  # the child's whole site is new to the crawl
    "parent_shingles": pl.UInt32,
    "parent": HASH,
    "child": HASH,
    "parent_site": pl.String,
    "child_site": pl.String,
    "child_documents": pl.UInt32,
    "category": pl.String,
    "reason": pl.String,  # the name of the rule that gave the category
}

RELATIONS = Table("relations", "pair", _RELATION, derived={"reason": pl.lit(None, pl.String)})

SCOPES = ("intra", "inter")
PARENT_COMPONENTS = ("OrP", "OlP", "CnP")
TREE_COMPONENTS = (*PARENT_COMPONENTS, "StC")

COUNTED = ~pl.col("mirror")
"""Selects the relations that enter statistics."""

REFERENCE_RELATIONS = Table(
    "reference_relations",
    "snapshot",
    {name: _RELATION[name] for name in ("old", "new", "parent_url", "child_url", "child")}
    | {"shared": pl.UInt32, "child_shingles": pl.UInt32},
)

CLASSES = Table(
    "classes",
    "pair",
    {
        **_PAIR,
        **_INSTANCE,
        "url": pl.String,
        "size": pl.UInt32,
        # An old instance is coexistent, parent, coexistent parent or sterile. A new one is
        # coexistent, child or orphan.
        "class": pl.String,
    },
)

COEXISTENCE = Table(
    "coexistence",
    "study",
    {
        **_PAIR,
        "old_instances": pl.UInt32,
        "old_coexistent": pl.UInt32,
        "new_instances": pl.UInt32,
        "new_coexistent": pl.UInt32,
    },
)

COMPONENTS = Table(
    "components",
    "study",
    {
        **_INSTANCE,
        "scope": pl.String,
        "url": pl.String,
        "component": pl.String,
        "was_parent": pl.Boolean,  # coexists with a parent of the snapshot before: the EPP set
    },
)

ACKNOWLEDGED = Table(
    "acknowledged", "study", {**_PAIR, "scope": pl.String, "parent": HASH}, public=False
)


IS_NEW = pl.col("class").is_in(["child", "orphan"])
"""Selects the rows of `classes` that are new instances."""
