"""The facts about two pages that share text, from their URLs, titles and crawls."""

from collections.abc import Callable, Iterator, Sequence

import polars as pl

from webstemma.core import urls
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.redirects import resolved
from webstemma.corpus.schemas import CAPTURES, DOCUMENTS
from webstemma.corpus.settings import Categories, Identity
from webstemma.corpus.templates.version_groups import FEW
from webstemma.meaning import page_signs as signs
from webstemma.meaning.dates import DATED_BY_TABLE
from webstemma.meaning.owned_pages import among, identified, live_pages
from webstemma.meaning.schemas import PAIR_EVIDENCE
from webstemma.meaning.site_copies import in_site_copy


def _pages(study: Study, wanted: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """What is known of some pages, which are given by `snapshot`, `url` and `site`."""
    title = pl.col("title").replace("", None)
    wording = pl.struct("site", title.str.replace_all(r"\d[\w.-]*", "")).hash().alias("wording")
    for (name,), own in wanted.partition_by("snapshot", as_dict=True).items():
        documents = study.scan(DOCUMENTS, name)
        titles = documents.filter(is_among("site", own["site"])).select(wording).collect()
        # A title that many of a site's pages have names no one work.
        common = titles.group_by("wording").len().filter(pl.col("len") > FEW)["wording"]
        yield (
            documents.filter(is_among("url", own["url"]))
            .select(
                *("snapshot", "url", "key", "ambiguous", "title"),
                article=signs.IS_ARTICLE,
                dated=DATED_BY_TABLE,
                path=signs.stem(pl.col("key")),
                work=pl.when(~wording.is_in(common.implode())).then(signs.unnumbered(title)),
            )
            .collect()
        )


def _with_pages(study: Study, pairs: pl.DataFrame, snapshot: str) -> pl.DataFrame:
    """Adds each side's columns, and whether both are dated `article`s or in a `copied_site`."""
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
    pairs = pairs.with_columns(article=pl.col("parent_article") & pl.col("child_article"))
    return pairs.with_columns(copied_site=in_site_copy(study, pairs, snapshot))


def _with_fates(
    study: Study, pairs: pl.DataFrame, snapshot: str, identity: Identity, references: Sequence[str]
) -> pl.DataFrame:
    """Adds what the child's crawl knows of the parent."""
    captures = study.scan(CAPTURES, snapshot)
    staying = live_pages(study, [snapshot], identity).filter("stays")
    parents = pairs.lazy().select(
        url="parent_url", site="parent_site", key="parent_key", ambiguous="parent_ambiguous"
    )
    still_there = among(parents.with_columns(**identified(identity)), staying).collect()["url"]
    addresses = pairs["parent_url"].map_elements(urls.address_of, pl.String)
    ends = resolved(captures, addresses, identity)["document"]
    crawled = captures.select(pl.col("site").unique()).collect()["site"]
    # Neither a reference nor a document that was published once is expected in a later snapshot.
    is_expected = ~pl.col("old").is_in([snapshot, *references]) & ~pl.col("parent_dated")
    return pairs.with_columns(
        parent_gone=is_expected & ~pl.col("parent_url").is_in(still_there.implode()),
        redirected=pl.col("child_url").eq_missing(ends),
        site_crawled=pl.col("parent_site").is_in(crawled.implode()),
    )


def _names() -> dict[str, pl.Expr]:
    """What the two pages' paths and titles say."""
    parent, child = pl.col("parent_path"), pl.col("child_path")
    parent_title, child_title = pl.col("parent_title"), pl.col("child_title")

    def same(part: Callable[[pl.Expr], pl.Expr]) -> pl.Expr:
        return part(parent) == part(child)

    def either(sign: Callable[[pl.Expr, pl.Expr], pl.Expr]) -> pl.Expr:
        return sign(parent, parent_title) | sign(child, child_title)

    # A print layout may hold all the pages of a folder.
    printed = pl.any_horizontal(
        (signs.without_layout(one) != one) & other.str.starts_with(signs.without_layout(one))
        for one, other in ((parent, child), (child, parent))
    )
    # The front page of an edition ends in that edition's name.
    front_pages = same(lambda path: signs.without_edition(path + "/front"))
    other_release = signs.release(parent).ne_missing(signs.release(child))
    numbered_alike = signs.unnumbered(parent_title) == signs.unnumbered(child_title)
    brands = signs.brand(pl.col("parent_owner")), signs.brand(pl.col("child_owner"))
    # A site's front page, or a folder's, sums up the pages below it.
    sums_up = parent.str.starts_with(child + "/") & ~pl.col("alike")
    lists = pl.col("gathers") | signs.is_listing(child) | signs.is_listing(parent) | sums_up
    # Earlier snapshots come first as sources, so a listing may have its article's source.
    shows_a_copy = signs.is_listing(child) & (~signs.is_listing(child)).any().over(
        "parent_url", "child_site"
    )
    return {
        "twin_domains": (brands[0] == brands[1]) & ~pl.col("same_owner"),
        "same_path": same(signs.without_site),
        "same_name": same(signs.last_name) | same(signs.without_date) | front_pages,
        "same_title": pl.col("parent_work") == pl.col("child_work"),
        "other_release": other_release,
        "other_edition": printed
        | (same(signs.without_edition) & ~same(signs.without_site))
        | (pl.col("same_site") & ~same(signs.release)).fill_null(False),
        "series": (numbered_alike & (parent_title != child_title))
        | (same(signs.without_date) & ~same(signs.without_site)),
        "listing": (pl.col("same_site") & lists) | shows_a_copy,
        "text_moved": pl.col("dropped") | pl.col("parent_gone"),
        "legal": pl.col("reads_as_terms") | either(signs.is_legal),
        "standard_page": either(signs.is_licence) | signs.is_generated(child),
    }


def pair_evidence(
    study: Study,
    pairs: pl.DataFrame,
    snapshot: str,
    identity: Identity,
    settings: Categories,
    references: Sequence[str] = (),
) -> pl.DataFrame:
    """Adds the rest of `PAIR_EVIDENCE` to pairs whose child is in `snapshot`.

    All pairs of a child's site must come together. Each has its snapshots, URLs, sites and owners,
    `child_is_new`, `pair_words`, both shares, `linked`, `dropped`, `gathers` and `reads_as_terms`.
    """
    if pairs.is_empty():
        return pl.concat([pairs, pl.DataFrame(schema=dict(PAIR_EVIDENCE))], how="diagonal_relaxed")
    given = pairs.with_columns(
        same_site=(pl.col("parent_site") == pl.col("child_site")) & pl.col("same_owner"),
        alike=pl.min_horizontal("child_share", "parent_share") >= settings.same_page_share,
    )
    known = _with_fates(study, _with_pages(study, given, snapshot), snapshot, identity, references)
    names = {name: sign.fill_null(False) for name, sign in _names().items()}
    return known.with_columns(**names).select(*dict.fromkeys([*pairs.columns, *PAIR_EVIDENCE]))
