"""The model's tables as users see them: pages, blocks and links, each row with its capture."""

from datetime import timedelta
from functools import cached_property

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.schemas import TIME, WHOLE, Table
from webstemma.core.storage.store import Study
from webstemma.core.storage.stored_tables import run_command
from webstemma.temporal import algebra
from webstemma.temporal import schemas as tables
from webstemma.temporal.algebra import END, START, VALIDITY
from webstemma.temporal.index.first_index import FirstIndex
from webstemma.temporal.index.reader import Index

ONE_CRAWL = timedelta(days=1)
"""A target that is first crawled within this time of a link counts as crawled together with it."""

CAPTURE = ("captured_at", "source", "offset")


def occurs_in(column: str, rows: pl.DataFrame | pl.LazyFrame) -> pl.Expr:
    """Test whether a column's value occurs in `rows`.

    Unlike a join or a test of hashes, this lets scans skip row groups.
    """
    wanted = rows.lazy().select(pl.col(column).unique()).collect().to_series()
    return pl.col(column).is_in(wanted.implode())


def as_pages(versions: pl.LazyFrame, *extra: str | pl.Expr) -> pl.LazyFrame:
    return versions.with_columns(captured_at=START).select(
        "url", *VALIDITY, *extra, "title", "site", "last_seen", *CAPTURE, "page", "version"
    )


class Views:
    def __init__(self, study: Study) -> None:
        if not (study.results / tables.INDEX).is_dir():
            command = run_command(study, "temporal")
            raise UserError(f"{study.results.parent} has no model yet. Build it: {command}")
        self.study = study

    def scan(self, table: Table) -> pl.LazyFrame:
        return self.study.scan(table, *[WHOLE] * (table.by == "study"))

    @cached_property
    def index(self) -> Index:
        folder = self.study.results / tables.INDEX
        return Index(self.study) if (folder / tables.SNAPSHOT_LIST).exists() else FirstIndex(folder)

    @cached_property
    def timeline(self) -> pl.DataFrame:
        """Each version's times and flags, in the row whose index is the version's number."""
        return (
            self.scan(tables.VERSIONS)
            .select(
                *("version", *VALIDITY, "last_seen", "truncated"),
                first=pl.col("page").ne_missing(pl.col("page").shift()),
                gone=pl.col("gone_offset").is_not_null(),
            )
            .collect()
        )

    @cached_property
    def horizon(self) -> pl.Expr:
        """The time of the archive's last capture."""
        latest = pl.max_horizontal(pl.col("last_seen", "valid_to").max())
        return pl.lit(self.timeline.select(latest).item(), TIME)

    def versions_of(self, rows: pl.DataFrame) -> pl.DataFrame:
        """For each row, in order, return the row of its `version` in the table of versions."""
        versions = self.scan(tables.VERSIONS).filter(occurs_in("version", rows)).collect()
        return versions[versions["version"].search_sorted(rows["version"])]

    def pages(self) -> pl.LazyFrame:
        return as_pages(self.scan(tables.VERSIONS))

    def sites(self) -> pl.LazyFrame:
        return algebra.collapse(self.scan(tables.VERSIONS).select("site", *VALIDITY))

    def of_frames(self, rows: pl.LazyFrame, *columns: str) -> pl.LazyFrame:
        captures = self.pages().select("version", "url", "site", *CAPTURE)
        return rows.join(captures, on="version").select(
            "url", *VALIDITY, *columns, "site", "last_seen", *CAPTURE, "frame", "page", "version"
        )

    def blocks(self, only: pl.Expr | None = None) -> pl.LazyFrame:
        blocks, texts = self.scan(tables.BLOCKS), self.scan(tables.TEXTS)
        if only is not None:
            blocks = blocks.filter(only).collect().lazy()
            texts = texts.filter(occurs_in("content", blocks))
        with_text = blocks.join(texts, on="content")
        return self.of_frames(with_text, "dewey", "importance", "text", "content")

    def links(self) -> pl.LazyFrame:
        """Return the links, split wherever the target's status changes. Null means not crawled."""
        statuses = self.scan(tables.STATUSES)
        crawled, known = pl.col("crawled"), pl.col("known")
        firsts = statuses.group_by("target").agg(crawled=START.min())
        links = (
            self.scan(tables.BLOCK_LINKS)
            .join(firsts, on="target", how="left")
            .with_columns(known=(crawled <= START + ONE_CRAWL) & (crawled < END), created=START)
        )
        answered = algebra.look_up(links, statuses, "target").with_columns(
            valid_from=pl.when(known & (crawled == START)).then("created").otherwise(START)
        )
        unanswered = links.filter(~known.fill_null(False)).with_columns(
            valid_to=pl.min_horizontal("valid_to", crawled), status=pl.lit(None, pl.Int32)
        )
        rows = pl.concat([answered, unanswered])
        return self.of_frames(rows, "label", "type", "target", "status", "target_page")

    def flatten(self, blocks: pl.LazyFrame) -> pl.LazyFrame:
        """Split the rows wherever the frame's importance or media change (the paper's T-FLAT)."""
        blocks = blocks.collect().lazy()
        wanted = occurs_in("frame", blocks)
        importances, media = (
            self.scan(table).filter(wanted).select("frame", *columns, *VALIDITY).collect().lazy()
            for table, columns in (
                (tables.IMPORTANCES, ("position", "dewey", "importance")),
                (tables.MEDIA, ("media",)),
            )
        )
        edges = [
            rows.select("frame", valid_from=edge)
            for rows in (importances, media)
            for edge in VALIDITY
        ]
        pieces = (
            pl.concat(edges)
            .drop_nulls()
            .unique()
            .sort("valid_from")
            .with_columns(valid_to=START.shift(-1).over("frame"))
        )
        shown = (
            algebra.look_up(media, pieces, "frame")
            .group_by("frame", "valid_from")
            .agg(pl.col("media").sort().str.join(" "))
        )
        layout = algebra.look_up(pieces, importances, "frame").join(
            shown, on=["frame", "valid_from"], how="left"
        )
        added = ("position", "dewey", "importance", "media")
        flat = algebra.look_up(blocks.drop(added, strict=False), layout, "frame")
        return flat.select(*dict.fromkeys([*algebra.names(blocks), *added]))

    def with_text(self, pages: pl.LazyFrame) -> pl.LazyFrame:
        """Put each page version's `text` together from its blocks."""
        pages = pages.drop("text", strict=False).collect().lazy()
        texts = self.blocks_of(pages).group_by("version").agg(pl.col("text").str.join(" "))
        return pages.join(texts, on="version", maintain_order="left")

    def blocks_of(self, pages: pl.LazyFrame) -> pl.LazyFrame:
        """Return the `version` and `text` of the blocks of some page versions, in reading order."""
        only = occurs_in("page", pages)
        wanted = self.pages().filter(occurs_in("version", pages))
        places = self.scan(tables.IMPORTANCES).filter(only)
        placed = algebra.look_up(
            places.select("page", "frame", "position", *VALIDITY),
            wanted.select("page", "version", *VALIDITY),
            "page",
        )
        blocks = self.blocks(only).select("frame", "text", *VALIDITY)
        rows = algebra.look_up(placed, blocks, "frame").sort("version", "position")
        return rows.select("version", "text").collect().lazy()
