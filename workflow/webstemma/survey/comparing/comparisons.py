"""Compare the surveyed sites with themselves over time, and with each other."""

from collections.abc import Mapping

import polars as pl

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.schemas import WHOLE, Table
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.page_keys import key_of_page
from webstemma.survey import schemas
from webstemma.survey.comparing.changes import score_changes
from webstemma.survey.comparing.equality import lexical_equality
from webstemma.survey.comparing.featured import compared_samples, featured_sites
from webstemma.survey.comparing.history import Timeline
from webstemma.survey.comparing.topics import (
    SiteTerms,
    SiteTopics,
    find_topics,
    keep_terms,
    site_terms,
)
from webstemma.survey.measuring.discs import discs
from webstemma.survey.regrouping import regrouped, site_batches
from webstemma.survey.schemas import BY_SITE, SURVEY, WORDS
from webstemma.survey.settings import Featuring, Topics
from webstemma.survey.tables import write_tables
from webstemma.survey.word_rows import terms_of, tokens_of

_TERMS = "terms"


class SiteRows(Outputs):
    tables = (schemas.DISCS,)
    surveyed: Mapping[str, Rows] = {
        name: Rows() for name in (_TERMS, *(table.name for table in BY_SITE))
    }
    """The rows of all snapshots, addressed by their site. A single shard reads the tables."""


class SiteChanges(SiteTerms):
    changes = Rows()
    """How much each site changed from one snapshot to the next."""


def _compared(rows: pl.LazyFrame, table: Table) -> dict[str, pl.LazyFrame]:
    """Return by name what is compared of a table's rows."""
    if table == WORDS:
        return {table.name: tokens_of(rows), _TERMS: terms_of(rows)}
    return {table.name: rows}


def route_sites(shard: Shard, snapshots: list[str], featuring: Featuring) -> SiteRows:
    """Send each site's rows to its shard. The pages on maps are shared out one by one."""
    study, routed = shard.study, SiteRows(shard)
    for table in BY_SITE if shard.count > 1 else ():
        for file in shard.share(study.files(table, *snapshots)):
            for name, rows in _compared(pl.scan_parquet(file, glob=False), table).items():
                routed.surveyed[name].send(rows.collect(), shard.owner("site"))
    survey = study.scan(SURVEY, *snapshots)
    is_featured = pl.col("site").is_in(featured_sites(survey, featuring)["site"].implode())
    visits = survey.filter(is_featured).select(
        "site", "snapshot", visit=pl.int_range(pl.len()).over("site")
    )
    page = key_of_page()
    pages = study.scan(schemas.PAGES, *snapshots).filter(is_featured, shard.owns(page))
    for partition in regrouped(study, pages, page):
        routed.writer(schemas.DISCS).gather(discs(partition, visits.collect()))
    return routed


def compare_snapshots(shard: Shard, routed: SiteRows, snapshots: list[str]) -> SiteChanges:
    """Score each site's changes, and settle the stems of its words."""
    study, found = shard.study, SiteChanges(shard)
    timeline = Timeline.read(study, snapshots)
    tables = {
        name: routed.surveyed[name].of(shard).scan() if shard.count > 1 else rows
        for table in BY_SITE
        for name, rows in _compared(study.scan(table, *snapshots), table).items()
    }

    def compared(batch: dict[str, pl.LazyFrame]) -> tuple[pl.DataFrame, pl.LazyFrame]:
        survey = batch[SURVEY.name].collect()
        found.changes.keep(score_changes(study, survey, batch, timeline))
        return survey, site_terms(study, batch[_TERMS], timeline)

    keep_terms(found, map(compared, site_batches(study, tables)), timeline)
    return found


@with_steps(route_sites, compare_snapshots, find_topics)
def write_comparisons(
    study: Study,
    snapshots: list[str],
    featuring: Featuring,
    topics: Topics,
    synthetic: bool = False,
    *,
    routed: SiteRows,
    compared: SiteChanges,
    found: SiteTopics,
) -> None:
    found.publish(schemas.TOPICS)
    routed.publish(schemas.DISCS)
    found.publish(schemas.TRENDS)
    changes = compared.changes.all()
    ranked = changes.scan() if changes.files else schemas.CHANGES.empty().lazy().drop("rank")
    in_time = pl.col("new").cast(pl.Enum(snapshots))
    ranked = ranked.sort(-pl.col("score"), "site", in_time).with_row_index("rank", 1)
    study.write(schemas.CHANGES, WHOLE, ranked)
    survey = study.scan(SURVEY, *snapshots)
    featured = featured_sites(survey, featuring)
    study.write(schemas.FEATURED, WHOLE, featured)
    samples = compared_samples(featured, survey, featuring)
    equality = lexical_equality(study, samples, Timeline.read(study, snapshots))
    study.write(schemas.EQUALITY, WHOLE, equality)
    # The tables for people take less time to write than a job of their own takes to start.
    write_tables(study, snapshots, synthetic)
