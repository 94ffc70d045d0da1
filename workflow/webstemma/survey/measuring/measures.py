"""Survey every site of one snapshot."""

import polars as pl

from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Identity
from webstemma.survey.measuring.formulas import derived_measures
from webstemma.survey.measuring.markup import count_markup, measure_images, measure_tags
from webstemma.survey.measuring.outputs import PageCounts, SiteMeasures
from webstemma.survey.measuring.structure import count_links, measure_structure
from webstemma.survey.measuring.text import count_text, measure_text
from webstemma.survey.schemas import SURVEY, SURVEYED, TURNOVER, VOLUMES
from webstemma.survey.settings import Topics


def count_pages(shard: Shard, snapshot: str, identity: Identity, base: str | None) -> PageCounts:
    """Count links, words and tags by file and not by site, so that a large site is shared out."""
    counts = PageCounts(shard)
    count_links(shard, counts, snapshot, identity)
    count_text(shard, counts, snapshot, base)
    count_markup(shard, counts, snapshot)
    return counts


def measure_sites(shard: Shard, counts: PageCounts, snapshot: str, topics: Topics) -> SiteMeasures:
    """Sum up the counts of each site."""
    measured = SiteMeasures(shard)
    # This comes first, since the words of a site that has vanished must be taken away.
    text = measure_text(shard, counts, measured, snapshot, topics)
    sites = measure_structure(shard, counts, measured, snapshot)
    if sites.is_empty():
        return measured
    for measures in (
        text,
        measure_tags(shard, counts, measured, snapshot),
        measure_images(shard, counts, snapshot),
    ):
        sites = sites.join(measures, on="site", how="left")
    sites = sites.with_columns(pl.col(VOLUMES).fill_null(0), snapshot=pl.lit(snapshot))
    measured.writer(SURVEY).add(sites.with_columns(**derived_measures()).sort("site"))
    return measured


@with_steps(count_pages, measure_sites)
def write_survey(
    study: Study,
    snapshot: str,
    identity: Identity,
    topics: Topics,
    base: str | None = None,
    *,
    counts: PageCounts,
    measured: SiteMeasures,
) -> None:
    study.write(TURNOVER, snapshot, next(iter(counts.start.all())))
    for table in SURVEYED:
        if table != TURNOVER:
            measured.publish(table, snapshot)
