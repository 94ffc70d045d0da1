"""The main shares of the study, beside the same under each variant of its settings."""

from pathlib import Path

import polars as pl

from webstemma.checking.schemas import COMPARED_TABLES
from webstemma.core.output.tables import TableWriter, exact_file
from webstemma.core.storage.store import Study
from webstemma.provenance.schemas import TAKEN, WHOLE_COLLECTION, headline_period

STUDY = "(the study)"
"""The name of the study's own row. No variant can have it, because of the brackets."""

CHILDREN = "new pages with a parent"


def _shares(origins: pl.DataFrame, genealogy: pl.DataFrame, period: str) -> pl.DataFrame:
    """Return one variant's shares in a period, with a column that lists the pooled periods.

    Those can differ between variants, since a filter can change which crawls overlap.
    """
    children = genealogy.filter(period=period).head(1).with_columns(share=pl.lit(CHILDREN))
    columns = ("share", "count", "of", "percent", "lowest", "highest")
    rows = pl.concat(table.select(columns) for table in (origins.filter(period=period), children))
    pooled, *parts = dict.fromkeys(origins.filter("comparable")["period"]) or [""]
    return rows.with_columns(
        period=pl.lit(", ".join(parts) if period == pooled != WHOLE_COLLECTION else period)
    )


def sensitivity(tables: dict[str, list[pl.DataFrame]], changes: dict[str, str]) -> pl.DataFrame:
    """Tabulate each share under each variant, with its change from the study's own.

    `tables` has the `COMPARED_TABLES` of `STUDY` and of each variant. All are read for the study's
    period. A variant that lacks this period has empty cells.
    """
    period = headline_period(tables[STUDY][0])
    shares = {name: _shares(own[0], own[1], period) for name, own in tables.items()}
    found = pl.concat(rows.with_columns(variant=pl.lit(name)) for name, rows in shares.items())
    names = pl.DataFrame({"variant": list(tables), "settings": map(changes.get, tables)})
    return (
        shares[STUDY]
        .select("share", own="percent")
        .sort(pl.col("share") != TAKEN, maintain_order=True)
        .join(names, how="cross", maintain_order="left_right")
        .join(found, on=["share", "variant"], how="left", maintain_order="left")
        .select(
            *("share", "variant", "count", "of", "percent"),
            (pl.col("percent") - pl.col("own")).alias("change"),
            *("lowest", "highest", "period", "settings"),
        )
    )


def write_table(
    study: Study, tables: list[tuple[str, list[Path]]], changes: dict[str, str], synthetic: bool
) -> None:
    own = [exact_file(study.results, name) for name in COMPARED_TABLES]
    read = {
        name: [pl.read_parquet(study.declared(file), glob=False) for file in files]
        for name, files in [(STUDY, own), *tables]
    }
    TableWriter(study, "variants", synthetic).write("sensitivity", sensitivity(read, changes))
