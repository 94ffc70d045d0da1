"""The record behind the view of one page: its versions, what it took and what it gave."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from webstemma.corpus.lookup import PAGE
from webstemma.provenance.schemas import DIRECTED, MATCHES, PASSAGES, PROVENANCE, TEMPLATE_SPANS
from webstemma.report.explorer.histories import Capture, Histories
from webstemma.report.explorer.page_text import PageText
from webstemma.report.explorer.records import Records
from webstemma.report.explorer.word_origins import (
    Layers,
    Piece,
    Restored,
    Version,
    pieces_of,
    version_of,
)

_AS_CHILD, _AS_PARENT = ["new", "child_url"], ["old", "parent_url"]
_NAME = ["new", "child_start", "child_url"]
"""The columns by which the script names a passage."""


def _grouped(rows: pl.DataFrame, *key: str) -> defaultdict[Any, list[Any]]:
    return defaultdict(list, rows.rows_by_key(key, named=True, include_key=True))


class Pages:
    """The pages that have some captures, each with all its captures."""

    def __init__(self, records: Records, captures: pl.DataFrame) -> None:
        self._records, self._histories = records, Histories(records.find, captures)
        rows = [(*one, entry.page, entry.number) for one, entry in self._histories.entries.items()]
        schema = dict.fromkeys([*PAGE, "page"], pl.String) | {"number": pl.UInt32}
        places = range(len(records.snapshots))
        time = pl.col("snapshot").replace_strict(records.snapshots, places, default=-1)
        self.captures = pl.DataFrame(rows, schema, orient="row").sort(time, "url")

    def _where(self, key: list[str]) -> pl.DataFrame:
        return self.captures.select(PAGE).rename(dict(zip(PAGE, key, strict=True)))

    def _templates(self) -> defaultdict[Capture, list[tuple[int, int]]]:
        found = defaultdict(list)
        studied = self.captures.filter(pl.col("snapshot").is_in(self._records.snapshots))
        for (snapshot,), own in studied.partition_by("snapshot", as_dict=True).items():
            spans = self._records.study.scan(TEMPLATE_SPANS, snapshot)
            spans = spans.filter(pl.col("number").is_in(own["number"].implode()))
            spans = own.lazy().join(spans, on="number").select("url", "start", "end")
            for url, start, end in spans.collect().rows():
                found[snapshot, url].append((start, end))
        return found

    def _restored(self) -> defaultdict[Capture, list[Restored]]:
        keys = self._where(_AS_CHILD).select(pl.lit(True).alias("own_page"), *_AS_CHILD)
        places = ("child_start", "child_end", *_AS_PARENT, "parent_start", "parent_end")
        matches, found = self._records.find(MATCHES, keys, *places), defaultdict(list)
        for _, new, url, start, end, old, old_url, old_start, old_end in matches.iter_rows():
            found[new, url].append((start, end, (old, old_url), old_start, old_end))
        return found

    def _given(self) -> pl.DataFrame:
        """Sum up the passages of which a page is the parent, for each other page and category."""
        columns, words = (*_NAME, "category", "direction"), pl.col("counted_words").alias("words")
        passages = self._records.find(PASSAGES, self._where(_AS_PARENT), *columns, words)
        return (
            passages.join(self.captures, left_on=_AS_PARENT, right_on=PAGE)
            .sort(-pl.col("words").cast(pl.Int64), "child_start")
            .group_by("page", *_AS_CHILD, "category", directed=DIRECTED)
            .agg(pl.first("child_start"), pl.sum("words"), passages=pl.len())
            .sort(-pl.col("words").cast(pl.Int64), *_NAME)
        )

    def records(
        self, texts: Mapping[Capture, PageText], most_takers: int | None = None
    ) -> Iterator[dict[str, Any]]:
        """Yield each page's record. Its pieces name passages by their place in `taken`."""
        find, redacted = self._records.find, self._records.redacted
        places = ("child_start", "child_end", *_AS_PARENT)
        taken = find(PASSAGES, self._where(_AS_CHILD), *places, "category", "direction")
        taken = taken.sort("child_start")
        shown = redacted(taken).to_dicts()
        passages = _grouped(taken.with_row_index("row"), *_AS_CHILD)
        restored = self._restored()
        given, templates = self._given(), self._templates()
        takers = _grouped(given.select("page").hstack(redacted(given.drop("page"))), "page")

        named = self.captures.select(PAGE)
        described = named.join(
            self._records.captures(named)[0], on=PAGE, maintain_order="left"
        ).join(find(PROVENANCE, named, "owner"), on=PAGE, how="left", maintain_order="left")
        descriptions = dict(zip(named.rows(), redacted(described).to_dicts(), strict=True))

        for page, own in self.captures["page", *PAGE].rows_by_key("page").items():
            versions: dict[Capture, Version] = {}
            pieces: list[list[Piece]] = []
            captures, sources = [], list[dict[str, Any]]()
            for capture in own:
                entry, numbered = self._histories.entries[capture], []
                for row in passages[capture]:
                    numbered.append((row["child_start"], row["child_end"], len(sources)))
                    sources.append(shown[row["row"]])
                old = versions.get(entry.earlier) if entry.earlier else None
                if old and entry.identical:
                    versions[capture] = old
                else:
                    kept = self._histories.runs(capture, "words")
                    layers = Layers(templates[capture], kept, restored[capture], numbered)
                    versions[capture] = version_of(texts[capture], entry, layers, versions)
                    pieces.append(pieces_of(versions[capture], old))
                captures.append(descriptions[capture] | {"version": len(pieces) - 1})
            listed = takers[page][:most_takers]
            yield {
                "captures": captures,
                "versions": pieces,
                "taken": sources,
                "given": [{k: v for k, v in row.items() if k != "page"} for row in listed],
                "more_given": len(takers[page]) - len(listed),
            }

    def distinct(self) -> pl.DataFrame:
        """List the captures whose texts `records` needs."""
        entries = self._histories.entries

        def repeats(capture: Capture) -> bool:
            entry = entries[capture]
            old = entries.get(entry.earlier) if entry.earlier else None
            return bool(entry.identical and old and old.page == entry.page)

        marks = [not repeats(capture) for capture in self.captures.select(PAGE).rows()]
        return self.captures.filter(pl.Series(marks, dtype=pl.Boolean)).select(PAGE)
