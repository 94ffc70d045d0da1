"""Find the pages and the passages that have a sentence or some words.

The full-text index says which captures have them. Only those are read, to see where in a page the
words stand, and only as many as can be read at once.
"""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

import polars as pl

from webstemma.api.page_index import PageIndex
from webstemma.api.quotation import Quotation
from webstemma.api.text_trace import OF_HOLDER, are_dated, traced
from webstemma.core.output.masking import masked, masked_column
from webstemma.core.output.wording import count
from webstemma.core.text.chinese import in_any_form
from webstemma.core.text.words import is_unspaced
from webstemma.corpus.lookup import PAGE
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.trace.relatives import Tracer
from webstemma.report.explorer.spellings import spellings
from webstemma.report.explorer.texts import places_of
from webstemma.server.loaded_tables import LoadedTables
from webstemma.temporal.index import fulltext
from webstemma.temporal.index.reader import terms

MOST_READ, MOST_ROW_GROUPS = 600, 32
"""One look-up reads at most this many captures, from at most this many row groups."""

LISTED_PAGES = 50
_SHORTEST_PREFIX = 4
"""A shorter word must match whole, since too many words begin with it."""

_CAPTURE = (pl.col("file").cast(pl.Int64) * 2**32 + pl.col("row")).alias("capture")
_SIGNS = "#+"
_NO_LETTER = r"[^\pL\pN]"
_IN_NAME, _IN_TEXT, _UNREAD = 3.0, 1.0, 0.5
"""The scores of a passage that has the words in its URLs and titles, in its text, or perhaps."""


@dataclass(frozen=True)
class Found:
    scores: pl.DataFrame
    """The `row` and `score` of each passage that matches, with the `wording` that does."""
    way: str
    """`phrase`, `similar` or `terms`."""
    holders: dict[str, Any]
    """The pages that match: the first `rows`, their `count`, and `doubts` about the first."""
    notes: list[str] = field(default_factory=list)


def _respelled(text: pl.Expr) -> pl.Expr:
    return text.str.replace_many(spellings()).str.to_lowercase().str.replace_all("ς", "σ")


def _pattern(term: str) -> str:
    """Match a term where a word starts, in `_respelled` text. A sign as in C# must follow."""
    words = [word.replace("ς", "σ") for word in terms(term)]
    start = "" if is_unspaced(words[0]) else f"(?:^|{_NO_LETTER})"
    sign = term[len(term.rstrip(_SIGNS)) :]
    return in_any_form(start + f"{_NO_LETTER}*".join(map(re.escape, words)) + re.escape(sign))


def _holds(text: pl.Expr, term: str) -> pl.Expr:
    return _respelled(text).str.contains(_pattern(term))


class _Budget:
    """Lets the oldest captures of each look-up be read, and remembers the others."""

    def __init__(self) -> None:
        self.unread: list[pl.DataFrame] = []

    def __call__(self, captures: pl.DataFrame) -> pl.DataFrame:
        group = pl.struct("file", pl.col("row") // (DOCUMENTS.row_group_size or 1))
        fits = group.is_first_distinct().cum_sum() <= MOST_ROW_GROUPS
        captures = captures.sort(pl.col("captured_at").dt.truncate("1mo"), "file", "row")
        read = min(MOST_READ, captures.select(fits.sum()).item())
        self.unread.append(captures[read:])
        return captures[:read]


class Search:
    def __init__(self, tracer: Tracer, tables: LoadedTables, passages: pl.DataFrame) -> None:
        """`passages` has the stored columns, and each passage's `row`."""
        self._tracer, self._index = tracer, PageIndex(tracer.study, tracer.lookup)
        self._documents = self._index.documents.hstack(tables.whole(DOCUMENTS, "title"))
        self._documents = self._documents.with_columns(
            _CAPTURE, time=pl.col("snapshot").replace_strict(tracer.order, return_dtype=pl.Int32)
        )
        urls = self._documents.select(masked_column(pl.col("url"))).to_series()
        encoded = urls.filter(urls.str.contains("%", literal=True)).unique()
        urls = urls.replace(encoded, [*map(unquote, encoded)]) if len(encoded) else urls
        name = pl.concat_str(pl.lit(urls), "title", separator="\n", ignore_nulls=True)
        self._names = self._documents.select(_respelled(name)).to_series()
        self._sides = (
            places_of(passages.rename({"row": "number"}))
            .join(self._documents.select(*PAGE, "capture"), on=PAGE)
            .select("capture", "start", "end", row="number")
        )

    def _sides_in(self, captures: pl.Series) -> pl.DataFrame:
        return self._sides.filter(pl.col("capture").is_in(captures.implode()))

    def _numbered(self, captures: pl.DataFrame) -> pl.DataFrame:
        near = self._documents.filter(pl.col("url").is_in(captures["url"].implode()))
        return captures.join(near.select(*PAGE, "capture"), on=PAGE)

    def phrase(self, text: str) -> Found:
        """Trace the text as `webstemma trace --text` does, and find the passages that cover it."""
        quotation, budget = Quotation(text := masked(text, keep_length=True)), _Budget()
        documents = quotation.documents(self._index, *OF_HOLDER, affordable=budget)
        trace = traced(self._tracer, text, quotation, documents, everything=False)
        name, way = ("pages", "phrase") if trace["pages"] else ("similar", "similar")
        if trace["pages"]:
            documents = documents.filter(similarity=1)
        places = self._numbered(documents.select(*PAGE, "start", "end", "text", "similarity"))
        covering = (
            self._sides_in(places["capture"])
            .join(places, on="capture", suffix="_found")
            .filter(pl.col("start") < pl.col("end_found"), pl.col("start_found") < pl.col("end"))
            .select("row", score="similarity", wording="text")
        )
        scores, notes = [covering], trace["notes"]
        if unread := sum(map(len, budget.unread)):
            sure = self._sides_in(budget.unread[0].select(_CAPTURE).to_series())
            scores.append(sure.select("row", score=_UNREAD))
            notes.append(
                f"The oldest captures were read. {count(unread, 'later one')} may have the words "
                "too, perhaps outside the passages that are listed last. `trace --text` reads all."
            )
        holders = {
            "rows": [
                {key: page[key] for key in ("url", "snapshot", "title")}
                | {"when": page["published"] if are_dated(documents) else None}
                for page in trace[name]
            ],
            "count": len(trace[name]) + trace[f"more_{name}"],
            "doubts": trace["doubts"],
        }
        return Found(_best(pl.concat(scores, how="diagonal")), way, holders, notes)

    def _having(self, term: str) -> pl.Series:
        """Return the captures whose text has the term."""
        index, last = self._index, terms(term)[-1]
        found = [pl.Series("capture", [], pl.Int64)]
        if index.views:
            wanted = fulltext.phrase(" ".join(terms(term)) + "*" * (len(last) >= _SHORTEST_PREFIX))
            hits = fulltext.Matcher(index.views.index)(wanted, fulltext.PAGE)
            if term.endswith(tuple(_SIGNS)):  # The index has such a name without its sign.
                numbers = hits["number"].unique().sort()
                texts = pl.Series(index.views.index.texts(numbers), dtype=pl.String)
                signed = numbers.filter(pl.select(_holds(pl.lit(texts), term)).to_series())
                hits = hits.filter(pl.col("number").is_in(signed.implode()))
            versions = index.views.versions_of(hits.select(pl.col("version").unique()))
            found.append(index.captures(versions).select(_CAPTURE).to_series())
        for rows in index.lookup.read(index.unindexed.select(*PAGE, _CAPTURE), "text"):
            found.append(rows.filter(_holds(pl.col("text"), term))["capture"])
        return pl.concat(found)

    def _wordings(self, sides: pl.DataFrame, budget: _Budget) -> pl.DataFrame:
        """Give each side of a passage its `wording`, unless its capture is left unread."""
        captures = self._documents.filter(pl.col("capture").is_in(sides["capture"].implode()))
        start, end = pl.col("start"), pl.col("end")
        read = pl.concat(
            sides.join(rows, on="capture").select(
                "row", "capture", wording=pl.col("text").str.slice(start, end - start)
            )
            for rows in self._index.lookup.read(budget(captures).select(*PAGE, "capture"), "text")
        )
        return sides.join(read, on=["row", "capture"], how="left")

    def terms(self, typed: list[str]) -> Found:
        """Find what has every term in its text, its URL or its title. Each must have a word."""
        patterns, capture = [*map(_pattern, typed)], pl.col("capture")
        every = self._documents["capture"]
        named = [
            capture.is_in(every.filter(self._names.str.contains(p)).implode()) for p in patterns
        ]
        having = [capture.is_in(self._having(term).implode()) for term in typed]
        either = [a | b for a, b in zip(named, having, strict=True)]

        def passages_where(sides: pl.DataFrame, tests: list[pl.Expr]) -> pl.Series:
            """Find the passages in which each test holds on one side or the other."""
            rows = sides.filter(tests[0])["row"].unique()
            for test in tests[1:]:
                rows = rows.filter(rows.is_in(sides.filter(test)["row"].implode()))
            return rows

        by_name = passages_where(self._sides, named)
        row = pl.col("row")
        open_rows = row.is_in(passages_where(self._sides, either).implode())
        candidates = self._sides.filter(open_rows, ~row.is_in(by_name.implode()))
        read = self._wordings(candidates.filter(pl.any_horizontal(having)), budget := _Budget())
        in_text = [pl.col("respelled").str.contains(pattern) for pattern in patterns]
        sides = pl.concat([read, candidates], how="diagonal").with_columns(
            respelled=_respelled(pl.col("wording"))
        )
        sure = [a | b for a, b in zip(named, in_text, strict=True)]
        unread = capture.is_in(budget.unread[0]["capture"].implode())
        likely = passages_where(
            sides, [a | (unread & b) for a, b in zip(sure, having, strict=True)]
        )
        confirmed = row.is_in(passages_where(sides, sure).implode())
        scores = [
            by_name.to_frame().with_columns(score=_IN_NAME),
            sides.filter(confirmed, pl.any_horizontal(in_text)).select(
                "row", "wording", score=_IN_TEXT
            ),
            doubtful := likely.to_frame().filter(~confirmed).with_columns(score=_UNREAD),
        ]
        notes = [
            f"For the last {count(len(doubtful), 'passage')}, it is known only that their pages "
            "have the words. Give more words to narrow the search."
        ]
        pages = (
            self._documents.filter(either)
            .sort(~pl.all_horizontal(named), "time", "url")
            .unique("key", keep="first", maintain_order=True)
        )
        holders = {
            "rows": pages.head(LISTED_PAGES).select("url", "snapshot", "title").to_dicts(),
            "count": len(pages),
            "doubts": [],
        }
        best = _best(pl.concat(scores, how="diagonal"))
        return Found(best, "terms", holders, notes if len(doubtful) else [])


def _best(scores: pl.DataFrame) -> pl.DataFrame:
    return scores.sort("score", descending=True, maintain_order=True).unique("row", keep="first")
