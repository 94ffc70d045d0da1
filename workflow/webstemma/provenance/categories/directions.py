"""Whether anything shows that the child took a passage from the parent, and not the reverse."""

from datetime import timedelta

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.dates import lag_days, published_before, with_dates
from webstemma.provenance.schemas import HISTORY, LINK

_LEAD = timedelta(days=1)
"""Pages often leave out their time zone, so less than this between their dates settles nothing."""

_SNAPSHOT = {"parent": "old", "child": "new"}
_ACROSS = pl.col("parent_site") != pl.col("child_site")


def _crawled_without(study: Study, pairs: pl.DataFrame, earlier: list[str]) -> pl.Series:
    """The child's site was crawled, and lacked the text, when the parent already had it."""
    dated = pl.repeat(False, len(pairs), eager=True)
    for place, name in enumerate(earlier):
        sites = study.scan(HISTORY, name).select(pl.col("site").unique()).collect()["site"]
        dated |= pairs["child_site"].is_in(sites.implode()) & pairs["old"].is_in(
            earlier[: place + 1]
        )
    return dated


def _dates(study: Study, pairs: pl.DataFrame, role: str) -> pl.DataFrame:
    pages, on = pairs.select(snapshot=_SNAPSHOT[role], url=f"{role}_url"), ["snapshot", "url"]
    documents = study.scan(DOCUMENTS, *pages["snapshot"].unique())
    dates = documents.select(*on, "captured_at", "published_at")
    return pages.lazy().join(dates, on=on, how="left", maintain_order="left").collect()


def _credit(pairs: pl.DataFrame) -> pl.DataFrame:
    """Between sites only, since a site's pages link to each other whichever was written first."""
    return pairs.select(
        parent_links=_ACROSS & pl.col("parent_links"),
        parent_credits=_ACROSS
        & pl.any_horizontal("parent_links", "parent_mentions", "parent_names"),
        child_credits=_ACROSS & pl.any_horizontal("child_links", "child_names"),
    )


def directions(study: Study, pairs: pl.DataFrame, earlier: list[str]) -> pl.DataFrame:
    """Return the `direction` and the lag in `days` of each of `page_pairs`."""
    if pairs.is_empty():
        return pl.DataFrame(schema={"direction": pl.String, "days": pl.Int32})
    parent, child = (_dates(study, pairs, role) for role in _SNAPSHOT)
    # A page's date says nothing of the text that it gained later.
    is_new, credit = pairs["child_is_new"], _credit(pairs)

    def follows(later: pl.Series, sooner: pl.Series) -> pl.Series:
        return is_new & (later - sooner >= _LEAD).fill_null(False)

    is_later = follows(child["published_at"], parent["published_at"])
    is_later |= follows(child["published_at"], parent["captured_at"])
    is_sooner = follows(parent["published_at"], child["published_at"])
    # An earlier crawl of the child's site may only have missed the page.
    was_missed = (is_sooner & pairs.select(_ACROSS).to_series()) | (is_new & credit["parent_links"])
    by_crawls = (is_later | _crawled_without(study, pairs, earlier)) & ~was_missed
    # The snapshot that a table's row is in says nothing that its date does not.
    from_tables = pl.lit(is_new) & pl.all_horizontal(pl.col("^.*_dated_by$").eq_missing("table"))
    return with_dates(study, pairs.select(LINK)).select(
        direction=pl.when(pl.when(from_tables).then(published_before()).otherwise(by_crawls))
        .then(pl.lit("dated"))
        .when(credit["child_credits"] & ~credit["parent_credits"])
        .then(pl.lit("credited"))
        .otherwise(pl.lit("unknown")),
        days=pl.when(is_new).then(lag_days()),
    )
