"""The stage's tables for people."""

import itertools

import polars as pl

from webstemma.core.output.tables import TableWriter
from webstemma.core.settings import Bootstrap
from webstemma.core.statistics.shares import PAIR, fill, pair_frame
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.genealogy.schemas import CLASSES, CLUSTERS, COUNTED, IS_NEW, RELATIONS
from webstemma.provenance.families import lineage
from webstemma.provenance.results import flows, headline, spread
from webstemma.provenance.results.accounts import Accounts, read_coverage
from webstemma.provenance.results.largest_copies import largest_copies
from webstemma.provenance.results.outside_sources import outside_sources
from webstemma.provenance.results.periods import crawl_periods, pooled
from webstemma.provenance.results.shares import SHARE_COLUMNS, share
from webstemma.provenance.schemas import FAMILIES, PASSAGES
from webstemma.provenance.settings import PeriodUnit

MOST_COPIED, FOLLOWED_TEXTS = 1000, 10


def reuse_intervals(study: Study, snapshots: list[str], settings: Bootstrap) -> pl.DataFrame:
    """The genealogy's shares: for the comparable periods together, and for each other alone."""
    relations = (
        study.scan(RELATIONS).filter(COUNTED).select(*PAIR, "kind", "scope", instance="child")
    )
    fresh = (
        study.scan(CLASSES)
        .filter(IS_NEW)
        .select(*PAIR, "snapshot", "instance")
        .join(pair_frame(itertools.pairwise(snapshots)), on=PAIR)
        .collect()
    )
    clusters = study.scan(CLUSTERS).filter(pl.col("instance").is_in(fresh["instance"].implode()))
    sites = (
        fresh.lazy()
        .join(clusters, on=["snapshot", "instance"])
        .join(relations, on=[*PAIR, "instance"], how="left")
        .group_by("snapshot", "site")
        .agg(
            new=pl.len(),
            children=pl.count("kind"),
            moved=(pl.col("kind") == "moved").sum(),
            inter=(pl.col("scope") == "inter").sum(),
        )
        .collect()
    )
    new, children, moved, inter = map(pl.col, ("new", "children", "moved", "inter"))
    each = crawl_periods(snapshots, read_coverage(study))[1:]
    rows = [
        {"share": name, "period": period.name}
        | share(sites.filter(pl.col("snapshot").is_in(period.keys)), part, whole, settings)
        for period in (pooled(each), *(period for period in each if not period.comparable))
        for name, part, whole in (
            ("children, of new instances", children, new),
            ("the same without moves", children - moved, new - moved),
            ("inter-site, of children", inter, children),
        )
    ]
    return pl.DataFrame(rows, {"share": pl.String, "period": pl.String, **SHARE_COLUMNS})


def passage_counts(study: Study, links: pl.LazyFrame, pairs: list[tuple[str, str]]) -> pl.LazyFrame:
    children = links.select("child_url").collect().to_series()
    documents = study.scan(DOCUMENTS).filter(is_among("url", children))
    instances = documents.select(new="snapshot", child_url="url", child="instance")
    counts = (
        links.filter(COUNTED, pl.col("passages") > 0, pl.col("child_is_new"))
        .group_by(*PAIR, "child_url")
        .agg(
            pl.col("passages", "words").cast(pl.Int64).sum(),
            sources=pl.len(),
            inter=(pl.col("parent_site") != pl.col("child_site")).any(),
        )
        .join(instances, on=["new", "child_url"])
        .join(study.scan(RELATIONS).select(*PAIR, "child", "kind"), on=[*PAIR, "child"], how="left")
        .group_by(PAIR)
        .agg(
            pages=pl.len(),
            not_children=pl.col("kind").null_count(),
            with_several_sources=(pl.col("sources") > 1).sum(),
            from_other_sites=pl.sum("inter"),
            passages=pl.sum("passages"),
            words=pl.sum("words"),
        )
    )
    return fill(pair_frame(pairs), counts, PAIR)


def write_lineage_tables(
    study: Study,
    snapshots: list[str],
    pairs: list[tuple[str, str]],
    settings: Bootstrap,
    synthetic: bool,
) -> None:
    writer, links = TableWriter(study, "lineage", synthetic), lineage.all_links(study).lazy()
    writer.write("reuse_intervals", reuse_intervals(study, snapshots, settings))
    writer.write("passage_counts", passage_counts(study, links, pairs))
    reused = study.scan(PASSAGES).filter(category="reuse")
    sites = flows.with_reuse_words(lineage.site_flows(links), reused, "parent_site", "child_site")
    writer.write("site_flows", sites)
    pages = lineage.most_copied(links).head(MOST_COPIED)
    writer.write("most_copied", flows.with_reuse_words(pages, reused, "parent_url"))


def write_tables(
    study: Study,
    snapshots: list[str],
    settings: Bootstrap,
    synthetic: bool,
    unit: PeriodUnit | None = None,
) -> None:
    writer, accounts = TableWriter(study, "provenance", synthetic), Accounts(study, snapshots, unit)
    sums = accounts.sums()
    writer.write("word_origins", headline.word_origins(accounts, sums))
    writer.write("origin_shares", headline.origin_shares(accounts, sums, settings))
    writer.write("typical_pages", headline.typical_pages(accounts))

    reused, families = study.scan(PASSAGES).filter(category="reuse"), study.scan(FAMILIES)
    between, parent, child = reused.filter(flows.BETWEEN_OWNERS), "parent_owner", "child_owner"
    writer.write("owner_balance", flows.owner_balance(between))
    writer.write("owner_flows", flows.flows(between, from_owner=parent, to_owner=child))
    writer.write("owner_overlaps", flows.overlaps(between, owner_a=parent, owner_b=child))
    writer.write("outside_sources", outside_sources(study))
    writer.write("largest_copies", largest_copies(study.scan(PASSAGES)))
    writer.write("reuse_lags", flows.lags(between))
    writer.write("spread_texts", texts := spread.spread_texts(reused, families).collect())
    followed = texts["family"].head(FOLLOWED_TEXTS)
    writer.write("text_spread", spread.text_spread(reused, families, followed, accounts))
