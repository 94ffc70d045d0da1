"""A text's origin, and every page that has it."""

import polars as pl

from webstemma.api.page_index import PageIndex
from webstemma.api.quotation import Quotation
from webstemma.core.output.wording import count
from webstemma.corpus.lookup import PAGE
from webstemma.meaning.dates import DATED_BY_TABLE
from webstemma.provenance.trace.records import capture, edits, notes_on
from webstemma.provenance.trace.relatives import OF_CAPTURE, Row, Tracer

MOST_PAGES = 20

OF_HOLDER = ("key", "site", *OF_CAPTURE)
"""The columns that `traced` needs of each document."""

_OF_PASSAGE = (
    *("old", "parent_url", "category", "direction", "credit", "credited_url"),
    *("words", "similarity", "kind", "family"),
)
_EXACT, _PLACE = pl.col("similarity") == 1, pl.col("place")


def _with_passages(tracer: Tracer, pages: pl.DataFrame) -> pl.DataFrame:
    """Add to each page the passage that covers most of the text, in the page's first capture with
    it."""
    passages = (
        tracer.passages.filter(pl.col("child_url").is_in(pages["url"].implode()))
        .drop_nulls("category")
        .select(
            "child_start",
            "child_end",
            snapshot="new",
            url="child_url",
            passage=pl.struct(_OF_PASSAGE),
        )
    )
    overlap = pl.min_horizontal("end", "child_end") - pl.max_horizontal("start", "child_start")
    best = (
        pages.join(passages.collect(), on=PAGE)
        .filter(overlap > 0)
        .sort(-overlap, "child_start")
        .unique([*PAGE], keep="first")
    )
    return pages.join(best.select(*PAGE, "passage"), on=PAGE, how="left")


def are_dated(documents: pl.DataFrame) -> bool:
    """If a table dates them all, their order is that of their dates and not of their snapshots."""
    return bool(documents.select(DATED_BY_TABLE.all()).item())


def _pages(tracer: Tracer, documents: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each page and wording, earliest first, and sources before known copies."""
    place = pl.col("snapshot").replace_strict(tracer.order, return_dtype=pl.Int64)
    if are_dated(documents):
        place = pl.col("published_at").rank("dense")
    pages = (
        documents.with_columns(place=place)
        .sort("place", "url")
        .group_by("key", exact=_EXACT)
        .agg(pl.all().first(), snapshots=pl.col("snapshot").unique(maintain_order=True))
    )
    passage = pl.col("passage")
    took = passage.struct["direction"].ne("unknown").fill_null(False)
    return (
        _with_passages(tracer, pages)
        .with_columns(took=took)
        .sort("place", "took", passage.is_not_null(), -pl.col("similarity"), "captured_at", "url")
    )


def _doubts(tracer: Tracer, chosen: pl.DataFrame, similar: pl.DataFrame) -> list[str]:
    """List the reasons why the origin may not be where the text was written."""
    origin, doubts = chosen.row(0, named=True), []
    by_date = are_dated(pl.concat([chosen, similar]))
    when = "published" if by_date else "snapshot"
    first = capture(origin)[when]
    if tied := len(chosen[1:].filter(~pl.col("took"), place=origin["place"])):
        doubts.append(
            f"{count(tied, 'other page')} had it in {first} too, and nothing shows which was first."
        )
    crawled = tracer.lookup.names.filter(snapshot=first).select(pl.col("site").unique())
    unseen = chosen.filter(~pl.col("took")).join(crawled, on="site", how="anti")
    if len(unseen) and not by_date:
        doubts.append(
            f"The crawl of {first} lacks {count(unseen['site'].n_unique(), 'site')} that had it "
            f"later and may have had it all along, such as {unseen['site'][0]}."
        )
    for older in map(capture, similar.filter(origin["place"] > _PLACE).head(1).to_dicts()):
        doubts.append(
            f"Another wording is older than the origin: {older['url']} had it in {older[when]}."
        )
    passages = chosen["passage"].struct.unnest()
    for url in passages.filter(credit="outside")["credited_url"].sort(nulls_last=True).head(1):
        doubts.append(f"A page that has it credits {url or 'a third source'}.")
    return doubts


def text_trace(tracer: Tracer, text: str, everything: bool) -> Row:
    quotation = Quotation(text)
    documents = quotation.documents(PageIndex(tracer.study, tracer.lookup), *OF_HOLDER)
    return traced(tracer, text, quotation, documents, everything)


def traced(
    tracer: Tracer, text: str, quotation: Quotation, documents: pl.DataFrame, everything: bool
) -> Row:
    """Return the trace of a text, given the documents that its quotation has found."""
    pages = _pages(tracer, documents)
    exact, similar = pages.filter("exact"), pages.filter(~pl.col("exact"))

    def records(rows: pl.DataFrame) -> list[Row]:
        return [
            capture(row)
            | {name: row[name] for name in ("snapshots", "start", "end", "text", "similarity")}
            | {"edits": [] if row["exact"] else edits(text, row["text"]), "passage": row["passage"]}
            for row in (rows if everything else rows.head(MOST_PAGES)).to_dicts()
        ]

    shown, others = records(exact), records(similar)
    doubts = _doubts(tracer, exact if shown else similar, similar) if len(pages) else []
    notes = notes_on(tracer)
    if others and not shown:
        doubts.insert(0, "No page has exactly these words. The origin is that of another wording.")
    if quotation.unread:
        unread = count(quotation.unread, "page version")
        notes.append(f"Left unread: {unread} with only some of the words.")
    return {
        "text": text,
        "origin": next(iter(shown + others), None),
        "doubts": doubts,
        "pages": shown,
        "more_pages": len(exact) - len(shown),
        "similar": others,
        "more_similar": len(similar) - len(others),
        "notes": notes,
    }
