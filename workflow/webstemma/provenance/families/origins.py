"""Families: a text and all its copies.

Each passage is followed back, through passages and kept text, to the earliest capture that has
most of it. Passages that end at the same stretch of one capture are a family.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.core.output.masking import masked_strings
from webstemma.core.storage.store import Study, row_count
from webstemma.core.text.tokens import split_words
from webstemma.corpus.documents import numbered_texts, text_batches
from webstemma.provenance.schemas import HISTORY, KEPT, MATCHES
from webstemma.provenance.spans import place

ORIGIN_SHARE = 0.5
"""A passage is followed back to a capture only if that has more than this share of it."""

FAMILY_SHARE = 2 / 3
"""A passage joins a family if it covers more than this share of the family's text. Any two members
then share a third of that text, whereas a chain of overlaps could join texts with nothing in
common."""

_STRETCH = ["child", "child_start", "child_end", "parent", "parent_start", "parent_end"]
_CAPTURE, _START, _END, _PARENT, _PARENT_START, _PARENT_END = range(len(_STRETCH))
_BEYOND = 1 << 62


def _document(snapshot: str, url: str) -> pl.Expr:
    return pl.struct(snapshot=snapshot, url=url).hash()


_DOCUMENTS = {"child": _document("new", "child_url"), "parent": _document("old", "parent_url")}


class _Captures:
    """Numbers all documents. One that is identical to an earlier one gets that one's number."""

    def __init__(self, study: Study, snapshots: list[str], matches: pl.LazyFrame) -> None:
        """Only the documents of the `matches` can be looked up by their URLs."""
        self._history = study.scan(HISTORY, *snapshots).with_row_index("capture")
        sizes = [row_count(study.scan(HISTORY, name)) for name in snapshots]
        self._firsts = dict(zip(snapshots, bounds_of(np.array(sizes)).tolist(), strict=False))
        self.numbers = np.arange(sum(sizes), dtype=np.uint32)
        for name in snapshots:
            same = study.scan(HISTORY, name).filter("identical")
            own, earlier = same.select("number", self._row("old", "old_number")).collect()
            self.numbers[self._firsts[name] + own.to_numpy()] = self.numbers[earlier]
        wanted = pl.concat(matches.select(**_DOCUMENTS).collect().get_columns()).unique()
        key = _document("snapshot", "url")
        rows = (
            self._history.filter(key.is_in(wanted.implode())).select("capture", key=key).collect()
        )
        self._keys, self._rows = Factorization(rows["key"]), rows["capture"].to_numpy()

    def _row(self, snapshot: str, number: str) -> pl.Expr:
        return pl.col(number) + pl.col(snapshot).replace_strict(self._firsts, return_dtype=pl.Int64)

    def of_matches(self, matches: pl.LazyFrame) -> pl.DataFrame:
        """Return the matches in their order, with numbers in place of their documents."""
        found = matches.with_columns(**_DOCUMENTS).select(_STRETCH).collect()
        rows = {role: self._rows[self._keys.find(found[role])] for role in _DOCUMENTS}
        return self._numbered(found.with_columns(**rows))

    def of_kept_runs(self, kept: pl.LazyFrame) -> pl.DataFrame:
        rows = kept.with_columns(self._row("new", "child"), self._row("old", "parent"))
        return self._numbered(rows.select(_STRETCH).collect())

    def _numbered(self, rows: pl.DataFrame) -> pl.DataFrame:
        numbers = {role: self.numbers[rows[role].to_numpy()] for role in _DOCUMENTS}
        return rows.with_columns(**numbers).cast(pl.Int64)

    def named(self, captures: pl.Series) -> pl.DataFrame:
        captures = captures.cast(pl.UInt32)
        rows = self._history.filter(pl.col("capture").is_in(captures.implode()))
        found = rows.select(
            "capture", "number", first_snapshot="snapshot", origin_url="url"
        ).collect()
        return found[found["capture"].search_sorted(captures)].drop("capture")


@inlined
def _first_ending_after(sources: Integers, low: int, high: int, position: int) -> int:
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if sources[middle, _END] <= position else (low, middle)
    return low


@inlined
def _overlap(row: Integers, start: int, end: int) -> int:
    return int(min(end, row[_END]) - max(start, row[_START]))


@inlined
def _in_parent(row: Integers, position: int) -> int:
    """Map a character of the child to its place in the parent, taking edits as evenly spread."""
    length, parent_length = row[_END] - row[_START], row[_PARENT_END] - row[_PARENT_START]
    return int(row[_PARENT_START] + (position - row[_START]) * parent_length // length)


@kernel
def _follow_back(stretches: Integers, sources: Integers, bounds: Integers) -> Integers:
    """Follow each row of capture, start and end back to its origin.

    `sources` has the columns of `_STRETCH`, sorted and without overlaps in a child. `bounds` says
    which of its rows each child has.
    """
    origins, given = stretches.copy(), np.zeros(len(bounds), np.int64)
    for origin in origins:
        share = 1.0
        # Dates that contradict the order of the snapshots could lead in a circle.
        for _ in range(len(bounds)):
            capture, start, end = origin[_CAPTURE], origin[_START], origin[_END]
            first = last = _first_ending_after(sources, bounds[capture], bounds[capture + 1], start)
            while last < bounds[capture + 1] and sources[last, _START] < end:
                given[sources[last, _PARENT]] += _overlap(sources[last], start, end)
                last += 1
            # Follow the parent that gave the most text, and only its pieces near the longest one.
            parent, shift, most = -1, 0, (0, 0)
            for row in sources[first:last]:
                merit = given[row[_PARENT]], _overlap(row, start, end)
                if merit > most:
                    parent, shift, most = row[_PARENT], row[_PARENT_START] - row[_START], merit
            low, high, covered = _BEYOND, 0, 0
            for row in sources[first:last]:
                given[row[_PARENT]] = 0
                is_near = abs(row[_PARENT_START] - row[_START] - shift) <= end - start
                if row[_PARENT] == parent and is_near:
                    low = min(low, _in_parent(row, max(start, row[_START])))
                    high = max(high, _in_parent(row, min(end, row[_END])))
                    covered += _overlap(row, start, end)
            share *= covered / max(end - start, 1)
            if share <= ORIGIN_SHARE:
                break
            origin[_CAPTURE], origin[_START], origin[_END] = parent, low, high
    return origins


@kernel
def _leaders(origins: Integers) -> Integers:
    """Return for each origin the row of the origin that founds its family.

    The rows of capture, start and end must be distinct, and sorted longest first within each
    capture.
    """
    leaders, own, count = np.arange(len(origins)), np.empty(len(origins), np.int64), 0
    for k in range(len(origins)):
        count = count if k and origins[k, _CAPTURE] == origins[k - 1, _CAPTURE] else 0
        best = FAMILY_SHARE
        for other in own[:count]:
            start, end = origins[other, _START], origins[other, _END]
            share = _overlap(origins[k], start, end) / max(end - start, 1)
            if share > best:
                leaders[k], best = other, share
        if leaders[k] == k:
            own[count], count = k, count + 1
    return leaders


def _matrix(rows: pl.DataFrame) -> Integers:
    return np.array(rows.to_numpy(), np.int64, order="C")


def _sources(study: Study, snapshots: list[str], captures: _Captures) -> pl.DataFrame:
    """Return where each stretch of each capture came from.

    Passages overrule overlapping kept runs.
    """
    kept = captures.of_kept_runs(study.scan(KEPT, *snapshots))
    matches = captures.of_matches(study.scan(MATCHES, *snapshots)).sort("child", "child_start")
    starts, ends = (place(matches["child"], matches[edge]) for edge in ("child_start", "child_end"))
    following = np.searchsorted(ends, place(kept["child"], kept["child_start"]), side="right")
    clear = np.append(starts, _BEYOND)[following] >= place(kept["child"], kept["child_end"])
    return pl.concat([matches, kept.filter(clear)]).sort("child", "child_start")


def find_families(
    study: Study, snapshots: list[str], passages: pl.LazyFrame, references: Sequence[str] = ()
) -> tuple[pl.Series, pl.DataFrame]:
    """Return each passage's family, and each `family` with its origin, numbered from the oldest."""
    captures = _Captures(study, [*references, *snapshots], study.scan(MATCHES, *snapshots))
    sources = _sources(study, snapshots, captures)
    bounds = bounds_of(np.bincount(sources["child"], minlength=len(captures.numbers)))
    copied = captures.of_matches(passages).select(_STRETCH[_PARENT:])
    found = _follow_back(_matrix(copied), _matrix(sources), bounds)
    origins = pl.DataFrame(found, ["capture", "origin_start", "origin_end"], orient="row")

    length = pl.col("origin_end") - pl.col("origin_start")
    distinct = origins.unique().sort("capture", -length, "origin_start")
    leaders = distinct[_leaders(_matrix(distinct))]
    distinct = distinct.with_columns(family=leaders.to_struct().rank("dense"))
    families = leaders.with_columns(distinct["family"]).unique().sort("family")
    first = captures.named(families["capture"])
    members = origins.join(distinct, on=origins.columns, maintain_order="left")
    return members["family"], families.drop("capture").hstack(first)


def _quoted(documents: pl.DataFrame, families: pl.DataFrame) -> pl.DataFrame:
    """Add each family's text. Edges that were mapped through edits move out to whole words."""
    rows = documents.select("number").with_row_index("row")
    own, words = families.join(rows, on="number").sort("family"), split_words(documents["text"])
    edges = words.character_edges()
    starts, ends = (place(words.owners(), edges[side::2]) for side in (0, 1))
    first = np.searchsorted(ends, place(own["row"], own["origin_start"]), side="right")
    last = np.searchsorted(starts, place(own["row"], own["origin_end"])) - 1
    start, end = pl.col("origin_start"), pl.col("origin_end")
    shown = masked_strings(documents["text"], keep_length=True)  # the cut may fall within a URL
    return own.with_columns(
        origin_start=edges[2 * first], origin_end=edges[2 * last + 1], words=last - first + 1
    ).with_columns(text=pl.lit(shown).gather("row").str.slice(start, end - start))


def with_texts(study: Study, families: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the families in pieces, with their `text` and its number of `words`."""
    for (snapshot,), own in families.partition_by("first_snapshot", as_dict=True).items():
        origins = own.select("number", url="origin_url").unique()
        for chunk in numbered_texts(study, snapshot, origins):
            yield from (_quoted(documents, own) for documents in text_batches(chunk))
