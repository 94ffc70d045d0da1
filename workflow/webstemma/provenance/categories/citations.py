"""Which other sites a page credits, by linking to them or by naming them as its source."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from webstemma.core import urls
from webstemma.core.arrays.buffers import Integers
from webstemma.core.storage.store import Study, gathered
from webstemma.corpus.documents import numbered_texts
from webstemma.corpus.links import links_of
from webstemma.meaning.credit.schemas import CREDITS
from webstemma.meaning.credit.source_names import site_keys, source_keys

HOME_LINK, MENTIONED, HINTED, DEEP_LINK, CREDITED = 1, 2, 3, 4, 5
"""The strengths of a citation. A link to a home page may be no more than a recommendation, and a
host that is mentioned without being named as a source may be a partner or an email address."""

_STRENGTHS = {"canonical": CREDITED, "page": CREDITED, "nearby": CREDITED, "hint": HINTED}

_ROWS_AT_ONCE = 200_000
"""Links and credits are looked up so many at a time, since each look-up has a high fixed cost."""

_HABIT_PAGES = 3
"""A site defers to another if so many of its pages cite that one, and so many times as many as
the other way round."""


def _linked(links: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
    """Some of the links within a site are among them."""
    target, (lengths, pages) = pl.col("target"), links["url"].rle().struct.unnest()
    origins = pl.select(urls.origin(pl.lit(pages))).to_series().fill_null("\0")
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


def _mentioned(documents: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
    endings = sites["other_site"].str.extract(r"\.([a-z]+)$").drop_nulls().unique()
    host, text = rf"[A-Za-z0-9.-]+\.(?:{'|'.join(endings)})(?-u:\b)", pl.col("text")
    hosts = documents.select("url", text.str.extract_all(host)).explode("text", empty_as_null=False)
    site = urls.site("//" + text.str.to_lowercase())
    return hosts.unique().select("url", other_site=site, strength=MENTIONED)


def _credited(credits: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
    credits = credits.filter(pl.col("kind").is_in(list(_STRENGTHS)))
    strength = pl.col("kind").replace_strict(_STRENGTHS, return_dtype=pl.Int32)
    said = credits.select("url", key=source_keys(credits), strength=strength)
    known = sites.with_columns(key=site_keys(sites["other_site"]))
    said, known = (rows.explode("key", empty_as_null=False) for rows in (said, known))
    return said.join(known, on="key").select("url", "other_site", "strength")


def _cited(
    pages: pl.DataFrame, of_snapshot: Callable[[str, pl.DataFrame], Iterator[pl.DataFrame]]
) -> pl.DataFrame:
    found = [pages.clear().with_columns(other_site="site", strength=CREDITED)]
    for (name,), own in pages.partition_by("snapshot", as_dict=True).items():
        if cited := [some.unique() for some in of_snapshot(name, own)]:
            cites = own.join(pl.concat(cited), on="url")
            found.append(cites.filter(pl.col("site") != pl.col("other_site")))
    return pl.concat(found).unique()


def mentioned_sites(study: Study, pages: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
    """The pages' rows, once for each `other_site` of these whose host is in their text."""

    def named(snapshot: str, own: pl.DataFrame) -> Iterator[pl.DataFrame]:
        for texts in numbered_texts(study, snapshot, own.select("url").with_row_index("number")):
            yield _mentioned(texts.with_columns(own["url"].gather(texts["number"])), sites)

    return _cited(pages, named)


def citations(study: Study, pages: pl.DataFrame, sites: pl.DataFrame | None = None) -> pl.DataFrame:
    """The pages' rows, once for each `strength` with which they cite an `other_site`.

    The `sites` that are looked for are by default those of the pages.
    """
    sites = pages.select(other_site=pl.col("site").unique()) if sites is None else sites

    def linked(snapshot: str, own: pl.DataFrame) -> Iterator[pl.DataFrame]:
        for links in gathered(links_of(study, snapshot, own["url"]), _ROWS_AT_ONCE):
            yield _linked(links, sites)

    def credited(snapshot: str, own: pl.DataFrame) -> Iterator[pl.DataFrame]:
        wanted = (rows.join(own, on="url", how="semi") for rows in study.chunks(CREDITS, snapshot))
        for credits in gathered(wanted, _ROWS_AT_ONCE):
            yield _credited(credits, sites)

    mentioned = mentioned_sites(study, pages, sites)
    return pl.concat([_cited(pages, linked), _cited(pages, credited), mentioned])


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
