"""Which pages and seeds a snapshot's added text is compared with.

A source is a page as it was last seen with the text. So a job needs all seeds of the snapshot
before, but of older snapshots only those that their pages then lost.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import bounds_of
from webstemma.core.arrays.factorize import Factorization, as_keys, pair_keys
from webstemma.core.jobs.outputs import Outputs
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.store import Study, gathered
from webstemma.meaning.dates import DATED_BY_TABLE
from webstemma.provenance.matching.page_rows import narrow
from webstemma.provenance.matching.seeds import SeedFilters, page_seeds
from webstemma.provenance.schemas import (
    HISTORY,
    KEPT,
    LOST_SEEDS,
    PAGE_WORDS,
    SEED,
    matches_of_wording,
)

_CANDIDATE = ("snapshot", "number", "url", "site", "page", "is_new", "published_at", "dated_by")


def _originals(study: Study, snapshot: str) -> pl.Series:
    """Return the `number` of each page that is not a later duplicate within its site."""
    columns = ("snapshot", "number", "site", "instance", "published_at", "dated_by")
    return first_duplicates(narrow(study.scan(HISTORY, snapshot), *columns))["number"]


def first_duplicates(pages: pl.DataFrame) -> pl.DataFrame:
    """Keep the first of a site's duplicates in each snapshot, by date if a table gives one."""
    by_date = pl.when(DATED_BY_TABLE).then("published_at")
    order = pl.arg_sort_by(by_date, nulls_last=True, maintain_order=True)
    rows = pages.select(order).to_series().to_numpy()
    snapshot, site, instance = pages.select(pl.col("snapshot", "site", "instance").hash())
    keys = pair_keys(pair_keys(snapshot, site), instance)
    is_kept = pages["instance"].is_null().to_numpy()
    is_kept[rows[Factorization(keys[rows]).firsts]] = True
    return pages.filter(is_kept)


class LostSeeds(Outputs):
    tables = (LOST_SEEDS,)


def _kept_whole(kept: pl.DataFrame, lengths: pl.LazyFrame) -> pl.LazyFrame:
    """Return the `number` of each page whose `kept` spans leave out none of its words."""
    start, end = pl.col("start"), pl.col("end")
    reached = end.sort_by(start).cum_max().shift(fill_value=0)
    pages = kept.lazy().group_by("number").agg(end.max(), has_gap=(start.sort() > reached).any())
    return pages.join(lengths, on="number").filter(~pl.col("has_gap"), end == pl.col("length"))


def seed_dropped_text(shard: Shard, snapshot: str, following: str) -> LostSeeds:
    """Make the seeds of the text that the `following` snapshot's pages did not keep."""
    study, lost = shard.reader, LostSeeds(shard)
    kept = (
        study.scan(KEPT, following)
        .filter(old=snapshot)
        .select(number="parent", start="parent_word", end=pl.col("parent_word") + pl.col("words"))
        .collect()
    )
    unchanged = study.scan(HISTORY, following).filter("unchanged", old=snapshot)
    grown = _kept_whole(kept, study.scan(PAGE_WORDS, snapshot))
    whole = pl.concat([unchanged.select(number="old_number"), grown.select("number")]).collect()
    changed = _originals(study, snapshot).to_frame().join(whole, on="number", how="anti")
    for seeds in gathered(page_seeds(study, snapshot, changed["number"], kept)):
        lost.writer(LOST_SEEDS).add(seeds.with_columns(snapshot=pl.lit(snapshot)))
    return lost


@with_steps(seed_dropped_text)
def write_lost_seeds(study: Study, snapshot: str, following: str, *, lost: LostSeeds) -> None:
    lost.publish(LOST_SEEDS, snapshot)


def borrowings(study: Study, earlier: list[str], translations: bool) -> pl.DataFrame:
    """Sum the `words` that each `url` has taken from each `other_site`, by their hashes."""
    table = matches_of_wording(translations)
    matches = study.scan(table, *earlier) if earlier else table.empty().lazy()
    return (
        matches.filter(pl.col("parent_site") != pl.col("child_site"))
        .group_by(url=pl.col("child_url").hash(), other_site=pl.col("parent_site").hash())
        .agg(pl.sum("words"))
        .collect(engine="streaming")
    )


def candidate_pages(
    study: Study,
    earlier: list[str],
    children: pl.DataFrame,
    others: pl.DataFrame,
    borrowed: pl.DataFrame,
) -> pl.DataFrame:
    """List the possible sources, latest snapshot first, and then the `children`.

    A seed leads only to its first few pages, so pages whose text is mostly `borrowed` come last in
    their snapshot. Of a site's duplicates, only the first is marked `is_source`. Those of the
    `others` that have no date come before all the rest.
    """
    taken = borrowed.group_by("url").agg(taken=pl.sum("words"))
    is_copy = 2 * pl.col("taken").fill_null(0) > pl.col("words")
    others, firsts = others.with_columns(is_source=True), first_duplicates(children)["number"]
    sources = [
        others.filter(~DATED_BY_TABLE),
        others.filter(DATED_BY_TABLE),
        children.with_columns(is_source=pl.col("number").is_in(firsts.implode())),
    ]
    if earlier:
        found = [first_duplicates(narrow(study.scan(HISTORY, earlier[-1]))).lazy()]
        if older := earlier[:-1]:
            page = ["snapshot", "number"]
            lost = study.scan(LOST_SEEDS, *older).select(page).unique().collect(engine="streaming")
            losers = study.scan(HISTORY, *older).join(lost.lazy(), on=page, how="semi")
            found.append(narrow(losers).lazy())
        pages = pl.concat(own.select(*_CANDIDATE, "words") for own in found)
        pages = pages.join(taken.lazy(), on="url", how="left").sort(
            _age(earlier), is_copy, "number"
        )
        sources.insert(1, pages.with_columns(is_source=True).collect())
    return pl.concat(own.select(*_CANDIDATE, "is_source") for own in sources)


def _age(snapshots: list[str]) -> pl.Expr:
    """Return each row's age: how many of these snapshots follow its own."""
    return pl.col("snapshot").cast(pl.Enum(snapshots[::-1])).to_physical().cast(pl.UInt16)


def by_id(
    seeds: Iterable[pl.DataFrame], pages: pl.DataFrame, snapshots: list[str]
) -> Iterator[pl.DataFrame]:
    """Yield the seeds with their page's `id`. Seeds without an `age` are of the last snapshot."""
    own = pages.filter(pl.col("snapshot").is_in(snapshots))
    ages, numbers = (column.to_numpy() for column in own.select(_age(snapshots), "number"))
    sizes = np.zeros(len(snapshots), np.int64)
    np.maximum.at(sizes, ages, numbers + 1)
    firsts, ids = bounds_of(sizes), np.zeros(sizes.sum(), np.uint32)
    ids[firsts[ages] + numbers] = own["id"]
    for chunk in seeds:
        first = firsts.take(chunk["age"].to_numpy()) if "age" in chunk else 0
        yield chunk.select("position", "shingle", id=ids.take(first + chunk["number"].to_numpy()))


def source_seeds(
    study: Study, earlier: list[str], others: pl.DataFrame, names: list[str], wanted: SeedFilters
) -> Iterator[pl.DataFrame]:
    """Yield the seeds of earlier snapshots and of the `others` that pass the filters.

    Each has the `age` of its snapshot among the `names`.
    """
    by_snapshot = others.partition_by("snapshot", as_dict=True)
    whole = {name: own["number"] for (name,), own in by_snapshot.items()}
    whole |= {name: _originals(study, name) for name in earlier[-1:]}
    for name, numbers in whole.items():
        for seeds in gathered(page_seeds(study, name, numbers, wanted=wanted)):
            yield seeds.with_columns(age=pl.lit(names[::-1].index(name), pl.UInt16))
    if files := study.share(study.files(LOST_SEEDS, *earlier[:-1]) if earlier[:-1] else []):
        lost = pl.scan_parquet(list(files), glob=False).select(*SEED, age=_age(names))
        batches = lost.collect_batches()
        yield from gathered(own[wanted.passing(as_keys(own["shingle"]))] for own in batches)
