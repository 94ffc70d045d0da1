"""What it means that two pages share text. `relations` and `passages` follow the same rules."""

from collections.abc import Callable, Iterator

import polars as pl

from webstemma.core import urls
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.redirects import RedirectResolver
from webstemma.corpus.schemas import CAPTURES, DOCUMENTS
from webstemma.corpus.settings import Categories, Identity
from webstemma.corpus.templates.version_groups import FEW
from webstemma.meaning import page_signs as signs
from webstemma.meaning.owned_pages import among, identified, live_pages
from webstemma.meaning.site_copies import in_site_copy

_NEARLY_ALL = 0.9


def is_adapted(rules: Categories) -> pl.Expr:
    """Whether a pair of pages shares too much for it to be stock clauses that both have."""
    return (pl.col("pair_words") >= rules.adapted_words) & (
        pl.max_horizontal("child_share", "parent_share") >= rules.adapted_share
    )


def _pages(study: Study, wanted: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """What is known of some pages, which are given by `snapshot`, `url` and `site`."""
    title = pl.col("title").replace("", None)
    # A title that many of a site's pages have names no one work.
    is_rare = pl.len().over("site", title.str.replace_all(r"\d[\w.-]*", "").hash()) <= FEW
    for (name,), own in wanted.partition_by("snapshot", as_dict=True).items():
        yield (
            study.scan(DOCUMENTS, name)
            .filter(pl.col("site").is_in(own["site"].unique().implode()))
            .with_columns(is_rare=is_rare)
            .filter(pl.col("url").is_in(own["url"].implode()))
            .select(
                *("snapshot", "url", "key", "ambiguous", "title", "content_hash"),
                path=signs.stem(pl.col("key")),
                work=pl.when("is_rare").then(signs.unnumbered(title)),
            )
            .collect()
        )


def _with_pages(study: Study, pairs: pl.DataFrame, snapshot: str) -> pl.DataFrame:
    """Adds each side's columns, and whether the two are `identical` or in a `copied_site`."""
    roles = {"parent": "old", "child": "new"}
    wanted = pl.concat(
        pairs.select(snapshot=when, url=f"{role}_url", site=f"{role}_site")
        for role, when in roles.items()
    )
    pages = pl.concat(_pages(study, wanted.unique()))
    for role, when in roles.items():
        side = pages.select(
            pl.col("snapshot").alias(when), pl.exclude("snapshot").name.prefix(f"{role}_")
        )
        pairs = pairs.join(side, on=[when, f"{role}_url"], how="left", maintain_order="left")
    return pairs.with_columns(
        copied_site=in_site_copy(study, pairs, snapshot),
        identical=pl.col("parent_content_hash") == pl.col("child_content_hash"),
    )


def _with_fates(
    study: Study, pairs: pl.DataFrame, snapshot: str, identity: Identity
) -> pl.DataFrame:
    """Adds what the child's crawl knows of the parent."""
    captures = study.scan(CAPTURES, snapshot)
    staying = live_pages(study, [snapshot], identity).filter("stays")
    parents = pairs.lazy().select(
        url="parent_url", site="parent_site", key="parent_key", ambiguous="parent_ambiguous"
    )
    still_there = among(parents.with_columns(**identified(identity)), staying).collect()["url"]
    addresses = pairs["parent_url"].map_elements(urls.address_of, pl.String)
    ends = RedirectResolver(captures, identity)(addresses)["document"]
    crawled = captures.select(pl.col("site").unique()).collect()["site"]
    return pairs.with_columns(
        gone=(pl.col("old") != snapshot) & ~pl.col("parent_url").is_in(still_there.implode()),
        redirected=pl.col("child_url").eq_missing(ends),
        site_crawled=pl.col("parent_site").is_in(crawled.implode()),
    )


def _signs() -> dict[str, pl.Expr]:
    """What the two pages' paths and titles say."""
    parent, child = pl.col("parent_path"), pl.col("child_path")
    titles = pl.col("parent_title"), pl.col("child_title")

    def same(part: Callable[[pl.Expr], pl.Expr]) -> pl.Expr:
        return part(parent) == part(child)

    same_site = pl.col("parent_site") == pl.col("child_site")
    other_edition = same(signs.without_edition) & ~same(signs.without_site)
    other_release = (same_site & ~same(signs.release)).fill_null(False)
    same_title = (pl.col("parent_work") == pl.col("child_work")).fill_null(False)
    one_released = ~same(lambda path: signs.release(path).is_null())
    series = (signs.unnumbered(titles[0]) == signs.unnumbered(titles[1])) & (titles[0] != titles[1])
    other_date = same(signs.without_date) & (parent != child)
    one_brand = signs.brand(pl.col("parent_owner")) == signs.brand(pl.col("child_owner"))
    # The front page of an edition ends in that edition's name.
    front_pages = same(lambda path: signs.without_edition(path + "/front"))
    # A print layout may hold all the pages of a folder.
    printed = pl.any_horizontal(
        (signs.without_layout(one) != one) & other.str.starts_with(signs.without_layout(one))
        for one, other in ((parent, child), (child, parent))
    )
    # Earlier snapshots come first as sources, so a listing may have its article's source.
    shown = signs.is_listing(child) & (~signs.is_listing(child)).any().over(
        "parent_url", "child_site"
    )
    return {
        "same_site": same_site,
        "same_path": same(signs.without_site),
        "one_brand": one_brand.fill_null(False),
        "retitled": (titles[0] != titles[1]).fill_null(False),
        "series": (same_site & (series | other_date)).fill_null(False),
        "other_date": other_date,
        "reprint": printed | (parent == child),
        "shown": shown,
        "edition": pl.col("same_owner") & (other_edition | other_release),
        "other_release": other_release,
        "one_release": signs.release(parent).eq_missing(signs.release(child)),
        "same_name": same_title
        | same(signs.without_date)
        | same_site & (same(signs.last_name) | one_released | front_pages),
        # A site's front page, or a folder's, sums up the pages below it.
        "listing": (signs.is_listing(child) | signs.is_listing(parent) | pl.col("gathers"))
        | (parent.str.starts_with(child + "/") & ~pl.col("alike")),
        "licence": signs.is_licence(parent, titles[0]) | signs.is_licence(child, titles[1]),
        "legal": signs.is_legal(parent, titles[0]) | signs.is_legal(child, titles[1]),
        "service": signs.is_service(parent, titles[0]) & signs.is_service(child, titles[1]),
        "generated": signs.is_generated(child),
    }


def _category(rules: Categories) -> pl.Expr:
    """The first rule that holds decides."""
    pair, adapted = pl.col, is_adapted(rules)
    whole = pair.identical | (pl.min_horizontal("child_share", "parent_share") >= _NEARLY_ALL)
    listing = (pair.same_site & pair.listing) | pair.shown

    same_page = (pair.same_site & pair.copied_site) | (pair.site_crawled & whole)
    # A legal page names its company, so another one could not take it over unchanged.
    same_page |= (pair.identical & pair.same_path) | (whole & pair.legal & ~pair.licence)
    same_page |= pair.same_owner & pair.alike & ~listing & (pair.same_site | ~pair.site_crawled)
    # Pages that are alike are in one language, whatever their addresses say.
    same_page &= ~pair.edition | pair.one_release
    same_page |= pair.redirected & ~listing & ~pair.other_release

    larger = pl.max_horizontal("child_share", "parent_share")
    most, much = larger >= rules.same_page_share, larger >= rules.adapted_share
    # An owner's sites each have an `about` page, and a series has one name, so there it says less.
    enough = pl.when(pair.same_site & ~pair.series).then(most).otherwise("alike")
    revised = (pair.same_name & enough & (pair.same_site | ~pair.legal)) | (pair.legal & adapted)
    rearranged = (pair.gone | pair.dropped) & much & ~(pair.other_date & pair.retitled)
    # Short pages that differ in little but their titles are siblings, as in a reference.
    duplicate = pair.identical | (whole & (adapted | ~pair.retitled)) | pair.reprint
    same_work = (pair.same_owner & revised) | (pair.same_site & (duplicate | rearranged))
    twin_domain = pair.one_brand & ~pair.same_owner & pair.same_path
    twin_domain &= much | (pair.pair_words >= rules.adapted_words)
    stock = pair.licence | pair.generated | pair.series | ((pair.legal | pair.service) & ~adapted)

    in_order = [
        ("site_copy", pair.copied_site & ~pair.same_site & ~pair.edition),
        ("moved", pair.child_is_new & pair.gone & same_page),
        ("version", pair.edition),
        ("listing", listing),
        ("site_copy", pair.copied_site | twin_domain),
        ("version", same_work),
        ("boilerplate", stock),
    ]
    first = (pl.when(holds).then(pl.lit(name)) for name, holds in in_order)
    return pl.coalesce(*first, pl.lit("reuse"))


def categorize(
    study: Study, pairs: pl.DataFrame, snapshot: str, identity: Identity, rules: Categories
) -> pl.Series:
    """The category of each pair of pages whose child is in `snapshot`. A child's site comes whole.

    A pair has its snapshots, URLs and sites, what `Owners.beside` adds, `child_is_new`, and:

    - `pair_words` that it shares, which are `parent_share` of the parent and `child_share` of
      what the child added;
    - whether the parent has since `dropped` that text;
    - whether one of them `gathers` text from several pages that it links to.
    """
    if pairs.is_empty():
        return pl.Series("category", [], pl.String)
    alike = pl.min_horizontal("child_share", "parent_share") >= rules.same_page_share
    pairs = _with_pages(study, pairs.with_columns(alike=alike), snapshot)
    pairs = _with_fates(study, pairs, snapshot, identity).with_columns(**_signs())
    return pairs.select(category=_category(rules)).to_series()
