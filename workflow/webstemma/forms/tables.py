"""The tables of archived forms, for people."""

import polars as pl

from webstemma.core.output.tables import TableWriter
from webstemma.core.storage.store import Study
from webstemma.forms.purpose import CLASSES, SURFACEABLE
from webstemma.forms.schemas import ARCHIVED_TEMPLATES, FORMS
from webstemma.forms.surfacing.query_templates import INFORMATIVE


def write_tables(study: Study, snapshots: list[str], synthetic: bool) -> None:
    writer, site = TableWriter(study, "forms", synthetic), ["snapshot", "site"]
    oldest_first = pl.col("snapshot").cast(pl.Enum(snapshots))
    templates = study.scan(ARCHIVED_TEMPLATES, *snapshots)
    known = templates.group_by(site).agg(
        archived_results=pl.col("urls").sum(),
        informative_templates=(pl.col("verdict") == INFORMATIVE).sum(),
    )
    surfaceable = pl.col("class") == SURFACEABLE
    sites = (
        study.scan(FORMS, *snapshots)
        .group_by(site)
        .agg(
            pl.len().alias("forms"),
            *((pl.col("class") == name).sum().alias(name) for name in CLASSES),
            pl.col("text_boxes", "cartesian").filter(surfaceable).sum(),
        )
        .join(known, on=site, how="left")
        .fill_null(0)
    )
    writer.write("forms_by_site", sites.sort(oldest_first, "site"))
    writer.write("archived_templates", templates.sort(oldest_first, pl.exclude("snapshot")))
