"""The headline in words. Every number is read from a table, and none is worked out here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from webstemma.core.output.findings import Bar, BarKind, Finding, Results
from webstemma.core.output.wording import count, listing, some
from webstemma.provenance.results import headline as names
from webstemma.provenance.results.flows import BETWEEN_OWNERS
from webstemma.provenance.results.periods import POOLED, UNDATED, first_period
from webstemma.provenance.schemas import (
    PASSAGES,
    PROVENANCE,
    TAKEN,
    WHOLE_COLLECTION,
    headline_period,
)

Row = dict[str, Any]

_NOT_TAKEN = {
    names.TOGETHER: "that were issued on the same day",
    names.OUTSIDE: "that come from a source outside the study",
    names.UNKNOWN: "of which nothing shows who had them first",
}
_KINDS_OF_REUSE = {
    names.BETWEEN: "text shared between owners",
    names.WITHIN: "an owner's own text",
    names.REPEATED: "further copies of what an owner had already taken",
}
_OTHER_ORIGINS = {
    "version": "other versions of an owner's own pages",
    "site_copy": "whole sites or folders published again",
    "moved": "pages that only moved",
    "listing": "index pages",
    "boilerplate": "notices and templates",
    "unclear": "shared text that we cannot class",
}
_CHART: dict[str, tuple[str, BarKind]] = {
    TAKEN: ("Taken from another owner", "taken"),
    names.TOGETHER: ("Issued together with another owner", "shared"),
    names.OUTSIDE: ("Shared, from an outside source", "shared"),
    names.UNKNOWN: ("Shared, direction unknown", "shared"),
    names.REPEATED: ("Further copies of such text", "shared"),
    names.WITHIN: ("Reused from the owner's other works", "own"),
    "version": ("Other versions of a page", "own"),
    "moved": ("Pages that only moved", "own"),
    "listing": ("Index pages", "own"),
    "site_copy": ("Sites or folders published again", "other"),
    "boilerplate": ("Notices and templates", "other"),
    "unclear": ("Shared text that we cannot class", "other"),
    "original": ("Not found elsewhere", "unmatched"),
}
"""The shares that together make up all the added words."""
_INTERVALS = {
    "sites": "from resampling sites",
    "labels": "for this corpus, given the labels",
    "sites and labels": "from resampling sites, and given the labels",
}


def percent(value: float) -> str:
    return "under 0.1%" if 0 < value < 0.05 else f"{value:.1f}%"


def _words(row: Row) -> str:
    return f"{row['count']:,} ({percent(row['percent'])})"


def _sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


@dataclass(frozen=True)
class Headline:
    """The cards of a study in which some words were added."""

    results: Results

    @cached_property
    def table(self) -> pl.DataFrame:
        return self.results.table("origin_shares")

    @cached_property
    def period(self) -> str:
        return headline_period(self.table)

    @cached_property
    def shares(self) -> dict[str, Row]:
        return {row["share"]: row for row in self.table.filter(period=self.period).to_dicts()}

    @property
    def is_collection(self) -> bool:
        return self.period == WHOLE_COLLECTION

    @property
    def is_first_crawl(self) -> bool:
        return self.period == first_period(self.results.snapshots).name

    @cached_property
    def origins(self) -> pl.DataFrame:
        """The rows of `word_origins` for the periods that the headline covers."""
        is_pooled = self.period in (POOLED, WHOLE_COLLECTION)
        covered = pl.col("comparable") if is_pooled else pl.col("period") == self.period
        return self.results.table("word_origins").filter(covered)

    @cached_property
    def ends(self) -> list[str]:
        """The snapshots whose added words it covers."""
        own = self.origins["snapshot"].unique(maintain_order=True).to_list()
        return self.results.snapshots if self.is_collection else own

    @property
    def scope(self) -> str:
        """Says which words the shares are of."""
        snapshots, ends = self.results.snapshots, self.ends
        words, first = count(self.shares[TAKEN]["of"], "word"), snapshots.index(ends[0])
        if self.is_collection:
            return f"the {words} in the whole collection"
        if self.is_first_crawl:
            return f"the {words} in the crawl of {ends[0]}"
        if ends == snapshots[first : first + len(ends)]:
            return f"the {words} that pages added from {snapshots[first - 1]} to {ends[-1]}"
        periods = [f"from {snapshots[snapshots.index(end) - 1]} to {end}" for end in ends]
        when = listing(periods) if len(ends) < 4 else f"in {len(ends)} periods"
        return f"the {words} that pages added {when}"

    @property
    def periods(self) -> str:
        """Names the periods that the headline covers."""
        if self.is_collection:
            return "the whole collection"
        return f"the words {'in' if self.is_first_crawl else 'added by'} {some(self.ends)}"

    def method(self) -> str:
        """Say which periods the headline pools, so that a reader can reproduce it."""
        return _sentences(f"The main shares are of {self.scope}.", self._left_out())

    def taken(self) -> Finding:
        taken, between = self.shares[TAKEN], self.shares[names.BETWEEN]
        rows = (
            self.results.study.scan(PASSAGES, *self.ends)
            .filter(BETWEEN_OWNERS, category="reuse")
            .sort(-pl.col("counted_words").cast(pl.Int64), "new", "child_url", "child_start")
            .select(
                *(pl.col("counted_words").alias("words"), "direction", "credit", "days"),
                page="child_url",
                shared_with="parent_url",
            )
        )
        figure, shared = percent(taken["percent"]), percent(between["percent"])
        verdicts = {
            f"taken, of {shared} shared": shared != figure,
            "rests on one site": taken["settles"],
        }
        filters: Row = {"category": "reuse", "period": self.ends, "between": "owners"}
        # They are in the order of how much they limit the finding. The first is always shown.
        caveats = [self._firmness() * bool(taken["settles"]), self._left_out(), self._how_classed()]
        caveat, *others = filter(None, [*caveats, self._what_is_unseen()])
        firmness = self._firmness() * (not taken["settles"])
        return Finding(
            10,
            "How much new text did owners take from each other?",
            self._how_much(),
            caveat,
            "origin_shares",
            rows,
            figure=figure,
            verdict="; ".join(words for words, holds in verdicts.items() if holds),
            interval=None
            if taken["low"] is None
            else (taken["low"], taken["percent"], taken["high"]),
            filters=filters if between["count"] else None,
            covers=f"{self.periods}; the category reuse",
            details=_sentences(self._not_taken(), firmness, self._by_period(), *others),
            chart=[
                Bar(label, self.shares[name]["percent"], kind)
                for name, (label, kind) in _CHART.items()
                if self.shares[name]["count"] or name == TAKEN
            ],
        )

    def _how_much(self) -> str:
        taken = self.shares[TAKEN]
        if not taken["count"]:
            return f"Of {self.scope}, none can be shown to have been taken from another owner."
        credited, uncredited = (self.shares[n]["count"] for n in (names.CREDITED, names.UNCREDITED))
        estimated = "an estimated " * (taken["percent_as_classed"] is not None)
        return (
            f"Of {self.scope}, {estimated}{_words(taken)} were taken from another owner: "
            f"{credited:,} with credit and {uncredited:,} without."
        )

    def _not_taken(self) -> str:
        rows = {name: self.shares[name] for name in _NOT_TAKEN if self.shares[name]["count"]}
        parts = [f"{_words(row)} {_NOT_TAKEN[name]}" for name, row in rows.items()]
        lead = "Owners also share words that do not count as taken"
        return f"{lead}: {listing(parts)}." if parts else ""

    def _firmness(self) -> str:
        row, parts = self.shares[TAKEN], []
        if row["count"] and row["lowest"] is None:
            parts.append("All these words are on one site.")
        elif row["settles"]:
            parts.append(
                f"One site largely decides the share taken: without the words on "
                f"{row['weightiest_site']} it is {percent(row['percent_without_it'])}."
            )
        elif row["count"]:
            span = " to ".join(dict.fromkeys(percent(row[end]) for end in ("lowest", "highest")))
            parts.append(f"With any one site left out, the share taken is {span}.")
        if row["low"] is not None:
            parts.append(
                f"The {self.results.level} confidence interval is {percent(row['low'])} to "
                f"{percent(row['high'])}, {_INTERVALS[row['interval_covers']]}."
            )
        elif row["count"] and row["lowest"] is not None and not row["settles"]:
            parts.append("Too few sites carry weight for a confidence interval.")
        return _sentences(*parts)

    def _by_period(self) -> str:
        """Pooling hides a site that decides one period, so name the period that moves most."""
        own = self.origins["period"].unique()
        rows = self.table.filter(pl.col("period").is_in(own.implode()), share=TAKEN)
        rows = rows.filter(pl.col("of") > 0, pl.col("period") != UNDATED)
        if len(rows) < 2 or not rows["count"].sum():
            return ""
        shares = rows["percent"].to_list()
        text = f"By period it is {percent(min(shares))} to {percent(max(shares))}"
        move = (pl.col("percent") - pl.col("percent_without_it")).abs()
        for row in rows.drop_nulls("weightiest_site").sort(-move, "period").head(1).to_dicts():
            text += (
                f", and one site moves it most for {row['period']}: from {percent(row['percent'])} "
                f"to {percent(row['percent_without_it'])} without {row['weightiest_site']}"
            )
        return f"{text}."

    def _left_out(self) -> str:
        if self.is_collection:
            return ""
        if self.is_first_crawl:
            return "One crawl cannot date text, so only pages' dates and credits show who took it."
        if self.period != POOLED:
            return "These two crawls overlap too little, so many of the words may be older."
        is_later = pl.col("period") != first_period(self.results.snapshots).name
        apart = self.table.filter(is_later, ~pl.col("comparable"), pl.col("of") > 0, share=TAKEN)
        parts = [
            f"{name} ({percent(own)} taken)" for name, own in apart["period", "percent"].rows()
        ]
        return (
            f"The shares leave out the words added from {some(parts, ' and from ')}, since those "
            "crawls overlap too little."
        ) * bool(parts)

    def _how_classed(self) -> str:
        """Only the category `reuse` counts, so say how far the categories were checked."""
        if (as_classed := self.shares[TAKEN]["percent_as_classed"]) is None:
            return "Rules chose what counts as reuse, and no sample of this study has been checked."
        precision = self.results.table("label_precision").filter(pl.col("category") != "all")
        unchecked = [name.replace("_", " ") for name in precision.filter(labelled=0)["category"]]
        return _sentences(
            f"Without the correction for unlabelled passages, it is {percent(as_classed)}.",
            f"The sample has nothing classed as {listing(unchecked)}, so that is taken as right."
            * bool(unchecked),
        )

    def _what_is_unseen(self) -> str:
        unclear = int(self.origins.filter(origin="unclear")["between_owners"].sum())
        return _sentences(
            f"Not counted are {count(unclear, 'word')} that owners share, of which it is unclear "
            "whether they are reuse." * bool(unclear),
            "Two owners may both have had a text from a third, or be one company."
            * bool(self.shares[names.BETWEEN]["count"]),
        )

    def _listed(self, words: dict[str, str]) -> str:
        """List those of some shares that are not zero, the largest first."""
        rows = [row for name, row in self.shares.items() if name in words and row["count"]]
        rows.sort(key=lambda row: -row["count"])
        return listing([f"{words[row['share']]} ({percent(row['percent'])})" for row in rows])

    def origins_of_all(self) -> Finding:
        original, reuse = self.shares["original"], self.shares["reuse"]
        where = "collection" if self.is_collection else "crawl"
        kinds, rest = self._listed(_KINDS_OF_REUSE), self._listed(_OTHER_ORIGINS)
        sentence = _sentences(
            f"Of {self.scope}, {percent(original['percent'])} were not found elsewhere in the "
            f"{where}.",
            f"Another {_words(reuse)} were reuse: {kinds}." * bool(kinds),
        )
        caveat = f"Text that was not found may still come from outside the {where}."
        if self.is_collection or self.is_first_crawl:
            caveat += " The first copy of a shared text counts as not found."
        elif unseen := int(self.origins["on_new_sites"].sum()):
            share = percent(100 * unseen / original["of"]).capitalize()
            caveat += f" {share} of the words are on sites new to the crawl, and may be older."
        rows = (
            self.results.study.scan(PROVENANCE, *self.ends)
            .filter(pl.col("words") > pl.col("kept"))
            .drop("site", "owner")
            .sort("reuse", "snapshot", "url", descending=[True, False, False])
        )
        return Finding(
            *(20, "Where did all the new text come from?", sentence, caveat, "word_origins", rows),
            figure=percent(original["percent"]),
            verdict=f"not found elsewhere in the {where}",
            filters={"category": "reuse", "period": self.ends} if reuse["count"] else None,
            covers=f"{self.periods}; all categories",
            details=f"The rest were {rest}." * bool(rest),
        )

    def typical_page(self) -> Finding | None:
        table = self.results.table("typical_pages").filter(period=self.period)
        rows = {row["share"]: row for row in table.to_dicts()}
        name = TAKEN if rows[TAKEN]["pages_with_any"] else names.BETWEEN
        if not (row := rows[name])["pages_with_any"]:
            return None
        noun = "document" if self.is_collection else "page"
        did = "took text from" if name == TAKEN else "share reused text with"
        sentence = (
            f"T{self.scope[1:]} are in {count(row['pages'], noun)}. Of these, "
            f"{row['pages_with_any']:,} ({percent(row['percent_with_any'])}) {did} another owner. "
            f"Such text is {percent(row['median'])} of the median {noun}'s new words, and "
            f"{percent(row['median_with_any'])} among those that have any."
        )
        flows = self.results.scan("owner_flows").head(1).collect()
        for giver, taker, words, *_ in flows.rows():
            when = "The" if self.is_collection else "Over all snapshots, the"
            sentence += f" {when} largest flow went from {giver} to {taker}: {words:,} words."
        return Finding(
            *(22, f"What does the typical {noun} take?", sentence),
            caveat="The counts follow the category of each passage, and are not estimates."
            * (self.shares[TAKEN]["percent_as_classed"] is not None),
            evidence="typical_pages",
            figure=percent(row["percent_with_any"]),
            verdict=f"of the {noun}s {'took' if name == TAKEN else 'share'} any",
            covers=f"{self.periods}; the category reuse",
        )
