"""What the corpus is, and how its gaps limit the findings."""

from collections.abc import Iterator

import polars as pl

from webstemma.core.dates import date_text
from webstemma.core.output.findings import Answer, Contributions, Limit, Method, Results, Scope
from webstemma.core.output.wording import count, listing, some
from webstemma.corpus.coverage import is_collection
from webstemma.corpus.intake.damage import damage_sentences
from webstemma.corpus.schemas import DOCUMENTS

_LOST = (
    *("unresolved_revisit", "not_fetched", "bot_challenge", "too_large"),
    *("unreadable_page", "damaged", "undated", "scanned_pdf", "broken_pdf", "empty_row"),
)
_PLACEHOLDERS = ("soft_404", "parked_domain", "hosting_placeholder", "bot_challenge")


def contribute(results: Results) -> Contributions:
    snapshots, pairs = results.snapshots, results.table("coverage")
    documents = results.study.scan(DOCUMENTS, *snapshots)
    pages, sites = documents.select(pl.len(), pl.n_unique("site")).collect().row(0)
    if is_collection(results.study, snapshots, pairs):
        scope = f"{count(pages, 'document')} from {count(sites, 'site')}, {_published(documents)}."
        yield Scope(scope)
        yield from _dates(documents)
        unit = "We took the collection as complete, and each document's date as its publication."
    else:
        names = listing(snapshots) if len(snapshots) < 7 else f"{snapshots[0]} to {snapshots[-1]}"
        scope = (
            f"{count(pages, 'archived page')} from {count(sites, 'site')}, "
            f"in {count(len(snapshots), 'snapshot')} ({names})."
        )
        yield Scope(
            f"{scope} A snapshot is one crawl of the sites, and a page counts once in each "
            "snapshot."
        )
        yield from _coverage(pairs)
        unit = (
            "We took a page to be the visible text of its URL's last complete capture in a "
            "snapshot."
        )
    yield from _records(results)

    text = f"We analysed {scope}{' The snapshots were synthetic.' * results.synthetic} {unit}"
    stand_ins = results.table("intake").filter(pl.col("outcome").is_in(_PLACEHOLDERS))
    if len(stand_ins):
        text += (
            f" We left out {count(int(stand_ins['records'].sum()), 'capture')} of parked domains, "
            "bot challenges, soft 404s or hosting placeholders."
        )
    given = {key: value for key, value in results.config["filters"].items() if value}
    if given:
        text += f" Captures were filtered by {listing([key.replace('_', ' ') for key in given])}."
    yield Method(text)


def _published(documents: pl.LazyFrame) -> str:
    dates = documents.select("published_at", "published_precision").drop_nulls().unique()
    ends = dates.sort(pl.all()).collect()[[0, -1]].rows()
    first, last = ((date_text(*end) or "")[:10] for end in ends)
    return f"published in {first}" if first == last else f"published from {first} to {last}"


def _dates(documents: pl.LazyFrame) -> Iterator[Limit]:
    counts = dict(documents.group_by("published_precision").len().collect().rows())
    parts = [
        f"Only the {unit} is known of {count(counts[unit], 'document')}, so their order within "
        f"a {unit} is not."
        for unit in ("year", "month")
        if unit in counts
    ]
    if None in counts:
        parts.append(f"There is no date for {count(counts[None], 'document')}.")
    yield Limit(
        " ".join(["The dates of publication are the table's own, and were not checked.", *parts])
    )


def _coverage(pairs: pl.DataFrame) -> Iterator[Limit]:
    if pairs.is_empty():
        return
    again = pairs["percent_crawled_again"].to_list()
    span = " to ".join(dict.fromkeys(f"{end(again):.0f}%" for end in (min, max)))
    sentence = f"Each later crawl revisited {span} of the previous crawl's pages."
    if poor := [f"{a} and {b}" for a, b in pairs.filter(~pl.col("enough"))["old", "new"].rows()]:
        sentence += (
            f" The crawls of {some(poor, ' and of ')} overlap too little to tell which pages are "
            "new: a page that seems new may only have been missed before."
        )
    yield Limit(sentence, "coverage")


def _records(results: Results) -> Contributions:
    ledger, outcome = results.table("intake"), pl.col("outcome")
    reasons = ledger.group_by("outcome", "meaning", maintain_order=True).agg(pl.sum("records"))
    kept = reasons.filter(outcome == "document")["records"].sum()
    sentence = f"Of the {ledger['records'].sum():,} records in the archives, {kept:,} became pages."
    others = reasons.filter(outcome != "document").sort("records", "outcome")
    for _, meaning, records in others.tail(1).rows():
        sentence += f" The commonest other outcome was “{meaning}” ({records:,})."
    lost = reasons.filter(outcome.is_in(_LOST) | outcome.str.starts_with("filtered"))
    damage = damage_sentences(results.table("intake_damage"))
    yield from (Limit(told, "intake_damage") for told in damage)
    if len(lost):
        named = "; ".join(f"{row['meaning']}, {row['records']:,}" for row in lost.to_dicts())
        sentence += f" Skipped records that may have been pages: {named}."
        yield Limit(sentence, "intake")
    elif not damage:
        sentence += " None was damaged, too large or filtered out."
    yield Answer("intake", sentence)
    if files := results.table("intake_files")["source"].n_unique():
        yield Limit(f"{count(files, 'file')} could not be read, or only in part.", "intake_files")
