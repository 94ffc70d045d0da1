"""The outside sources that are most credited, which are what to crawl next."""

import polars as pl

from webstemma.core import urls
from webstemma.core.output.findings import Contributions, Finding, Results
from webstemma.core.output.wording import count, listing
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.credit.schemas import CREDITS
from webstemma.provenance.schemas import PASSAGES

MOST_SOURCES = 1000


def outside_sources(study: Study) -> pl.LazyFrame:
    """Tally the sites that pages credit for their text, without those that are passages' parents.

    A page counts whether or not it has a passage, since its source may be the only other holder.
    """
    url = pl.col("credited_url")
    passages = study.scan(PASSAGES).select(
        "credit",
        "credited_url",
        words="counted_words",
        snapshot="new",
        url="child_url",
        site="child_site",
    )
    shared = passages.filter(credit="outside").drop_nulls("credited_url")
    stated = (
        study.scan(CREDITS)
        .filter(kind="page")
        .select("snapshot", "url", "site", credited_url="source_url")
        .drop_nulls()
        .join(passages.filter(credit="parent"), on=["url", "credited_url"], how="anti")
    )
    crawled = study.scan(DOCUMENTS).select(source_site="site", crawled=True).unique()
    return (
        pl.concat([shared, stated], how="diagonal")
        .group_by(source_site=urls.site(url))
        .agg(
            pages=pl.n_unique("url"),
            sites=pl.n_unique("site"),
            shared_words=pl.col("words").cast(pl.Int64).sum(),
            example=url.min(),
        )
        .join(crawled, on="source_site", how="left")
        .with_columns(pl.col("crawled").fill_null(False))
        # A crawled site is an outside source only where a passage has another page as its parent.
        .filter(~pl.col("crawled") | (pl.col("shared_words") > 0))
        .sort("crawled", -pl.col("pages").cast(pl.Int64), -pl.col("shared_words"), "source_site")
        .head(MOST_SOURCES)
    )


def most_credited(results: Results) -> Contributions:
    sources = results.table("outside_sources").filter(~pl.col("crawled"))
    if sources.is_empty():
        return
    top = [
        f"{site} ({count(n, 'page')})" for site, n in sources["source_site", "pages"].head(3).rows()
    ]
    verb = "is" if len(top) == 1 else "are"
    sentence = f"Of the sites that the study lacks, the most credited {verb} {listing(top)}."
    if words := sources["shared_words"].sum():
        sentence += f" Pages share {count(int(words), 'word')} that they credit to such sites."
    caveat = "Only sources with a link or an address are counted, and many copies give no credit."
    yield Finding(
        *(35, "Which sources are missing?", sentence, caveat, "outside_sources", sources.lazy()),
        figure=count(len(sources), "site"),
        filters={"credit": "outside"} if words else None,
        covers="all snapshots; all categories",
    )
