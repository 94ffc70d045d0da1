"""Each page's earlier version, and the text that it kept from it."""

import polars as pl

from webstemma.core.partitions import partitions
from webstemma.core.shards import Round, Shard, sharded
from webstemma.core.store import Study
from webstemma.corpus.documents import numbered_texts, text_batches
from webstemma.corpus.identity import common_key
from webstemma.corpus.members import identified, is_new_page
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.corpus.settings import Identity
from webstemma.provenance.kept import kept_runs
from webstemma.provenance.schemas import HISTORY, KEPT, PAGE_WORDS

_LONGEST_EDIT, _STOCK_PHRASE = 8, 16


def _documents(study: Study, snapshot: str, identity: Identity) -> pl.DataFrame:
    return (
        study.scan(DOCUMENTS, snapshot)
        .select(
            *("snapshot", "url", "site", "content_hash", "instance", "published_at"),
            key=identified(identity)["key"],
            ambiguous=identified(identity)["ambiguous"],
            layout=pl.struct("text_bytes", "navigation").hash(),
        )
        .sort("url")
        .with_row_index("number")
        .collect()
    )


def _with_earlier_versions(
    study: Study, snapshot: str, earlier: list[str], identity: Identity
) -> pl.DataFrame:
    """Goes back only as far as some page still lacks one."""
    waiting, found = _documents(study, snapshot, identity), []
    for name in reversed(earlier):
        if waiting.is_empty():
            break
        old = _documents(study, name, identity)
        same_page = common_key(waiting.lazy(), old.lazy())
        old = old.with_columns(same=same_page).rename("old_{}".format)
        waiting = waiting.with_columns(same=same_page)
        for on in ("url", "same"):
            first = old.unique(f"old_{on}", keep="first")
            found.append(waiting.join(first, left_on=on, right_on=f"old_{on}", coalesce=False))
            waiting = waiting.join(found[-1], on="number", how="anti")
    unchanged = pl.col("content_hash").eq_missing(pl.col("old_content_hash"))
    pages = pl.concat([waiting.rename("old_{}".format).clear(), waiting, *found], how="diagonal")
    return pages.sort("number").with_columns(
        page="key",
        old="old_snapshot",
        # A page may have been there although no archive holds its text.
        is_new=is_new_page(study, snapshot, earlier, identity) if earlier else True,
        unchanged=unchanged,
        identical=unchanged & pl.col("layout").eq_missing(pl.col("old_layout")),
    )


def write_history(study: Study, snapshot: str, earlier: list[str], identity: Identity) -> None:
    """`earlier` names all snapshots before this one, oldest first."""
    with sharded(study) as scatter:
        paired = scatter(_pair, snapshot, earlier, identity)
        read = scatter(_read, paired, snapshot)
        scatter(_compare, paired, read).publish(KEPT, snapshot)
        lengths = study.scan(PAGE_WORDS, snapshot).sort("number").select("words")
        pages = paired.everything("pages").scan()
        study.write(HISTORY, snapshot, pl.concat([pages, lengths], how="horizontal"))


def _pair(shard: Shard, snapshot: str, earlier: list[str], identity: Identity) -> None:
    if shard.number == 0:
        pages = _with_earlier_versions(shard.study, snapshot, earlier, identity)
        shard.keep("pages", pages.select(name for name in HISTORY.columns if name != "words"))


def _read(shard: Shard, paired: Round, snapshot: str) -> None:
    """Bring together the two texts of each page that has changed."""
    is_changed, owner = pl.col("old").is_not_null() & ~pl.col("identical"), shard.owner("number")
    columns = ("url", "number", "^old.*$")
    pages = paired.everything("pages").scan().filter(is_changed).select(columns).collect()
    for chunk in numbered_texts(shard.reader, snapshot, pages):
        shard.send("new", chunk["number", "text"], owner)
    for (old,), own in pages.partition_by("old", as_dict=True).items():
        # Two pages may have the same earlier version.
        parents = own.select(url="old_url", number="old_number").unique()
        for chunk in numbered_texts(shard.reader, old, parents):
            texts = chunk.select(old_number="number", old_text="text")
            texts = own["number", "old_number"].join(texts, on="old_number").drop("old_number")
            shard.send("old", texts, owner)


def _compare(shard: Shard, paired: Round, read: Round) -> None:
    new, old = (read.received(side, shard) for side in ("new", "old"))
    if not new.rows:
        return
    pairs = (
        paired.everything("pages")
        .scan()
        .select(
            "old",
            new="snapshot",
            parent_url="old_url",
            child_url="url",
            parent="old_number",
            child="number",
        )
        .collect()
    )
    count = shard.study.partition_count(3 * (new.bytes + old.bytes))
    sides = (partitions(shard.study, side.scan(), "number", count) for side in (new, old))
    for news, olds in zip(*sides, strict=True):
        texts = news.join(olds, on="number").sort("number")
        for versions in text_batches(pairs[texts["number"]].hstack(texts.drop("number"))):
            shard.writer(KEPT).gather(kept_runs(versions))


def settled_spans(study: Study, snapshot: str) -> pl.DataFrame:
    """The `number`, `start` and `end`, in words, of the stretches that need no other source.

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
