"""Compare the two pages of a match whole.

Passages cover only the text that a page added, and give each stretch one source. So two nearly
equal pages may have few passages between them.
"""

import polars as pl

from webstemma.core.jobs.outputs import Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.schemas import Columns
from webstemma.core.storage.selection import is_among
from webstemma.corpus.documents import numbered_texts, text_batches
from webstemma.meaning.sketches import contained, sketches
from webstemma.meaning.wording import reads_as_terms
from webstemma.provenance.schemas import MATCHES

_SKETCH_SIZE = 128
_SIDES = {"parent": "old", "child": "new"}
_PAGE: Columns = {
    "snapshot": pl.String,
    "url": pl.String,
    "sketch": pl.List(pl.UInt32),
    "reads_as_terms": pl.Boolean,
}


def keep_sketches(shard: Shard, snapshot: str, sketched: Rows) -> None:
    """Sketch the pages of a snapshot's matches that lie in this shard's files."""
    matches = shard.study.scan(MATCHES, snapshot).filter(~pl.col("own_page"))
    sides = (matches.select(snapshot=when, url=f"{role}_url") for role, when in _SIDES.items())
    pages = pl.concat(sides).unique().collect()
    sketched.keep(pl.DataFrame(schema=_PAGE))
    for (name,), own in pages.partition_by("snapshot", as_dict=True).items():
        for chunk in numbered_texts(shard.reader, name, own.with_row_index("number")):
            sketched.keep(
                pl.concat(
                    own[batch["number"]].with_columns(
                        sketches(batch["text"], batch["navigation"], _SKETCH_SIZE),
                        *batch.select(reads_as_terms=reads_as_terms(pl.col("text"))),
                    )
                    for batch in text_batches(chunk)
                )
            )


def with_whole_pages(pairs: pl.DataFrame, sketched: Rows) -> pl.DataFrame:
    """Raises both shares to those of the whole pages, and adds whether either `reads_as_terms`."""
    whole = pairs.lazy()
    for role, when in _SIDES.items():
        is_wanted = is_among("url", pairs[f"{role}_url"])
        pages = sketched.all().scan().filter(is_wanted).rename(f"{role}_{{}}".format)
        whole = whole.join(
            pages.rename({f"{role}_snapshot": when}),
            on=[when, f"{role}_url"],
            maintain_order="left",
        )
    parent, child = pl.col("parent_sketch"), pl.col("child_sketch")
    # A reworded text shares few runs of words, so the passages may show more than the sketches.
    return whole.select(
        *pairs.drop("parent_share", "child_share").columns,
        parent_share=pl.max_horizontal("parent_share", contained(parent, child, _SKETCH_SIZE)),
        child_share=pl.max_horizontal("child_share", contained(child, parent, _SKETCH_SIZE)),
        reads_as_terms=pl.col("parent_reads_as_terms") | pl.col("child_reads_as_terms"),
    ).collect()
