"""Decide whom the child of each passage credits: its parent, an outside source, or nobody."""

import polars as pl

from webstemma.core import urls
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.credit.schemas import CREDITS
from webstemma.meaning.credit.source_names import site_keys, source_keys

_PAIR = ["old", "parent_url", "new", "child_url"]
_SNAPSHOT = {"parent": "old", "child": "new"}

_NEAR = 200
"""A `nearby` credit line is about a passage that starts or ends within so many characters."""
_QUOTED_SHARE = 0.7
"""Two pages quote one source if so much of the text that they share is in quotations on both."""
_ALIAS_PAGES = 5
"""If so many pages have canonical links to their own paths on another site, it is an alias."""

_KIND, _SOURCE = pl.col("kind"), pl.col("source_url")
_TO_OTHER, _IS_LINE = pl.col("to_other"), _KIND.is_in(["page", "nearby"])
_ELSEWHERE = ~_TO_OTHER & ~pl.col("to_self")

RULES: dict[str, tuple[str, pl.Expr]] = {
    "canonical_link_to_parent": ("parent", (_KIND == "canonical") & _TO_OTHER),
    "line_names_parent": ("parent", _IS_LINE & _TO_OTHER),
    "both_quote": ("outside", (_KIND == "quotation") & ~_TO_OTHER),
    "canonical_link_elsewhere": ("outside", (_KIND == "canonical") & _ELSEWHERE),
    "line_links_elsewhere": ("outside", (_KIND == "page") & _ELSEWHERE & _SOURCE.is_not_null()),
    "link_to_parent": ("parent", (_KIND == "link") & _TO_OTHER),
    "hint_at_parent": ("parent", (_KIND == "hint") & _TO_OTHER),
    "line_names_another": ("outside", _IS_LINE & _ELSEWHERE),
}
"""The first rule that one of a page's credits meets decides."""


def _path(url: pl.Expr) -> pl.Expr:
    return urls.page_key(url).str.replace(r"^[^/]*", "")


def _sides(study: Study, passages: pl.DataFrame, role: str, other: str) -> pl.DataFrame:
    """Return the passages as the page in one role sees them, with the titles of both pages."""
    sides = passages.select(
        "passage",
        "pair",
        snapshot=_SNAPSHOT[role],
        url=f"{role}_url",
        site=f"{role}_site",
        first=f"{role}_start",
        last=f"{role}_end",
        other_snapshot=_SNAPSHOT[other],
        other_url=f"{other}_url",
        other_site=f"{other}_site",
    ).lazy()
    for prefix, name in (("", role), ("other_", other)):
        documents = study.scan(DOCUMENTS, *passages[_SNAPSHOT[name]].unique())
        documents = documents.filter(is_among("url", passages[f"{name}_url"]))
        titles = documents.select(pl.col("snapshot", "url", "title").name.prefix(prefix))
        sides = sides.join(titles, on=[f"{prefix}snapshot", f"{prefix}url"], how="left")
    return sides.collect()


def _aliases(credits: pl.LazyFrame) -> pl.DataFrame:
    canonical = credits.filter(kind="canonical").filter(_path(_SOURCE) == _path(pl.col("url")))
    counts = canonical.group_by("snapshot", "site", source_site=urls.site(_SOURCE)).len()
    return counts.filter(pl.col("len") >= _ALIAS_PAGES).collect()


def _said(study: Study, sides: pl.DataFrame) -> pl.DataFrame:
    """Return the credits of each pair's page, and whether they lead `to_other` or `to_self`.

    `to_page` is false for an address that is neither the other page's nor a folder above it.
    """
    stored, page = study.scan(CREDITS, *sides["snapshot"].unique()), ["snapshot", "url"]
    pairs = sides.drop("passage", "first", "last").unique("pair")
    across = pairs.filter(pl.col("site") != pl.col("other_site"))
    own = stored.filter(is_among("url", pairs["url"]))
    credits = own.join(pairs.lazy(), on=page, how="semi").drop("site").collect()
    is_link, is_quotation = _KIND == "link", _KIND == "quotation"
    links = (
        credits.filter(is_link)
        .with_columns(key=urls.page_key(_SOURCE))
        .join(across.with_columns(key=urls.page_key(pl.col("other_url"))), on=[*page, "key"])
        .with_columns(to_other=True, to_self=False, to_page=True)
    )
    # The pages of one site credit each other whichever was first, so only quotations count there.
    rows = pl.concat(
        [
            credits.filter(~is_link, ~is_quotation).join(across, on=page),
            credits.filter(is_quotation).join(pairs, on=page),
        ]
    ).with_columns(source_site=urls.site(_SOURCE))
    rows = rows.join(_aliases(stored), on=["snapshot", "site", "source_site"], how="left")
    keys = source_keys(rows)

    def means(prefix: str) -> pl.Series:
        own = site_keys(rows[f"{prefix}site"], rows[f"{prefix}title"])
        return keys.list.set_intersection(own).list.len() > 0

    is_other = pl.col("source_site").eq_missing(pl.col("other_site"))
    is_own_domain = pl.col("site").str.ends_with("." + pl.col("source_site")) & (
        _KIND == "canonical"
    )
    is_alias = pl.col("len").is_not_null() | is_own_domain.fill_null(False)
    rows = rows.with_columns(to_self=is_alias | means(""))
    rows = rows.with_columns(to_other=is_other | (~pl.col("to_self") & means("other_")))
    rows = rows.with_columns(
        to_page=_path(pl.col("other_url")).str.starts_with(_path(_SOURCE)).fill_null(True)
    )
    columns = [
        "pair",
        "kind",
        "start",
        "end",
        "source_url",
        "source_name",
        "to_other",
        "to_self",
        "to_page",
    ]
    return pl.concat([links[columns], rows[columns]])


def _about(sides: pl.DataFrame, said: pl.DataFrame) -> pl.DataFrame:
    """Put each passage beside the credits that are about it, and the characters `covered`."""
    start, end, first, last = (pl.col(name) for name in ("start", "end", "first", "last"))
    covered = (pl.min_horizontal(end, last) - pl.max_horizontal(start, first)).clip(0)
    is_near = pl.any_horizontal(
        edge.is_between(start - _NEAR, end + _NEAR) for edge in (first, last)
    )
    # A passing credit to some other page of the parent's site is not about this text.
    leads_there = _TO_OTHER & pl.col("to_page")
    applies = (
        pl.when(_KIND == "quotation")
        .then(covered > 0)
        .when(_KIND == "nearby")
        .then(leads_there | is_near)
        .otherwise((_KIND != "hint") | leads_there)
    )
    # "Also posted at" links to the other page, and yet does not credit it.
    is_listed = ((_KIND == "crossposted") & _TO_OTHER).any().over("pair")
    said = said.filter((_KIND != "link") | ~is_listed)
    rows = sides.lazy().select("passage", "pair", "first", "last").join(said.lazy(), on="pair")
    return rows.filter(applies).with_columns(covered=covered).collect(engine="streaming")


def _mostly_quoted(sides: pl.DataFrame, about: pl.DataFrame) -> pl.DataFrame:
    # Quotation marks inside a <blockquote> cover its text twice, so each passage's sum is capped.
    length = pl.col("last") - pl.col("first")
    quoted = about.filter(kind="quotation").group_by("passage").agg(pl.sum("covered"))
    rows = sides.join(quoted, on="passage", how="left")
    share = pl.min_horizontal(pl.col("covered").fill_null(0), length).sum() / length.sum()
    return rows.group_by("pair").agg(share=share).filter(pl.col("share") >= _QUOTED_SHARE)


def _verdicts(about: pl.DataFrame) -> pl.DataFrame:
    """Return the `credit`, `credited_url` and `rule` of the passages that have a credit."""
    rank = pl.coalesce(pl.when(holds).then(n) for n, (_, holds) in enumerate(RULES.values()))
    return (
        about.with_columns(rank=rank)
        .drop_nulls("rank")
        .sort("rank", _SOURCE.is_null(), "start", "source_url")
        .unique("passage", keep="first")
        .select(
            "passage",
            credit=pl.lit(pl.Series([credit for credit, _ in RULES.values()])).gather("rank"),
            credited_url=_SOURCE,
            rule=pl.lit(pl.Series(list(RULES))).gather("rank"),
        )
    )


def with_credit(study: Study, passages: pl.DataFrame) -> pl.DataFrame:
    """Add the child's `credit` and `credited_url`, and the evidence that `direction` needs.

    That is the `credit_rule` which decided; the `parent_credit` and `parent_credit_rule`, for
    which the two pages swap their roles; and whether each says that the other has the text too,
    as `child_crossposts` and `parent_crossposts`.
    """
    passages = passages.with_row_index("passage").with_columns(pair=pl.min("passage").over(_PAIR))
    roles = (("child", "parent"), ("parent", "child"))
    sides = [_sides(study, passages, *both) for both in roles]
    abouts = [_about(own, _said(study, own)) for own in sides]
    one, other = map(_mostly_quoted, sides, abouts)
    both_quote = pl.col("pair").is_in(one.join(other, on="pair")["pair"].implode())
    # "Used with permission" may mean the parent's, unless the parent also has it from elsewhere.
    is_copy = pl.col("pair").is_in(abouts[1].filter(_IS_LINE, _ELSEWHERE)["pair"].implode())
    is_named = _SOURCE.is_not_null() | pl.col("source_name").is_not_null()
    abouts[0] = abouts[0].filter(~_IS_LINE | is_named | is_copy)
    for (role, _), about in zip(roles, abouts, strict=True):
        prefix = "" if role == "child" else "parent_"
        verdicts = _verdicts(about.filter((_KIND != "quotation") | both_quote))
        listed = about.filter(_TO_OTHER, kind="crossposted")["passage"]
        verdicts = verdicts.rename({"rule": "credit_rule"})
        verdicts = verdicts.select("passage", pl.exclude("passage").name.prefix(prefix))
        passages = passages.join(verdicts, on="passage", how="left", maintain_order="left")
        passages = passages.with_columns(
            pl.col(f"{prefix}credit").fill_null("none"),
            pl.col("passage").is_in(listed.implode()).alias(f"{role}_crossposts"),
        )
    return passages.drop("passage", "pair", "parent_credited_url")
