"""What the provenance stage tells the report."""

import polars as pl

from webstemma.core.dates import date_text
from webstemma.core.output.findings import Answer, Contributions, Finding, Method, Results, Scope
from webstemma.core.output.wording import count, listing, shortened
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.dates import PUBLICATION
from webstemma.provenance.results.cards import Headline, percent
from webstemma.provenance.results.languages import unsought_translations
from webstemma.provenance.results.largest_copies import largest_copy
from webstemma.provenance.results.outside_sources import most_credited
from webstemma.provenance.results.spread import MOST_TEXTS
from webstemma.provenance.schemas import PASSAGES


def contribute(results: Results) -> Contributions:
    headline = Headline(results)
    yield Method(_method(results, headline.is_collection))
    if results.config["translations"]:
        from webstemma.provenance.translations import findings

        yield from findings.contribute(results)
    else:
        yield from unsought_translations(results)
    grouped = ", unless the study groups it otherwise" * bool(results.config["owners"])
    yield Scope(f"A site's owner is inferred from its domain and its own pages{grouped}.")
    yield Answer("lineage", _page_by_page(results))
    if not headline.table["of"].sum():
        yield Answer("provenance", "The pages have no words outside their menus.")
        return
    yield Method(headline.method())
    yield headline.taken()
    yield from largest_copy(results)
    yield (origins := headline.origins_of_all())
    yield Answer("provenance", f"{origins.sentence} {origins.details}".strip())
    yield from filter(None, [headline.typical_page()])
    yield from _most_spread(results, headline.is_collection)
    yield from most_credited(results)
    for name in results.config["breakdown"]:
        yield Answer("breakdown", _by_field(results, name))


def _by_field(results: Results, name: str) -> str:
    shares = results.table("field_shares").filter(pl.col("taken") > 0, field=name)
    if shares.is_empty():
        return f"By {name}, no group can be shown to have taken text from another owner."
    most = shares.sort("percent_taken", descending=True, maintain_order=True).head(3)
    parts = [
        f"{shortened(v, 60)} ({percent(own)})" for v, own in most["value", "percent_taken"].rows()
    ]
    text = f"By {name}, the share taken from other owners is highest for {listing(parts)}."
    for _, *ends, words in results.table("field_flows").filter(field=name).head(1)[:, :4].rows():
        giver, taker = (shortened(end, 60) for end in ends)
        text += f" The largest flow went from {giver} to {taker}: {words:,} words."
    return text


def _first_seen(results: Results, snapshot: str, url: str, is_collection: bool) -> str:
    if is_collection:
        page = results.study.scan(DOCUMENTS, snapshot).filter(url=url)
        if date := date_text(*page.select(PUBLICATION).collect().row(0)):
            return f"first published {'on' if len(date) >= 10 else 'in'} {date[:10]}"
    return f"first seen in {snapshot}"


def _most_spread(results: Results, is_collection: bool) -> Contributions:
    texts = results.scan("spread_texts")
    for top in texts.head(1).collect().to_dicts():
        where = f"at {top['origin_url']}" if top["alone_at_first"] else "on several pages at once"
        pages, owners = count(top["pages"], "page"), count(top["owners"], "owner")
        subject = "The reused text that spread furthest"
        if (tied := len(texts.filter(owners=top["owners"]).collect())) > 1:
            subject = (
                f"{'At least ' * (tied == MOST_TEXTS)}{tied} reused texts tie, with {owners} each. "
                "The one with the most words in all its copies"
            )
        when = _first_seen(results, top["first_snapshot"], top["origin_url"], is_collection)
        sentence = (
            f"{subject} has {count(top['words'], 'word')} and begins "
            f"“{shortened(top['text'], 80)}”. It was given or taken by {pages} of {owners}, "
            f"and was {when}, {where}."
        )
        caveat = "The text may be older than the study, and come from outside it."
        details = "Notices and other stock wording may stand on more owners' pages."
        if (everywhere := top["owners_in_any_category"]) > top["owners"]:
            details += f" With its copies in other categories, this text has {everywhere} owners."
        yield Finding(
            *(
                30,
                "How far did one reused text spread?",
                sentence,
                caveat,
                "spread_texts",
                texts,
                owners,
            ),
            filters={"family": top["family"]},
            covers="all snapshots; the category reuse",
            details=details,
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


def _method(results: Results, is_collection: bool) -> str:
    text = "We aligned each page's text with the other pages of the crawl"
    if is_collection:
        text = "We aligned each document's text with those that were not published after it"
    elif len(results.snapshots) > 1:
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
        "version, a listing, boilerplate or reuse, or else as unclear. A site's owner was its "
        "registered domain by the Public Suffix List, joined with others by redirects, analytics "
        f"ids, contact addresses and company names{listed}. "
        "A passage had a direction if the later page was dated at least a day after the earlier "
        "one, if a crawl of its site or an earlier capture lacked the text when the earlier page "
        "had it, or if it credited the earlier page. It had none if either page credited a source "
        "outside the pair, or if their dates, links or credits pointed the other way. "
        "Reuse counted as taken if it had a direction and its source had another owner, "
        "and each text counted once for an owner. A "
        "Chinese character counted as 0.65 words, and a Japanese syllable as 0.3. We computed each "
        "share again without each site's words."
    )
