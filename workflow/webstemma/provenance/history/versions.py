"""Each page's earlier version, and the text that it kept from it."""

import polars as pl

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.partitions import partitions, sorted_partitions
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.documents import numbered_texts, text_batches
from webstemma.corpus.identity.page_keys import common_key, key_of_page
from webstemma.corpus.schemas import DOCUMENT_KEYS, DOCUMENTS
from webstemma.corpus.settings import Identity
from webstemma.meaning.owned_pages import among, identified, live_pages
from webstemma.provenance.history.kept import kept_runs
from webstemma.provenance.schemas import HISTORY, KEPT, PAGE_WORDS

_LONGEST_EDIT, _STOCK_PHRASE = 8, 16
_PAGE_BYTES = 1000
_LENGTHS = ("words", "counted_words")
_IS_CHANGED = pl.col("old").is_not_null() & ~pl.col("identical")


def _documents(study: Study, snapshot: str, identity: Identity, own: pl.Expr) -> pl.DataFrame:
    numbers = study.scan(DOCUMENT_KEYS, snapshot).select("number").collect().to_series()
    pages = (
        study.scan(DOCUMENTS, snapshot)
        .with_row_index("row")
        .filter(own)
        .with_columns(**identified(identity))
        .select(
            *("row", "snapshot", "url", "site", "content_hash", "instance", "published_at"),
            *("published_precision", "dated_by", "key", "ambiguous"),
            layout=pl.struct("text_bytes", "navigation").hash(),
        )
        .collect()
    )
    return pages.drop("row").with_columns(numbers.gather(pages["row"])).sort("number")


def _with_earlier_versions(
    study: Study, snapshot: str, earlier: list[str], identity: Identity, own: pl.Expr
) -> pl.DataFrame:
    """Pair each page that `own` selects with its latest earlier version, if it has one.

    Earlier snapshots are read from the latest back, and only until every page has a version.
    """
    waiting, found = _documents(study, snapshot, identity, own), []
    # A page is not new if an earlier crawl saw it, even if no archive holds its text.
    before = live_pages(study, earlier, identity).filter(own) if earlier else None
    known = waiting.lazy().clear() if before is None else among(waiting.lazy(), before)
    numbers = known.select("number").collect().to_series()
    for name in reversed(earlier):
        if waiting.is_empty():
            break
        old = _documents(study, name, identity, own)
        same_page = common_key(waiting.lazy(), old.lazy())
        old = old.with_columns(same=same_page).rename("old_{}".format)
        waiting = waiting.with_columns(same=same_page)
        for on in ("url", "same"):
            first = old.unique(f"old_{on}", keep="first")
            found.append(waiting.join(first, left_on=on, right_on=f"old_{on}", coalesce=False))
            waiting = waiting.join(found[-1], on="number", how="anti")
    unchanged = pl.col("content_hash").eq_missing(pl.col("old_content_hash"))
    pages = pl.concat([waiting.rename("old_{}".format).clear(), waiting, *found], how="diagonal")
    return pages.with_columns(
        page="key",
        old="old_snapshot",
        is_new=~pl.col("number").is_in(numbers.implode()),
        unchanged=unchanged,
        identical=unchanged & pl.col("layout").eq_missing(pl.col("old_layout")),
    )


class PairedPages(Outputs):
    pages = Rows()
    """Each page with its earlier version, if it has one."""


class ChangedTexts(Outputs):
    """The two texts of each page that has changed, addressed by the page's `number`."""

    new = Rows()
    old = Rows()


class KeptText(Outputs):
    tables = (KEPT,)


def pair_versions(
    shard: Shard, snapshot: str, earlier: list[str], identity: Identity
) -> PairedPages:
    """Find the latest earlier version of each page."""
    study, paired = shard.study, PairedPages(shard)
    page = pl.col("url") if identity.urls == "exact" else key_of_page()
    most = max(row_count(study.scan(DOCUMENTS, name)) for name in [snapshot, *earlier[-1:]])
    count = study.partition_count(2 * most * _PAGE_BYTES // shard.count)
    for piece in range(count):
        own = shard.owns(page) & (page.hash() % count == piece if count > 1 else True)
        pages = _with_earlier_versions(study, snapshot, earlier, identity, own)
        paired.pages.keep(pages.select(name for name in HISTORY.columns if name not in _LENGTHS))
    return paired


def read_changed_texts(shard: Shard, paired: PairedPages, snapshot: str) -> ChangedTexts:
    """Bring together the two texts of each page that has changed."""
    read = ChangedTexts(shard)
    changed = paired.pages.all().scan().filter(_IS_CHANGED).select("url", "number", "^old.*$")
    count = shard.study.partition_count(row_count(changed) * _PAGE_BYTES)
    for pages in sorted_partitions(shard.study, changed, "number", paired.pages.all().rows, count):
        _send_texts(shard, snapshot, pages, read)
    return read


def _send_texts(shard: Shard, snapshot: str, pages: pl.DataFrame, read: ChangedTexts) -> None:
    owner = shard.owner("number")
    for chunk in numbered_texts(shard.reader, snapshot, pages):
        read.new.send(chunk["number", "text"], owner)
    for (old,), own in pages.partition_by("old", as_dict=True).items():
        # Two pages may have the same earlier version.
        parents = own.select(url="old_url", number="old_number").unique()
        for chunk in numbered_texts(shard.reader, old, parents):
            texts = chunk.select(old_number="number", old_text="text")
            texts = own["number", "old_number"].join(texts, on="old_number").drop("old_number")
            read.old.send(texts, owner)


def find_kept_text(shard: Shard, paired: PairedPages, read: ChangedTexts) -> KeptText:
    """Find the runs of words that each changed page has kept."""
    kept, new, old = KeptText(shard), read.new.of(shard), read.old.of(shard)
    if not new.rows:
        return kept
    pairs = (
        paired.pages.all()
        .scan()
        .filter(_IS_CHANGED & shard.owns("number"))
        .select(
            "old",
            new="snapshot",
            parent_url="old_url",
            child_url="url",
            parent="old_number",
            child="number",
        )
    )
    count = shard.study.partition_count(3 * (new.bytes + old.bytes) + new.rows * _PAGE_BYTES)
    sides = (partitions(shard.study, side.scan(), "number", count) for side in (new, old))
    pieces = partitions(shard.study, pairs, "child", count)
    for own, news, olds in zip(pieces, *sides, strict=True):
        texts = own.join(news.join(olds, on="number"), left_on="child", right_on="number")
        for versions in text_batches(texts.sort("child")):
            kept.writer(KEPT).gather(kept_runs(versions))
    return kept


@with_steps(pair_versions, read_changed_texts, find_kept_text)
def write_history(
    study: Study,
    snapshot: str,
    earlier: list[str],
    identity: Identity,
    *,
    paired: PairedPages,
    kept: KeptText,
) -> None:
    """`earlier` names all snapshots before this one, oldest first."""
    kept.publish(KEPT, snapshot)
    lengths = study.scan(PAGE_WORDS, snapshot).sort("number").select(_LENGTHS).collect()
    pages = paired.pages.all()
    count = study.partition_count(pages.rows * _PAGE_BYTES)
    pieces = sorted_partitions(study, pages.scan(), "number", pages.rows, count)
    study.write(HISTORY, snapshot, (own.hstack(lengths[own["number"]]) for own in pieces))


def settled_spans(study: Study, snapshot: str) -> pl.DataFrame:
    """Return the page `number`, `start` and `end`, in words, of each stretch that needs no source.

    These are kept runs and the small edits between them. A stock phrase that a rewritten page
    happens to keep is not among them, since it may be part of a passage.
    """
    start, end, number = pl.col("start"), pl.col("end"), pl.col("number")
    apart = number.ne_missing(number.shift()) | (start > end.shift() + _LONGEST_EDIT)
    return (
        study.scan(KEPT, snapshot)
        .select(number="child", start="child_word", end=pl.col("child_word") + pl.col("words"))
        .sort("number", "start")
        .group_by(number, apart.cum_sum().alias("stretch"))
        .agg(start.min(), end.max())
        .filter(end - start >= _STOCK_PHRASE)
        .select("number", "start", "end")
        .collect()
    )
