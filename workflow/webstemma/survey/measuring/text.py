"""One pass over a snapshot's text, for its word lists and the measures that follow from them."""

import polars as pl

from webstemma.core.arrays.factorize import Factorization, pair_keys, sum_by
from webstemma.core.jobs.shards import Shard
from webstemma.corpus.documents import text_batches
from webstemma.corpus.language import languages
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.survey.measuring.banners import banner_words
from webstemma.survey.measuring.counting import count_words
from webstemma.survey.measuring.formulas import coleman_liau, vocabulary
from webstemma.survey.measuring.outputs import PageCounts, SiteMeasures
from webstemma.survey.measuring.terms import UNSPACED_LANGUAGES, stems, unspaced_terms
from webstemma.survey.regrouping import Sums, regrouped
from webstemma.survey.schemas import TERMS, WORDS
from webstemma.survey.settings import Topics


def _in_template(topics: Topics) -> pl.Expr:
    return pl.col("pages") >= (topics.template_share * pl.col("size")).clip(topics.template_pages)


def count_text(shard: Shard, counts: PageCounts, snapshot: str) -> None:
    """Count words by group, which is a site's pages in one language, and send them to its shard."""
    columns = ["site", "language", "text", "navigation"]
    for chunk in shard.reader.chunks(DOCUMENTS, snapshot, columns=columns):
        if chunk.is_empty():
            continue
        chunk = chunk.with_columns(language=languages(chunk["language"], chunk["text"]))
        keys = chunk.select("site", "language").hash_rows()
        groups = Factorization(keys)
        keys, owners = keys[groups.firsts], chunk[groups.firsts].select(shard.owner("site"))[:, 0]
        chunk = chunk.with_columns(group=groups.numbers).sort("group")
        words, sentences, fringes = zip(*map(count_words, text_batches(chunk)), strict=True)
        pages = chunk.select(
            "group", "site", "language", size=pl.col("text") != "", sentences=pl.concat(sentences)
        )
        counted = pl.concat(words)
        for output, rows in (
            (counts.groups, sum_by(pages, ["group"], ["size", "sentences"])),
            (counts.fringes, pl.concat(fringes)),
            (counts.words, pl.concat([counted, unspaced_terms(chunk, counted)])),
        ):
            owner = pl.lit(owners.gather(rows["group"]))
            output.send(rows.with_columns(group=keys.gather(rows["group"])), owner)


def _groups(counted: pl.DataFrame) -> pl.DataFrame:
    """Sum up each group; `size` counts its pages with text.

    An unknown language becomes the site's.
    """
    language = pl.col("language")
    commonest = language.sort_by("size", "language", descending=[True, False]).drop_nulls()
    return (
        sum_by(counted, ["group"], ["size", "sentences"])
        .with_columns(
            site_language=commonest.first().over("site"), site_size=pl.sum("size").over("site")
        )
        .with_columns(language.fill_null(pl.col("site_language")))
    )


def measure_text(
    shard: Shard, counts: PageCounts, measured: SiteMeasures, snapshot: str, topics: Topics
) -> pl.DataFrame:
    """Write the word lists, and return a row of measures for each site."""
    study, groups = shard.study, _groups(counts.groups.of(shard).collect())
    known, named = Factorization(groups["group"]), pl.lit(snapshot).alias("snapshot")

    def beside_groups(rows: pl.DataFrame) -> pl.DataFrame:
        own = groups["site", "language", "size", "site_size"][known.find(rows["group"])]
        return rows.hstack(own)

    fringes = counts.fringes.of(shard).scan()
    banners = banner_words(study, fringes, groups["group", "site"], topics)
    spectrum, lengths = Sums(["site", "count"]), Sums(["group"])
    for rows in regrouped(study, counts.words.of(shard), "word"):
        rows = beside_groups(
            sum_by(rows, ["group", "word"], ["count", "content", "pages"], ["least"])
        )
        by_site = rows.select("site", "word", "count", "pages", "least", size="site_size")
        by_site = sum_by(by_site, ["site", "word"], ["count", "pages"], ["least"])
        found = _terms(rows, by_site.filter(_in_template(topics)), banners, topics)
        measured.writer(TERMS).gather(found.with_columns(named))

        tokens, by_site = (own.filter(pl.col("count") > 0) for own in (rows, by_site))
        measured.writer(WORDS).gather(by_site.with_columns(named))
        spectrum.add(by_site.group_by("site", "count").len("types"))
        letters = pl.col("content") * pl.col("form").str.len_chars()
        lengths.add(tokens.group_by("group").agg(pl.sum("content"), letters=letters.sum()))

    readability = (
        groups.filter(~pl.col("language").is_in(UNSPACED_LANGUAGES).fill_null(False))
        .join(lengths.total(), on="group")
        .group_by("site")
        .agg(coleman_liau=coleman_liau(*map(pl.sum, ("letters", "content", "sentences"))).first())
    )
    return (
        groups.select("site", language="site_language")
        .unique()
        .join(vocabulary(spectrum.total()), on="site", how="left")
        .join(readability, on="site", how="left")
    )


def _terms(
    words: pl.DataFrame, site_templates: pl.DataFrame, banners: pl.DataFrame, topics: Topics
) -> pl.DataFrame:
    """Count each site's stems and forms, less their uses in menus, banners and templates.

    A template word is one that most pages of the site, or of one of its languages, have.
    """
    site_least = pl.col("site_least").fill_null(0)
    repeats = pl.when(_in_template(topics)).then("least").otherwise(site_least)
    # A banner on most pages is also a template, and must not be subtracted twice.
    count = pl.col("content") - pl.max_horizontal(pl.col("pages") * repeats, "in_banners")
    site_templates = site_templates.select("site", "word", site_least="least")
    words = (
        words.join(site_templates, on=["site", "word"], how="left")
        .join(banners, on=["group", "word"], how="left")
        .select("site", "language", "word", "form", count=count)
        .filter(pl.col("count") > 0)
    )
    distinct = Factorization(pair_keys(words["language"].hash(), words["word"]))
    stemmed = stems(words["language", "form"][distinct.firsts])[distinct.numbers]
    return words.drop("language", "form").hstack(stemmed).drop_nulls("stem")
