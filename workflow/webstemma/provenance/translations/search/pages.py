"""Number the pages that one search covers, so that a sentence among them is a single integer."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import bounds_of
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.store import row_count
from webstemma.meaning.dates import DATED_BY_TABLE
from webstemma.provenance.matching.other_sources import other_pages
from webstemma.provenance.matching.precedence import by_date
from webstemma.provenance.schemas import HISTORY
from webstemma.provenance.translations.regions import page_of
from webstemma.provenance.translations.schemas import SENTENCES, WINDOW_VECTORS

DATES = ("snapshot", "is_new", "published_at", "dated_by")
_COLUMNS = ("key", "url", "site", "words", *DATES)


class Pages(Outputs):
    """A page's `key` counts through all snapshots and references.

    The `id` of a sentence or window has that key in its high 32 bits, and its position in the rest.
    """

    parts = Rows()
    """The `name` of each snapshot or reference and its `first` key. The children's is the last."""
    children = Rows()
    """The snapshot's pages that changed, numbered as `id` in the order of their dates."""
    sources = Rows()
    """The pages of the other parts that may have given them text."""

    def _with_ids(self) -> dict[str, pl.Expr]:
        number = pl.col("number").cast(pl.Int64)
        return {
            name: ((number + first) * 2**32 + pl.col("position")).alias("id")
            for name, first in self.parts.all().collect().rows()
        }

    def windows(self) -> tuple[pl.LazyFrame, pl.LazyFrame]:
        """Return the windows of the sources, and those of the children."""
        *sources, children = (
            self._study.scan(WINDOW_VECTORS, name).select(with_id, "language", "vector")
            for name, with_id in self._with_ids().items()
        )
        keys = self.sources.all().scan().select("key").collect()["key"].implode()
        return pl.concat([children.clear(), *sources]).filter(page_of("id").is_in(keys)), children

    def sentences(self) -> Iterator[pl.DataFrame]:
        """Stream all sentences, each with its `id` and whether it `is_earlier` than a child's."""
        parts = self._with_ids()
        for place, (name, with_id) in enumerate(parts.items(), 1):
            for rows in self._study.chunks(SENTENCES, name):
                yield rows.with_columns(with_id, is_earlier=place < len(parts))

    def of(self, ids: pl.Series) -> pl.DataFrame:
        """Return the page of each sentence."""
        wanted = ids.to_frame("id").lazy().select(key=page_of("id"))
        pages = (rows.all().scan().select(_COLUMNS) for rows in (self.sources, self.children))
        return wanted.join(pl.concat(pages), on="key", maintain_order="left").collect()


def number_pages(
    shard: Shard,
    snapshot: str,
    earlier: list[str],
    references: Sequence[str],
    later: Sequence[str],
) -> Pages:
    """List the children and their sources. The search for other passages has the same sources."""
    study, pages, names = shard.study, Pages(shard), [*references, *earlier, *later, snapshot]
    firsts = bounds_of(np.array([row_count(study.scan(HISTORY, name)) for name in names]))[:-1]
    pages.parts.keep(pl.DataFrame({"name": names, "first": firsts}))
    first = pl.col("snapshot").replace_strict(names, firsts.tolist(), return_dtype=pl.Int64)
    key = (first + pl.col("number")).alias("key")
    *before, own = (study.scan(HISTORY, name).remove("unchanged") for name in [*earlier, snapshot])
    pages.children.keep(by_date(study, snapshot, own.drop("^old.*$").with_columns(key).collect()))
    others = other_pages(study, snapshot, references, later)
    for sources in (others.filter(~DATED_BY_TABLE), *before, others.filter(DATED_BY_TABLE)):
        pages.sources.keep(sources.with_columns(key).select(_COLUMNS).collect())
    return pages
