"""The rules that say what it means that two pages share text. The first rule that holds decides.

They ask two questions. How are the two pages related? And if they are separate works, is the
shared text stock wording or distinctive? docs/categories.md describes each rule by its name.
"""

from typing import NamedTuple

import polars as pl

from webstemma.corpus.settings import Categories

SEPARATE = "separate"
"""The relation of two pages that are different works."""

UNCLEAR, NO_EVIDENCE = "unclear", "no_evidence"

_LARGER_SHARE = pl.max_horizontal("parent_share", "child_share")
_SMALLER_SHARE = pl.min_horizontal("parent_share", "child_share")


class Rule(NamedTuple):
    reason: str
    category: str
    holds: pl.Expr


def _is_adapted(settings: Categories) -> pl.Expr:
    """Whether two pages share too much for it to be stock clauses that both have."""
    return (pl.col("pair_words") >= settings.adapted_words) & (
        _LARGER_SHARE.ge(settings.adapted_share)
    )


def relation_rules(settings: Categories) -> list[Rule]:
    """How two pages are related, by `PAIR_EVIDENCE`."""
    pair = pl.col
    alike = _SMALLER_SHARE.ge(settings.same_page_share)
    equal = _SMALLER_SHARE.ge(settings.whole_share)
    much = _LARGER_SHARE.ge(settings.adapted_share)
    edition = pair.same_owner & pair.other_edition
    replaced = pair.parent_gone & pair.child_is_new & ~(edition & pair.other_release)
    # Where the parent's site was not crawled again, its page may only have been missed.
    taken_over = equal & (pair.site_crawled | pair.legal) & ~pair.standard_page
    taken_over |= (_SMALLER_SHARE == 1) & pair.same_path
    same_page = (pair.same_owner & alike) | (pair.same_site & pair.copied_site) | taken_over
    cross_post = pair.article & ~pair.same_site
    namesakes = (pair.same_name | pair.same_title) & pair.same_owner & ~cross_post
    # An owner's sites each have an `about` page, and a series has one name, so there it says less.
    enough = pl.when(pair.same_site & ~pair.series).then(_LARGER_SHARE).otherwise(_SMALLER_SHARE)
    return [
        Rule("copied_site", "site_copy", pair.copied_site & ~pair.same_site & ~edition),
        Rule("redirected", "moved", replaced & pair.redirected & ~pair.listing),
        Rule("new_address", "moved", replaced & same_page & ~pair.listing),
        Rule("other_edition", "version", edition),
        Rule("index_page", "listing", pair.listing),
        Rule("copied_folder", "site_copy", pair.copied_site),
        Rule("twin_domain", "site_copy", pair.twin_domains & pair.same_path & much),
        Rule("same_name", "version", namesakes & (enough >= settings.same_page_share)),
        Rule("same_text", "version", pair.same_site & equal & ~pair.standard_page & ~pair.series),
        Rule("own_terms", "version", pair.same_owner & pair.legal & _is_adapted(settings)),
        Rule("text_moved", "version", pair.same_site & pair.text_moved & much & ~pair.series),
    ]


def wording_rules(settings: Categories) -> list[Rule]:
    """Whether the text that two separate works share is stock or distinctive."""
    pair = text = pl.col
    adapted = _is_adapted(settings)
    is_notice = text.notice_phrases * settings.notice_words >= text.words
    is_data = (text.prose_share < settings.prose_share) & (pair.pair_words < settings.data_words)
    from_one_form = pair.article & _SMALLER_SHARE.ge(settings.same_page_share)
    # A newspaper's front page has a wire story beside much other content.
    is_widespread = (text.text_owners >= settings.stock_owners) & ~pair.article
    mostly_shared = adapted & _LARGER_SHARE.ge(settings.same_page_share)
    return [
        Rule("standard_page", "boilerplate", pair.standard_page),
        Rule("licence", "boilerplate", text.licence),
        Rule(
            "credited_terms",
            "reuse",
            pair.legal & adapted & (pair.linked | (text.credit == "parent")),
        ),
        # A lawyer's template, an unseen parent company and a copy all look alike.
        Rule("similar_terms", UNCLEAR, pair.legal & mostly_shared),
        Rule("stock_clauses", "boilerplate", pair.legal),
        Rule("notice", "boilerplate", is_notice & ~adapted),
        Rule("not_prose", "boilerplate", is_data),
        Rule("series", "boilerplate", pair.same_site & (pair.series | from_one_form)),
        Rule("widespread", "boilerplate", is_widespread & ~adapted),
        Rule("repeated", "boilerplate", pair.same_site & (text.text_pages >= settings.stock_pages)),
        Rule(
            "formulaic", "boilerplate", pair.same_site & (pair.partners >= settings.stock_partners)
        ),
        Rule("credited", "reuse", pair.linked | (text.credit != "none")),
        Rule("distinctive", "reuse", pair.pair_words >= settings.reuse_words),
    ]


def _first(rules: list[Rule], field: str, otherwise: str) -> pl.Expr:
    found = (pl.when(rule.holds).then(pl.lit(getattr(rule, field))) for rule in rules)
    return pl.coalesce(*found, pl.lit(otherwise))


def relation(settings: Categories) -> dict[str, pl.Expr]:
    """The `relation` of a pair of pages, which is a category or `SEPARATE`, and its `reason`."""
    rules = relation_rules(settings)
    return {
        "relation": _first(rules, "category", SEPARATE),
        "reason": _first(rules, "reason", SEPARATE),
    }


def own_translation() -> dict[str, pl.Expr]:
    """The `relation` and `reason` of passages, where an owner's own translation is a version."""
    is_own = pl.when(pl.col("same_owner") & (pl.col("kind") == "translation"))
    return {
        "relation": is_own.then(pl.lit("version")).otherwise("relation"),
        "reason": is_own.then(pl.lit("own_translation")).otherwise("reason"),
    }


def category(settings: Categories) -> dict[str, pl.Expr]:
    """The `category` and `reason` of shared text, given its pair's `relation` and all evidence."""
    rules, is_separate = wording_rules(settings), pl.when(pl.col("relation") == SEPARATE)
    return {
        "category": is_separate.then(_first(rules, "category", UNCLEAR)).otherwise("relation"),
        "reason": is_separate.then(_first(rules, "reason", NO_EVIDENCE)).otherwise("reason"),
    }
