"""Instances through time: coexistence, and the components of the tree (section 3.4)."""

import itertools

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.schemas import WHOLE, pair_name
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.page_keys import common_key
from webstemma.corpus.settings import Identity
from webstemma.genealogy.schemas import (
    CLUSTERS,
    COEXISTENCE,
    COMPONENTS,
    COUNTED,
    RELATIONS,
    SCOPES,
)
from webstemma.meaning.owned_pages import instances_among, live_pages, members


def write_coexistence(study: Study, snapshots: list[str], identity: Identity) -> None:
    """Count the coexistent instances of every pair of snapshots, even those not compared.

    Each page is looked up once, for the set of snapshots that have it.
    """
    everywhere = live_pages(study, snapshots, identity)
    # As in `common_key`, a URL matches itself, and also its other spellings unless its key is
    # ambiguous.
    spelled = common_key(everywhere).hash(seed=1)
    keys = {
        "spelled": spelled,
        "plain": pl.when("ambiguous").then(spelled).otherwise(pl.col("key").hash()),
    }
    live = (live_pages(study, [s], identity).select("stays", **keys).collect() for s in snapshots)
    with study.spilled(live) as spill:
        distinct = [spill.scan().select(pl.col(name).unique()).collect()[name] for name in keys]
        pages = Factorization(pl.concat(distinct))
        # Each page gets two sets of bits, with one bit for each snapshot: whether it is there, and
        # whether it `stays`.
        held = np.zeros((len(pages) + 1, 2, len(snapshots) // 8 + 1), np.uint8)
        for number, own in enumerate(spill):
            for name, (kind, some) in itertools.product(
                keys, enumerate([own, own.filter("stays")])
            ):
                held[pages.find(some[name]), kind, number // 8] |= 128 >> number % 8
    totals, shared = [], []
    for snapshot in snapshots:
        documents = members(study, snapshot, identity).select("instance", **keys).collect()
        instances = Factorization(documents["instance"])
        found = np.zeros_like(held, shape=(len(instances), *held.shape[1:]))
        for name in keys:
            np.bitwise_or.at(found, instances.numbers, held[pages.find(documents[name])])
        totals.append(len(instances))
        shared.append(np.unpackbits(found, axis=2).sum(axis=0).tolist())
    rows = [
        (old, new, totals[a], shared[a][1][b], totals[b], shared[b][0][a])
        for (a, old), (b, new) in itertools.combinations(enumerate(snapshots), 2)
    ]
    study.write(COEXISTENCE, WHOLE, pl.DataFrame(rows, dict(COEXISTENCE.columns), orient="row"))


def component(is_parent: pl.Expr, is_child: pl.Expr, last: bool) -> pl.Expr:
    """Name the component by the paper's equations 1 to 4.

    A child in the last snapshot is just `child`, since it may yet become a parent.
    """
    return (
        pl.when(is_parent & is_child)
        .then(pl.lit("CnP"))
        .when(is_parent & pl.col("was_parent"))
        .then(pl.lit("OlP"))
        .when(is_parent)
        .then(pl.lit("OrP"))
        .when(is_child)
        .then(pl.lit("child" if last else "StC"))
        .otherwise(pl.lit("none"))
    )


def write_components(study: Study, snapshots: list[str], identity: Identity) -> None:
    def has_role(role: str, scope: str, old: str | None, new: str | None) -> pl.Expr:
        if old is None or new is None:
            return pl.lit(False)
        relations = study.scan(RELATIONS, pair_name(old, new)).filter(COUNTED, scope=scope)
        return pl.col("instance").is_in(relations.select(role).collect()[role].implode())

    timeline = zip([None, *snapshots], snapshots, [*snapshots[1:], None], strict=False)
    with study.writer(COMPONENTS) as writer:
        for (before, now, after), scope in itertools.product(timeline, SCOPES):
            was_parent = pl.lit(False)
            if before:
                earlier = members(study, before, identity)
                parents = earlier.filter(has_role("parent", scope, before, now))
                was_parent = instances_among(members(study, now, identity), parents)
            is_parent = has_role("parent", scope, now, after)
            is_child = has_role("child", scope, before, now)
            writer.add(
                study.scan(CLUSTERS, now)
                .with_columns(scope=pl.lit(scope), was_parent=was_parent)
                .with_columns(component=component(is_parent, is_child, last=after is None))
            )
