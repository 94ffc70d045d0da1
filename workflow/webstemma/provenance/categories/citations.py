"""Which other sites a page credits, by linking to them or by naming them as its source."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from webstemma.core import urls
from webstemma.core.arrays.buffers import Integers
from webstemma.core.storage.store import Study
from webstemma.corpus.documents import numbered_texts
from webstemma.corpus.links import links_of

HOME_LINK, MENTIONED, NAMED, DEEP_LINK = 1, 2, 3, 4
"""The strengths of a citation. A link to a home page may be no more than a recommendation, and a
host that is mentioned without being named as a source may be a partner or an email address."""

_TAKEN = ("adapted", "taken", "copied", "derived", "forked", "borrowed", "reprinted", "republished")
_CUES = (
    *(f"{verb} from" for verb in _TAKEN),
    *("source:", "based on", "courtesy of", "permission from", "reposted from", "sourced from"),
    *("originally published", "originally appeared", "originally posted"),
    *("first published", "first appeared"),
    *("quelle:", "fuente:", "fonte:", "source :", "bron:", "źródło:", "источник:", "来源", "出典"),
)
# A search for a few plain strings is many times as fast as one that ignores case.
_ATTRIBUTION = f"(?:{'|'.join([*_CUES, *map(str.capitalize, _CUES)])}).{{0,50}}"
_PREFIXES = r"^(?:(?:[a-z]{1,2}|docs?|blogs?|news|wiki|help|support|developers?|web)\.)+"
_NAME_WORDS, _NAME_LETTERS = 4, 4

_HABIT_PAGES = 3
"""A site defers to another if so many of its pages cite that one, and so many times as many as
the other way round."""


def _linked(links: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
    """Some of the links within a site are among them."""
    target, (lengths, pages) = pl.col("target"), links["url"].rle().struct.unnest()
    origins = pages.str.extract(r"^[^/]*//[^/]*/", 0).fill_null("\0")
    origin = pl.lit(origins[np.arange(len(pages)).repeat(lengths)])
    links = links.filter(~target.str.starts_with(origin))
    is_home = ~urls.page_key(target).str.contains(r"[/?].")
    targets = (
        links.select(target.unique())
        .with_columns(other_site=urls.site(target))
        .join(sites, on="other_site", how="semi")
        .with_columns(strength=pl.when(is_home).then(HOME_LINK).otherwise(DEEP_LINK))
    )
    return links.join(targets, on="target").drop("target")


def _named(documents: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
    """By their hosts, and in an attribution also by the words that these begin with."""
    text = pl.col("text")

    def found(texts: pl.DataFrame, pattern: str) -> pl.DataFrame:
        rows = texts.select("url", text.str.extract_all(pattern)).explode(
            "text", empty_as_null=False
        )
        return rows.with_columns(text.str.to_lowercase())

    endings = sites["other_site"].str.extract(r"\.([a-z]+)$").drop_nulls().unique()
    attributions = found(documents, _ATTRIBUTION)

    def hosts(texts: pl.DataFrame, strength: int) -> pl.DataFrame:
        own = found(texts, rf"[A-Za-z0-9.-]+\.(?:{'|'.join(endings)})(?-u:\b)").unique()
        return own.select("url", other_site=urls.site("//" + text), strength=strength)

    words = attributions.with_columns(text.str.extract_all(r"\w+"))
    words = words.explode("text", empty_as_null=False)
    runs = pl.concat(
        words.select(
            "url", name=pl.concat_str(pl.col("text").shift(-n) for n in range(length + 1))
        ).filter(words["url"].shift(-length) == words["url"])
        for length in range(_NAME_WORDS)
    )
    name = pl.col("other_site").str.replace(_PREFIXES, "").str.extract(r"^([^.]+)\.")
    names = sites.with_columns(name=name.str.replace_all("-", ""))
    names = names.filter(pl.col("name").str.len_chars() >= _NAME_LETTERS)
    named = runs.join(names, on="name").select("url", "other_site", strength=NAMED)
    return pl.concat([hosts(documents, MENTIONED), hosts(attributions, NAMED), named])


def _cited(
    pages: pl.DataFrame, of_snapshot: Callable[[str, pl.DataFrame], Iterator[pl.DataFrame]]
) -> pl.DataFrame:
    found = [pages.clear().with_columns(other_site="site", strength=NAMED)]
    for (name,), own in pages.partition_by("snapshot", as_dict=True).items():
        if cited := [some.unique() for some in of_snapshot(name, own)]:
            cites = own.join(pl.concat(cited), on="url")
            found.append(cites.filter(pl.col("site") != pl.col("other_site")))
    return pl.concat(found).unique()


def citations_in_text(study: Study, pages: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
    """The pages' rows, once for each `strength` with which they name an `other_site` of these."""

    def named(snapshot: str, own: pl.DataFrame) -> Iterator[pl.DataFrame]:
        for texts in numbered_texts(study, snapshot, own.select("url").with_row_index("number")):
            yield _named(texts.with_columns(own["url"].gather(texts["number"])), sites)

    return _cited(pages, named)


def citations(study: Study, pages: pl.DataFrame) -> pl.DataFrame:
    """The pages' rows, once for each `strength` with which they cite an `other_site` of theirs."""
    sites = pages.select(other_site=pl.col("site").unique())

    def linked(snapshot: str, own: pl.DataFrame) -> Iterator[pl.DataFrame]:
        return (_linked(links, sites) for links in links_of(study, snapshot, own["url"]))

    return pl.concat([_cited(pages, linked), citations_in_text(study, pages, sites)])


class Credits:
    """What some pages say of each other's sites. Methods take pairs of pages, as two frames."""

    def __init__(self, cited: pl.DataFrame) -> None:
        """From the `citations` of pages that have an `id`."""
        self._pages = cited.group_by("id", "other_site").agg(value=pl.max("strength"))
        self._sites = cited.group_by("site", "other_site").agg(value=pl.n_unique("url"))

    def strength(self, one: pl.DataFrame, other: pl.DataFrame) -> Integers:
        return toward(self._pages, one, other)

    def by_page(self, one: pl.DataFrame, other: pl.DataFrame) -> Integers:
        """Above 0 if the one cites the other's site more plainly than the other cites its own."""
        return self.strength(one, other) - self.strength(other, one)

    def by_site(self, one: pl.DataFrame, other: pl.DataFrame) -> Integers:
        """Above 0 if the one's site defers to the other's, and below 0 for the reverse."""
        forth, back = toward(self._sites, one, other), toward(self._sites, other, one)
        is_habit = np.maximum(forth, back) >= _HABIT_PAGES * np.minimum(forth, back).clip(1)
        return np.where(is_habit, forth - back, 0)


def toward(table: pl.DataFrame, one: pl.DataFrame, other: pl.DataFrame) -> Integers:
    """For each pair, a table's last column or 0. The first is the one's, then the other's site."""
    key, site, value = table.columns
    asked = one.select(key, other["site"].alias(site))
    found = asked.join(table, on=[key, site], how="left", maintain_order="left")[value]
    return found.fill_null(0).cast(pl.Int64).to_numpy()


def first_verdict(*verdicts: Integers) -> Integers:
    """For each pair, the first that is not 0."""
    return np.select([verdict != 0 for verdict in verdicts], verdicts)
