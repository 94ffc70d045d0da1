"""How often a site uses each word as a topic, and for which words that may have changed."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Factorization, factorize_strings, pair_keys, sum_by
from webstemma.survey.measuring.terms import stems
from webstemma.survey.regrouping import net
from webstemma.survey.settings import Topics
from webstemma.survey.word_rows import stored_stem


class Setting(NamedTuple):
    """All that a word's count as a topic depends on in one snapshot, besides its own rows."""

    groups: pl.DataFrame
    """The `site`, `language`, `size` and `site_size` of each `group`."""
    banners: pl.DataFrame
    topics: Topics


class SiteWords:
    """The base's rows of `WORDS` for some words, and the changes to them.

    `sites` has the `site` of each `group`. The rows of one word on one site share a `number`.
    """

    def __init__(self, old: pl.DataFrame, change: pl.DataFrame, sites: pl.DataFrame) -> None:
        self._groups, self._sites = Factorization(sites["group"]), factorize_strings(sites["site"])
        self._names = sites["site"].gather(self._sites.firsts)
        columns = ["group", "word", "pages", "count"]
        self._rows = rows = pl.concat([old[columns], change[columns]], how="vertical_relaxed")
        own_sites = self._sites.numbers[self._groups.find(rows["group"])]
        self._words = Factorization(pair_keys(own_sites, rows["word"]))
        self._site_of_word = own_sites[self._words.firsts]
        self.old = old.with_columns(number=self._words.numbers[: len(old)])
        self.change = change.with_columns(
            self._names.gather(own_sites[len(old) :]), number=self._words.numbers[len(old) :]
        )

    def spectrum(self) -> pl.DataFrame:
        """Return how many `types` each `site` now has with each `count`."""
        counts = self._words.sums(self._rows["count"])
        alike = Factorization(pair_keys(self._site_of_word, counts))
        sites = self._names.gather(self._site_of_word[alike.firsts])
        found = pl.DataFrame({"site": sites, "count": counts[alike.firsts], "types": alike.counts})
        return found.filter(pl.col("count") > 0)

    def affected(self, old: Setting, new: Setting) -> NDArray[np.bool_]:
        """Return a flag for each word `number`: whether its count as a topic may have changed."""
        least_pages = np.full(len(self._names), np.inf)
        sites, least = _least_affected_pages(old, new)
        least_pages[self._sites.find(sites.hash())] = least.to_numpy()
        is_affected = self._words.sums(self._rows["pages"]) >= least_pages[self._site_of_word]
        is_affected[self.change["number"].to_numpy()] = True
        banners = pl.concat([old.banners, new.banners])
        banners = banners.filter(~banners.is_duplicated())
        own_sites = self._sites.numbers[self._groups.find(banners["group"])]
        numbers = self._words.find(pair_keys(own_sites, banners["word"]))
        is_affected[numbers[numbers >= 0]] = True
        return np.asarray(is_affected)


def _least_affected_pages(old: Setting, new: Setting) -> pl.DataFrame:
    """Return the sites whose groups changed, and on how many pages a word must be to feel that.

    A new language for a group changes all its stems. A new size can only make or unmake templates.
    """
    both = pl.concat([old.groups, new.groups])
    size, topics = pl.col("size"), new.topics
    sizes = pl.when(size >= topics.template_pages).then(size).otherwise("site_size")
    return (
        both.with_columns(
            is_resized=pl.struct("group", "size").is_unique(),
            is_restemmed=pl.col("language").n_unique().over("group") > 1,
        )
        .group_by("site")
        .agg(pl.any("is_resized", "is_restemmed"), least=_template_pages(sizes.min(), topics))
        .filter(pl.col("is_resized") | pl.col("is_restemmed"))
        .select("site", pl.when("is_restemmed").then(0).otherwise("least").alias("least"))
    )


def _template_pages(size: pl.Expr, topics: Topics) -> pl.Expr:
    return (topics.template_share * size).clip(topics.template_pages)


def changed_rows(words: SiteWords, old: Setting, new: Setting) -> pl.DataFrame:
    """Return the changes to the words, together with those to their counts as topics."""
    change, terms = words.change.drop("number"), _changed_terms(words, old, new)
    terms = terms.rename({"count": "as_topic"}).with_columns(stored_stem())
    # A term shares a row of its word if there is one, so that its form is stored only once.
    own = Factorization(pair_keys(*change["group", "word"]))
    found = own.find(pair_keys(*terms["group", "word"]))
    places = np.full(len(change), len(terms))
    places[own.firsts[found[found >= 0]]] = np.flatnonzero(found >= 0)
    is_left = np.ones(len(terms) + 1, np.bool_)
    is_left[places] = False
    shared = terms["as_topic", "stem", "stem_length"]
    shared = pl.concat([shared, shared.clear(1)])[places]
    left = terms.filter(is_left[:-1]).with_columns(times=1, pages=0, count=0)
    return pl.concat([change.hstack(shared), left], how="diagonal_relaxed")


def _changed_terms(words: SiteWords, old: Setting, new: Setting) -> pl.DataFrame:
    """Return by how much the `count` of each `group`, `word` and `stem` has changed."""
    if words.old.is_empty():
        return _stemmed(_topic_counts(words.change, new))
    before = words.old.filter(words.affected(old, new)[words.old["number"].to_numpy()])
    keys, counts = ["group", "word", "times"], ["pages", "count"]
    before = net(before, keys, counts)
    after = net(pl.concat([before, words.change.select(before.columns)]), keys, counts)
    sides = _topic_counts(after, new), _topic_counts(before, old).with_columns(-pl.col("count"))
    return _stemmed(net(pl.concat(sides), ["group", "language", "word"], ["count"]))


def _topic_counts(rows: pl.DataFrame, setting: Setting) -> pl.DataFrame:
    """Count each group's words, less their uses in menus, banners and templates.

    A template word is one that most pages of the site, or of one of its languages, have.
    """
    pages, topics = pl.col("pages"), setting.topics
    words = rows.filter(pages > 0).select(
        *("group", "word", "number", "form", "is_run", pages),
        content=pages * pl.col("times"),
        least="times",
    )
    words = sum_by(words, ["group", "word"], ["content", "pages"], ["least"])
    groups = Factorization(setting.groups["group"]).find(words["group"])
    words = words.hstack(setting.groups["site", "language", "size", "site_size"][groups])
    on_site = Factorization(words["number"])
    site_least = (least := words["least"].to_numpy())[on_site.firsts]
    np.minimum.at(site_least, on_site.numbers.astype(np.intp), least)
    banners = Factorization(pair_keys(*setting.banners["group", "word"]))
    found = banners.find(pair_keys(*words["group", "word"]))
    words = words.with_columns(
        site_pages=on_site.sums(words["pages"])[on_site.numbers],
        site_least=site_least[on_site.numbers],
        in_banners=np.append(setting.banners["in_banners"].to_numpy(), 0)[found],
    )
    repeats = (
        pl.when(pages >= _template_pages(pl.col("size"), topics))
        .then("least")
        .when(pl.col("site_pages") >= _template_pages(pl.col("site_size"), topics))
        .then("site_least")
        .otherwise(0)
    )
    # A banner on most pages is also a template, and must not be subtracted twice.
    count = pl.col("content") - pl.max_horizontal(pages * repeats, "in_banners")
    words = words.select("site", "group", "language", "word", "form", "is_run", count=count)
    return words.filter(pl.col("count") > 0)


def _stemmed(words: pl.DataFrame) -> pl.DataFrame:
    distinct = Factorization(pair_keys(words["language"].hash(), words["word"]))
    stemmed = stems(words["language", "form"][distinct.firsts])[distinct.numbers]
    return words.drop("language", "form").hstack(stemmed).drop_nulls("stem")
