"""Pages as rows of a few numbers, of which a job can hold millions."""

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.provenance.schemas import HISTORY


def narrow(history: pl.LazyFrame, *only: str) -> pl.DataFrame:
    """Read rows of `HISTORY`, or `only` some columns, with hashes for `url`, `site` and `page`."""
    names = pl.col("snapshot", "dated_by").cast(pl.Categorical)
    hashes = pl.col("url", "site", "page").hash()
    rows = history.select(names, hashes, "number", "is_new", "published_at", "words", "instance")
    return rows.select(only or pl.all()).collect(engine="streaming")


def with_addresses(study: Study, pages: pl.DataFrame) -> pl.DataFrame:
    """Give pages that have a `snapshot` and a `number` their `url` and `site` as text again."""
    pages, page = pages.with_columns(pl.col("snapshot").cast(pl.String)), ["snapshot", "number"]
    found = [HISTORY.empty().lazy()] + [
        study.scan(HISTORY, name).filter(pl.col("number").is_in(numbers))
        for name, numbers in pages.group_by("snapshot").agg(pl.col("number").unique()).rows()
    ]
    addresses = pl.concat(own.select(*page, "url", "site") for own in found)
    rest = pages.lazy().drop("url", "site", strict=False)
    return rest.join(addresses, on=page, maintain_order="left").collect(engine="streaming")
