"""Compare the surveyed sites with themselves over time, and with each other."""

import polars as pl

from webstemma.core.jobs.shards import Round, Shard, sharded
from webstemma.core.schemas import WHOLE
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.page_keys import key_of_page
from webstemma.survey import schemas
from webstemma.survey.comparing.changes import score_changes, trends
from webstemma.survey.comparing.equality import lexical_equality
from webstemma.survey.comparing.featured import compared_samples, featured_sites
from webstemma.survey.comparing.topics import keep_terms, site_terms, write_topics
from webstemma.survey.measuring.discs import discs
from webstemma.survey.regrouping import regrouped, site_batches
from webstemma.survey.schemas import SURVEY, SURVEYED, TERMS
from webstemma.survey.settings import Featuring, Topics


def write_comparisons(
    study: Study, snapshots: list[str], featuring: Featuring, topics: Topics
) -> None:
    with sharded(study) as scatter:
        routed = scatter(_route, snapshots, featuring)
        compared = scatter(_compare, routed, snapshots, topics)
        scatter(write_topics, compared, topics).publish(schemas.TOPICS)
        routed.publish(schemas.DISCS)
        compared.publish(schemas.TRENDS)
        changes = compared.everything("changes")
        ranked = changes.scan() if changes.files else schemas.CHANGES.empty().lazy().drop("rank")
        in_time = pl.col("new").cast(pl.Enum(snapshots))
        ranked = ranked.sort(-pl.col("score"), "site", in_time).with_row_index("rank", 1)
        study.write(schemas.CHANGES, WHOLE, ranked)
    survey = study.scan(SURVEY, *snapshots)
    featured = featured_sites(survey, featuring)
    study.write(schemas.FEATURED, WHOLE, featured)
    samples = compared_samples(featured, survey, featuring)
    study.write(schemas.EQUALITY, WHOLE, lexical_equality(study, samples))


def _route(shard: Shard, snapshots: list[str], featuring: Featuring) -> None:
    """Send each site's rows to its shard. The pages on maps are shared out one by one."""
    study = shard.study
    for table in SURVEYED if shard.count > 1 else ():
        for rows in shard.reader.chunks(table, *snapshots):
            shard.send(table.name, rows, shard.owner("site"))
    survey = study.scan(SURVEY, *snapshots)
    is_featured = pl.col("site").is_in(featured_sites(survey, featuring)["site"].implode())
    visits = survey.filter(is_featured).select(
        "site", "snapshot", visit=pl.int_range(pl.len()).over("site")
    )
    page = key_of_page()
    pages = study.scan(schemas.PAGES, *snapshots).filter(is_featured, shard.owns(page))
    for partition in regrouped(study, pages, page):
        shard.writer(schemas.DISCS).gather(discs(partition, visits.collect()))


def _compare(shard: Shard, routed: Round, snapshots: list[str], topics: Topics) -> None:
    study = shard.study
    tables = {
        table.name: routed.received(table.name, shard).scan()
        if shard.count > 1
        else study.scan(table, *snapshots)
        for table in SURVEYED
    }

    def compared(batch: dict[str, pl.LazyFrame]) -> pl.LazyFrame:
        survey = batch[SURVEY.name].sort(pl.col("snapshot").cast(pl.Enum(snapshots))).collect()
        shard.keep("changes", score_changes(study, survey, batch))
        terms = site_terms(study, batch[TERMS.name])
        shard.writer(schemas.TRENDS).gather(trends(study, survey, terms, topics))
        return terms

    keep_terms(shard, map(compared, site_batches(study, tables)))
