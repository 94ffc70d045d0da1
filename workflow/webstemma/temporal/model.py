"""The job that builds the versioned model and its index."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import polars as pl

from webstemma.config.genealogy import Identity
from webstemma.corpus.landing import Landing
from webstemma.corpus.links import resolve_links
from webstemma.corpus.payloads import with_payloads
from webstemma.corpus.urls import site
from webstemma.study import Study, row_count
from webstemma.tables import WHOLE, Table
from webstemma.tables import temporal as tables
from webstemma.tables.corpus import CAPTURES, PAYLOADS
from webstemma.temporal import timeline
from webstemma.temporal.index import write_index
from webstemma.temporal.segment import Segments
from webstemma.temporal.tracking import runs, with_frames

log = logging.getLogger(__name__)

_PAYLOAD_COLUMNS = [
    *("title", "base", "text", "outline_kinds", "outline_depths", "outline_starts", "outline_ends"),
    *("hrefs", "link_starts", "link_ends", "media", "media_starts"),
]
_OF_FRAMES = (tables.FRAMES, tables.BLOCKS, tables.IMPORTANCES, tables.MEDIA, tables.BLOCK_LINKS)
_ROW_BYTES = 400
"""What a block or a link takes while it is joined and sorted."""


def write_model(study: Study, snapshots: list[str], identity: Identity) -> None:
    captures = study.scan(CAPTURES, *snapshots)
    study.write(tables.STATUSES, WHOLE, timeline.statuses(captures))
    seen = timeline.observations(captures, identity)
    with study.scratch() as folder:
        parts = _Parts(study, seen, folder)
        seen = timeline.without_mere_beginnings(seen, parts.scan("blocks"))
        versions = timeline.versions(seen, parts.scan("copies").collect())
        study.write(tables.VERSIONS, WHOLE, versions)
        pages = seen.filter(~pl.col("gone")).select(document="url", target_page="page").unique()
        history = _History(versions, Landing(captures, identity), pages)
        _write_histories(study, parts, history)
        with study.replacing(study.results / tables.INDEX) as index:
            write_index(index, _distinct_texts(study, parts, versions), study.memory)
    log.info("%d versions of %d pages.", len(versions), versions["page"].n_unique())


class _Parts:
    """The blocks, texts, links and media of every copy, kept on disk."""

    def __init__(self, study: Study, seen: pl.DataFrame, folder: Path) -> None:
        self.folder, self.text_bytes, self.other_links = folder, 0, 0
        copies = seen.drop_nulls("copy").unique("copy")
        nothing = copies.clear().hstack(_no_payloads())
        chunks = with_payloads(study, copies, _PAYLOAD_COLUMNS) if len(copies) else [nothing]
        for number, pages in enumerate(chunks):
            for name, rows in self._split(pages):
                rows.write_parquet(folder / f"{name}-{number}.parquet", compression="lz4")
        log.info("Left out %d links that are not http(s).", self.other_links)

    def _split(self, pages: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
        segments, owners = Segments(pages), pages.select("page", "copy")
        blocks = segments.blocks()
        blocks = blocks.hstack(owners[blocks["row"]]).drop("row")
        yield "blocks", blocks.drop("text")

        texts = blocks.select("content", "text").unique("content")
        self.text_bytes += int(texts["text"].str.len_bytes().cast(pl.Int64).sum())
        yield "texts", texts

        links = resolve_links(pages).frame()
        self.other_links += links["target"].null_count()
        own = [links["target"], segments.labels(), segments.positions("link_starts")]
        yield "links", owners[links["page"]].hstack(own).drop_nulls("target")

        media = resolve_links(pages, "media").frame()
        written = pages["media"].explode(empty_as_null=False, keep_nulls=False)
        own = [media["target"].fill_null(written).alias("media")]  # data: has no address
        yield "media", owners[media["page"]].hstack([*own, segments.positions("media_starts")])

        shapes = blocks.group_by("copy").agg(
            shape=pl.struct("position", "content", "dewey").hash().bitwise_xor()
        )
        references = pl.col("hrefs", "media", "link_starts", "link_ends", "media_starts").hash()
        signature = pl.struct("title", "base", "shape", references).hash()
        yield "copies", pages.join(shapes, on="copy").select("copy", "title", signature=signature)

    def scan(self, name: str) -> pl.LazyFrame:
        return pl.scan_parquet(sorted(self.folder.glob(f"{name}-*.parquet")), glob=False)


def _no_payloads() -> pl.DataFrame:
    return PAYLOADS.empty().select(_PAYLOAD_COLUMNS)


class _History:
    """Turns the parts of some pages' copies into rows with a validity."""

    def __init__(self, versions: pl.DataFrame, landing: Landing, pages: pl.DataFrame) -> None:
        self.versions, self.landing, self.pages = versions, landing, pages

    def tables(
        self, blocks: pl.DataFrame, links: pl.DataFrame, media: pl.DataFrame
    ) -> Iterator[tuple[Table, pl.DataFrame]]:
        versions = self.versions
        blocks = with_frames(blocks.join(versions.select("copy", "version", "step"), on="copy"))
        yield tables.FRAMES, runs(blocks, versions)
        yield tables.BLOCKS, runs(blocks, versions, "content")
        yield tables.IMPORTANCES, runs(blocks, versions, "position", "dewey", "importance")

        frames = blocks.select("copy", "position", "version", "step", "frame")
        media, links = (rows.join(frames, on=["copy", "position"]) for rows in (media, links))
        yield tables.MEDIA, runs(media, versions, "media")
        yield tables.BLOCK_LINKS, self._aimed(runs(links, versions, "label", "target"))

    def _aimed(self, links: pl.DataFrame) -> pl.DataFrame:
        targets = links.select("target").unique()
        targets = (
            targets.with_columns(self.landing(targets["target"])["document"])
            .join(self.pages, on="document", how="left")
            .select("target", "target_page", target_site=site(pl.col("target")))
        )
        links = links.join(targets, on="target", maintain_order="left")
        own = self.versions.select("address", "site")[links["version"]]
        return links.with_columns(
            type=pl.when(pl.col("target") == own["address"])
            .then(pl.lit("interior"))
            .when(pl.col("target_site") == own["site"])
            .then(pl.lit("local"))
            .otherwise(pl.lit("global"))
        )


def _write_histories(study: Study, parts: _Parts, history: _History) -> None:
    kinds = [parts.scan(name) for name in ("blocks", "links", "media")]
    count = study.partition_count(_ROW_BYTES * sum(map(row_count, kinds)))
    with ExitStack() as stack:
        writers = {table: stack.enter_context(study.writer(table)) for table in _OF_FRAMES}
        pieces = (study.partitions(rows, pl.col("page"), count) for rows in kinds)
        for piece in zip(*pieces, strict=True):
            for table, rows in history.tables(*piece):
                writers[table].add(rows)


def _distinct_texts(
    study: Study, parts: _Parts, versions: pl.DataFrame
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Write each text once, and pass it on with the blocks that hold it."""
    blocks = parts.scan("blocks").join(versions.lazy().select("copy", "version"), on="copy")
    kinds = [parts.scan("texts"), blocks.select("content", "version", "position", "importance")]
    count = study.partition_count(3 * parts.text_bytes + _ROW_BYTES * row_count(blocks))
    with study.writer(tables.TEXTS) as writer:
        pieces = (study.partitions(rows, pl.col("content"), count) for rows in kinds)
        for texts, holders in zip(*pieces, strict=True):
            texts = texts.unique("content").join(holders, on="content", how="semi").sort("content")
            writer.add(texts)
            yield texts, holders
