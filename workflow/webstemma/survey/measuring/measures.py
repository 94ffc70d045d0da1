"""Survey every site of one snapshot."""

import polars as pl

from webstemma.core.jobs.shards import Round, Shard, sharded
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Identity
from webstemma.survey.measuring.formulas import derived_measures
from webstemma.survey.measuring.markup import count_markup, measure_images, measure_tags
from webstemma.survey.measuring.structure import count_links, measure_structure
from webstemma.survey.measuring.text import count_text, measure_text
from webstemma.survey.schemas import SURVEY, SURVEYED, VOLUMES
from webstemma.survey.settings import Topics


def write_survey(study: Study, snapshot: str, identity: Identity, topics: Topics) -> None:
    """Pages are counted wherever they lie, so that a large site is not one job's."""
    with sharded(study) as scatter:
        counted = scatter(_count, snapshot, identity)
        measured = scatter(_measure, counted, snapshot, topics)
        for table in SURVEYED:
            measured.publish(table, snapshot)


def _count(shard: Shard, snapshot: str, identity: Identity) -> None:
    count_links(shard, snapshot, identity)
    count_text(shard, snapshot)
    count_markup(shard, snapshot)


def _measure(shard: Shard, counted: Round, snapshot: str, topics: Topics) -> None:
    sites = measure_structure(shard, counted, snapshot)
    if sites.is_empty():
        return
    for measures in (
        measure_text(shard, counted, snapshot, topics),
        measure_tags(shard, counted, snapshot),
        measure_images(shard, counted, snapshot),
    ):
        sites = sites.join(measures, on="site", how="left")
    sites = sites.with_columns(pl.col(VOLUMES).fill_null(0), snapshot=pl.lit(snapshot))
    shard.writer(SURVEY).add(sites.with_columns(**derived_measures()).sort("site"))
