"""The shares and flows by the columns of a table that the config names, such as state or party."""

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.output.tables import TableWriter
from webstemma.core.statistics.shares import percent
from webstemma.core.storage.store import Study
from webstemma.corpus.fields import field, field_names
from webstemma.corpus.lookup import Lookup
from webstemma.provenance.results import flows, headline
from webstemma.provenance.results.accounts import Accounts
from webstemma.provenance.schemas import PASSAGES, TAKEN

NO_VALUE = "(none)"

COLUMNS = {
    "taken": TAKEN,
    "with_credit": headline.CREDITED,
    "issued_together": headline.TOGETHER,
    "from_outside": headline.OUTSIDE,
    "direction_unknown": headline.UNKNOWN,
    "within_owners": headline.WITHIN,
    "original": "original",
}
"""The share of the headline that each column of `field_shares` counts."""


def _value(name: str) -> pl.Expr:
    return field(name).fill_null(NO_VALUE).alias("value")


def field_shares(accounts: Accounts, name: str) -> pl.DataFrame:
    sums = accounts.rates.applied(accounts.sums(_value(name)).filter("in_headline"))
    documents = accounts.documents.filter(pl.col("period").is_in(accounts.headline.keys))
    counts = sums.group_by("value").agg(
        words=headline.words_where(pl.col("words") > 0),
        **{column: headline.words_where(headline.SHARES[s]) for column, s in COLUMNS.items()},
    )
    table = documents.group_by(_value(name)).len("documents").collect()
    table = table.join(counts, on="value", how="left").fill_null(0)
    return table.sort(-pl.col("words"), "value").select(
        pl.lit(name).alias("field"),
        *("value", "documents", "words"),
        percent("taken", "words").alias("percent_taken"),
        *COLUMNS,
    )


def _with_values(
    reuse: pl.LazyFrame, documents: pl.LazyFrame, snapshots: list[str], name: str
) -> pl.LazyFrame:
    """Keep the passages between owners, and those between two values within one owner."""
    # A reference that lacks the column goes by its own name.
    reference = pl.when(~pl.col("snapshot").is_in(snapshots)).then("snapshot")
    value = pl.coalesce(field(name), reference, pl.lit(NO_VALUE))
    for role, snapshot in (("parent", "old"), ("child", "new")):
        values = documents.select("snapshot", "url", value.alias(f"{role}_value"))
        reuse = reuse.join(values, left_on=[snapshot, f"{role}_url"], right_on=["snapshot", "url"])
    differ = pl.col("parent_value") != pl.col("child_value")
    return reuse.filter(flows.BETWEEN_OWNERS | (pl.col("same_owner") & differ))


def write_tables(study: Study, snapshots: list[str], names: list[str], synthetic: bool) -> None:
    accounts, documents = Accounts(study, snapshots), Lookup(study).documents
    known = field_names(documents)
    for name in names:
        if name not in known:
            advice = f"Use one of: {', '.join(known)}" if known else "It needs a table of documents"
            raise UserError(f"breakdown: no document has a column '{name}'. {advice}")
    reuse = study.scan(PASSAGES).filter(category="reuse")
    valued = {name: _with_values(reuse, documents, snapshots, name) for name in names}
    writer = TableWriter(study, "breakdown", synthetic)
    writer.write("field_shares", pl.concat(field_shares(accounts, name) for name in names))
    for table, summed, sides in (
        ("field_flows", flows.flows, ("from_value", "to_value")),
        ("field_overlaps", flows.overlaps, ("value_a", "value_b")),
    ):
        columns = dict(zip(sides, ("parent_value", "child_value"), strict=True))
        parts = (
            summed(rows, **columns).with_columns(field=pl.lit(name))
            for name, rows in valued.items()
        )
        writer.write(table, pl.concat(parts).select("field", pl.exclude("field")))
