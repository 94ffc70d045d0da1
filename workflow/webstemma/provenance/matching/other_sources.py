"""Sources that are in no earlier snapshot: references, and earlier documents of later tables."""

from collections.abc import Sequence

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.dates import DATED_BY_TABLE
from webstemma.provenance.schemas import HISTORY

_TIME = pl.when(DATED_BY_TABLE).then("published_at").otherwise("captured_at")


def other_pages(
    study: Study, snapshot: str, references: Sequence[str], later: Sequence[str]
) -> pl.LazyFrame:
    """Return the rows of `HISTORY` for those that may have given text to a snapshot's pages.

    A page cannot take text from itself, nor from one that was first seen after it.
    """
    found = [HISTORY.empty().lazy()]
    if references or later:
        end = pl.lit(study.scan(DOCUMENTS, snapshot).select(_TIME.max()).collect().to_series())
        url, page = pl.col("url").hash(), pl.col("page").hash()
        own = study.scan(HISTORY, snapshot).select(page).collect(engine="streaming")["page"]
        for name in references:
            late = study.scan(DOCUMENTS, name).filter(end.first() < _TIME).select(url)
            too_late = url.is_in(late.collect(engine="streaming")["url"].implode())
            found.append(study.scan(HISTORY, name).filter(~too_late, ~page.is_in(own.implode())))
        for name in later:
            is_older = DATED_BY_TABLE & (pl.col("published_at") < end.first())
            found.append(study.scan(HISTORY, name).filter("is_new", is_older))
    return pl.concat(found)
