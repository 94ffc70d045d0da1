"""Count the words of the pages that came and went, and update each site's word lists by them."""

import itertools
from collections.abc import Iterator

import polars as pl

from webstemma.core.arrays.factorize import Factorization, pair_keys, sum_by
from webstemma.core.hashing import stable_hash
from webstemma.core.jobs.outputs import Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.schemas import Table
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Study, gathered, row_count
from webstemma.corpus.difference import Difference
from webstemma.corpus.documents import text_batches
from webstemma.corpus.language import languages
from webstemma.corpus.payloads import CHUNK_BYTES
from webstemma.survey.measuring.banners import banner_words
from webstemma.survey.measuring.counting import count_words
from webstemma.survey.measuring.formulas import coleman_liau, vocabulary
from webstemma.survey.measuring.outputs import PageCounts, SiteMeasures
from webstemma.survey.measuring.terms import UNSPACED_LANGUAGES, unspaced_terms
from webstemma.survey.measuring.topic_words import Setting, SiteWords, changed_rows
from webstemma.survey.regrouping import ROW_BYTES, Sums, net
from webstemma.survey.schemas import (
    CUMULATIVE,
    FRINGES,
    GROUPS,
    MOST_EARLIER,
    SURVEY,
    TURNOVER,
    WORDS,
)
from webstemma.survey.settings import Topics
from webstemma.survey.word_rows import WORD

_LEAST_KEPT = 0.7
"""A changed page is counted twice, so with fewer pages kept it is quicker to count all afresh."""
_MOST_TURNOVER = 2
"""Beyond this turnover, words are counted afresh, so that stored changes do not pile up."""
_FRINGE_BYTES = 1500
"""A fringe takes 256 bytes, and reading and summing it makes several copies."""

_COLUMNS = ["site", "language", "text", "navigation"]
_GROUP_SUMS = ["documents", "size", "sentences", "content", "letters"]
_SUMMED: dict[Table, list[str | pl.Expr]] = {
    WORDS: ["group", WORD, "form", "is_run", "times", "pages", "count"],
    FRINGES: [*FRINGES.columns],
}
_VOCABULARY = ["site", "tokens", "types", "theoretical_vocabulary"]


def _starting_point(
    study: Study, snapshot: str, base: str | None
) -> tuple[Difference, list[str], float]:
    """Return the pages to count, and the snapshot's row of `TURNOVER`."""
    difference = Difference(study, snapshot, base, "text", _LEAST_KEPT)
    if difference.base is not None:
        earlier, turnover = study.scan(TURNOVER, difference.base).collect().row(0)
        turnover += difference.added.mean() + difference.removed.mean()
        if turnover <= _MOST_TURNOVER and len(earlier) < MOST_EARLIER:
            return difference, [*earlier, difference.base], turnover
    return Difference(study, snapshot, None, "text"), [], 0


def count_text(shard: Shard, counts: PageCounts, snapshot: str, base: str | None = None) -> None:
    """Send each site's shard the counts of its added pages, and the negated ones of its removed."""
    difference, earlier, turnover = _starting_point(shard.study, snapshot, base)
    counts.start.keep(pl.DataFrame([(earlier, turnover)], dict(TURNOVER.columns), orient="row"))
    signed = itertools.chain(
        (rows.with_columns(sign=1) for rows in difference.added_documents(shard, _COLUMNS)),
        (rows.with_columns(sign=-1) for rows in difference.removed_documents(shard, _COLUMNS)),
    )
    # Counting a chunk has a fixed cost, so small ones are put together.
    for chunk in gathered(signed, CHUNK_BYTES // 2, _text_bytes):
        _count(shard, counts, chunk.drop_nulls("site"))
    if difference.base is not None and shard.count > 1:
        groups = shard.study.scan(GROUPS, difference.base)
        keys, owners = groups.select("group", shard.owner("site")).collect()
        known = Factorization(keys)
        for table in CUMULATIVE:
            for rows in shard.reader.chunks(table, *earlier):
                # A group that has vanished is not found, and its rows add up to nothing.
                found = known.find(rows["group"])
                owner = pl.lit(owners.gather(found[found >= 0]))
                counts.of_base[table.name].send(rows.filter(found >= 0), owner)


def _text_bytes(pages: pl.DataFrame) -> int:
    return int(pages["text"].str.len_bytes().sum())


def _count(shard: Shard, counts: PageCounts, chunk: pl.DataFrame) -> None:
    """Count words by group, which is a site's pages in one language, with the pages' `sign`."""
    if chunk.is_empty():
        return
    chunk = chunk.with_columns(language=languages(chunk["language"], chunk["text"]))
    name = pl.concat_str("site", "language", separator=" ", ignore_nulls=True)
    keys = chunk.select(stable_hash(name)).to_series()
    groups = Factorization(pair_keys(keys, chunk["sign"] > 0))
    signs = chunk["sign"].gather(groups.firsts)
    keys, owners = keys[groups.firsts], chunk[groups.firsts].select(shard.owner("site"))[:, 0]
    chunk = chunk.with_columns(group=groups.numbers).sort("group")
    words, sentences, fringes = zip(*map(count_words, text_batches(chunk)), strict=True)
    pages = chunk.select(
        *("group", "site", "language"),
        documents=1,
        size=pl.col("text") != "",
        sentences=pl.concat(sentences),
    )
    counted, content = pl.concat(words), pl.col("times").cast(pl.Int64) * pl.col("pages")
    lengths = counted.select(
        "group", content=content, letters=content * pl.col("form").str.len_chars()
    )
    sums = sum_by(pages, ["group"], ["documents", "size", "sentences"]).join(
        lengths.group_by("group").sum(), on="group", how="left"
    )
    for output, rows, signed in (
        (counts.groups, sums, pl.col(_GROUP_SUMS).fill_null(0)),
        (counts.fringes, pl.concat(fringes), pl.lit(1, pl.Int32).alias("pages")),
        (
            counts.words,
            pl.concat([counted, unspaced_terms(chunk, counted)]),
            pl.col("pages", "count"),
        ),
    ):
        owner, sign = (pl.lit(own.gather(rows["group"])) for own in (owners, signs))
        output.send(rows.with_columns(signed * sign, group=keys.gather(rows["group"])), owner)


def _with_site(groups: pl.DataFrame) -> pl.DataFrame:
    """Add each group's `site_language` and `site_size`. An unknown language becomes the site's."""
    language = pl.col("language")
    commonest = language.sort_by("size", "language", descending=[True, False]).drop_nulls()
    return groups.with_columns(
        site_language=commonest.first().over("site"), site_size=pl.sum("size").over("site")
    ).with_columns(language.fill_null(pl.col("site_language")))


def measure_text(
    shard: Shard, counts: PageCounts, measured: SiteMeasures, snapshot: str, topics: Topics
) -> pl.DataFrame:
    """Write the changes to the word lists, and return a row of measures for each site."""
    earlier = counts.start.of(shard).collect()["earlier"].item().to_list()
    old, vocabularies = (
        shard.study.scan(table, earlier[-1]).filter(shard.owns("site")).collect()
        if earlier
        else table.empty()
        for table in (GROUPS, SURVEY)
    )
    changes = pl.concat(
        [GROUPS.empty(), *(rows.select(*GROUPS.columns) for rows in counts.groups.of(shard))]
    )
    new = net(pl.concat([old, changes]), ["group"], _GROUP_SUMS)
    measured.writer(GROUPS).add(new.sort("group"))
    old, new = _with_site(old), _with_site(new)

    is_changed = pl.col("site").is_in(changes["site"].implode())
    vocabularies = vocabularies.filter(~is_changed).select(_VOCABULARY)
    if len(changes):
        groups = old.filter(is_changed), new.filter(is_changed)
        found = _update_words(shard, counts, measured, snapshot, earlier, groups, topics)
        vocabularies = pl.concat([vocabularies, found])
    readability = (
        new.filter(~pl.col("language").is_in(UNSPACED_LANGUAGES).fill_null(False))
        .group_by("site")
        .agg(coleman_liau=coleman_liau(*map(pl.sum, ("letters", "content", "sentences"))).first())
    )
    return (
        new.select("site", language="site_language")
        .unique()
        .join(vocabularies, on="site", how="left")
        .join(readability, on="site", how="left")
    )


def _update_words(
    shard: Shard,
    counts: PageCounts,
    measured: SiteMeasures,
    snapshot: str,
    earlier: list[str],
    groups: tuple[pl.DataFrame, pl.DataFrame],
    topics: Topics,
) -> pl.DataFrame:
    """Write the changes to the words of some sites, and return the size of their vocabularies.

    `groups` has the sites' groups in the base and in the snapshot.
    """
    study, named = shard.study, pl.lit(snapshot).alias("snapshot")

    def beside_base(
        table: Table, sent: Rows, key: str | pl.Expr, row_bytes: int
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Yield partitions of the base's rows for these sites, each with the changes to it."""
        changes, old = sent.of(shard), table.empty().lazy()
        if earlier:
            routed = counts.of_base[table.name].of(shard)
            old = routed.scan() if routed.files else study.scan(table, *earlier)
        count = study.partition_count((row_count(old) + changes.rows) * row_bytes)
        # Most of the base's rows are only summed, so they need no partitions that fit the cache.
        count = max(count, partition_count(study, changes.rows))
        old = old.filter(pl.col("group").is_in(groups[0]["group"].implode()))
        old = old.select(_SUMMED[table])
        olds, news = (partitions(study, rows, key, count) for rows in (old, changes.scan()))
        return zip(olds, news, strict=True)

    banners: tuple[list[pl.DataFrame], ...] = [], []
    outermost = pl.col("words").arr.first()
    for before, change in beside_base(FRINGES, counts.fringes, outermost, _FRINGE_BYTES):
        change = net(change, ["group", "is_end", "words"], ["pages"])
        measured.writer(FRINGES).gather(change)
        for found, fringes, own in zip(banners, ([before], [before, change]), groups, strict=True):
            found.append(banner_words(fringes, own, topics))
    old, new = (
        Setting(own, pl.concat(found).group_by("group", "word").sum(), topics)
        for own, found in zip(groups, banners, strict=True)
    )

    spectrum, sites = Sums(["site", "count"]), pl.concat(groups).unique("group")["group", "site"]
    for before, change in beside_base(WORDS, counts.words, "word", ROW_BYTES):
        words = SiteWords(
            before, net(change, ["group", "word", "times"], ["pages", "count"]), sites
        )
        measured.writer(WORDS).gather(changed_rows(words, old, new).with_columns(named))
        spectrum.add(words.spectrum())
    return vocabulary(spectrum.total()).select(_VOCABULARY)
