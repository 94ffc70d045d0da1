"""Whether the pages that get copied rank higher, are shown more and get clicked more."""

from collections import Counter
from dataclasses import replace
from typing import Any

import polars as pl

from webstemma.core.output.findings import Answer, Contributions, Finding, Method, Results
from webstemma.core.output.wording import count, listing, some
from webstemma.search.comparisons import HIGHER, LOWER, REUSE_BASELINES, TOO_FEW, UNCLEAR
from webstemma.search.instances import REUSE_SCOPES

Row = dict[str, Any]

_ALL_OTHERS, _MATCHED = REUSE_BASELINES
_WITHIN, _BETWEEN = REUSE_SCOPES
_COPIERS = {_BETWEEN: "other owners", _WITHIN: "their own owner"}
_TALLY = {
    HIGHER: "higher",
    LOWER: "lower",
    UNCLEAR: "not clearly different",
    TOO_FEW: "too few to tell",
}
_VERDICTS = {HIGHER: "yes, clearly", LOWER: "no, the opposite", UNCLEAR: "no clear difference"}
_WITH_INTERVALS = ("reuse_comparisons", "parent_comparisons", "origin_shares", "reuse_intervals")
_FEWEST_LINKS = 0.1
"""The fewest links per page for a finding on PageRank. Below it, nine pages in ten rank the
same."""
_MEASURES = {
    "pagerank": (40, "Do copied pages rank higher?", "PageRank (a measure of incoming links)"),
    "requests": (50, "Do searches show copied pages more?", "appearances in search results"),
    "clicks": (60, "Do copied pages get clicked more?", "clicks"),
    "site clicks": (60, "Do copied pages get clicked more?", "clicks on their whole site"),
}


def contribute(results: Results) -> Contributions:
    table = results.table("reuse_comparisons")
    logs = results.table("query_logs") if results.config["query_logs"] else pl.DataFrame()
    found = {
        measure: _comparison(results, measure, rows, logs)
        for measure in _MEASURES
        if len(rows := table.filter(measure=measure))
    }
    if "clicks" in found:
        found.pop("site clicks", None)
    yield from found.values()
    ranking = found.pop("pagerank", None)
    yield Answer(
        "comparisons",
        _brief(ranking) if ranking else "One snapshot cannot show which pages were reused later.",
    )
    if len(logs):
        unknown = (
            "Unknown, since no snapshot that has a log has a later one to show what was copied."
        )
        sentences = [*map(_brief, found.values())] or [unknown]
        yield from (Answer("search", sentence) for sentence in sentences)
        yield Method(_searching(results.config["search"], logs))
    if len(table):
        yield Method(_comparing(has_log=bool(found)))
    if any(results.table(name)["low"].count() for name in _WITH_INTERVALS):
        yield Method(_intervals(results))


def _brief(finding: Finding) -> str:
    return f"{finding.topic} {(finding.verdict or finding.figure).capitalize()}. {finding.sentence}"


def _interval(row: Row, level: str) -> str:
    if row["low"] is None:
        return ""
    return f" ({level} confidence interval {row['low']:.2f} to {row['high']:.2f})"


def _comparison(results: Results, measure: str, rows: pl.DataFrame, logs: pl.DataFrame) -> Finding:
    """Make a card that quotes one comparison, chosen whatever its result, and tallies the rest."""
    (rank, topic, what), level = _MEASURES[measure], results.level
    snapshots = rows["snapshot"].unique(maintain_order=True).to_list()
    found = Finding(
        rank,
        topic,
        "Too few pages are known to have been reused to tell.",
        "Only reuse whose direction is known can be compared.",
        "reuse_comparisons",
        rows.lazy(),
        figure="Cannot tell",
        covers=f"{some(snapshots)}; the category reuse",
    )
    table = rows.drop_nulls("ratio")
    if not (plain := table.filter(baseline=_ALL_OTHERS).to_dicts()):
        return found
    row = max(reversed(plain), key=lambda row: (row["low"] is not None, row["scope"] == _BETWEEN))
    graph = results.table("link_graph").filter(level="page", snapshot=row["snapshot"])
    pages, links = graph.select("nodes", "arcs").row(0)
    if measure == "pagerank" and links < _FEWEST_LINKS * pages:
        few = f"only {count(links, 'link')}" if links else "no links"
        sentence = (
            f"PageRank measures incoming links, and in {row['snapshot']} the "
            f"{count(pages, 'page')} had {few} among them."
        )
        return replace(found, sentence=sentence, caveat="Links from outside the study are unknown.")
    # Long pages are both copied more and linked more, so the fairer comparison gives the verdict.
    matched = rows.filter(baseline=_MATCHED)
    twins = matched.filter(snapshot=row["snapshot"], scope=row["scope"]).drop_nulls("ratio")
    alike = f"similar {'length' if measure == 'pagerank' else 'length and PageRank'}"
    details, others = "", "pages that nobody reused"
    for twin in twins.to_dicts():
        details = f"Against all {others}, the ratio is {row['ratio']:.2f}{_interval(row, level)}."
        row, others = twin, f"pages of {alike} that nobody reused"
    sentence = (
        f"In {row['snapshot']}, pages that {_COPIERS[row['scope']]} went on to reuse had "
        f"{row['ratio']:.2f} times the {what} of {others}{_interval(row, level)}."
    )
    if row["finding"] == TOO_FEW:
        sentence = f"Too few sites had reused pages to rule out chance. {sentence}"
    if len(matched) > 1:
        tally = [
            f"{_TALLY[found]} in {'each' if n == len(matched) else n}"
            for found, n in Counter(matched["finding"]).most_common()
        ]
        sentence += (
            f" Of the {len(matched)} such comparisons (by snapshot, and within or between owners), "
            f"the reused pages were {listing(tally)}."
        )
    caveat = (
        f"This rests on {count(row['instances'], 'reused page')} of {count(row['sites'], 'site')}."
    )
    if measure == "requests" and logs.filter(snapshot=row["snapshot"])["ranking"][0] == "replayed":
        caveat += (
            " The ranking is our own replay of the logged queries on the archived pages, and not "
            "what the real search engine showed."
        )
    caveat += " The ratio is an association, and does not show why the pages were copied."
    if measure == "pagerank":
        crossing = graph["between_sites"][0]
        caveat += (
            f" PageRank counts only the links within this study, and {crossing:,} of its "
            f"{links:,} cross from one site to another."
        )
    found = replace(found, sentence=sentence, caveat=caveat, details=details)
    # Without an interval, a ratio in large type would be taken for the answer.
    if row["finding"] == TOO_FEW:
        return found
    return replace(found, figure=f"{row['ratio']:.2f}×", verdict=_VERDICTS[row["finding"]])


def _searching(settings: Row, logs: pl.DataFrame) -> str:
    sentences = []
    if len(supplied := logs.filter(ranking="supplied")):
        names = listing(supplied["snapshot"].to_list())
        sentences.append(f"For {names}, the search results were those of the real engine.")
    if len(replayed := logs.filter(ranking="replayed")):
        queries = count(int(replayed["queries_run"].sum()), "logged query", "logged queries")
        sentences.append(
            f"For {listing(replayed['snapshot'].to_list())}, we ran {queries} against the "
            f"snapshot's pages with our own ranking: BM25 (k1 = {settings['bm25_k1']:g}, "
            f"b = {settings['bm25_b']:g}) with a PageRank weight of "
            f"{settings['pagerank_weight']:g}."
        )
    return " ".join([*sentences, f"The top {settings['top']} results counted as shown."])


def _comparing(has_log: bool) -> str:
    return (
        "We compared the pages that were known to have been reused with all other pages, and did "
        "the same for parents. We repeated each comparison with only those other pages that were "
        f"matched on length{' and, except for PageRank itself, on PageRank' * has_log}."
    )


def _intervals(results: Results) -> str:
    settings = results.config["search"]
    return (
        "Where enough sites contributed, we gave ratios and shares "
        f"{results.level} symmetric bootstrap-t intervals from {settings['resamples']:,} resamples "
        f"of whole sites (seed {settings['seed']}), taken on the logarithm of a ratio or of a "
        "share's odds."
    )
