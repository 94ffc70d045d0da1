"""The evidence on a passage's text: its own wording, and how far it has spread."""

import polars as pl

from webstemma.core import urls
from webstemma.core.storage.store import Study
from webstemma.corpus.documents import numbered_texts
from webstemma.meaning.categories import SEPARATE
from webstemma.meaning.page_signs import stem, without_edition
from webstemma.meaning.schemas import WORDING_EVIDENCE
from webstemma.meaning.wording import wording_evidence

_SMALL_SHARE, _SHORT_WORDS = 0.25, 300
"""A passage below both limits stands beside a page's content, and is not that content."""

_BOTH_WAYS = (("parent", "child"), ("child", "parent"))
_IS_SEPARATE = pl.col("relation") == SEPARATE


def with_wording(study: Study, snapshot: str, passages: pl.DataFrame) -> pl.DataFrame:
    """Adds `WORDING_EVIDENCE`. It is null unless the two pages are separate works."""
    passages = passages.with_row_index("passage")
    wanted, start = passages.filter(_IS_SEPARATE), pl.col("child_start")
    text = pl.col("text").str.slice(start, pl.col("child_end") - start).str.to_lowercase()
    found = [pl.DataFrame(schema={"passage": pl.UInt32, **WORDING_EVIDENCE})]
    for chunk in numbered_texts(study, snapshot, wanted.select("number", url="child_url").unique()):
        own = wanted.join(chunk, on="number").select("passage", text)
        found.append(own.select("passage", **wording_evidence(pl.col("text"))))
    return passages.join(pl.concat(found), on="passage", how="left", maintain_order="left")


def _work(url: str) -> pl.Expr:
    """The editions of one page are one work."""
    return without_edition(stem(urls.page_key(pl.col(url)))).hash()


def with_spread(passages: pl.LazyFrame) -> pl.LazyFrame:
    """Adds how common each passage's text is, from the passages between separate works.

    - `text_owners` have its family beside their content, counting the origin.
    - `text_pages` of the child's site have its family, counting the origin.
    - Each of its two pages shares text with at least so many `partners` on its own site.
    """
    beside = (pl.col("page_share") < _SMALL_SHARE) & (pl.col("words") < _SHORT_WORDS)
    owners = (
        passages.filter(_IS_SEPARATE, beside, ~pl.col("same_owner"))
        .group_by("family")
        .agg(text_owners=pl.n_unique("child_owner") + 1)
    )
    at_home = passages.filter(_IS_SEPARATE, "same_site").select(
        *("family", "child_site", "parent_url", "child_url"),
        parent_work=_work("parent_url"),
        child_work=_work("child_url"),
    )
    pages = at_home.group_by("family", "child_site").agg(text_pages=pl.n_unique("child_work") + 1)
    ends = (at_home.select(url=f"{one}_url", work=f"{other}_work") for one, other in _BOTH_WAYS)
    partners = pl.concat(ends).group_by("url").agg(partners=pl.n_unique("work"))
    for counts, keys in (
        (owners, ["family"]),
        (pages, ["family", "child_site"]),
        (partners.rename("parent_{}".format), ["parent_url"]),
        (partners.rename("child_{}".format), ["child_url"]),
    ):
        passages = passages.join(
            counts.collect().lazy(), on=keys, how="left", maintain_order="left"
        )
    return passages.with_columns(
        pl.when(beside).then("text_owners").fill_null(1),
        pl.col("text_pages").fill_null(1),
        partners=pl.min_horizontal(pl.col("parent_partners", "child_partners").fill_null(0)),
    )
