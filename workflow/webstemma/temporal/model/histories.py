"""Turn the versions of some pages into the model's rows, each with its validity."""

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers, bounds_of, ranges
from webstemma.core.arrays.factorize import factorize_strings
from webstemma.core.schemas import Table
from webstemma.core.urls import site
from webstemma.corpus.links import Links, resolve_links
from webstemma.temporal import schemas as tables
from webstemma.temporal.index.postings import IMPORTANCE_STEPS
from webstemma.temporal.model.segment import Segments
from webstemma.temporal.model.tracking import runs, with_frames

_CONSTANT_COLUMNS = {
    tables.FRAMES: (),
    tables.BLOCKS: ("content",),
    tables.IMPORTANCES: ("position", "dewey", "importance"),
    tables.MEDIA: ("media",),
}
"""For each table, the columns whose change ends a frame's row and starts a new one."""


class Histories:
    """The histories of some pages' frames, blocks, links and media.

    `versions` has all versions of each page. `copies` has their distinct bodies, sorted by `copy`.
    """

    def __init__(self, versions: pl.DataFrame, copies: pl.DataFrame) -> None:
        self._copies = copies
        self._segments, self._links = Segments(copies), resolve_links(copies)
        blocks = self._segments.blocks().drop("text")
        self._rows = copies["copy"].search_sorted(versions["copy"]).to_numpy()
        self._versions = versions
        rows, version = self._of_versions(blocks["row"].to_numpy())
        step = self._versions["step"].gather(version)
        self._blocks = with_frames(
            blocks.drop("row")[rows].with_columns(version=version, step=step)
        )

    def _of_versions(self, owners: Integers) -> tuple[Integers, Integers]:
        """Repeat the items of each body for every version that has this body.

        `owners` has each item's row in `copies`. Return the repeated items' rows, and their
        versions.
        """
        counts = np.bincount(owners, minlength=len(self._copies))
        rows = ranges(bounds_of(counts)[self._rows], counts[self._rows])
        return rows, np.arange(len(self._rows)).repeat(counts[self._rows])

    def _in_frames(self, links: Links, starts: str, **columns: pl.Series) -> pl.DataFrame:
        """Return the links or media of each version, with the frames that they stand in."""
        rows, version = self._of_versions(links.pages.astype(np.int64))
        first_blocks = np.flatnonzero(self._blocks["position"].to_numpy() == 0)
        block = first_blocks[version] + self._segments.positions(starts)[rows]
        frames = self._blocks.select("version", "step", "frame")[block]
        return frames.hstack(pl.DataFrame(columns)[rows])

    def titles(self) -> pl.Series:
        return self._copies["title"].gather(self._rows)

    def rows(self, table: Table) -> pl.DataFrame:
        """Return the rows of one of the `OF_FRAMES` tables. Links have no `target_page` yet."""
        if table is tables.BLOCK_LINKS:
            rows = self._block_links()
        else:
            facts = self._media() if table is tables.MEDIA else self._blocks
            rows = runs(facts, self._versions, *_CONSTANT_COLUMNS[table])
        numbers, frame = pl.lit(self._versions["version"].cast(pl.Int64)), pl.col("frame")
        first = numbers.gather(frame // tables.MOST_BLOCKS)
        return rows.with_columns(
            *self._versions["page", "version"][rows["version"]],
            frame=first * tables.MOST_BLOCKS + frame % tables.MOST_BLOCKS,
        )

    def _media(self) -> pl.DataFrame:
        media = resolve_links(self._copies, "media")
        written = self._copies["media"].explode(empty_as_null=False, keep_nulls=False)
        # A `data:` URL resolves to no address, so it stays as written.
        addresses = media.frame()["target"].fill_null(written)
        return self._in_frames(media, "media_starts", media=addresses)

    def _block_links(self) -> pl.DataFrame:
        links, distinct = self._links, factorize_strings(self._links.targets)
        addresses = links.targets.gather(distinct.firsts)
        ends = addresses.to_frame().with_columns(target_site=site(pl.col("target")))
        end = pl.Series(distinct.numbers.take(links.numbers))
        rows = self._in_frames(links, "link_starts", label=self._segments.labels(), end=end)
        rows = runs(rows, self._versions, "label", "end")
        own = self._versions.select("address", "site")[rows["version"]]
        kind = (
            pl.when(pl.col("target") == pl.col("address"))
            .then(pl.lit("interior"))
            .when(pl.col("target_site") == pl.col("site"))
            .then(pl.lit("local"))
            .otherwise(pl.lit("global"))
        )
        rows = rows.hstack(ends[rows["end"]]).hstack(own).drop_nulls("target")
        return rows.with_columns(type=kind, target_page=None)

    def postings(self) -> pl.DataFrame:
        blocks = self._blocks.select("content", "version", "position", "importance")
        numbers = self._versions["version"].gather(blocks["version"])
        steps = (pl.col("importance") * IMPORTANCE_STEPS).round()
        return blocks.with_columns(numbers, steps.cast(pl.UInt16))

    def sizes(self) -> pl.DataFrame:
        """Return the number of `blocks` of each version."""
        return pl.DataFrame({"blocks": np.bincount(self._blocks["version"].to_numpy())})

    def other_links(self) -> int:
        """Count the links that lead to no web address, such as `mailto:` links."""
        return int(self._links.targets.is_null().to_numpy()[self._links.numbers].sum())
