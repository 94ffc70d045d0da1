"""The survey's tables for people."""

from collections.abc import Iterator

import polars as pl

from webstemma.core.output.exhibits import published
from webstemma.core.output.tables import TableWriter, beside_paper
from webstemma.core.schemas import WHOLE
from webstemma.core.storage.partitions import sorted_partitions
from webstemma.core.storage.store import Study, row_count
from webstemma.survey.regrouping import ROW_BYTES, by_size
from webstemma.survey.schemas import (
    CHANGES,
    EQUALITY,
    OUTSIDE,
    RATIOS,
    SURVEY,
    TAGS,
    TOPICS,
    TRENDS,
    VOLUMES,
)

OUTSIDE_SITES = 10
SHOWN_FORMS = 15


def key_data(survey: pl.DataFrame) -> pl.DataFrame:
    """Return each site's measures in each snapshot, then their mean and sample standard
    deviation."""
    rows = survey.select("site", "snapshot", *VOLUMES, *RATIOS)
    measures = pl.exclude("site", "snapshot")
    summaries = (
        rows.group_by("site").agg(summary.round(9)).with_columns(snapshot=pl.lit(name))
        for name, summary in (("mean", measures.mean()), ("deviation", measures.std()))
    )
    return pl.concat([rows, *summaries], how="diagonal_relaxed")


def tag_census(tags: pl.LazyFrame, snapshots: list[str]) -> pl.LazyFrame:
    return (
        tags.group_by("snapshot", "kind", "tag")
        .agg(pl.sum("count", "pages"), sites=pl.len())
        .sort(pl.col("snapshot").cast(pl.Enum(snapshots)), "kind", -pl.col("count"), "tag")
    )


def tag_kinds(census: pl.DataFrame) -> pl.DataFrame:
    count = pl.col("count")
    return (
        census.group_by("snapshot", "kind", maintain_order=True)
        .agg(count.sum(), names=pl.len(), commonest=pl.col("tag").head(8).str.join(", "))
        .with_columns(percent_of_tags=100 * count / count.sum().over("snapshot"))
        .select("snapshot", "kind", "names", "count", "percent_of_tags", "commonest")
    )


def write_tables(study: Study, snapshots: list[str], synthetic: bool) -> None:
    writer, paper = TableWriter(study, "survey", synthetic), published("survey")
    survey = study.scan(SURVEY, *snapshots)
    sites = by_size(survey).to_frame().with_row_index("place")
    in_time = {name: number for number, name in enumerate([*snapshots, "mean", "deviation"])}

    def largest_first(rows: pl.LazyFrame) -> Iterator[pl.DataFrame]:
        """Yield the rows a few sites at a time, largest site first, and then by snapshot."""
        count = study.partition_count(row_count(rows) * ROW_BYTES)
        time = pl.col("snapshot" if "snapshot" in rows.collect_schema() else "new")
        place = pl.col("place").cast(pl.Int64) * len(in_time) + time.replace_strict(in_time)
        placed = rows.join(sites.lazy(), on="site", maintain_order="left").with_columns(place)
        pieces = sorted_partitions(study, placed, "place", len(sites) * len(in_time), count)
        return (own.drop("place") for own in pieces)

    data = pl.concat(largest_first(key_data(survey.collect()).lazy()))
    for name, measures in (("survey_volume", VOLUMES), ("survey_density", RATIOS)):
        writer.write(name, beside_paper(data.select("site", "snapshot", *measures), paper[name]))

    forms = pl.col("forms").list.slice(1, SHOWN_FORMS).list.join(", ").alias("other_forms")
    topics, topic = study.scan(TOPICS, WHOLE), ("rank", "topic", forms)
    census = tag_census(study.scan(TAGS, *snapshots), snapshots).collect()
    by_site = {
        "survey_topics": topics.filter(kind="frequent").select("site", "snapshot", *topic, "count"),
        "survey_distinctive_words": topics.filter(kind="distinctive").select(
            "site", "snapshot", *topic, "count", "keyness"
        ),
        "survey_trends": study.scan(TRENDS, WHOLE).select(
            "site", "old", "new", "kind", *topic, "old_count", "new_count", "keyness"
        ),
        "survey_outside_sites": study.scan(OUTSIDE, *snapshots)
        .filter(pl.col("rank") <= OUTSIDE_SITES)
        .rename({"count": "links"}),
    }
    for name, table in by_site.items():
        writer.write(name, largest_first(table))
    writer.write("survey_redesigns", study.scan(CHANGES, WHOLE))
    writer.write("survey_equality", study.scan(EQUALITY, WHOLE))
    writer.write("survey_tag_kinds", tag_kinds(census))
    writer.write("survey_tags", census)
