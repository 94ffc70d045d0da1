"""The tables of owners, and the columns of evidence that the categories rest on."""

import polars as pl

from webstemma.core.schemas import Columns, Table

OWNERS = Table(
    "owners",
    "snapshot",
    {
        "snapshot": pl.String,
        "site": pl.String,
        "owner": pl.String,
        "evidence": pl.String,  # listed, domain, shared_host, or the kind of sign that joined it
        "joined_to": pl.String,  # the domain that has the same sign
        "sign": pl.String,
        "url": pl.String,  # a page that shows the sign
    },
)
"""A part has every site that was crawled up to its snapshot, with the owner that it had then."""

OWNER_SIGNS = Table(
    "owner_signs",
    "snapshot",
    {
        "domain": pl.String,
        "kind": pl.String,
        "sign": pl.String,
        "url": pl.String,
        "claimed": pl.Boolean,  # as the domain's own, and not just mentioned
    },
    public=False,
)
"""Each domain's signs, from the last snapshot so far in which it was crawled."""

OWNER_WORDING = Table(
    "owner_wording",
    "snapshot",
    {"domain": pl.String, "url": pl.String, "sketch": pl.List(pl.UInt32)},
    public=False,
)
"""A sketch of each page on which a domain speaks of itself, from that same snapshot."""

PAIR_EVIDENCE: Columns = {
    "pair_words": pl.Int64,  # in the passages that the two pages share
    # Of each whole page, including the text that the child kept from its earlier version.
    "parent_share": pl.Float64,
    "child_share": pl.Float64,
    **dict.fromkeys(
        [
            *("same_owner", "same_site", "twin_domains", "copied_site", "linked"),
            *("child_is_new", "parent_gone", "site_crawled", "redirected", "text_moved"),
            *("same_path", "same_name", "same_title", "other_edition", "other_release", "series"),
            *("listing", "article", "legal", "standard_page"),
        ],
        pl.Boolean,
    ),
}
"""What is known of two pages that share text. docs/provenance.md describes each column."""

WORDING_EVIDENCE: Columns = {
    "licence": pl.Boolean,  # It has the operative words of a licence.
    "notice_phrases": pl.UInt32,
    "prose_share": pl.Float64,  # of its words, which are no numbers, markup or parts of URLs
}
"""What a passage's own words show."""

UNSEEN_WORDING: dict[str, pl.Expr | int] = {
    "licence": False,
    "credit": pl.lit("none"),
    "notice_phrases": 0,
    **dict.fromkeys(["words", "prose_share", "text_owners", "text_pages", "partners"], 1),
}
"""The evidence on a shared text that was not read. No rule takes it for stock wording."""
