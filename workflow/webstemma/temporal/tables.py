"""The temporal stage's summary, and the tables of named queries."""

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.output.exhibits import SYNTHETIC, Exhibit
from webstemma.core.output.latex import latex
from webstemma.core.output.sharing import Redactor
from webstemma.core.output.tables import TableWriter, csv_text, write_exact
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.store import Study, row_count
from webstemma.core.urls import page_key
from webstemma.corpus.intake.outcomes import IS_REDIRECT_PAGE
from webstemma.corpus.schemas import CAPTURES
from webstemma.temporal.query.archive import Archive
from webstemma.temporal.query.language import run_query
from webstemma.temporal.query.output import with_iso_times
from webstemma.temporal.schemas import BLOCKS, STATUSES, VERSIONS

_BLOCK_BYTES = 60


def history(study: Study) -> pl.LazyFrame:
    """Count each year's new, changed, gone and redirected pages, and its new blocks."""
    versions, blocks = study.scan(VERSIONS), study.scan(BLOCKS)
    count = study.partition_count(_BLOCK_BYTES * row_count(blocks))
    shares = (pl.col("page") % count == number for number in range(count))
    counted = pl.concat(_changes(versions.filter(own), blocks.filter(own)) for own in shares)
    redirects = study.scan(CAPTURES).filter(IS_REDIRECT_PAGE).select("source", "offset").unique()
    is_redirect = pl.col("is_redirect").is_not_null()
    gone = (
        versions.drop_nulls("gone_offset")
        .select("valid_to", source="gone_source", offset="gone_offset")
        .join(redirects.with_columns(is_redirect=True), on=["source", "offset"], how="left")
        .group_by(year=pl.col("valid_to").dt.year())
        .agg(gone=(~is_redirect).sum(), redirected=is_redirect.sum())
    )
    return (
        counted.lazy()
        .group_by("year")
        .sum()
        .join(gone, on="year", how="full", coalesce=True)
        .join(_first_seen(versions, study.scan(STATUSES)), on="year", how="full", coalesce=True)
        .sort("year")
        .select(
            pl.col("year").cast(pl.String),
            pl.col("first_seen", "changed", "gone", "new_blocks").fill_null(0),
            percent_blocks_kept=100 - 100 * pl.col("added") / pl.col("size"),
            redirected=pl.col("redirected").fill_null(0),
        )
    )


def _changes(versions: pl.LazyFrame, blocks: pl.LazyFrame) -> pl.DataFrame:
    """Count each year's changed versions, their `size` in blocks, and the blocks that they
    `added`."""
    year = pl.col("valid_from").dt.year().alias("year")
    added = blocks.group_by("version").agg(new_blocks=pl.len().cast(pl.Int64))
    ended = blocks.group_by("page", valid_from="valid_to").agg(ended=pl.len().cast(pl.Int64))
    first = pl.col("page").ne_missing(pl.col("page").shift())
    changed = ~first & (pl.col("valid_to").shift() == pl.col("valid_from"))
    new = pl.col("new_blocks")
    # A version has the blocks of the one before, less those that ended, and its new ones.
    size = (new - pl.col("ended")).cum_sum()
    since = pl.when(~changed).then(size - new).forward_fill()
    return (
        versions.join(added, on="version", how="left")
        .join(ended, on=["page", "valid_from"], how="left")
        .sort("version")
        .with_columns(pl.col("new_blocks", "ended").fill_null(0))
        .with_columns(changed=changed, size=size - since)
        .group_by(year)
        .agg(
            pl.col("changed", "new_blocks").sum(),
            added=(new * pl.col("changed")).sum(),
            size=(pl.col("size") * pl.col("changed")).sum(),
        )
        .collect()
    )


def _first_seen(versions: pl.LazyFrame, statuses: pl.LazyFrame) -> pl.LazyFrame:
    """Count pages by the year in which they first answered 200, even if the archive lacks that
    body."""
    answers, target = statuses.filter(status=200), pl.col("target")
    # A version's key is its URL or its page key, depending on `genealogy.urls`, so try both.
    keyed = (
        answers.select(key.hash().alias("key"), "valid_from") for key in (target, page_key(target))
    )
    shown = versions.select(pl.col("key").hash(), "valid_from")
    return (
        pl.concat([shown, pl.concat(keyed).join(shown, on="key", how="semi")])
        .group_by("key")
        .agg(year=pl.min("valid_from").dt.year())
        .group_by("year")
        .len("first_seen")
    )


def write_tables(study: Study, synthetic: bool) -> None:
    TableWriter(study, "temporal", synthetic).write("history", history(study))


def write_query(
    study: Study, query: str, text: str, replay_prefix: str | None, synthetic: bool
) -> None:
    try:
        rows = run_query(Archive(study, replay_prefix or ""), text).collect()
    except UserError as error:
        raise UserError(f"queries.{query} in the config: {error}") from None
    rows, text = Redactor(study.results)((rows, text))
    write_exact(study.results, f"queries/{query}", with_iso_times(rows))
    folder = study.results / "tables" / "queries"
    exhibit = Exhibit(f"query-{query}", "temporal", "tables", query, f"The result of: {text}")
    write_whole(folder / f"{query}.tex", latex(exhibit, with_iso_times(rows), synthetic))
    if synthetic:
        rows = rows.with_columns(data=pl.lit(SYNTHETIC.lower()))
    write_whole(folder / f"{query}.csv", csv_text(with_iso_times(rows)))
