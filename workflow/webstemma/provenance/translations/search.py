"""The job that finds a source in another language for a snapshot's unclaimed text.

`write_translations`, at the end, lists the steps. Pages are numbered through all snapshots so far.
"""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import bounds_of
from webstemma.core.hashing import mixed
from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import uncut, with_steps
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study, gathered, row_count
from webstemma.provenance.categories.citations import Credits, citations
from webstemma.provenance.matching.precedence import by_date, in_order_of_dates, in_precedence
from webstemma.provenance.schemas import HISTORY, LINK, MATCHES, TRANSLATED_PAIRS, WORDING_MATCHES
from webstemma.provenance.settings import PassageSettings
from webstemma.provenance.translations import neighbours
from webstemma.provenance.translations.neighbours import WINDOWS_AT_ONCE, Space
from webstemma.provenance.translations.passages import as_passages, choose_beads, weighed_beads
from webstemma.provenance.translations.regions import find_regions, page_of
from webstemma.provenance.translations.schemas import (
    PAGE_LANGUAGES,
    SENTENCES,
    TOKEN_COUNTS,
    WINDOW_VECTORS,
)
from webstemma.provenance.translations.unclaimed import with_looseness
from webstemma.provenance.translations.vectors import Model, Weighting

_INDEX_WINDOWS = 200_000
"""About how many windows one index holds. Ties between neighbours are broken within an index, so
this must not depend on `memory` or on the shards."""
_BYTES_PER_HIT, _BYTES_PER_SENTENCE = 400, 1500
_SPACE_FILE = "space.npz"
_LIBRARY_BYTES = 400 * 10**6


class _Pages:
    """Numbers the pages of several snapshots, of which the last is the children's."""

    def __init__(self, study: Study, snapshots: list[str]) -> None:
        self.study, self.snapshots = study, snapshots
        sizes = [row_count(study.scan(HISTORY, name)) for name in snapshots]
        self._firsts: dict[str, int] = dict(
            zip(snapshots, bounds_of(np.array(sizes)).tolist(), strict=False)
        )
        self.first_child = self._firsts[snapshots[-1]]

    def page(self, snapshot: str) -> pl.Expr:
        return pl.col("number").cast(pl.Int64) + self._firsts[snapshot]

    def id(self, snapshot: str) -> pl.Expr:
        return (self.page(snapshot) * 2**32 + pl.col("position")).alias("id")

    def windows(self, snapshots: list[str]) -> pl.LazyFrame:
        return pl.concat(
            self.study.scan(WINDOW_VECTORS, name).select(self.id(name), "language", "vector")
            for name in snapshots
        )

    def sentences(self, regions: pl.DataFrame) -> pl.DataFrame:
        """Return the sentences that lie in any region, sorted by `id`."""
        starts, stops = (
            np.sort(regions[f"child{end}", f"parent{end}"].to_numpy().ravel())
            for end in ("", "_stop")
        )
        found = []
        for name in self.snapshots:
            for rows in self.study.chunks(SENTENCES, name):
                rows = rows.with_columns(self.id(name), is_earlier=name != self.snapshots[-1])
                opened, closed = (
                    np.searchsorted(own, rows["id"], "right") for own in (starts, stops)
                )
                found.append(rows.filter(opened > closed))
        return pl.concat(found).sort("id")

    def named(self, ids: pl.Series) -> pl.DataFrame:
        """Return the page of each sentence."""
        wanted = (ids // 2**32).to_frame("page").lazy()
        pages = pl.concat(
            self.study.scan(HISTORY, name).select(
                "snapshot", "url", "site", "is_new", "words", page=self.page(name)
            )
            for name in self.snapshots
        )
        return wanted.join(pages, on="page", maintain_order="left").collect()


class Cells(Outputs):
    space = Files()
    pages = Rows()
    """The pages that changed, numbered as `id` in the order of their dates."""

    def trained(self) -> Space | None:
        """There is no space if no window has another language to look in."""
        file = self.space.paths[0] / _SPACE_FILE
        return Space(**np.load(file)) if file.exists() else None


class Indexes(Outputs):
    earlier = Files()
    """The indexes of the earlier snapshots' windows."""
    own = Files()


class Neighbours(Outputs):
    earlier = Rows()
    """The hits in earlier snapshots, addressed by the child's page."""
    own = Rows()
    """The hits within the snapshot, of which either side may turn out to be the parent."""
    pairs = Rows()
    """The `id` of the two pages of those, where their sites differ."""


class Citations(Outputs):
    citations = Rows()


class Precedence(Outputs):
    pages = Rows()
    """The `number` of each changed page. A page's sources come before it."""


class OwnHits(Outputs):
    hits = Rows()
    """The hits within the snapshot, addressed by the child's page."""


class Translations(Outputs):
    passages = Rows()


def train_cells(shard: Shard, snapshot: str, earlier: list[str]) -> Cells:
    """Cut the space of vectors into cells, by a sample of all windows so far."""
    study, cells = shard.study, Cells(shard)
    pages = _Pages(study, [*earlier, snapshot])
    windows, children = pages.windows(pages.snapshots), row_count(pages.windows([snapshot]))
    if children and windows.select(pl.n_unique("language")).collect().item() > 1:
        ids = windows.select("id").collect()["id"].to_numpy()
        count = neighbours.cell_count(children, len(ids))
        order = np.argsort(mixed(ids.astype(np.uint64)))
        drawn = pl.Series(ids[order[: neighbours.sample_size(count)]])
        sample = windows.filter(pl.col("id").is_in(drawn.implode())).collect(engine="streaming")
        space = neighbours.train_space(sample.sort("id"), count, len(ids))
        np.savez(cells.space.path / _SPACE_FILE, **space._asdict())
        changed = study.scan(HISTORY, snapshot).filter(~pl.col("unchanged"))
        cells.pages.keep(by_date(changed.drop("^old.*$").collect()))
    return cells


def index_windows(shard: Shard, cells: Cells, snapshot: str, earlier: list[str]) -> Indexes:
    """Put all windows in their cells, in indexes of a bounded size."""
    indexes, pages = Indexes(shard), _Pages(shard.study, [*earlier, snapshot])
    if not (space := cells.trained()):
        return indexes
    wanted = []
    for names, files in ((earlier, indexes.earlier), ([snapshot], indexes.own)):
        if names:
            count = math.ceil(row_count(windows := pages.windows(names)) / _INDEX_WINDOWS)
            parts = (windows.filter(page_of("id") % count == part) for part in range(count))
            wanted += [(own, files.path / str(part)) for part, own in enumerate(parts)]
    for own, folder in shard.share(wanted):
        neighbours.write_index(own.collect(engine="streaming"), space, folder)
    return indexes


def find_neighbours(
    shard: Shard, cells: Cells, indexes: Indexes, snapshot: str, earlier: list[str]
) -> Neighbours:
    """Find each window's nearest neighbours in earlier snapshots, and those in its own."""
    found, pages = Neighbours(shard), _Pages(shard.study, [*earlier, snapshot])
    if not (space := cells.trained()):
        return found
    changed = cells.pages.all().collect().sort("number")
    before, beside = (
        [index for folder in files.paths for index in folder.iterdir()]
        for files in (indexes.earlier, indexes.own)
    )
    own = shard.rows(pages.windows([snapshot]).select("id"))["id"]
    for ids in (
        own[start : start + WINDOWS_AT_ONCE] for start in range(0, len(own), WINDOWS_AT_ONCE)
    ):
        windows = pages.windows([snapshot]).filter(pl.col("id").is_in(ids.implode()))
        old, new = neighbours.nearest(windows.collect(engine="streaming"), space, before, beside)
        found.earlier.send(old, shard.owner(page_of("child")))
        found.own.keep(new)
        numbers = new.select(page_of(side) - pages.first_child for side in ("parent", "child"))
        parent, child = (changed[changed["number"].search_sorted(n)] for n in numbers.unique())
        pairs = pl.DataFrame({"parent": parent["id"], "child": child["id"]})
        found.pairs.keep(pairs.filter(parent["site"] != child["site"]))
    return found


def read_credits(shard: Shard, cells: Cells, found: Neighbours) -> Citations:
    """Read which sites are credited by the pages that have a neighbour in their own snapshot."""
    read = Citations(shard)
    if (pairs := found.pairs.all()).files:
        ids = pl.concat(pairs.scan().select(id=side) for side in ("parent", "child")).unique()
        pages = cells.pages.all().scan().select("id", "snapshot", "url", "site")
        read.citations.keep(citations(shard.reader, pages.join(ids, on="id").sort("id").collect()))
    return read


def order_pages(
    shard: Shard, cells: Cells, found: Neighbours, read: Citations, snapshot: str
) -> Precedence:
    """Order the pages by their dates and credits, as the search for other passages does."""
    ordered = Precedence(shard)
    if (pairs := found.pairs.all()).files:
        credits = Credits(read.citations.all().collect())
        pages = in_precedence(cells.pages.all().collect(), pairs.scan().unique().collect(), credits)
        ordered.pages.keep(in_order_of_dates(pages, snapshot, (), [snapshot]).select("number"))
    return ordered


def orient_hits(
    shard: Shard, found: Neighbours, ordered: Precedence, snapshot: str, earlier: list[str]
) -> OwnHits:
    """Make the later page of each hit its child. Likeness cannot tell which is the original."""
    oriented = OwnHits(shard)
    if (hits := found.own.of(shard)).files:
        first, numbers = _Pages(shard.study, [*earlier, snapshot]).first_child, ordered.pages.all()
        places = numbers.collect().with_row_index("place").sort("number")
        for some in gathered(hits):
            child, parent = (
                places["place"][places["number"].search_sorted(some[side] // 2**32 - first)]
                for side in ("child", "parent")
            )
            turned = some.filter(parent > child).select(
                child="parent", parent="child", cosine="cosine"
            )
            both = pl.concat([some.filter(parent < child), turned])
            oriented.hits.send(both, shard.owner(page_of("child")))
    return oriented


def _regions(shard: Shard, found: Neighbours, oriented: OwnHits) -> pl.DataFrame:
    sent = {True: found.earlier.of(shard), False: oriented.hits.of(shard)}
    hits = [
        own.scan().with_columns(is_earlier=is_earlier)
        for is_earlier, own in sent.items()
        if own.files
    ]
    count = shard.study.partition_count(sum(own.rows for own in sent.values()) * _BYTES_PER_HIT)
    pieces = partitions(shard.study, pl.concat(hits), page_of("child"), count)
    return pl.concat(find_regions(piece.unique(["child", "parent"])) for piece in pieces)


def _passages(
    shard: Shard, regions: pl.DataFrame, pages: _Pages, model: str, min_words: int
) -> Iterator[pl.DataFrame]:
    weighting = Weighting(Model(Path(model)), shard.study.scan(TOKEN_COUNTS, pages.snapshots[-1]))
    spanned = sum(pl.col(f"{side}_stop") - pl.col(side) for side in ("child", "parent"))
    count = shard.study.partition_count(regions.select(spanned).sum().item() * _BYTES_PER_SENTENCE)
    for own in filter(len, partitions(shard.study, regions.lazy(), page_of("child_stop"), count)):
        sentences = pages.sentences(own)
        text = weighting.weighted(sentences)
        beads = choose_beads(weighed_beads(sentences, text, own), sentences, text, min_words)
        yield as_passages(beads, sentences)


def align_sentences(
    shard: Shard,
    found: Neighbours,
    oriented: OwnHits,
    snapshot: str,
    earlier: list[str],
    model: str,
    settings: PassageSettings,
) -> Translations:
    """Align the regions around the hits, and give each sentence to its best source."""
    aligned, pages = Translations(shard), _Pages(shard.study, [*earlier, snapshot])
    if found.earlier.of(shard).rows or oriented.hits.of(shard).rows:
        regions = _regions(shard, found, oriented)
        for passages in _passages(shard, regions, pages, model, settings.min_words):
            parent, child = (pages.named(passages[f"{side}_id"]) for side in ("parent", "child"))
            links = {"old": parent["snapshot"], "new": child["snapshot"]}
            for side, page in (("parent", parent), ("child", child)):
                links |= {f"{side}_url": page["url"], f"{side}_site": page["site"]}
                links[f"{side}_share"] = passages[f"{side}_words"] / page["words"]
            rows = passages.with_columns(**links, child_is_new=child["is_new"], own_page=False)
            aligned.passages.keep(rows)
    return aligned


def _not_superseded(matches: pl.LazyFrame, translations: pl.LazyFrame) -> pl.LazyFrame:
    """Drop the loose matches whose child overlaps either side of a translation.

    A translation's parent then has no source of that kind, so no chain of sources is a cycle.
    """
    sides = pl.concat(
        translations.select(
            new=snapshot, child_url=f"{side}_url", start=f"{side}_start", end=f"{side}_end"
        )
        for side, snapshot in (("parent", "old"), ("child", "new"))
    )
    overlapping = (
        matches.filter("is_loose")
        .join(sides, on=["new", "child_url"])
        .filter(pl.col("start") < pl.col("child_end"), pl.col("end") > pl.col("child_start"))
    )
    return matches.join(overlapping, on=["child_url", "child_start"], how="anti")


@with_steps(
    uncut(train_cells),
    index_windows,
    find_neighbours,
    read_credits,
    uncut(order_pages),
    orient_hits,
    align_sentences,
    reserve=_LIBRARY_BYTES,
)
def write_translations(
    study: Study,
    snapshot: str,
    earlier: list[str],
    model: str,
    settings: PassageSettings,
    *,
    aligned: Translations,
) -> None:
    """Write the snapshot's matches: those of wording, and the translations."""
    matches = study.scan(WORDING_MATCHES, snapshot)
    pairs = TRANSLATED_PAIRS.empty().lazy()
    if (found := aligned.passages.all()).rows:
        matches = with_looseness(matches, study.scan(PAGE_LANGUAGES, *earlier, snapshot))
        both = [_not_superseded(matches, found.scan()), found.scan()]
        matches = pl.concat(both, how="diagonal_relaxed")
        shares = pl.col("^.*_share$").sort_by("child_start").sum().clip(0, 1)
        pairs = found.scan().group_by(LINK).agg(shares).sort(LINK)
    study.write(TRANSLATED_PAIRS, snapshot, pairs)
    study.write(MATCHES, snapshot, matches.sort("child_url", "child_start"))
