"""The findings on where the added words came from."""

from typing import Any

import polars as pl

from webstemma.core.output.findings import Answer, Contributions, Finding, Method, Results, Scope
from webstemma.core.output.wording import count, listing, shortened, some
from webstemma.provenance.results.headline import BETWEEN, WITHIN
from webstemma.provenance.results.periods import POOLED, first_period
from webstemma.provenance.results.reuse import MOST_TEXTS, owner_flows
from webstemma.provenance.schemas import DIRECTED, PASSAGES, PROVENANCE, headline_period

Row = dict[str, Any]

_NOT_REUSE = {
    "version": "other versions of an owner's own pages",
    "site_copy": "whole sites or folders published again",
    "moved": "pages that only moved",
    "listing": "index pages",
    "boilerplate": "notices and templates",
}


def contribute(results: Results) -> Contributions:
    yield Method(_method(results))
    grouped = ", unless the study groups it otherwise" * bool(results.config["owners"])
    yield Scope(f"A site's owner is its registered domain, such as example.org{grouped}.")
    yield Answer("lineage", _page_by_page(results))
    table = results.table("origin_shares").filter(pl.col("of") > 0)
    if table.is_empty():
        yield Answer("provenance", "The pages have no words outside their menus.")
        return
    periods = table.unique("period", maintain_order=True)
    later = periods.filter(pl.col("period") != first_period(results.snapshots).name)
    quoted = headline_period(results.table("origin_shares"))
    shares = {row["share"]: row for row in table.filter(period=quoted).to_dicts()}
    covered = pl.col("comparable") if quoted == POOLED else pl.col("period") == quoted
    origins = results.table("word_origins").filter(covered)

    apart = table.filter(
        pl.col("period").is_in(later["period"].implode()), ~pl.col("comparable"), share="reuse"
    )
    left_out = _left_out(apart) if quoted == POOLED else ""
    yield (lead := _origins(results, shares, origins, left_out))
    yield Answer("provenance", lead.sentence)
    yield _across_owners(results, shares[BETWEEN], shares[WITHIN], origins)
    yield from _most_spread(results)


def _left_out(reuse: pl.DataFrame) -> str:
    parts = [f"{name} ({_percent(own)} reuse)" for name, own in reuse["period", "percent"].rows()]
    if not parts:
        return ""
    return (
        f"The shares leave out the words added from {some(parts, ' and from ')}, since those "
        "crawls overlap too little."
    )


def _how_classed(results: Results, ends: list[str]) -> str:
    """A reader takes reuse to be copying between authors, which pages of one site seldom show."""
    words, at_home = pl.col("words").cast(pl.Int64), pl.col("parent_site") == pl.col("child_site")
    reuse = results.study.scan(PASSAGES, *ends).filter(category="reuse")
    own, total = reuse.select(own=words.filter(at_home).sum(), of=words.sum()).collect().row(0)
    parts = []
    if 2 * own > total:
        parts.append(f"Of the reuse, {own / total:.0%} is between pages of one site.")
    if not results.config["labels"]:
        parts.append("Rules chose the categories, and no sample of this study has been checked.")
    return " ".join(parts)


def _percent(value: float) -> str:
    return "under 0.1%" if 0 < value < 0.05 else f"{value:.1f}%"


def _firmness(row: Row, share: str, level: str) -> str:
    if row["lowest"] is None:
        return "All these words are on one site."
    if row["weightiest_site"] is None:
        return f"Leaving out any one site does not change {share}."
    if row["settles"]:
        without = _percent(row["percent_without_it"])
        return (
            f"One site largely decides {share}: without {row['weightiest_site']} it is {without}."
        )
    lowest, highest = _percent(row["lowest"]), _percent(row["highest"])
    text = f"With any one site left out, {share} is {lowest} to {highest}"
    if row["low"] is None:
        return f"{text}; a few sites weigh too much for a confidence interval."
    return (
        f"{text}; its {level} confidence interval is {_percent(row['low'])} to "
        f"{_percent(row['high'])}."
    )


def _card(
    rank: int, topic: str, row: Row, sentence: str, caveat: str, rows: pl.LazyFrame, **filters: Any
) -> Finding:
    return Finding(
        *(rank, topic, sentence, caveat, "origin_shares", rows),
        figure=_percent(row["percent"]),
        verdict="rests on one site" if row["settles"] else "",
        interval=None if row["low"] is None else (row["low"], row["percent"], row["high"]),
        filters={"category": "reuse", **filters} if row["count"] else None,
    )


def _when(snapshots: list[str], ends: list[str]) -> str:
    first = snapshots.index(ends[0])
    if not first:
        return f"in the crawl of {ends[0]}"
    if ends == snapshots[first : first + len(ends)]:
        return f"that pages added from {snapshots[first - 1]} to {ends[-1]}"
    periods = [f"from {snapshots[snapshots.index(end) - 1]} to {end}" for end in ends]
    return "that pages added " + (listing(periods) if len(ends) < 4 else f"in {len(ends)} periods")


def _origins(
    results: Results, shares: dict[str, Row], origins: pl.DataFrame, left_out: str
) -> Finding:
    reuse, ends = shares["reuse"], origins["snapshot"].unique(maintain_order=True).to_list()
    sentence = (
        f"Of the {count(reuse['of'], 'word')} {_when(results.snapshots, ends)}, "
        f"{_percent(shares['original']['percent'])} were original and {reuse['count']:,} "
        f"({_percent(reuse['percent'])}) were reused from another work."
    )
    by_size = sorted(_NOT_REUSE, key=lambda name: -shares[name]["count"])
    if rest := [name for name in by_size if shares[name]["count"]]:
        parts = [f"{_NOT_REUSE[name]} ({_percent(shares[name]['percent'])})" for name in rest]
        sentence += f" The rest were in {listing(parts)}."
    sentence += f" {_firmness(reuse, 'the share of reuse', results.level)}"

    caveat = "Original means only that no other crawled page had the text first."
    if ends[0] == results.snapshots[0]:
        caveat = "Shared text counts as original once. One crawl cannot date it."
    elif unseen := origins["on_new_sites"].sum():
        share = _percent(100 * int(unseen) / reuse["of"])
        caveat += (
            f" {share.capitalize()} of the words are on sites new to the crawl, and may be older."
        )
    caveat = " ".join(filter(None, [left_out, caveat, _how_classed(results, ends)]))
    if ends[0] != results.snapshots[0] and not reuse["comparable"]:
        sentence += " These two crawls overlap too little, so many of the words may be older."
    rows = (
        results.study.scan(PROVENANCE, *ends)
        .filter(pl.col("words") > pl.col("kept"))
        .drop("site", "owner")
        .sort("reuse", "snapshot", "url", descending=[True, False, False])
    )
    return _card(
        10, "How much of the added text was reused?", reuse, sentence, caveat, rows, period=ends
    )


def _across_owners(results: Results, between: Row, within: Row, origins: pl.DataFrame) -> Finding:
    topic = "How much was reused between owners?"
    ends = origins["snapshot"].unique(maintain_order=True).to_list()
    if not between["count"]:
        sentence = "None of that text was reused between owners."
        return Finding(20, topic, sentence, evidence="word_origins")
    words = "the crawl's words" if ends[0] == results.snapshots[0] else "the added words"
    sentence = (
        f"Of {words}, {between['count']:,} ({_percent(between['percent'])}) were reused "
        f"from another owner, and {within['count']:,} from the same owner's other works. "
        f"{_firmness(between, 'the share between owners', results.level)}"
    )
    passages = (
        results.study.scan(PASSAGES, *ends)
        .filter(~pl.col("same_owner"), category="reuse")
        .sort("words", "new", "child_url", "child_start", descending=[True, False, False, False])
    )
    for giver, taker, most, *_ in owner_flows(passages).head(1).collect().rows():
        sentence += (
            f" The largest flow of known direction went from {giver} to {taker}: {most:,} words."
        )
    caveat = "Two owners may both have had a text from a third, or be one company."
    if (
        unknown := passages.filter(~DIRECTED)
        .select(pl.col("words").cast(pl.Int64).sum())
        .collect()
        .item()
    ):
        caveat = f"For {unknown:,} of the shared words, nothing shows who had them first. {caveat}"
    rows = passages.select("words", "direction", page="child_url", shared_with="parent_url")
    return _card(20, topic, between, sentence, caveat, rows, period=ends, between="owners")


def _most_spread(results: Results) -> Contributions:
    texts = results.scan("spread_texts")
    for top in texts.head(1).collect().to_dicts():
        where = f"at {top['origin_url']}" if top["alone_at_first"] else "on several pages at once"
        pages, owners = count(top["pages"], "page"), count(top["owners"], "owner")
        subject = "The text that spread furthest"
        if (tied := len(texts.filter(owners=top["owners"]).collect())) > 1:
            subject = (
                f"{'At least ' * (tied == MOST_TEXTS)}{tied} reused texts tie, with {owners} each. "
                "The one with the most words in all its copies"
            )
        sentence = (
            f"{subject} has {count(top['words'], 'word')} and begins "
            f"“{shortened(top['text'], 80)}”. It was on {pages} of {owners}, and was first seen "
            f"in {top['first_snapshot']}, {where}."
        )
        caveat = "The text may be older than the study, and come from outside it."
        yield Finding(
            *(30, "How far did one text spread?", sentence, caveat, "spread_texts", texts, owners),
            filters={"family": top["family"]},
        )


def _page_by_page(results: Results) -> str:
    counts = results.study.scan(PASSAGES).select(
        pl.len(), pl.col("child_url").n_unique(), (pl.col("category") == "reuse").sum()
    )
    passages, pages, reuse = counts.collect().row(0)
    if not passages:
        return "No two pages share a passage."
    return (
        f"{count(passages, 'passage')} on {count(pages, 'page')} also stood on another page. "
        f"Of these, {reuse:,} were reuse."
    )


def _method(results: Results) -> str:
    text = "We aligned each page's text with the other pages of the crawl"
    if len(results.snapshots) > 1:
        text = (
            "A word was kept if it stood in a run of six that its page's earlier version had too, "
            "and was otherwise added. We aligned each page's added text with all earlier "
            "snapshots and then with its own"
        )
    listed = ", unless our own table grouped it otherwise" * bool(results.config["owners"])
    return (
        f"{text}, leaving out menus and site templates, and gave each passage of at least "
        f"{results.config['passages']['min_words']} words one source. Rules on URLs, titles, "
        "wording and the extent of the shared text classed a passage as a move, a site copy, a "
        "version, a listing, boilerplate or reuse. A site's owner was its registered domain by the "
        f"Public Suffix List{listed}. We computed each share again without each site's words."
    )
